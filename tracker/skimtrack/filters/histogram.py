"""Staple's colour model: how much more a colour belongs to the target than to its surroundings."""

import cv2
import numpy as np
from numpy import float32

from skimtrack.filters.jit import kernel
from skimtrack.filters.patches import packed

_BINS = 32**3


class ColourModel:
    """Joint histograms of patches centred on the target.

    The foreground lies inside the `core` (width, height) and the background outside the `target`.
    Both sizes must leave whole margins.
    """

    def __init__(self, patch: np.ndarray, target: tuple[int, int], core: tuple[int, int]) -> None:
        self._target = target
        self._shares = np.zeros((2, *patch.shape[:2]), float32)
        foreground, background = self._shares
        _middle(foreground, *core)[:] = 1
        background[:] = 1
        _middle(background, *target)[:] = 0
        self._shares /= self._shares.sum(axis=(1, 2), keepdims=True)
        self._histograms = np.zeros((_BINS, 2), float32)
        self.learn(patch, 1.0)

    def learn(self, patch: np.ndarray, rate: float) -> None:
        pixels = packed(patch).reshape(-1)
        _blend(self._histograms.reshape(-1), pixels, self._shares.reshape(2, -1), float32(rate))

    def respond(self, patch: np.ndarray, reach: int) -> np.ndarray:
        """Return the mean likelihood in the target's box at each shift of up to `reach` pixels."""
        likelihood = np.empty(patch.shape[:2], float32)
        _look_up(self._histograms.reshape(-1), packed(patch).reshape(-1), likelihood.reshape(-1))
        w, h = self._target
        sums = cv2.integral(_middle(likelihood, w + 2 * reach, h + 2 * reach), sdepth=cv2.CV_32F)
        strips = sums[h:] - sums[:-h]
        return (strips[:, w:] - strips[:, :-w]) / float32(w * h)


def _middle(image: np.ndarray, width: int, height: int) -> np.ndarray:
    top, left = (image.shape[0] - height) // 2, (image.shape[1] - width) // 2
    return image[top : top + height, left : left + width]


@kernel
def _slot(pixel: int) -> np.uint32:
    """Return where a colour's foreground count lies; its background count is next."""
    return np.uint32(2 * ((pixel >> 3 & 0x1F) | (pixel >> 6 & 0x3E0) | (pixel >> 9 & 0x7C00)))


@kernel
def _blend(histograms: np.ndarray, pixels: np.ndarray, shares: np.ndarray, rate: float) -> None:
    for i in range(len(histograms)):
        kept = histograms[i] - rate * histograms[i]
        # Colours long unseen would decay to subnormal numbers, which some processors crawl on.
        histograms[i] = kept if kept > float32(1e-30) else float32(0)
    for i in range(len(pixels)):
        slot = _slot(pixels[i])
        histograms[slot] += rate * shares[0, i]
        histograms[slot + np.uint32(1)] += rate * shares[1, i]


@kernel
def _look_up(histograms: np.ndarray, pixels: np.ndarray, likelihood: np.ndarray) -> None:
    for i in range(len(pixels)):
        slot = _slot(pixels[i])
        foreground, background = histograms[slot], histograms[slot + np.uint32(1)]
        likelihood[i] = foreground / max(foreground + background, float32(1e-30))
