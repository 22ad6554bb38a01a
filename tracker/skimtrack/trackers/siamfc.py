"""SiamFC (Bertinetto et al., 2016): the first frame's target, matched at a few scales."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from skimtrack.boxes import Box
from skimtrack.bundle import Bundle
from skimtrack.filters.patches import scaled
from skimtrack.trackers.guides import SiameseGuide
from skimtrack.trackers.settings import bounded
from skimtrack.trackers.short_term import ShortTermTracker, held_in

# How far the box may shrink and grow from its first size.
_SMALLEST, _LARGEST = 0.2, 5.0


@dataclass(frozen=True)
class SiamFcSettings:
    scales: Literal[1, 3, 5, 7] = 3
    scale_step: float = bounded(1.0375, 1, 2)
    scale_penalty: float = bounded(0.9745, 0, 1)
    scale_rate: float = bounded(0.59, 0, 1)
    window_weight: float = bounded(0.176, 0, 1)


class SiamFc(ShortTermTracker):
    Settings = SiamFcSettings
    needs_bundle = True

    def __init__(self, settings: SiamFcSettings, bundle: Bundle) -> None:
        super().__init__(settings, bundle)
        self._guide = SiameseGuide(bundle, self.calls, settings.window_weight)
        # The present scale comes first, so that it wins ties.
        powers = sorted(range(-(settings.scales // 2), settings.scales // 2 + 1), key=abs)
        self._factors = [settings.scale_step**power for power in powers]
        self._penalties = [settings.scale_penalty if power else 1.0 for power in powers]

    def _learn_first(self, frame: np.ndarray, box: Box) -> None:
        self._guide.start(frame, box)
        self._first_width = box[2]

    def _follow(self, frame: np.ndarray, box: Box) -> tuple[Box, float]:
        candidates = [scaled(box, factor) for factor in self._factors]
        response = self._guide.search(frame, candidates, self._penalties)
        moved, logit = response.box, response.values[response.peak]
        width = box[2] + self.settings.scale_rate * (moved[2] - box[2])
        width = min(max(width, _SMALLEST * self._first_width), _LARGEST * self._first_width)
        factor = width / moved[2]
        probability = (1 + math.tanh(logit / 2)) / 2  # A sigmoid that cannot overflow.
        return held_in(frame, scaled(moved, factor)), probability
