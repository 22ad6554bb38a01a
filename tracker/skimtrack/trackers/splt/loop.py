"""What the tracking loops share, and the two ablations that have no verifier."""

from abc import ABC, abstractmethod

import numpy as np

from skimtrack.boxes import Box, box_around, centre_of
from skimtrack.trackers.base import Result
from skimtrack.trackers.splt.search import Candidate, Search

LOST_SCORE = 0.3


class Loop(ABC):
    def __init__(self, search: Search) -> None:
        self.search, self.settings = search, search.settings
        self.box = search.first_box

    @abstractmethod
    def step(self, frame: np.ndarray) -> Result: ...

    def follow(self, found: Candidate) -> Box:
        """Move to a nearby candidate, and take on part of its size: more when it is surer."""
        rate = self.settings.size_rate
        if rate < 1:
            rate *= found.score
        (_, _, width, height), (_, _, new_width, new_height) = self.box, found.box
        size = width + rate * (new_width - width), height + rate * (new_height - height)
        self.box = box_around(*centre_of(found.box), *size)
        return self.box

    def frame_wide(self, frame: np.ndarray, limit: int | None = None) -> list[Candidate]:
        """Return the proposals of every spot that skimming picks."""
        spots = self.search.skim(frame, self.settings.k)
        return [found for spot in spots for found in self.search.around(frame, spot, limit)]


class RegressOnly(Loop):
    """Ablation R."""

    def step(self, frame: np.ndarray) -> Result:
        best = self.search.near(frame, self.box, 1)[0]
        return Result(self.follow(best), best.score, best.score >= LOST_SCORE)


class SkimAndRegress(Loop):
    """Ablation S+R: every frame is searched whole."""

    def step(self, frame: np.ndarray) -> Result:
        best = max(self.frame_wide(frame, 1), key=lambda one: one.score)
        return Result(best.box, best.score, best.score >= LOST_SCORE)
