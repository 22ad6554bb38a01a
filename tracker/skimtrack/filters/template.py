"""The linear filter on fHOG and grey level that both Staple and DSST move by."""

from typing import Literal

import cv2
import numpy as np

from skimtrack.filters.fhog import ORIENTED_CHANNELS, fhog
from skimtrack.filters.fourier import Inverse, Transform, inverse_matrix
from skimtrack.filters.linear import LinearFilter
from skimtrack.filters.patches import CELL, Window, packed

Interpolation = Literal["fourier", "linear"]

# The label's deviation, as a share of the target's side.
_LABEL_WIDTH = 1 / 16


class TemplateFilter:
    """Responds to each shift of up to `reach` (across, down) pixels of a window's patch."""

    def __init__(
        self,
        window: Window,
        patch: np.ndarray,
        reach: tuple[int, int],
        regulariser: float,
        interpolation: Interpolation,
    ) -> None:
        rows, columns = window.rows, window.columns
        self._transform = Transform(rows, columns)
        self._inverse = Inverse(
            _pixel_reader(rows, reach[1], interpolation, half=True),
            _pixel_reader(columns, reach[0], interpolation, half=False),
        )
        sigma = _LABEL_WIDTH * window.target_side / CELL
        self._filter = LinearFilter(
            self._transform.gaussian(sigma), regulariser, self._spectra(patch)
        )

    def respond(self, patch: np.ndarray) -> np.ndarray:
        return self._inverse(self._filter.respond(self._spectra(patch)))

    def learn(self, patch: np.ndarray, rate: float) -> None:
        self._filter.learn(self._spectra(patch), rate)

    def _spectra(self, patch: np.ndarray) -> np.ndarray:
        features = fhog(packed(patch)[None])[: ORIENTED_CHANNELS + 1, 0]
        grey = cv2.cvtColor(patch, cv2.COLOR_BGRA2GRAY)
        cells = cv2.resize(grey, features.shape[:0:-1], interpolation=cv2.INTER_AREA)
        features[-1] = cells * np.float32(1 / 255) - np.float32(0.5)
        return self._transform(features)


def _pixel_reader(cells: int, reach: int, interpolation: Interpolation, half: bool) -> np.ndarray:
    """Return the matrix from one axis of a spectrum to the response at each pixel of shift."""
    side = 2 * reach + 1
    if interpolation == "fourier":
        return inverse_matrix(cells, np.arange(-reach, reach + 1) / CELL, half)
    radius = max(0, (side // CELL - 1) // 2)
    enlarge = cv2.resize(np.eye(2 * radius + 1), (2 * radius + 1, side))
    return enlarge @ inverse_matrix(cells, np.arange(-radius, radius + 1), half)
