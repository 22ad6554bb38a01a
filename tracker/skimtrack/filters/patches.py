"""Patches for the filters: of a fixed size whatever the frame's, with one word per pixel."""

import math

import cv2
import numpy as np

from skimtrack.boxes import Box, box_around, centre_of

CELL = 4  # The side of an fHOG cell, in pixels.
# Thinner regions are squeezed to this ratio of sides, which bounds the cost of a transform.
_THINNEST = 16


class Window:
    """A region that moves and grows with the target, and the patch that it is resampled to.

    Around the first `box` the region is `extent` (width, height). `size` is the patch's width
    and height: whole fHOG cells that cover about `area` pixels.
    """

    def __init__(self, box: Box, extent: tuple[float, float], area: float) -> None:
        self._padding = extent[0] / box[2], extent[1] / box[3]
        ratio = min(max(extent[0] / extent[1], 1 / _THINNEST), _THINNEST)
        self.columns = max(2, round(math.sqrt(area * ratio) / CELL))
        self.rows = max(2, round(math.sqrt(area / ratio) / CELL))
        self.size = CELL * self.columns, CELL * self.rows
        self.target = self.size[0] / self._padding[0], self.size[1] / self._padding[1]
        self.target_side = math.sqrt(self.target[0] * self.target[1])

    @classmethod
    def times(cls, box: Box, padding: float, area: float) -> Window:
        return cls(box, (padding * box[2], padding * box[3]), area)

    def step(self, box: Box) -> tuple[float, float]:
        """Return the width and height, in the frame, of one pixel of the patch around `box`."""
        return box[2] / self.target[0], box[3] / self.target[1]

    def cut(self, frame: np.ndarray, box: Box) -> np.ndarray:
        across, down = self._padding
        return sample(frame, box_around(*centre_of(box), box[2] * across, box[3] * down), self.size)


def scaled(box: Box, factor: float) -> Box:
    return box_around(*centre_of(box), box[2] * factor, box[3] * factor)


def sample(frame: np.ndarray, region: Box, size: tuple[int, int]) -> np.ndarray:
    """Resample `region` to a BGRA patch of `size` (width, height), repeating the frame's edge."""
    x, y, w, h = region
    step_x, step_y = w / size[0], h / size[1]
    to_frame = np.array([[step_x, 0, x + (step_x - 1) / 2], [0, step_y, y + (step_y - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(frame, to_frame, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.cvtColor(patch, cv2.COLOR_BGR2BGRA)


def packed(patch: np.ndarray) -> np.ndarray:
    """View (..., 4) BGRA bytes as words, blue lowest, which vectorise far better."""
    return patch.view("<u4")[..., 0]
