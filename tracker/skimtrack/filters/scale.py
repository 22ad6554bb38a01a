"""DSST's scale filter: a 1-D correlation filter over a ladder of sizes around the target."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from skimtrack.boxes import Box
from skimtrack.filters.fhog import fhog
from skimtrack.filters.fourier import forward_matrix, gaussian_spectrum, inverse_matrix
from skimtrack.filters.linear import LinearFilter
from skimtrack.filters.patches import Window, packed, sample, scaled
from skimtrack.trackers.settings import bounded

_RUNGS = np.arange(-16, 17)
_FACTORS = 1.02**_RUNGS
_REGULARISER = 1e-3
_SMALLEST_SIDE = 4
# Source pixels per pixel of the middle rung. With fewer, resampling twice blurs the rungs.
_SOURCE_DETAIL = 1.5


@dataclass(frozen=True)
class ScaleOptions:
    scale_patch_side: int = bounded(23, 8, 64)
    scale_rate: float = bounded(0.025, 0, 1)


class ScaleFilter:
    def __init__(self, frame: np.ndarray, box: Box, options: ScaleOptions) -> None:
        self._rate = options.scale_rate

        # Every rung is resampled from one patch of the largest, at the same places in every frame.
        self._size = width, height = Window.times(box, 1, options.scale_patch_side**2).size
        zoom = _FACTORS[-1] * _SOURCE_DETAIL
        self._source_size = round(width * zoom), round(height * zoom)
        grid = np.stack(np.meshgrid(_centres(width), _centres(height)), -1).reshape(-1, 2)
        shares = np.multiply.outer(_FACTORS / _FACTORS[-1], grid) + 0.5
        self._places = (shares * self._source_size - 0.5).astype(np.float32)

        count = len(_RUNGS)
        self._forward = forward_matrix(np.hanning(count))
        self._inverse = inverse_matrix(count, _RUNGS, half=True)
        label = gaussian_spectrum(count, math.sqrt(count) / 4, half=True)
        self._filter = LinearFilter(label, _REGULARISER, self._spectra(self._ladder(frame, box)))

    def update(self, frame: np.ndarray, box: Box) -> Box:
        """Return `box` at the size that fits best, and learn the target at that size."""
        ladder = self._ladder(frame, box)
        spectra = self._spectra(ladder)
        rung = _best_rung((self._inverse @ self._filter.respond(spectra)).real, frame, box)
        # The ladder at the new size is this one, moved along; the window hides the missing end.
        self._filter.learn(self._spectra(ladder, rung) if rung else spectra, self._rate)
        factor = float(_FACTORS[rung - _RUNGS[0]])
        return scaled(box, factor) if rung else box

    def _ladder(self, frame: np.ndarray, box: Box) -> np.ndarray:
        """Return the fHOG of every rung, shaped (values, rungs)."""
        width, height = self._source_size
        # Averaging a finer patch keeps a large target's texture from aliasing.
        fine = sample(frame, scaled(box, _FACTORS[-1]), (2 * width, 2 * height))
        source = cv2.resize(fine, self._source_size, interpolation=cv2.INTER_AREA)
        patches = cv2.remap(
            source, self._places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        features = fhog(packed(patches).reshape(-1, self._size[1], self._size[0]))
        return features.transpose(0, 2, 3, 1).reshape(-1, len(_RUNGS))

    def _spectra(self, ladder: np.ndarray, middle: int = 0) -> np.ndarray:
        forward = np.roll(self._forward, middle, axis=0) if middle else self._forward
        return (ladder @ forward).view(np.complex64)


def zoom_limits(frame: np.ndarray, box: Box) -> tuple[float, float]:
    """Return the factors between which `box` neither shrinks to nothing nor outgrows the frame."""
    least = min(1, _SMALLEST_SIDE / min(box[2:]))
    return least, max(1, min(frame.shape[1] / box[2], frame.shape[0] / box[3]))


def _best_rung(response: np.ndarray, frame: np.ndarray, box: Box) -> int:
    allowed = np.where(_FACTORS.clip(*zoom_limits(frame, box)) == _FACTORS, response, -np.inf)
    return int(_RUNGS[allowed.argmax()]) if allowed.max() > response[len(_RUNGS) // 2] else 0


def _centres(pixels: int) -> np.ndarray:
    return (np.arange(pixels) + 0.5) / pixels - 0.5
