"""Object outlines in their three forms, each drawn as a frame-sized mask of 0 and 255."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from skimtrack.errors import InputError
from skimtrack.images import read_image


def mask_file(path: Path, size: tuple[int, int]) -> np.ndarray:
    """Read an image in which everything but black is the object."""
    image = read_image(path)
    if image.shape[1::-1] != size:
        raise InputError(
            f"{path}: is {image.shape[1]}x{image.shape[0]}, but its frame is {size[0]}x{size[1]}"
        )
    return cv2.bitwise_not(cv2.inRange(image, (0, 0, 0), (0, 0, 0)))


def polygons(parts: Sequence[np.ndarray], size: tuple[int, int]) -> np.ndarray:
    """Fill polygons, each shaped (points, 2)."""
    mask = np.zeros(size[::-1], np.uint8)
    for part in parts:
        # OpenCV puts pixel centres at whole numbers, and takes fractions as fixed point.
        points = np.round((part - 0.5) * 16).astype(np.int32)
        if len(points) >= 3:
            cv2.fillPoly(mask, [points], 255, shift=4)
    return mask


def run_lengths(runs: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Draw COCO's alternating runs of background and object, which go down the columns."""
    if runs.sum() != size[0] * size[1]:
        raise InputError(f"a run-length outline does not fit its {size[0]}x{size[1]} image")
    values = (np.arange(len(runs)) % 2 * 255).astype(np.uint8)
    return np.ascontiguousarray(np.repeat(values, runs).reshape(size).T)


def runs_of(counts: str | list[int]) -> np.ndarray:
    return np.array(_unpack(counts) if isinstance(counts, str) else counts, np.int64)


def _unpack(text: str) -> list[int]:
    """Read signed numbers, 5 bits a character. From the fourth on, each is a change of length."""
    runs: list[int] = []
    value = bits = 0
    for character in text:
        code = ord(character) - ord("0")
        value |= (code & 31) << bits
        bits += 5
        if not code & 32:
            value -= (1 << bits) if code & 16 else 0
            runs.append(value + runs[-2] if len(runs) > 2 else value)
            value = bits = 0
    return runs
