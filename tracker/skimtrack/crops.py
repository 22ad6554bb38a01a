"""Which region a network looks at, and cutting it out. Training and tracking share this."""

import math
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from skimtrack.boxes import Box, box_around, centre_of


@dataclass(frozen=True)
class CropSpec:
    """A network's square input of `size` pixels, showing `scale` times a target's extent.

    The extent is SiamFC's square with half the perimeter as margin ("context"), a square on
    the mean of width and height ("square"), or the box itself, distorted to fit ("stretch").
    Outside the frame lies the grey level `fill`, or else the frame's mean colour.
    """

    size: int
    scale: float = 1.0
    shape: Literal["context", "square", "stretch"] = "context"
    fill: int | None = None

    def __post_init__(self) -> None:
        if self.shape not in ("context", "square", "stretch"):
            raise ValueError(f"a crop's shape is context, square or stretch, not {self.shape!r}")
        if not (isinstance(self.size, int) and self.size > 0 and 0 < self.scale < math.inf):
            raise ValueError(f"a crop's size and scale must be positive, got {self}")
        if self.fill not in (None, *range(256)):
            raise ValueError(f"a crop's fill is a grey level from 0 to 255, not {self.fill!r}")

    def region(self, box: Box) -> Box:
        """Return the part of the frame, centred on `box`, that the crop shows."""
        width, height = box[2], box[3]
        margin = (width + height) / 2
        if self.shape == "context":
            width = height = math.sqrt((width + margin) * (height + margin))
        elif self.shape == "square":
            width = height = margin
        return box_around(*centre_of(box), width * self.scale, height * self.scale)

    def cut(self, frame: np.ndarray, region: Box) -> np.ndarray:
        return crop(frame, region, (self.size, self.size), self.fill)

    def to_frame(self, boxes: np.ndarray, region: Box) -> np.ndarray:
        """Map (..., 4) boxes from the crop of `region` to the frame."""
        x, y, w, h = region
        return boxes * (np.array([w, h, w, h]) / self.size) + np.array([x, y, 0, 0])

    def to_crop(self, boxes: np.ndarray, region: Box) -> np.ndarray:
        """Map (..., 4) boxes from the frame to the crop of `region`."""
        x, y, w, h = region
        return (boxes - np.array([x, y, 0, 0])) * (self.size / np.array([w, h, w, h]))


def mean_colour(frame: np.ndarray) -> tuple[float, ...]:
    """Estimate the mean from a sparse grid, so that the cost does not grow with the frame."""
    step = max(1, max(frame.shape[:2]) // 24)
    return cv2.mean(np.ascontiguousarray(frame[::step, ::step]))[:3]


def region_matrix(region: Box, size: tuple[int, int]) -> np.ndarray:
    """Return the 2x3 map from frame coordinates to those of a crop of `size` (width, height)."""
    x, y, w, h = region
    zoom_x, zoom_y = size[0] / w, size[1] / h
    return np.array([[zoom_x, 0, -x * zoom_x], [0, zoom_y, -y * zoom_y]])


def warp(
    frame: np.ndarray,
    matrix: np.ndarray,
    size: tuple[int, int],
    fill: int | list[int] | None = None,
) -> np.ndarray:
    """Resample `frame` through a 2x3 map from its coordinates to the result's."""
    # OpenCV puts pixel centres at whole numbers; boxes put them at halves.
    shifted = matrix.copy()
    shifted[:, 2] += (matrix[:, 0] + matrix[:, 1] - 1) / 2
    colour = (fill,) * 4 if isinstance(fill, int) else fill or mean_colour(frame)
    return cv2.warpAffine(frame, shifted, size, flags=cv2.INTER_LINEAR, borderValue=colour)


def crop(
    frame: np.ndarray, region: Box, size: tuple[int, int], fill: int | None = None
) -> np.ndarray:
    """Resample `region`, which may reach outside the frame, to `size` (width, height)."""
    return warp(frame, region_matrix(region, size), size, fill)
