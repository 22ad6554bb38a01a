"""The loop as the paper describes it: the verifier alone chooses, and says when it is lost."""

import numpy as np

from skimtrack.trackers.base import Result
from skimtrack.trackers.splt.loop import Loop


class PaperLoop(Loop):
    lost = False

    def step(self, frame: np.ndarray) -> Result:
        was_lost = self.lost
        proposals = self.frame_wide(frame) if was_lost else self.search.near(frame, self.box)
        best = max(self.search.verify(frame, proposals), key=lambda one: one.cosine)
        self.lost = best.cosine <= self.settings.threshold
        score = min(max(best.cosine, 0.0), 1.0)
        if self.lost:
            return Result(best.box, score, False)
        if was_lost:
            self.box = best.box
        return Result(self.follow(best), score, True)
