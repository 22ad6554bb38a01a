"""KCF (Henriques et al., 2015): a correlation filter with a Gaussian kernel on fHOG."""

from dataclasses import dataclass

import numpy as np

from skimtrack.boxes import Box
from skimtrack.filters.fhog import CHANNELS, fhog
from skimtrack.filters.fourier import Inverse, Transform, inverse_matrix
from skimtrack.filters.linear import correlate
from skimtrack.filters.locator import Response
from skimtrack.filters.patches import CELL, Window, packed
from skimtrack.trackers.settings import bounded

_REGULARISER = 1e-4
_KERNEL_WIDTH = 0.5
_LABEL_WIDTH = 0.1


@dataclass(frozen=True)
class KcfOptions:
    patch_side: int = bounded(150, 32, 400)
    window: float = bounded(2.5, 1, 8)
    template_rate: float = bounded(0.02, 0, 1)


class KcfLocator:
    def __init__(self, frame: np.ndarray, box: Box, options: KcfOptions) -> None:
        self._rate = options.template_rate
        self._window = window = Window.times(box, options.window, options.patch_side**2)
        rows, columns = window.rows, window.columns
        self._windowed, self._plain = Transform(rows, columns), Transform(rows, columns, hann=False)
        self._inverse = Inverse(
            inverse_matrix(rows, np.arange(rows), half=True),
            inverse_matrix(columns, np.arange(columns), half=False),
        )
        self._label = self._plain.gaussian(_LABEL_WIDTH * window.target_side / CELL)
        self._template = self._spectra(frame, box)
        self._weights = self._solve(self._template)

    def locate(self, frame: np.ndarray, box: Box) -> Response:
        kernel = self._kernel(self._template, self._spectra(frame, box))
        values = np.fft.fftshift(np.maximum(self._inverse(self._weights * kernel), 0))
        across, down = self._window.step(box)
        # An even side has one more shift backwards than forwards; drop it, to centre the map.
        values = values[1 - len(values) % 2 :, 1 - values.shape[1] % 2 :]
        return Response.around(box, values, (CELL * across, CELL * down))

    def learn(self, frame: np.ndarray, box: Box) -> None:
        sample = self._spectra(frame, box)
        self._weights += self._rate * (self._solve(sample) - self._weights)
        self._template += self._rate * (sample - self._template)

    def _spectra(self, frame: np.ndarray, box: Box) -> np.ndarray:
        return self._windowed(fhog(packed(self._window.cut(frame, box))[None])[:, 0])

    def _solve(self, sample: np.ndarray) -> np.ndarray:
        return self._label / (self._kernel(sample, sample) + _REGULARISER)

    def _kernel(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the spectrum of the kernel between `first` and each shift of `second`."""
        # A sample's squared norm is its correlation with itself at no shift.
        norms = self._inverse(correlate(first, first) + correlate(second, second))[0, 0]
        distance = np.maximum(norms - 2 * self._inverse(correlate(first, second)), 0)
        # The kernel is nearly 1 everywhere, so float32 keeps its detail only without that 1.
        spectrum = self._plain(np.expm1(distance / -(CHANNELS * distance.size * _KERNEL_WIDTH**2)))
        spectrum[0, 0] += distance.size
        return spectrum
