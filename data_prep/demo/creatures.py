"""The targets: patterned sea creatures that bend as they move."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from data_prep.demo.paint import colour, mix, noise, to_bytes

SIDE = 128
SPECIES = ("fish", "starfish", "jellyfish")
_Y, _X = np.mgrid[:SIDE, :SIDE].astype(np.float32)


@dataclass(frozen=True)
class Look:
    """What look-alikes have in common."""

    species: str
    hue: float
    accent_hue: float
    plumpness: float
    is_striped: bool

    @classmethod
    def draw(cls, rng: np.random.Generator, species: str) -> Look:
        hue = rng.uniform(-0.35, 0.25)
        return cls(species, hue, hue + rng.uniform(0.1, 0.9), rng.random(), rng.random() < 0.5)

    def relative(self, rng: np.random.Generator) -> Look:
        shift = rng.choice([-1, 1]) * rng.uniform(0.03, 0.08)
        return replace(self, hue=self.hue + shift, accent_hue=self.accent_hue + 2 * shift)


class Creature:
    def __init__(self, rng: np.random.Generator, look: Look) -> None:
        self.species = look.species
        self._beat, self._phase = rng.uniform(0.2, 0.35), rng.uniform(0, 2 * np.pi)
        body, eyes = _silhouette(look)

        if look.is_striped:
            across = _X + rng.uniform(-0.7, 0.7) * _Y + 3 * noise(rng, (SIDE, SIDE), 16)
            pattern = 3 * np.sin(across * rng.uniform(0.2, 0.45)) - 0.5
        else:
            pattern = 5 * noise(rng, (SIDE, SIDE), rng.uniform(6, 11)) - 2
        accent = colour(look.accent_hue, rng.uniform(0.1, 0.8), float(rng.choice([0.3, 1.0])))
        skin = mix(colour(look.hue, 0.85, 1), accent, pattern)
        # Darker towards the rim and the underside, which makes a flat shape look round.
        depth = cv2.distanceTransform(body, cv2.DIST_L2, 3)
        light = 0.6 + 0.45 * np.tanh(depth / 6) + (64 - _Y) / 400
        image = to_bytes(skin * (light + 0.04 * noise(rng, (SIDE, SIDE), 2))[..., None])
        for eye in eyes:
            cv2.circle(image, eye, 6, (245, 245, 245), -1, cv2.LINE_AA)
            cv2.circle(image, eye, 3, (20, 15, 15), -1, cv2.LINE_AA)
        self._sprite = np.dstack([image, body])

    def pose(self, frame: int) -> np.ndarray:
        """Return the BGRA sprite, bent as it is in the given frame."""
        phase = np.float32(self._phase + self._beat * frame)
        x, y = _X[:1], _Y[:, :1]
        if self.species == "fish":
            shift_x, shift_y = 0 * y, 9 * (1 - x / SIDE) ** 2 * np.sin(x / 20 + phase)
        elif self.species == "jellyfish":
            shift_x, shift_y = 8 * y / SIDE * np.sin(y / 12 - phase), 4 * np.sin(phase + x / 50)
        else:
            shift_x, shift_y = 4 * np.sin(y / 17 + phase), 4 * np.cos(x / 19 + phase)
        return cv2.remap(self._sprite, _X + shift_x, _Y + shift_y, cv2.INTER_LINEAR)


def _silhouette(look: Look) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """Return the body's mask and where the eyes go."""
    body = np.zeros((SIDE, SIDE), np.uint8)

    def fill(points: object) -> None:
        cv2.fillPoly(body, [np.array(points, np.int32)], 255, cv2.LINE_AA)

    if look.species == "fish":
        girth = int(20 + 13 * look.plumpness)
        cv2.ellipse(body, (76, 64), (44, girth), 0, 0, 360, 255, -1, cv2.LINE_AA)
        fill([(46, 64), (8, 60 - girth), (18, 64), (8, 68 + girth)])
        fill([(94, 70 - girth), (56, 50 - girth), (50, 64)])
        fill([(84, 60 + girth), (60, 74 + girth), (60, 64)])
        return body, [(102, 58)]
    if look.species == "jellyfish":
        reach = int(34 + 12 * look.plumpness)
        cv2.ellipse(body, (64, 54), (reach, 42), 0, 180, 360, 255, -1, cv2.LINE_AA)
        cv2.ellipse(body, (64, 54), (reach, 12), 0, 0, 360, 255, -1, cv2.LINE_AA)
        for x in np.linspace(-0.7 * reach, 0.7 * reach, 5).astype(int).tolist():
            cv2.line(body, (64 + x, 56), (64 + x, 114 - abs(x) // 2), 255, 7, cv2.LINE_AA)
        return body, [(52, 42), (76, 42)]
    angles = np.linspace(0, 2 * np.pi, 120)
    core = 24 + 9 * look.plumpness
    radii = core + (56 - core) * np.abs(np.cos(2.5 * angles)) ** 3
    fill(np.column_stack([64 + radii * np.sin(angles), 64 - radii * np.cos(angles)]))
    return body, [(56, 58), (72, 58)]
