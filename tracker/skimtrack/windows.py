"""Covering a frame with skimming windows, and choosing where to look closer."""

from dataclasses import dataclass

import cv2
import numpy as np

from skimtrack.boxes import Box, suppress

MAX_WINDOWS = 500
_SAMPLES_PER_WINDOW = 24  # Along a side, so that several fall on any target.
_FLAT = 2  # Grey levels.


@dataclass(frozen=True)
class Tiling:
    """Each window shares `overlap` of its side with the next.

    If `fitted`, windows stretch so that a whole number of them spans the frame, as in the paper.
    """

    overlap: float
    fitted: bool = False

    def cover(self, frame_size: tuple[int, int], side: float) -> np.ndarray:
        """Return (N, 4) windows spread evenly over a frame, and at most `MAX_WINDOWS` of them."""
        frame = np.array(frame_size, float)
        size = np.full(2, max(side, 1.0))
        if self.fitted:
            size = frame / np.maximum(1, frame // np.floor(size))
        counts = np.maximum(1, np.ceil((frame - size) / (size * (1 - self.overlap)) - 1e-6) + 1)
        while counts.prod() > MAX_WINDOWS:
            counts = np.maximum(1, np.floor(counts * 0.95))
            size = np.maximum(size, frame / counts)  # Fewer windows must still leave no gaps.
        xs, ys = (
            np.linspace(0, spare, int(count)) if count > 1 else [spare / 2]
            for spare, count in zip(frame - size, counts, strict=True)
        )
        return np.array([(x, y, *size) for y in ys for x in xs])


def show_something(frame: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """Mark the windows that are not one flat colour, as borders and blank frames are."""
    step = max(1, int(windows[0, 2:].min() / _SAMPLES_PER_WINDOW))
    size = -(-frame.shape[1] // step), -(-frame.shape[0] // step)
    sparse = cv2.resize(frame, size, interpolation=cv2.INTER_NEAREST)
    edges = cv2.morphologyEx(sparse, cv2.MORPH_GRADIENT, None)
    changes = cv2.integral(cv2.bitwise_not(cv2.inRange(edges, (0, 0, 0), (_FLAT,) * 3)))
    left, top = np.clip(windows[:, :2] / step, 0, size).astype(int).T
    right, bottom = (
        np.clip(np.ceil((windows[:, :2] + windows[:, 2:]) / step), 0, size).astype(int).T
    )
    return changes[bottom, right] - changes[top, right] > changes[bottom, left] - changes[top, left]


def best_spots(
    windows: np.ndarray, scores: np.ndarray, target: Box, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return boxes of the target's size at the best distinct cells, and their scores.

    `scores` is (N, g, g): one for each equal part of each window.
    """
    grid = scores.shape[-1]
    flat = scores.ravel()
    best = np.argsort(-flat, kind="stable")[: 32 * count]
    window, row, column = np.unravel_index(best, scores.shape)
    fractions = (np.stack([column, row], 1) + 0.5) / grid
    centres = windows[window, :2] + fractions * windows[window, 2:]
    # Spots nearer than about a target's length share one search crop.
    reach = np.full_like(centres, target[2] + target[3])
    kept = suppress(np.hstack([centres - reach / 2, reach]), flat[best], 0.3, count)
    sizes = np.broadcast_to(target[2:], (len(kept), 2))
    return np.hstack([centres[kept] - sizes / 2, sizes]), flat[best[kept]]
