"""DSST's translation filter (Danelljan et al., 2014): Staple's template without the colours."""

from dataclasses import dataclass

import numpy as np

from skimtrack.boxes import Box
from skimtrack.filters.locator import Response
from skimtrack.filters.patches import Window
from skimtrack.filters.template import TemplateFilter
from skimtrack.trackers.settings import bounded

_REGULARISER = 0.01


@dataclass(frozen=True)
class DsstOptions:
    patch_side: int = bounded(150, 32, 400)
    window: float = bounded(2.0, 1, 8)
    template_rate: float = bounded(0.025, 0, 1)


class DsstLocator:
    def __init__(self, frame: np.ndarray, box: Box, options: DsstOptions) -> None:
        self._rate = options.template_rate
        self._window = window = Window.times(box, options.window, options.patch_side**2)
        reach = window.size[0] // 2 - 1, window.size[1] // 2 - 1
        self._template = TemplateFilter(
            window, window.cut(frame, box), reach, _REGULARISER, "fourier"
        )

    def locate(self, frame: np.ndarray, box: Box) -> Response:
        values = self._template.respond(self._window.cut(frame, box))
        return Response.around(box, np.maximum(values, 0), self._window.step(box))

    def learn(self, frame: np.ndarray, box: Box) -> None:
        self._template.learn(self._window.cut(frame, box), self._rate)
