"""Outlined objects as BGRA cut-outs: posing them and pasting them on other pictures."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from data_prep.store import Store
from skimtrack.boxes import Box

MAX_SIDE = 112  # Targets appear smaller than this in every network's crops.


@lru_cache(maxsize=3000)  # At most 150 MB, and typically 90.
def cut_out(store: Store, outline: int) -> np.ndarray:
    mask, x, y = store.mask(outline)
    height, width = mask.shape
    pixels = store.image(store.box_image[outline])[y : y + height, x : x + width]
    sprite = np.dstack([pixels, mask[: pixels.shape[0], : pixels.shape[1]]])
    zoom = min(1, MAX_SIDE / max(height, width))
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    return cv2.resize(sprite, size, interpolation=cv2.INTER_AREA)


def pose(sprite: np.ndarray, linear: np.ndarray, wobble: float, rng: Generator) -> np.ndarray:
    """Apply a 2x2 map and a smooth random bend (`wobble` times the size), and trim the result."""
    size = np.array(sprite.shape[1::-1])
    extent = np.abs(linear) @ size * (1 + 4 * wobble)
    # Where each node of a coarse mesh over the result comes from; the rest is interpolated.
    line = (np.arange(6) + 0.5) / 6 - 0.5
    mesh = np.stack(np.meshgrid(line, line), -1) * extent * 1.2
    source = mesh @ np.linalg.inv(linear).T + (size - 1) / 2
    source += rng.normal(0, wobble, source.shape) * size
    width, height = np.ceil(extent * 1.2).astype(int).tolist()
    flow = cv2.resize(source.astype(np.float32), (width, height))
    posed = cv2.remap(sprite, flow, None, cv2.INTER_LINEAR)
    x, y, width, height = cv2.boundingRect(
        cv2.compare(cv2.extractChannel(posed, 3), 127, cv2.CMP_GT)
    )
    return posed[y : y + height, x : x + width] if width and height else sprite


def recolour(sprite: np.ndarray, rng: Generator) -> np.ndarray:
    """Return the same shape in clearly other colours: a look-alike that can be told apart."""
    mixing = np.eye(4, 5)
    mixing[:3, :3] = np.eye(3)[rng.permutation(3)]
    if rng.random() < 0.5:
        mixing[:3, :3] *= -0.8
        mixing[:3, 4] = 230
    else:
        mixing[:3, 4] = rng.permutation([-1, 1, rng.uniform(-1, 1)]) * rng.uniform(30, 60)
    return cv2.transform(sprite, mixing)


def paste(canvas: np.ndarray, sprite: np.ndarray, box: Box) -> Box:
    """Draw the sprite over `box`, in place, and return the whole-pixel box that it took."""
    x, y = round(box[0]), round(box[1])
    width, height = max(1, round(box[2])), max(1, round(box[3]))
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + width, canvas.shape[1]), min(y + height, canvas.shape[0])
    if left < right and top < bottom:
        shown = cv2.resize(sprite, (width, height))[top - y : bottom - y, left - x : right - x]
        alpha = shown[..., 3] * np.float32(1 / 255)
        colours = cv2.cvtColor(shown, cv2.COLOR_BGRA2BGR)
        under = canvas[top:bottom, left:right]
        under[:] = cv2.blendLinear(colours, under, alpha, 1 - alpha)
    return x, y, width, height
