"""A small Staple that stands in for the networks while its response is strong."""

import numpy as np

from skimtrack.boxes import Box
from skimtrack.filters.staple import StapleLocator, StapleOptions
from skimtrack.trackers.fused.settings import FusedSettings

# It learns from few frames and is never trusted for long, so it can learn fast.
_OPTIONS = StapleOptions(patch_side=96, template_rate=0.1, histogram_rate=0.1)


class Carrier:
    def __init__(self, frame: np.ndarray, box: Box, settings: FusedSettings) -> None:
        self._locator, self._settings = StapleLocator(frame, box, _OPTIONS), settings
        self._frames_left = 0

    def take_over(self, frame: np.ndarray, verified: Box) -> None:
        self._frames_left = self._settings.carry_frames
        if self._frames_left:
            self._locator.learn(frame, verified)

    def carry(self, frame: np.ndarray, box: Box) -> Box | None:
        """Return where `box` has moved to, or None if this frame needs the networks."""
        if self._frames_left:
            response = self._locator.locate(frame, box)
            if response.score > self._settings.carry_above:
                self._frames_left -= 1
                return response.box
        self._frames_left = 0
        return None
