"""Covering a frame with skimming windows, and choosing where to look closer."""

import math

import numpy as np

from skimtrack.boxes import Box, suppress

MAX_WINDOWS = 500


def cover(frame_size: tuple[int, int], side: float, overlap: float) -> np.ndarray:
    """Return (N, 4) square windows spread evenly over a frame; larger ones if N would be too many."""
    while True:
        counts = [max(1, math.ceil((n - side) / (side * (1 - overlap))) + 1) for n in frame_size]
        if counts[0] * counts[1] <= MAX_WINDOWS:
            break
        side *= 1.1
    xs, ys = (
        np.linspace(0, length - side, count) if count > 1 else [(length - side) / 2]
        for length, count in zip(frame_size, counts, strict=True)
    )
    return np.array([(x, y, side, side) for y in ys for x in xs])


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
