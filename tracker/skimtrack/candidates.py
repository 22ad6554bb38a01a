"""Choosing among the regressor's boxes. Tracking and cascade mining share this."""

import numpy as np

from skimtrack.boxes import Box, suppress

PROPOSALS = 20
DUPLICATE_OVERLAP = 0.6


def shortlist(boxes: np.ndarray, scores: np.ndarray, limit: int = PROPOSALS) -> np.ndarray:
    """Return the indices of the best distinct boxes, best first."""
    return suppress(boxes, scores, DUPLICATE_OVERLAP, limit)


def smoothness(
    boxes: np.ndarray, last: Box, region: Box, window: float, scale_penalty: float
) -> np.ndarray:
    """Return factors up to 1 that favour boxes near the `last` one's place and size.

    `window` is the weight of a Hann window over the searched `region`.
    """
    offsets = (boxes[:, :2] + boxes[:, 2:] / 2 - region[:2]) / region[2:]
    hann = np.sin(np.pi * np.clip(offsets, 0, 1)) ** 2
    wider, taller = np.log(np.maximum(boxes[:, 2:], 1e-3) / last[2:]).T
    change = np.exp(np.abs(wider + taller) / 2 + np.abs(wider - taller))
    return np.exp(scale_penalty * (1 - change)) * (1 - window + window * hann[:, 0] * hann[:, 1])
