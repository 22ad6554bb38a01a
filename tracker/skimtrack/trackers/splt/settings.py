import math
from dataclasses import dataclass
from typing import Literal

from skimtrack.candidates import PROPOSALS
from skimtrack.trackers.settings import bounded
from skimtrack.windows import MAX_WINDOWS


@dataclass(frozen=True)
class SpltSettings:
    """The defaults are the paper's. A bundle overrides them with those that suit its networks."""

    variant: Literal["R", "S+R", "R+V", "S+R+V"] = "S+R+V"
    loop: Literal["paper", "released", "steady"] = "paper"
    threshold: float = bounded(0.65, -1, 1)
    k: int = bounded(3, 1, MAX_WINDOWS)
    proposals: int = bounded(PROPOSALS, 1, 1000)
    min_score: float = bounded(0.0, 0, 1)
    windows_per_frame: int = bounded(MAX_WINDOWS, 1, MAX_WINDOWS)

    # Smoothness between frames, which the paper does without.
    window: float = bounded(0.0, 0, 1)
    scale_penalty: float = bounded(0.0, 0)
    size_rate: float = bounded(1.0, 0, 1)

    # The steady loop's confidence, and the levels of it at which the loop acts.
    score_weight: float = 8.0
    cosine_weight: float = 8.0
    bias: float = -3.0
    present_above: float = bounded(0.3, 0, 1)
    skim_below: float = bounded(0.5, 0, 1)
    jump_above: float = bounded(0.8, 0, 1)
    size_memory: float = bounded(0.0, 0, 1)

    def confidence(self, score: float, cosine: float) -> float:
        """Return the probability that a box with this regressor score and cosine is the target."""
        logit = (
            self.score_weight * score + self.cosine_weight * (cosine - self.threshold) + self.bias
        )
        return (1 + math.tanh(logit / 2)) / 2
