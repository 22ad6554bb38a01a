"""What the tracking loops share, and the two ablations that have no verifier."""

from abc import ABC, abstractmethod

import numpy as np

from skimtrack.boxes import Box
from skimtrack.trackers.base import Result
from skimtrack.trackers.search import Candidate, Search

LOST_SCORE = 0.3


class Loop(ABC):
    def __init__(self, search: Search) -> None:
        self.search, self.settings = search, search.settings
        self.box = search.first_box

    @abstractmethod
    def step(self, frame: np.ndarray) -> Result: ...

    def follow(self, found: Candidate) -> Box:
        self.box = self.settings.eased(self.box, found.box, found.score)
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
