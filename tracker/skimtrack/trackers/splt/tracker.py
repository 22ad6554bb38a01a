import numpy as np

from skimtrack.boxes import Box
from skimtrack.bundle import Bundle
from skimtrack.trackers.base import Result, Tracker
from skimtrack.trackers.search import Search
from skimtrack.trackers.splt.loop import Loop, RegressOnly, SkimAndRegress
from skimtrack.trackers.splt.paper import PaperLoop
from skimtrack.trackers.splt.released import ReleasedLoop
from skimtrack.trackers.splt.settings import SpltSettings
from skimtrack.trackers.splt.steady import SteadyLoop

_UNVERIFIED: dict[str, type[Loop]] = {"R": RegressOnly, "S+R": SkimAndRegress}
_LOOPS: dict[str, type[Loop]] = {"paper": PaperLoop, "released": ReleasedLoop, "steady": SteadyLoop}


class Splt(Tracker):
    Settings = SpltSettings
    needs_bundle = True

    def __init__(self, settings: SpltSettings, bundle: Bundle) -> None:
        super().__init__(settings, bundle)
        parts = settings.variant.split("+")
        self._search = Search(settings, bundle, self.calls, "V" in parts, "S" in parts)

    def _start(self, frame: np.ndarray, box: Box) -> None:
        self._search.start(frame, box)
        kind = _UNVERIFIED.get(self.settings.variant) or _LOOPS[self.settings.loop]
        self._loop = kind(self._search)

    def _step(self, frame: np.ndarray) -> Result:
        return self._loop.step(frame)
