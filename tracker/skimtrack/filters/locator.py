"""What Staple, DSST and KCF have in common: they answer with a map over shifts of the box."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from skimtrack.boxes import Box


@dataclass(frozen=True)
class Response:
    """A map of how well the target fits at each place, and the (row, column) of its `peak`.

    The first cell stands for the box `origin`; cells are `step` (across, down) pixels apart.
    """

    values: np.ndarray
    origin: Box
    step: tuple[float, float]
    peak: tuple[int, int]

    @classmethod
    def around(cls, searched: Box, values: np.ndarray, step: tuple[float, float]) -> Response:
        """Make the response whose middle stands for the `searched` box."""
        (rows, columns), (x, y, w, h) = values.shape, searched
        origin = x - (columns - 1) / 2 * step[0], y - (rows - 1) / 2 * step[1], w, h
        return cls(values, origin, step, peak_of(values))

    @property
    def box(self) -> Box:
        (x, y, w, h), (row, column) = self.origin, self.peak
        return x + column * self.step[0], y + row * self.step[1], w, h

    @property
    def score(self) -> float:
        """The peak's height, which filters are trained to make 1, limited to 0 to 1."""
        return min(max(float(self.values[self.peak]), 0.0), 1.0)

    def values_at(self, other: Response) -> np.ndarray:
        """Interpolate this map at the places of another's cells; beyond its edge it is 0."""
        to_own = np.column_stack(
            [np.diag(other.step), np.subtract(other.origin[:2], self.origin[:2])]
        ) / np.reshape(self.step, (2, 1))
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self.values, to_own, other.values.shape[::-1], flags=flags)


def peak_of(values: np.ndarray) -> tuple[int, int]:
    """Return the row and column of the maximum. The middle wins ties, which prove no move."""
    peak = divmod(int(values.argmax()), values.shape[1])
    middle = values.shape[0] // 2, values.shape[1] // 2
    return peak if values[peak] > values[middle] else middle


class Locator(Protocol):
    def locate(self, frame: np.ndarray, box: Box) -> Response:
        """Search around `box`, without changing the model."""

    def learn(self, frame: np.ndarray, box: Box) -> None:
        """Blend the target's look in `box` into the model."""
