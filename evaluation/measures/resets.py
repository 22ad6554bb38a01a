"""VOT's measures for runs that restart after each failure."""

from collections.abc import Iterator

import numpy as np

from evaluation.measures.base import Case, Chart, Curves, Figure, Measure, Tally, Totals
from evaluation.metrics import ratio
from evaluation.runs import FAILED, STARTED, TRACKED

_BURN_IN = 10
# Frames after a start. VOT2016 averages over 108 to 371 of them.
_AGES = np.arange(1, 372)
_TYPICAL = _AGES >= 108


class AccuracyRobustness(Measure):
    figures = (
        Figure("accuracy", "Accuracy", "mean overlap while tracking, weighted by sequence length"),
        Figure("robustness", "Failures", "failures per sequence, weighted likewise", 2, True),
    )

    def tally(self, case: Case) -> Tally:
        accuracies, failures, lengths = [], [], []
        for run, overlaps, counted in case.each_run():
            settling = np.convolve(run.states == STARTED, np.ones(_BURN_IN))[: len(counted)] > 0
            steady = overlaps[counted & (run.states == TRACKED) & ~settling]
            accuracies.append(float(steady.mean()) if len(steady) else 0.0)
            failures.append(float(np.sum(counted & (run.states == FAILED))))
            lengths.append(counted.sum())
        length = float(np.mean(lengths))
        return {"sums": length * np.mean([accuracies, failures], axis=1), "length": length}

    def summarise(self, totals: Totals) -> tuple[np.ndarray, ...]:
        return tuple(ratio(totals["sums"].T, totals["length"]))


class ExpectedOverlap(Measure):
    figures = (Figure("eao", "EAO", "expected average overlap, 108 to 371 frames after a start"),)

    def tally(self, case: Case) -> Tally:
        overlap, usable, reaching = np.zeros((3, len(_AGES)))
        # A segment cannot be cut down to the frames of one tag.
        for overlaps, failed in _segments(case) if case.tag is None else ():
            padded = np.pad(overlaps, (0, len(_AGES)))[: len(_AGES)]
            reached = len(overlaps) >= _AGES
            overlap += np.cumsum(padded) / _AGES * (reached | failed)
            usable += reached | failed
            reaching += reached
        return {"overlap": overlap, "usable": usable, "reaching": reaching}

    def summarise(self, totals: Totals) -> tuple[np.ndarray, ...]:
        # Like the toolkit, stop at the longest segment, even if that one failed.
        known = (totals["reaching"] > 0) & _TYPICAL
        curve = ratio(totals["overlap"], totals["usable"])
        return (ratio(curve.sum(axis=1, where=known), known.sum(axis=1)),)

    def curves(self, totals: Totals) -> Curves:
        chart = Chart("eao", "Expected overlap", "Frames after a start", "Average overlap")
        return {chart: (_AGES, ratio(totals["overlap"], totals["usable"]))}


def _segments(case: Case) -> Iterator[tuple[np.ndarray, bool]]:
    """Yield the overlaps between each start and its failure or the end, and whether it failed."""
    for run, overlaps, counted in case.each_run():
        failures = np.flatnonzero(run.states == FAILED)
        for start in np.flatnonzero(run.states == STARTED):
            end = failures[failures > start].min(initial=len(overlaps))
            yield overlaps[start + 1 : end][counted[start + 1 : end]], bool(end < len(overlaps))
