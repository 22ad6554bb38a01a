"""The loop for small networks, neither of which is sure enough to decide alone."""

import numpy as np

from skimtrack.trackers.base import Result
from skimtrack.trackers.search import Candidate
from skimtrack.trackers.splt.loop import Loop


class SteadyLoop(Loop):
    """Always follows the local best, skims while in doubt, and jumps only to a sure find."""

    def step(self, frame: np.ndarray) -> Result:
        settings = self.settings
        (nearby,) = self.search.verify(frame, self.search.near(frame, self.box, 1))
        confidence = self._confidence(nearby)
        if confidence < settings.skim_below:
            rival = max(self.search.verify(frame, self.frame_wide(frame, 1)), key=self._confidence)
            if self._confidence(rival) > settings.jump_above:
                self.box = rival.box
                return Result(self.box, self._confidence(rival), True)
        box = self.follow(nearby)
        if confidence > settings.jump_above:
            self.search.expect_size(box)
        return Result(box, confidence, confidence > settings.present_above)

    def _confidence(self, candidate: Candidate) -> float:
        return self.settings.confidence(candidate.score, candidate.cosine)
