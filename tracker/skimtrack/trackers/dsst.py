"""DSST: one filter for position and one for scale."""

from dataclasses import dataclass

import numpy as np

from skimtrack.boxes import Box
from skimtrack.filters.dsst import DsstLocator, DsstOptions
from skimtrack.filters.scale import ScaleOptions
from skimtrack.trackers.correlation import CorrelationTracker


@dataclass(frozen=True)
class DsstSettings(ScaleOptions, DsstOptions):
    pass


class Dsst(CorrelationTracker):
    Settings = DsstSettings

    def _make_locator(self, frame: np.ndarray, box: Box) -> DsstLocator:
        return DsstLocator(frame, box, self.settings)
