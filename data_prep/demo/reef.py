"""The scenery: water, rocks and coral behind the creatures, and a rock pillar in front."""

import cv2
import numpy as np

from data_prep.demo.paint import colour, mix, noise, to_bytes


def backdrop(rng: np.random.Generator, size: tuple[int, int]) -> np.ndarray:
    width, height = size
    y, x = np.mgrid[:height, :width].astype(np.float32) / height
    hue = rng.uniform(0.46, 0.6)
    water = mix(colour(hue, 0.5, 0.9), colour(hue + 0.04, 0.9, 0.35), y)
    rays = np.sin((x + 0.35 * y) * rng.uniform(9, 14)) * np.sin((x + 0.3 * y) * 23) * (1 - y)
    image = water * (1 + 0.09 * rays + 0.03 * noise(rng, size, height / 14))[..., None]

    for level, haze in (0.45, 0.7), (0.62, 0.4), (0.82, 0.1):
        ridge = level + 0.07 * noise(rng, (width, 1), height / 4)
        ridge += 0.012 * noise(rng, (width, 1), height / 25)
        rock = mix(_stone(rng, size, height), water, np.full_like(y, haze))
        layer = to_bytes(mix(image, rock, (y - ridge) * height))
        for root in rng.integers(0, width, 7):
            foot = np.array([root, (ridge[0, root] + rng.uniform(0.02, 0.12)) * height])
            tint = (
                colour(rng.uniform(-0.2, 0.4), 0.65, 0.85) * (1 - haze)
                + water[height // 2, 0] * haze
            )
            _branch(rng, layer, foot, 0.0, height * rng.uniform(0.03, 0.07), tint, 4)
        image = layer.astype(np.float32)

    picture = to_bytes(image)
    for u, v, radius in (rng.random((40, 3)) * (width, height, height / 70)).astype(int).tolist():
        cv2.circle(picture, (u, v), radius, (235, 220, 190), 1, cv2.LINE_AA)
    return picture


def pillar(rng: np.random.Generator, size: tuple[int, int]) -> np.ndarray:
    """Return a BGRA column of rock that narrows upwards."""
    width, height = size
    y, x = np.mgrid[:height, :width].astype(np.float32)
    reach = width * (0.2 + 0.2 * y / height + 0.04 * noise(rng, (1, height), height / 8))
    off_centre = (x - width / 2 - 0.04 * width * noise(rng, (1, height), height / 3)) / reach
    light = 0.75 - 0.2 * off_centre - 0.3 * off_centre**2
    alpha = (1 - np.abs(off_centre)) * reach * 255
    return to_bytes(np.dstack([_stone(rng, size, height) * light[..., None], alpha]))


def _stone(rng: np.random.Generator, size: tuple[int, int], scale: float) -> np.ndarray:
    base, moss = colour(rng.uniform(0.02, 0.14), 0.45, 0.7), colour(rng.uniform(0.2, 0.4), 0.6, 0.5)
    relief = 0.11 * noise(rng, size, scale / 24) + 0.07 * noise(rng, size, scale / 90)
    return mix(base, moss, noise(rng, size, scale / 10)) * (1 + relief)[..., None]


def _branch(
    rng: np.random.Generator,
    image: np.ndarray,
    foot: np.ndarray,
    angle: float,
    length: float,
    tint: np.ndarray,
    forks: int,
) -> None:
    tip = foot + length * np.array([np.sin(angle), -np.cos(angle)])
    ends = np.array([foot, tip], int).tolist()
    cv2.line(image, *ends, tint.tolist(), max(1, round(length / 4)), cv2.LINE_AA)
    for side in (-1, 1) if forks else ():
        turn = side * rng.uniform(0.15, 0.6)
        _branch(rng, image, tip, angle + turn, length * 0.75, tint * 1.05, forks - 1)
