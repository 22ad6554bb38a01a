"""What the tracker has learnt of the target's recent look, on verified frames."""

import numpy as np

from skimtrack.boxes import Box
from skimtrack.trackers.fused.settings import FusedSettings
from skimtrack.trackers.search import Search

_IDENTITY_RATE, _TEMPLATE_RATE = 0.1, 0.2
_REFRESH_EVERY = 4  # Verified frames between new templates, each of which costs a network run.


class Memory:
    """The first frame keeps a fixed share of the template and the identity, which bounds drift."""

    def __init__(self, search: Search, settings: FusedSettings) -> None:
        self._search, self._settings = search, settings
        self._first_template = self._recent_template = search.template
        self._first_look = self._recent_look = search.identity
        self._lessons = 0

    def learn(self, frame: np.ndarray, box: Box, look: np.ndarray) -> None:
        search, settings = self._search, self._settings
        search.expect_size(box)
        recent = _blend(self._recent_look, look, _IDENTITY_RATE)
        self._recent_look = recent / (np.linalg.norm(recent) or 1)
        search.identity = _blend(self._first_look, self._recent_look, settings.identity_memory)
        self._lessons += 1
        share = settings.template_memory
        if share and self._lessons % _REFRESH_EVERY == 0:
            newest = search.regressor.embed(frame, box)
            self._recent_template = _blend(self._recent_template, newest, _TEMPLATE_RATE)
            search.template = _blend(self._first_template, self._recent_template, share)


def _blend(old: np.ndarray, new: np.ndarray, rate: float) -> np.ndarray:
    return old + rate * (new - old)
