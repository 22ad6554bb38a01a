"""Tracking metrics on plain arrays that hold one value per frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
PIXEL_THRESHOLDS = np.arange(51.0)
RELATIVE_THRESHOLDS = np.linspace(0, 0.5, 51)
_CONFIDENCE_LEVELS = 100


class LongTermScore(NamedTuple):
    f: float
    precision: float
    recall: float
    threshold: float


def count_within(values: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Count the values that are at most each limit; NaN is within none."""
    return np.searchsorted(np.sort(values), limits, side="right")


def count_successes(overlaps: np.ndarray) -> np.ndarray:
    """Count the overlaps above each of `OVERLAP_THRESHOLDS`."""
    # Rounding can lift a perfect overlap past 1, which would pass the last threshold.
    return len(overlaps) - count_within(np.fmin(np.fmax(overlaps, 0), 1), OVERLAP_THRESHOLDS)


def success_auc(overlaps: np.ndarray) -> float:
    """Return one sequence's area under the success curve, from its visible frames' overlaps."""
    return float(ratio(count_successes(overlaps).mean(), len(overlaps)))


def long_term_f(sequences: Sequence[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> LongTermScore:
    """Return the long-term F-score at the best confidence threshold.

    Each sequence is (overlaps, confidences, visible), without the frame that started the tracker.
    The overlap is 0 where the target is absent.
    """
    thresholds = quantile_thresholds(np.concatenate([scores for _, scores, _ in sequences]))
    curves = [
        precision_recall(overlaps, scores, int(visible.sum()), thresholds)
        for overlaps, scores, visible in sequences
    ]
    precision, recall = np.mean(curves, axis=0)
    f = f_score(precision, recall)
    best = f.argmax()
    return LongTermScore(*(float(curve[best]) for curve in (f, precision, recall, thresholds)))


def precision_recall(
    overlaps: np.ndarray, confidences: np.ndarray, visible: int, thresholds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return one sequence's tracking precision and recall at each confidence threshold."""
    order = np.argsort(-confidences, kind="stable")
    selected = np.searchsorted(-confidences[order], -thresholds, side="right")
    overlap = np.concatenate([[0], np.cumsum(overlaps[order])])[selected]
    return ratio(overlap, selected, otherwise=1), ratio(overlap, visible, otherwise=0)


def f_score(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    return ratio(2 * precision * recall, precision + recall, otherwise=0)


def quantile_thresholds(confidences: np.ndarray) -> np.ndarray:
    """Return thresholds that pass evenly growing shares of the frames, up to all of them."""
    known = confidences[np.isfinite(confidences)]
    return np.quantile(known if len(known) else [0.0], np.linspace(1, 0, _CONFIDENCE_LEVELS))


def ranked_thresholds(confidences: np.ndarray) -> np.ndarray:
    """Return VOT's thresholds: 98 evenly ranked confidences between the two infinities."""
    ranked = np.sort(confidences[~np.isnan(confidences)])[::-1]
    inner = _CONFIDENCE_LEVELS - 2
    if len(ranked) > inner:
        margin = len(ranked) // inner
        ranked = ranked[np.linspace(margin, len(ranked) - margin, inner).round().astype(int)]
    return np.concatenate([[np.inf], ranked, [-np.inf]])


def max_geometric_mean(tpr: np.ndarray, tnr: np.ndarray) -> np.ndarray:
    """Return OxUvA's MaxGM: the best that turning answers to "absent" at random can reach."""
    kept = 0.5 / np.maximum(1 - tnr, 0.5)
    return np.sqrt(kept * tpr * (kept * tnr + 1 - kept))


def frames_to_redetect(overlaps: np.ndarray) -> int | None:
    """Count from the first zero overlap to the next above 0.5, both included; None if never."""
    lost = np.flatnonzero(overlaps == 0)
    if len(lost) == 0:
        return 0
    found = np.flatnonzero(overlaps[lost[0] :] > 0.5)
    return int(found[0]) + 1 if len(found) else None


def ratio(
    part: np.ndarray | float, whole: np.ndarray | float, otherwise: float = np.nan
) -> np.ndarray:
    """Divide, giving `otherwise` where `whole` is 0."""
    result = np.full(np.broadcast(part, whole).shape, float(otherwise))
    return np.divide(part, whole, out=result, where=np.not_equal(whole, 0))
