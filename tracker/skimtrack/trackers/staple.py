"""Staple with the scale filter: RCT without its network."""

from dataclasses import dataclass

import numpy as np

from skimtrack.boxes import Box
from skimtrack.filters.scale import ScaleOptions
from skimtrack.filters.staple import StapleLocator, StapleOptions
from skimtrack.trackers.correlation import CorrelationTracker


@dataclass(frozen=True)
class StapleSettings(ScaleOptions, StapleOptions):
    pass


class Staple(CorrelationTracker):
    Settings = StapleSettings

    def _make_locator(self, frame: np.ndarray, box: Box) -> StapleLocator:
        return StapleLocator(frame, box, self.settings)
