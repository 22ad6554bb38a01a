"""KCF: position only, at the first box's size."""

import numpy as np

from skimtrack.boxes import Box
from skimtrack.filters.kcf import KcfLocator, KcfOptions
from skimtrack.trackers.correlation import CorrelationTracker


class Kcf(CorrelationTracker):
    Settings = KcfOptions

    def _make_locator(self, frame: np.ndarray, box: Box) -> KcfLocator:
        return KcfLocator(frame, box, self.settings)

    def _make_scaler(self, frame: np.ndarray, box: Box) -> None:
        return None
