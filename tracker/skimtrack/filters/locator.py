"""What Staple, DSST and KCF have in common: they answer with a map over shifts of the box."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from skimtrack.boxes import Box


@dataclass(frozen=True)
class Response:
    """`values` is centred on zero shift, and `box` is the searched box moved to its `peak`."""

    values: np.ndarray
    peak: tuple[int, int]
    box: Box

    @classmethod
    def of(cls, values: np.ndarray, searched: Box, step: tuple[float, float]) -> "Response":
        """Find the peak of a map whose cells are `step` (across, down) frame pixels apart."""
        rows, columns = values.shape
        row, column = divmod(int(values.argmax()), columns)
        if values[row, column] == values[rows // 2, columns // 2]:
            row, column = rows // 2, columns // 2  # A tie is no reason to move.
        x, y, w, h = searched
        box = x + (column - columns // 2) * step[0], y + (row - rows // 2) * step[1], w, h
        return cls(values, (row, column), box)

    @property
    def score(self) -> float:
        """The peak's height, which filters are trained to make 1, limited to 0 to 1."""
        return min(max(float(self.values[self.peak]), 0.0), 1.0)


class Locator(Protocol):
    def locate(self, frame: np.ndarray, box: Box) -> Response:
        """Search around `box`, without changing the model."""

    def learn(self, frame: np.ndarray, box: Box) -> None:
        """Blend the target's look in `box` into the model."""
