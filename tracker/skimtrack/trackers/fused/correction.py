"""Makes the regressor's boxes agree with the way that the user drew the first one."""

import numpy as np

from skimtrack.boxes import Box, as_box, box_around, centre_of, iou
from skimtrack.trackers.search import Search

# In box sizes. One look would mistake the regressor's noise for its bias.
_SHIFTS = ((-0.1, -0.1), (0.1, -0.1), (-0.1, 0.1), (0.1, 0.1))
_SAME_OBJECT = 0.5


class BoxCorrection:
    """Measures the regressor's error in the first frame, and takes `share` of it off later boxes.

    Whether a box takes in a hat or leaves a margin is the user's habit, which no network knows.
    """

    def __init__(self, search: Search, frame: np.ndarray, box: Box, share: float) -> None:
        x, y, w, h = box
        guesses = [(x + across * w, y + down * h, w, h) for across, down in _SHIFTS]
        found = np.array([search.near(frame, guess, 1)[0].box for guess in guesses])
        found = found[iou(found, box) > _SAME_OBJECT]
        typical = as_box(found.mean(0)) if len(found) else box
        self._shift = share * np.subtract(centre_of(box), centre_of(typical)) / typical[2:]
        self._zoom = np.divide(box[2:], typical[2:]) ** share

    def __call__(self, box: Box) -> Box:
        size = box[2:]
        return as_box(box_around(*(centre_of(box) + self._shift * size), *(self._zoom * size)))
