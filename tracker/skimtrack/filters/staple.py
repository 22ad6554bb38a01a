"""Staple (Bertinetto et al., 2016): a template filter and colour histograms, merged."""

from dataclasses import dataclass

import numpy as np

from skimtrack.boxes import Box
from skimtrack.filters.histogram import ColourModel
from skimtrack.filters.locator import Response
from skimtrack.filters.patches import Window
from skimtrack.filters.template import Interpolation, TemplateFilter
from skimtrack.trackers.settings import bounded

_REGULARISER = 1e-3


@dataclass(frozen=True)
class StapleOptions:
    patch_side: int = bounded(128, 32, 400)
    context: float = bounded(1.0, 0.5, 4)
    template_rate: float = bounded(0.01, 0, 1)
    histogram_rate: float = bounded(0.04, 0, 1)
    histogram_weight: float = bounded(0.3, 0, 1)
    interpolation: Interpolation = "fourier"


class StapleLocator:
    def __init__(self, frame: np.ndarray, box: Box, options: StapleOptions) -> None:
        self._options = options
        margin = options.context * (box[2] + box[3]) / 2
        self._window = window = Window(
            box, (box[2] + margin, box[3] + margin), options.patch_side**2
        )
        width, height = window.target
        inset = 0.2 * (width + height) / 2
        target, core = (_even(width), _even(height)), (_even(width - inset), _even(height - inset))
        self._reach = min(window.size[0] - target[0], window.size[1] - target[1]) // 2

        patch = window.cut(frame, box)
        self._colours = ColourModel(patch, target, core)
        self._template = TemplateFilter(
            window,
            patch,
            (self._reach, self._reach),
            _REGULARISER * window.rows * window.columns,  # Staple's spectra are per cell.
            options.interpolation,
        )

    def locate(self, frame: np.ndarray, box: Box) -> Response:
        patch, weight = self._window.cut(frame, box), self._options.histogram_weight
        merged = (1 - weight) * self._template.respond(patch)
        merged += weight * self._colours.respond(patch, self._reach)
        return Response.around(box, merged, self._window.step(box))

    def learn(self, frame: np.ndarray, box: Box) -> None:
        patch = self._window.cut(frame, box)
        self._template.learn(patch, self._options.template_rate)
        self._colours.learn(patch, self._options.histogram_rate)


def _even(length: float) -> int:
    """Round to a length that can be centred in a patch."""
    return 2 * max(1, round(length / 2))
