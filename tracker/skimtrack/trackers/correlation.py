"""The loop of a correlation-filter tracker: locate, resize, learn."""

from abc import abstractmethod

import numpy as np

from skimtrack.boxes import Box
from skimtrack.filters.locator import Locator, Response
from skimtrack.filters.scale import ScaleFilter
from skimtrack.trackers.short_term import ShortTermTracker, held_in


class CorrelationTracker(ShortTermTracker):
    @abstractmethod
    def _make_locator(self, frame: np.ndarray, box: Box) -> Locator: ...

    def _make_scaler(self, frame: np.ndarray, box: Box) -> ScaleFilter | None:
        return ScaleFilter(frame, box, self.settings)

    def _locate(self, frame: np.ndarray, box: Box) -> Response:
        return self._locator.locate(frame, box)

    def _resize(self, frame: np.ndarray, box: Box, score: float) -> Box:
        return box if self._scaler is None else self._scaler.update(frame, box)

    def _learn_first(self, frame: np.ndarray, box: Box) -> None:
        self._locator = self._make_locator(frame, box)
        self._scaler = self._make_scaler(frame, box)

    def _follow(self, frame: np.ndarray, box: Box) -> tuple[Box, float]:
        response = self._locate(frame, box)
        box = self._resize(frame, held_in(frame, response.box), response.score)
        self._locator.learn(frame, box)
        return box, response.score
