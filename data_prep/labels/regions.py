"""Rectangles and polygons, and the upright box that stands for a polygon."""

import math
from collections.abc import Sequence

import numpy as np


def upright(region: Sequence[float], as_vot: bool = False) -> list[float]:
    """Return x, y, w, h as they are, or the box with a polygon's centre, area and proportions.

    VOT's toolkit takes the polygon for a rectangle, and makes the box a pixel larger.
    """
    if len(region) == 4:
        return list(region)
    points = np.reshape(region, (-1, 2))
    x, y = points.T
    if as_vot:
        area = math.dist(points[0], points[1]) * math.dist(points[1], points[2])
    else:
        area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    extent = np.ptp(points, axis=0)
    if not area or not extent.all():
        return [np.nan] * 4
    size = extent * np.sqrt(area / extent.prod()) + (1 if as_vot else 0)
    return [*(points.mean(axis=0) - size / 2), *size]


def corners(region: Sequence[float]) -> list[float]:
    if len(region) == 8:
        return list(region)
    x, y, w, h = region
    return [x, y, x + w, y, x + w, y + h, x, y + h]
