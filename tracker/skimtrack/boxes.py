"""Geometry of 0-based `x, y, w, h` boxes. Pixel `i` covers the interval from `i` to `i + 1`."""

import numpy as np
from numpy.typing import ArrayLike

Box = tuple[float, float, float, float]


def as_box(values: ArrayLike) -> Box:
    x, y, w, h = np.asarray(values, dtype=float).tolist()
    return x, y, w, h


def centre_of(box: Box) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def box_around(x: float, y: float, width: float, height: float) -> Box:
    return x - width / 2, y - height / 2, width, height


def intersection(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """Return the shared area of boxes shaped (..., 4), which broadcast."""
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    low = np.maximum(a[..., :2], b[..., :2])
    high = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    sides = np.maximum(high - low, 0)
    return sides[..., 0] * sides[..., 1]


def iou(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """Return intersection over union of boxes shaped (..., 4); 0 where one is NaN or empty."""
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    shared = intersection(a, b)
    union = a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - shared
    return np.divide(shared, union, out=np.zeros_like(shared), where=union > 0)


def suppress(boxes: np.ndarray, scores: np.ndarray, overlap: float, limit: int) -> np.ndarray:
    """Non-maximum suppression: return the indices of up to `limit` boxes, best first."""
    order = np.argsort(-scores, kind="stable")
    kept: list[int] = []
    while len(order):
        kept.append(order[0])
        if len(kept) == limit:
            break
        order = order[1:][iou(boxes[order[0]], boxes[order[1:]]) <= overlap]
    return np.array(kept, dtype=np.intp)
