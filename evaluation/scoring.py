"""From one tracker's runs to its figures: headline, intervals, sequences and attributes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from data_prep.clips import Clip
from evaluation.measures.base import Case, Curves, Measure, Totals
from evaluation.protocols import Protocol
from evaluation.runs import Run

Scores = dict[str, float]

_RESAMPLES = 1000
_INTERVAL = (2.5, 97.5)


@dataclass(frozen=True)
class Scorecard:
    """One tracker's figures; NaN where one is undefined.

    `with_seen` and `by_sequence` cover every sequence, the rest only those that count.
    `calls` gives the runs of each network per update.
    """

    scores: Scores
    intervals: dict[str, tuple[float, float]]
    with_seen: Scores
    by_sequence: dict[str, Scores]
    by_attribute: dict[str, Scores]
    curves: Curves
    calls: dict[str, float]
    cases: list[Case]


def score(
    protocol: Protocol,
    clips: Sequence[Clip],
    runs: Mapping[str, list[Run]],
    left_out: frozenset[str] = frozenset(),
) -> Scorecard:
    """Score `runs`, which are keyed by clip name, keeping `left_out` from the headline."""
    cases = [
        Case(clip, runs[clip.name], [protocol.overlaps(clip, run) for run in runs[clip.name]])
        for clip in clips
    ]
    counts = np.array([clip.name not in left_out for clip in clips])
    counted = [case for case in cases if case.clip.name not in left_out]
    measures = [measure.fitted(counted) for measure in protocol.measures]
    ledger = _Ledger(measures, cases)

    by_attribute = {
        name: ledger.scores(counts & [name in clip.attributes for clip in clips])
        for name in sorted({name for case in counted for name in case.clip.attributes})
    }
    for tag in sorted({tag for case in counted for tag in _frame_tags(case.clip)}):
        tagged = [replace(case, tag=tag) for case in counted if tag in _frame_tags(case.clip)]
        by_attribute[f"{tag} (frames)"] = _Ledger(measures, tagged).scores()

    each = ledger.figures(np.eye(len(clips)))
    whole = _Ledger([m.fitted(cases) for m in protocol.measures], cases) if left_out else ledger
    return Scorecard(
        scores=ledger.scores(counts),
        intervals=_bootstrap(ledger, counts),
        with_seen=whole.scores(),
        by_sequence={clip.name: _row(each, index) for index, clip in enumerate(clips)},
        by_attribute=by_attribute,
        curves=ledger.curves(counts),
        calls=_calls_per_update([run for case in counted for run in case.runs]),
        cases=cases,
    )


class _Ledger:
    """Every measure's tally of every case, ready to be summed with any weights."""

    def __init__(self, measures: Sequence[Measure], cases: Sequence[Case]) -> None:
        self._size = len(cases)
        self._tallies = []
        for measure in measures:
            rows = [measure.tally(case) for case in cases]
            columns = {key: np.array([row[key] for row in rows], float) for key in rows[0]}
            self._tallies.append((measure, columns))

    def figures(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """Return each figure for each row of `weights`, which has a column per case."""
        return {
            figure.key: values
            for measure, totals in self._totals(weights)
            for figure, values in zip(measure.figures, measure.summarise(totals), strict=True)
        }

    def scores(self, weights: np.ndarray | None = None) -> Scores:
        return _row(self.figures((np.ones(self._size) if weights is None else weights)[None]), 0)

    def curves(self, weights: np.ndarray) -> Curves:
        return {
            chart: curve
            for measure, totals in self._totals(weights)
            for chart, curve in measure.curves(totals).items()
        }

    def _totals(self, weights: np.ndarray) -> list[tuple[Measure, Totals]]:
        weights = weights.astype(float)
        return [
            (measure, {key: weights @ column for key, column in columns.items()})
            for measure, columns in self._tallies
        ]


def _row(figures: Mapping[str, np.ndarray], index: int) -> Scores:
    return {key: float(values[index]) for key, values in figures.items()}


def _frame_tags(clip: Clip) -> list[str]:
    return [tag for tag, frames in clip.tags.items() if frames.dtype == bool and frames.any()]


def _bootstrap(ledger: _Ledger, counts: np.ndarray) -> dict[str, tuple[float, float]]:
    """Return 95% intervals over sequences. The fixed seed gives all trackers the same draws."""
    size = int(counts.sum())
    if size < 2:
        return {}
    draws = np.random.default_rng(0).choice(np.flatnonzero(counts), (_RESAMPLES, size))
    cells = draws + len(counts) * np.arange(_RESAMPLES)[:, None]
    weights = np.bincount(cells.ravel(), minlength=_RESAMPLES * len(counts)).reshape(_RESAMPLES, -1)
    return {
        key: tuple(np.nanpercentile(values, _INTERVAL).tolist())
        for key, values in ledger.figures(weights).items()
        if not np.isnan(values).all()
    }


def _calls_per_update(runs: Sequence[Run]) -> dict[str, float]:
    calls = sum((run.calls for run in runs), Counter[str]())
    updates = sum(int(run.updated.sum()) for run in runs)
    return {network: count / updates for network, count in sorted(calls.items())}
