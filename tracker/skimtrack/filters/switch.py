"""RCT's switch: it fires when a filter's response is clearly worse than it has lately been."""

import math
from typing import Literal

import numpy as np

from skimtrack.filters.locator import Response

Measure = Literal["csl", "pnr", "always"]


def sidelobe_leakage(response: Response) -> float:
    """Return the CSL: the map's mean product of row and column distances from its peak."""
    values, (row, column) = response.values, response.peak
    total = float(values.sum())
    down, across = np.arange(len(values)) - row, np.arange(values.shape[1]) - column
    return float(np.abs(down) @ values @ np.abs(across)) / total if total > 0 else math.nan


def peak_to_noise(response: Response) -> float:
    """Return the PNR: the map's range over its mean without the peak."""
    values = response.values
    peak = float(values[response.peak])
    rest = float(values.sum()) - peak
    return (peak - float(values.min())) * (values.size - 1) / rest if rest > 0 else math.nan


class Switch:
    """Compares a measure with its running mean, in which the past has the weight `memory`."""

    def __init__(self, measure: Measure, memory: float, margin: float) -> None:
        self._measure, self._memory, self._margin = measure, memory, margin
        self._mean: float | None = None

    def fires(self, response: Response) -> bool:
        """Take in one frame's response, and say whether the filter needs help."""
        if self._measure == "always":
            return True
        high_is_bad = self._measure == "csl"
        value = sidelobe_leakage(response) if high_is_bad else peak_to_noise(response)
        if not math.isfinite(value):
            return True
        past = value if self._mean is None else self._mean
        self._mean = mean = self._memory * past + (1 - self._memory) * value
        return value > mean * self._margin if high_is_bad else value < mean / self._margin
