"""RCT (Li et al., 2019): a correlation filter that calls on SiamFC when its response blurs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from skimtrack.boxes import Box
from skimtrack.bundle import Bundle
from skimtrack.filters.dsst import DsstLocator, DsstOptions
from skimtrack.filters.kcf import KcfLocator, KcfOptions
from skimtrack.filters.locator import Locator, Response
from skimtrack.filters.scale import ScaleFilter
from skimtrack.filters.staple import StapleLocator
from skimtrack.filters.switch import Measure, Switch
from skimtrack.trackers.cooperation import Merge, Relay, SizeCheck
from skimtrack.trackers.correlation import CorrelationTracker
from skimtrack.trackers.guides import SamplingGuide, SiameseGuide
from skimtrack.trackers.settings import bounded
from skimtrack.trackers.staple import StapleSettings


@dataclass(frozen=True)
class RctSettings(StapleSettings):
    filter: Literal["staple", "dsst", "kcf"] = "staple"
    matcher: Literal["siamfc", "sint"] = "siamfc"
    switch: Measure = "csl"
    switch_memory: float = bounded(0.95, 0, 1)
    switch_margin: float = bounded(1.1, 1)
    window_weight: float = bounded(0.168, 0, 1)
    cooperation: Literal["merge", "relay"] = "merge"
    network_weight: float = bounded(0.3, 0)
    check_every: int = bounded(8, 1)
    resize_below: float = bounded(0.33, 0, 1)


class Rct(CorrelationTracker):
    Settings = RctSettings
    needs_bundle = True
    settings: RctSettings

    def __init__(self, settings: RctSettings, bundle: Bundle) -> None:
        super().__init__(settings, bundle)
        self._guide = (
            SiameseGuide(bundle, self.calls, settings.window_weight)
            if settings.matcher == "siamfc"
            else SamplingGuide(bundle, self.calls)
        )

    def _make_locator(self, frame: np.ndarray, box: Box) -> Locator:
        if self.settings.filter == "dsst":
            return DsstLocator(frame, box, DsstOptions())
        if self.settings.filter == "kcf":
            return KcfLocator(frame, box, KcfOptions())
        return StapleLocator(frame, box, self.settings)

    def _make_scaler(self, frame: np.ndarray, box: Box) -> ScaleFilter | None:
        return None if self.settings.filter == "kcf" else super()._make_scaler(frame, box)

    def _learn_first(self, frame: np.ndarray, box: Box) -> None:
        super()._learn_first(frame, box)
        self._guide.start(frame, box)
        settings, guide = self.settings, self._guide
        switch = Switch(settings.switch, settings.switch_memory, settings.switch_margin)
        self._pair: Merge | Relay = Relay(self._locator, guide, switch)
        self._size_check: SizeCheck | None = None
        # The SINT stand-in has no map to merge.
        if settings.cooperation == "merge" and isinstance(guide, SiameseGuide):
            period = settings.check_every
            self._pair = Merge(self._locator, guide, switch, settings.network_weight, period)
            self._size_check = SizeCheck(guide, settings.resize_below, period)

    def _locate(self, frame: np.ndarray, box: Box) -> Response:
        return self._pair.locate(frame, box)

    def _resize(self, frame: np.ndarray, box: Box, score: float) -> Box:
        box = super()._resize(frame, box, score)
        return self._size_check(frame, box, score) if self._size_check else box
