"""The options of every tracker that regresses, verifies and skims."""

import math
from dataclasses import dataclass

from skimtrack.boxes import Box, box_around, centre_of
from skimtrack.candidates import PROPOSALS
from skimtrack.trackers.settings import bounded
from skimtrack.windows import MAX_WINDOWS


@dataclass(frozen=True)
class SearchSettings:
    """The defaults are SPLT's. A bundle overrides them with those that suit its networks."""

    threshold: float = bounded(0.65, -1, 1)
    k: int = bounded(3, 1, MAX_WINDOWS)
    proposals: int = bounded(PROPOSALS, 1, 1000)
    min_score: float = bounded(0.0, 0, 1)
    windows_per_frame: int = bounded(MAX_WINDOWS, 1, MAX_WINDOWS)
    size_memory: float = bounded(0.0, 0, 1)

    # Smoothness between frames, which the paper does without.
    window: float = bounded(0.0, 0, 1)
    scale_penalty: float = bounded(0.0, 0)
    size_rate: float = bounded(1.0, 0, 1)

    # The confidence in a box, and the levels of it at which a tracker acts.
    score_weight: float = 8.0
    cosine_weight: float = 8.0
    bias: float = -3.0
    present_above: float = bounded(0.3, 0, 1)
    skim_below: float = bounded(0.5, 0, 1)
    jump_above: float = bounded(0.8, 0, 1)

    def evidence(self, score: float, cosine: float) -> float:
        """Return the log odds that a box with this regressor score and cosine is the target."""
        resemblance = self.cosine_weight * (cosine - self.threshold)
        return self.score_weight * score + resemblance + self.bias

    def confidence(self, score: float, cosine: float) -> float:
        return probability(self.evidence(score, cosine))

    def eased(self, last: Box, found: Box, score: float) -> Box:
        """Move to the `found` box, and take on part of its size: more when it is surer."""
        rate = self.size_rate * score if self.size_rate < 1 else 1
        width, height = (
            old + rate * (new - old) for old, new in zip(last[2:], found[2:], strict=True)
        )
        return box_around(*centre_of(found), width, height)


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
