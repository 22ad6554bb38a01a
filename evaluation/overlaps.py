"""Each benchmark's own idea of the overlap between a run and the truth, frame by frame."""

import numpy as np

from data_prep.clips import Clip
from evaluation.metrics import ratio
from evaluation.runs import STARTED, TRACKED, Run
from skimtrack.boxes import intersection, iou


def exact_overlaps(clip: Clip, run: Run) -> np.ndarray:
    """OTB: plain intersection over union, with the truth in place of the first answer."""
    return np.where(run.states == STARTED, 1.0, iou(run.boxes, np.asfortranarray(clip.truth)))


def visible_overlaps(clip: Clip, run: Run) -> np.ndarray:
    """OxUvA: only the parts inside the frame count."""
    return iou(clip_to_frame(run.boxes, clip.size), clip_to_frame(clip.truth, clip.size))


def got10k_overlaps(clip: Clip, run: Run) -> np.ndarray:
    """GOT-10k: a box that crosses the left or top edge is moved inside, not cut."""

    def bounded(boxes: np.ndarray) -> np.ndarray:
        corner = np.clip(boxes[:, :2], 0, clip.size)
        return np.hstack([corner, np.clip(boxes[:, 2:], 0, clip.size - corner)])

    return iou(bounded(run.boxes), bounded(clip.truth))


def pixel_overlaps(clip: Clip, run: Run, frames: slice = slice(None)) -> np.ndarray:
    """VOT: shapes are rounded to whole pixels, and the pixels inside the frame are counted."""
    answers = _rounded(np.where(run.states[frames, None] == TRACKED, run.boxes[frames], np.nan))
    truth = _rounded(clip.truth[frames])
    overlaps = iou(clip_to_frame(answers, clip.size), clip_to_frame(truth, clip.size))
    corners = [
        np.full((len(truth), 8), np.nan) if polygons is None else _rounded(polygons[frames])
        for polygons in (run.polygons, clip.polygons)
    ]
    # A label that was a box is listed among the polygons, but covers a row and a column fewer.
    if clip.polygons is not None:
        corners[1][(clip.polygons[frames, :2] == clip.truth[frames, :2]).all(axis=1)] = np.nan
    slanted = ~np.isnan(corners[0][:, 0]) | ~np.isnan(corners[1][:, 0])
    for index in np.flatnonzero(slanted & ~np.isnan(answers[:, 0] + truth[:, 0])):
        first = _pixel_rows(answers[index], corners[0][index], clip.size)
        second = _pixel_rows(truth[index], corners[1][index], clip.size)
        shared = intersection(first, second).sum()
        overlaps[index] = ratio(shared, first[:, 2].sum() + second[:, 2].sum() - shared, 0)
    # The toolkit takes no answer for no target as a perfect match.
    unanswered = ~np.nan_to_num(answers).any(axis=1)
    return np.where(unanswered & np.isnan(truth[:, 0]), 1.0, overlaps)


def clip_to_frame(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    low = np.clip(boxes[..., :2], 0, size)
    high = np.clip(boxes[..., :2] + boxes[..., 2:], low, size)
    return np.concatenate([low, high - low], axis=-1)


def _rounded(coordinates: np.ndarray) -> np.ndarray:
    """The toolkit holds float32, which decides the values that lie close to a half."""
    return coordinates.astype(np.float32).round().astype(float)


def _pixel_rows(box: np.ndarray, corners: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Return a convex shape as one box, a pixel high, for each row of the frame."""
    y = np.arange(size[1], dtype=float)
    if np.isnan(corners[0]):
        inside = (box[1] <= y) & (y < box[1] + box[3])
        left, right = np.where(inside, box[0], 0), np.where(inside, box[0] + box[2], 0)
    else:
        x0, y0 = corners.reshape(-1, 2).T[:, :, None]
        x1, y1 = np.roll(x0, 1, axis=0), np.roll(y0, 1, axis=0)
        crosses = (np.minimum(y0, y1) <= y) & (y <= np.maximum(y0, y1))
        x = np.trunc(x0 + ratio(y - y0, y1 - y0, 0) * (x1 - x0))
        left = x.min(axis=0, where=crosses, initial=size[0])
        right = x.max(axis=0, where=crosses, initial=-1) + 1
    return clip_to_frame(np.column_stack([left, y, right - left, np.ones_like(y)]), size)
