"""The trackers that search only near their last box, and so cannot tell that a target is gone."""

from abc import abstractmethod

import numpy as np

from skimtrack.boxes import Box, box_around, centre_of
from skimtrack.crops import CropSpec
from skimtrack.trackers.base import Result, Tracker

_GLANCE = CropSpec(size=32, scale=2)


class ShortTermTracker(Tracker):
    """Reports the target present, unless all around it is one flat colour.

    Such a frame is skipped: a filter would learn the blank, and lose the target for good.
    """

    def _start(self, frame: np.ndarray, box: Box) -> None:
        self._box = box
        self._learn_first(frame, box)

    def _step(self, frame: np.ndarray) -> Result:
        glance = _GLANCE.cut(frame, _GLANCE.region(self._box))
        if (glance[1:] == glance[:-1]).all() and (glance[0] == glance[0, 0]).all():
            return Result(self._box, 0.0, False)
        self._box, score = self._follow(frame, self._box)
        return Result(self._box, score, True)

    @abstractmethod
    def _learn_first(self, frame: np.ndarray, box: Box) -> None: ...

    @abstractmethod
    def _follow(self, frame: np.ndarray, box: Box) -> tuple[Box, float]:
        """Return the box and score of the target that was last at `box`."""


def held_in(frame: np.ndarray, box: Box) -> Box:
    """Move `box` so that a quarter of its width and height, at least, is in the frame."""
    (x, y), (w, h) = centre_of(box), box[2:]
    x = min(max(x, -w / 4), frame.shape[1] + w / 4)
    y = min(max(y, -h / 4), frame.shape[0] + h / 4)
    return box_around(x, y, w, h)
