"""Colours, noise and compositing."""

import colorsys

import cv2
import numpy as np


def colour(hue: float, saturation: float, value: float) -> np.ndarray:
    """Return BGR from 0 to 255. The arguments run from 0 to 1, and hue wraps around."""
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value)[::-1], np.float32) * 255


def noise(rng: np.random.Generator, size: tuple[int, int], grain: float) -> np.ndarray:
    """Return a smooth field of about unit deviation, with features `grain` pixels across."""
    cells = rng.standard_normal((int(size[1] / grain) + 2, int(size[0] / grain) + 2), np.float32)
    return cv2.resize(cells, size, interpolation=cv2.INTER_CUBIC)


def mix(below: np.ndarray, above: np.ndarray, share: np.ndarray) -> np.ndarray:
    return below + (above - below) * np.clip(share, 0, 1)[..., None]


def to_bytes(image: np.ndarray) -> np.ndarray:
    return np.clip(image, 0, 255).astype(np.uint8)


def overlay(frame: np.ndarray, sprite: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Draw a BGRA sprite through a 2x3 map, and return a frame-sized mask of what it covers."""
    covered = np.zeros(frame.shape[:2], bool)
    height, width = sprite.shape[:2]
    corners = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]]) @ matrix.T
    bounds = np.clip([corners.min(axis=0), corners.max(axis=0) + 1], 0, frame.shape[1::-1])
    (left, top), (right, bottom) = bounds.astype(int).tolist()
    if right > left and bottom > top:
        local = matrix - [[0, 0, left], [0, 0, top]]
        patch = cv2.warpAffine(sprite, local, (right - left, bottom - top))
        alpha = patch[..., 3].astype(np.float32) / 255
        window = np.s_[top:bottom, left:right]
        colours = cv2.cvtColor(patch, cv2.COLOR_BGRA2BGR)
        frame[window] = cv2.blendLinear(colours, frame[window], alpha, 1 - alpha)
        covered[window] = alpha > 0.5
    return covered
