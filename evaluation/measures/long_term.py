"""Measures for targets that leave and return: VOT-LT's F, re-detection, and OxUvA's rates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from evaluation.measures.base import Case, Chart, Curves, Figure, Measure, Tally, Totals
from evaluation.metrics import (
    f_score,
    frames_to_redetect,
    max_geometric_mean,
    precision_recall,
    ratio,
)


@dataclass(frozen=True)
class FScore(Measure):
    """`skip` is 1 to leave out the frame that starts the tracker, and 0 to count it as VOT does."""

    choose_thresholds: Callable[[np.ndarray], np.ndarray]
    skip: int
    thresholds: np.ndarray = field(default_factory=lambda: np.zeros(1))

    figures = (
        Figure("f", "F", "harmonic mean of Pr and Re, at the best threshold on the score"),
        Figure("pr", "Pr", "mean overlap of the frames that pass that threshold"),
        Figure("re", "Re", "their summed overlap, per frame that shows the target"),
    )

    def fitted(self, cases: Sequence[Case]) -> Self:
        scores = [run.scores[on] for case in cases for run, _, on in case.each_run(self.skip)]
        return replace(self, thresholds=self.choose_thresholds(np.concatenate(scores)))

    def tally(self, case: Case) -> Tally:
        curves, weight = [], False
        for run, overlaps, on in case.each_run(self.skip):
            visible = int(case.visible[on].sum())
            curves.append(precision_recall(overlaps[on], run.scores[on], visible, self.thresholds))
            weight |= visible > 0
        precision, recall = weight * np.mean(curves, axis=0)
        return {"precision": precision, "recall": recall, "weight": weight}

    def summarise(self, totals: Totals) -> tuple[np.ndarray, ...]:
        curves = self._curves(totals)
        best = curves[0].argmax(axis=1)
        return tuple(curve[np.arange(len(best)), best] for curve in curves)

    def curves(self, totals: Totals) -> Curves:
        f, precision, recall = self._curves(totals)
        finite = np.isfinite(self.thresholds)
        return {
            Chart("f", "F-score", "Score threshold", "F"): (self.thresholds[finite], f[finite]),
            Chart("pr_re", "Tracking precision and recall", "Re", "Pr"): (recall, precision),
        }

    @staticmethod
    def _curves(totals: Totals) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        weight = totals["weight"][..., None]
        precision, recall = ratio(totals["precision"], weight), ratio(totals["recall"], weight)
        return f_score(precision, recall), precision, recall


class Redetection(Measure):
    figures = (
        Figure("success", "Success", "share of sequences in which the target is found again"),
        Figure("frames", "Frames", "frames that this takes; 0 if never lost", 2, True),
    )

    def tally(self, case: Case) -> Tally:
        delays = [frames_to_redetect(overlaps[on]) for _, overlaps, on in case.each_run(skip=1)]
        found = [delay for delay in delays if delay is not None]
        return {"runs": len(delays), "found": len(found), "frames": sum(found)}

    def summarise(self, totals: Totals) -> tuple[np.ndarray, ...]:
        return ratio(totals["found"], totals["runs"]), ratio(totals["frames"], totals["found"])


class Presence(Measure):
    figures = (
        Figure("max_gm", "MaxGM", "geometric mean of TPR and TNR, after the best random hedging"),
        Figure("tpr", "TPR", "share of present frames reported present with overlap from 0.5"),
        Figure("tnr", "TNR", "share of absent frames reported absent"),
    )

    def tally(self, case: Case) -> Tally:
        right, frames = np.zeros(2), np.zeros(2)
        for run, overlaps, on in case.each_run(skip=1):
            kinds = np.stack([on & case.visible, on & ~case.visible])
            right += (kinds & [run.present & (overlaps >= 0.5), ~run.present]).sum(axis=1)
            frames += kinds.sum(axis=1)
        return {"right": right, "frames": frames}

    def summarise(self, totals: Totals) -> tuple[np.ndarray, ...]:
        tpr, tnr = ratio(totals["right"], totals["frames"]).T
        return max_geometric_mean(tpr, tnr), tpr, tnr
