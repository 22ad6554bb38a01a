"""Choosing among the regressor's boxes. Tracking and cascade mining share this."""

import numpy as np

from skimtrack.boxes import suppress

PROPOSALS = 20
DUPLICATE_OVERLAP = 0.6


def shortlist(boxes: np.ndarray, scores: np.ndarray, limit: int = PROPOSALS) -> np.ndarray:
    """Return the indices of the best distinct boxes, best first."""
    return suppress(boxes, scores, DUPLICATE_OVERLAP, limit)
