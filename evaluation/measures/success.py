"""OTB's success and precision, LaSOT's normalised precision, and GOT-10k's average overlap."""

from collections.abc import Sequence

import numpy as np

from evaluation.measures.base import Case, Chart, Curves, Figure, Measure, Tally, Totals
from evaluation.metrics import (
    OVERLAP_THRESHOLDS,
    PIXEL_THRESHOLDS,
    RELATIVE_THRESHOLDS,
    count_successes,
    count_within,
    ratio,
)

_SHARE = "Share of frames"
_SUCCESS = Chart("success", "Success", "Overlap threshold", _SHARE)
_HALF_OVERLAP = 10  # the places of 0.5, and of 20 pixels or 0.2, among their thresholds
_USUAL_ERROR = 20


class Success(Measure):
    figures = (
        Figure("auc", "AUC", "area under the success curve; a perfect tracker scores 0.952"),
        Figure("op", "OP", "share of frames with overlap above 0.5"),
    )

    def tally(self, case: Case) -> Tally:
        overlaps = [overlaps[counted & case.visible] for _, overlaps, counted in case.each_run()]
        return _share(count_successes(np.concatenate(overlaps)), overlaps)

    def summarise(self, totals: Totals) -> tuple[np.ndarray, ...]:
        curve = _mean_curve(totals)
        return curve.mean(axis=1), curve[:, _HALF_OVERLAP]

    def curves(self, totals: Totals) -> Curves:
        return {_SUCCESS: (OVERLAP_THRESHOLDS, _mean_curve(totals))}


class Precision(Measure):
    figures = (Figure("precision", "Precision", "share of frames with the centre within 20 px"),)

    def tally(self, case: Case) -> Tally:
        return _centres_within(case, PIXEL_THRESHOLDS, unit=1)

    def summarise(self, totals: Totals) -> tuple[np.ndarray, ...]:
        return (_mean_curve(totals)[:, _USUAL_ERROR],)

    def curves(self, totals: Totals) -> Curves:
        chart = Chart("precision", "Precision", "Centre error in pixels", _SHARE)
        return {chart: (PIXEL_THRESHOLDS, _mean_curve(totals))}


class NormalisedPrecision(Measure):
    figures = (
        Figure("norm_precision", "Norm. P", "share of frames with the centre within 0.2 sizes"),
        Figure("norm_precision_auc", "Norm. P AUC", "that share, averaged from 0 to 0.5 sizes"),
    )

    def tally(self, case: Case) -> Tally:
        return _centres_within(case, RELATIVE_THRESHOLDS, unit=case.clip.truth[:, 2:])

    def summarise(self, totals: Totals) -> tuple[np.ndarray, ...]:
        curve = _mean_curve(totals)
        return curve[:, _USUAL_ERROR], curve.mean(axis=1)

    def curves(self, totals: Totals) -> Curves:
        chart = Chart("norm_precision", "Normalised precision", "Centre error in sizes", _SHARE)
        return {chart: (RELATIVE_THRESHOLDS, _mean_curve(totals))}


class AverageOverlap(Measure):
    """Unlike the others here, this pools frames, so that long sequences weigh more."""

    figures = (
        Figure("ao", "AO", "mean overlap of all frames"),
        Figure("sr50", "SR 0.5", "share of frames with overlap above 0.5"),
        Figure("sr75", "SR 0.75", "share of frames with overlap above 0.75"),
    )

    def tally(self, case: Case) -> Tally:
        uncovered = case.visible & (case.clip.tags.get("cover", np.ones(1)) > 0)
        runs = case.each_run(skip=1)
        pooled = np.concatenate([overlaps[counted & uncovered] for _, overlaps, counted in runs])
        return {"curve": count_successes(pooled), "weight": len(pooled), "overlap": pooled.sum()}

    def summarise(self, totals: Totals) -> tuple[np.ndarray, ...]:
        rates = _mean_curve(totals)[:, np.searchsorted(OVERLAP_THRESHOLDS, [0.5, 0.75])]
        return ratio(totals["overlap"], totals["weight"]), *rates.T

    def curves(self, totals: Totals) -> Curves:
        return {_SUCCESS: (OVERLAP_THRESHOLDS, _mean_curve(totals))}


def _centres_within(case: Case, limits: np.ndarray, unit: np.ndarray | float) -> Tally:
    errors = []
    for run, _, counted in case.each_run():
        offsets = run.boxes - np.asfortranarray(case.clip.truth)
        dx, dy = ((offsets[:, :2] + offsets[:, 2:] / 2) / unit).T
        distances = np.sqrt(dx * dx + dy * dy)
        distances[run.start] = 0
        errors.append(distances[counted & case.visible])
    return _share(count_within(np.concatenate(errors), limits), errors)


def _share(counts: np.ndarray, runs: Sequence[np.ndarray]) -> Tally:
    """Tally a sequence's curve so that each sequence with a scored frame weighs the same."""
    frames = sum(map(len, runs))
    return {"curve": ratio(counts, frames, otherwise=0), "weight": frames > 0}


def _mean_curve(totals: Totals) -> np.ndarray:
    return ratio(totals["curve"], totals["weight"][..., None])
