"""What the tracker has learnt on verified frames: the target's recent look, and its look-alikes."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from skimtrack.boxes import Box, iou
from skimtrack.trackers.fused.settings import FusedSettings
from skimtrack.trackers.search import Candidate, Search

_IDENTITY_RATE, _TEMPLATE_RATE = 0.1, 0.2
_REFRESH_EVERY = 4  # Verified frames between new templates, each of which costs a network run.
_LOOKALIKES, _APART = 32, 0.1


class Memory:
    """The first frame keeps a fixed share of the template and the identity, which bounds drift."""

    def __init__(self, search: Search, settings: FusedSettings) -> None:
        self._search, self._settings = search, settings
        self._first_template = self._recent_template = search.template
        self._first_look = self._recent_look = search.identity
        self._lookalikes: deque[np.ndarray] = deque(maxlen=_LOOKALIKES)
        self._lessons = 0

    def learn(
        self, frame: np.ndarray, box: Box, target: Candidate, seen: Sequence[Candidate]
    ) -> None:
        search, settings = self._search, self._settings
        search.expect_size(box)
        recent = _blend(self._recent_look, target.look, _IDENTITY_RATE)
        self._recent_look = recent / (np.linalg.norm(recent) or 1)
        search.identity = _blend(self._first_look, self._recent_look, settings.identity_memory)
        self._lessons += 1
        if self._lessons % _REFRESH_EVERY:
            return
        self._lookalikes.extend(one.look for one in seen if iou(one.box, box) < _APART)
        if share := settings.template_memory:
            newest = search.regressor.embed(frame, box)
            self._recent_template = _blend(self._recent_template, newest, _TEMPLATE_RATE)
            search.template = _blend(self._first_template, self._recent_template, share)

    def evidence(self, candidate: Candidate) -> float:
        """Return the log odds that this is the target: lower if it is more like a look-alike."""
        evidence, look = self._settings.evidence(candidate.score, candidate.cosine), candidate.look
        if not self._lookalikes:
            return evidence
        own = max(look @ self._first_look, look @ self._recent_look)
        lead = float((np.array(self._lookalikes) @ look).max() - own)
        return evidence - self._settings.lookalike_weight * max(lead, 0)


def _blend(old: np.ndarray, new: np.ndarray, rate: float) -> np.ndarray:
    return old + rate * (new - old)
