"""Rectangles and polygons, and the upright box that stands for a polygon."""

from collections.abc import Sequence

import numpy as np


def upright(region: Sequence[float], padding: float = 0) -> list[float]:
    """Return x, y, w, h as they are, or the box with a polygon's centre, area and proportions."""
    if len(region) == 4:
        return list(region)
    points = np.reshape(region, (-1, 2))
    x, y = points.T
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    extent = np.ptp(points, axis=0)
    if not area or not extent.all():
        return [np.nan] * 4
    size = extent * np.sqrt(area / extent.prod()) + padding
    return [*(points.mean(axis=0) - size / 2), *size]


def corners(region: Sequence[float]) -> list[float]:
    if len(region) == 8:
        return list(region)
    x, y, w, h = region
    return [x, y, x + w, y, x + w, y + h, x, y + h]
