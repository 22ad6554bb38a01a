"""Renders a subject into a network's crop: where it really is, or pasted among other objects."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from data_prep.store import Store
from skimtrack.boxes import Box, as_box, box_around, centre_of, intersection
from skimtrack.crops import CropSpec, region_matrix, warp
from train.sampling import sprites
from train.sampling.catalog import Catalog
from train.sampling.sources import Subject

TUMBLE_STRETCH = 2.0
_WORTH_CUTTING = 0.5  # A larger share of an image is decoded whole, for the next view to reuse.
MAX_HIDDEN = 0.55  # The share of the target's box that one occluder's box may cover.


@dataclass
class Jitter:
    """How one view of a subject differs from the crop that a perfect tracker would take.

    Args:
        shift: Largest offset of the target from the centre, as a share of the crop's side.
        scale: Standard deviation of the logarithm of the crop's extent.
        scale_limit: The most standard deviations that `scale` reaches.
        widen: The crop's extent is also multiplied by a uniform draw from 1 to 1 + `widen`.
        squeeze: Each axis of the crop also changes by a uniform share up to this.
        laplace: If set, the shift is Laplace with this scale, and keeps the target inside.
        stretch: Standard deviation of the logarithm of the object's change in aspect.
        rotation: Standard deviation of the object's rotation, in degrees.
        tumble: Probability of a pose far from the usual: any angle, and more stretch.
        mirror: Probability that this view alone is mirrored.
        wobble: How much a pasted object bends, as a share of its size.
        distractors: Mean number of other objects pasted around the target.
        lookalikes: Share of those that are the target in other colours.
        occluder: Probability that another object partly hides the target.
    """

    shift: float = 0.0
    scale: float = 0.0
    scale_limit: float = 2.5
    widen: float = 0.0
    squeeze: float = 0.0
    laplace: float = 0.0
    stretch: float = 0.0
    rotation: float = 0.0
    tumble: float = 0.0
    mirror: float = 0.0
    wobble: float = 0.0
    distractors: float = 0.0
    lookalikes: float = 0.0
    occluder: float = 0.0

    def framing(self) -> Jitter:
        """Return only the changes to where the crop is taken."""
        kept = ("shift", "scale", "scale_limit", "widen", "laplace")
        return Jitter(**{name: getattr(self, name) for name in kept})


class View(NamedTuple):
    image: np.ndarray  # BGR
    box: Box


class Camera:
    """Takes views for one input of one network."""

    def __init__(self, catalog: Catalog, spec: CropSpec, jitter: Jitter) -> None:
        self.catalog, self.spec, self.jitter = catalog, spec, jitter

    def shoot(
        self, subject: Subject, rng: Generator, mirror: bool, backdrop: Subject | None = None
    ) -> View:
        """Show the subject where it is or, given a `backdrop`, its cut-out pasted there."""
        linear = self._pose(rng, mirror)
        if backdrop is None or subject.outline is None:
            image, box = self._in_place(subject, linear, rng)
            self._scatter(image, subject, box, 0.15, rng)
        else:
            sprite = self._sprite(subject, linear, rng)
            box = self._frame(sprite.shape[1], sprite.shape[0], rng)[1]
            image = self._scenery(backdrop, rng)
            self._scatter(image, subject, box, 0.6, rng)
            box = sprites.paste(image, sprite, box)
        if self.jitter.occluder and rng.random() < self.jitter.occluder:
            self._occlude(image, subject, box, rng)
        return View(image, box)

    def _pose(self, rng: Generator, mirror: bool) -> np.ndarray:
        angle = math.radians(rng.normal(0, self.jitter.rotation))
        stretch = math.exp(rng.normal(0, self.jitter.stretch) / 2)
        if self.jitter.tumble and rng.random() < self.jitter.tumble:
            angle, stretch = rng.triangular(-math.pi, 0, math.pi), stretch**TUMBLE_STRETCH
        across = -stretch if mirror != (rng.random() < self.jitter.mirror) else stretch
        cos, sin = math.cos(angle), math.sin(angle)
        return np.array([[cos * across, -sin / stretch], [sin * across, cos / stretch]])

    def _frame(self, width: float, height: float, rng: Generator) -> tuple[Box, Box]:
        """Return the crop's region around an object at the origin, and the object's box in it."""
        target, jitter = box_around(0, 0, width, height), self.jitter
        spread = np.clip(rng.normal(0, 1, 2), -jitter.scale_limit, jitter.scale_limit)
        zooms = np.exp(jitter.scale * (spread if self.spec.shape == "stretch" else spread[[0, 0]]))
        if jitter.widen or jitter.squeeze:
            zooms *= rng.uniform(1, 1 + jitter.widen) * (1 + rng.uniform(-1, 1, 2) * jitter.squeeze)
        extent = zooms * self.spec.region(target)[2:]
        if jitter.laplace:
            room = np.maximum(extent - (width, height), 0) / 2
            shift = np.clip(rng.laplace(0, jitter.laplace, 2) * extent, -room, room)
        else:
            shift = rng.uniform(-1, 1, 2) * jitter.shift * extent
        region = box_around(*shift, *extent)
        return region, as_box(self.spec.to_crop(np.array(target), region))

    def _in_place(self, subject: Subject, linear: np.ndarray, rng: Generator) -> View:
        # An ellipse's bounds: a turned rectangle's would be too loose for most objects.
        width, height = np.hypot(*(linear * subject.box[2:]).T)
        region, box = self._frame(width, height, rng)
        matrix = region_matrix(region, (self.spec.size, self.spec.size))
        matrix[:, :2] = matrix[:, :2] @ linear
        matrix[:, 2] -= matrix[:, :2] @ centre_of(subject.box)
        return View(self._resample(subject, matrix), box)

    def _scenery(self, backdrop: Subject, rng: Generator) -> np.ndarray:
        size = backdrop.store.image_size[backdrop.image]
        side = size.min() * rng.uniform(0.4, 1) * min(1, self.spec.size / 160)
        x, y = rng.random(2) * (size - side)
        matrix = region_matrix((x, y, side, side), (self.spec.size, self.spec.size))
        return self._resample(backdrop, matrix)

    def _resample(self, subject: Subject, matrix: np.ndarray) -> np.ndarray:
        """Warp once, from the smallest JPEG decoding that is about as fine as the crop."""
        zoom = np.hypot(*matrix[:, :2]).max()
        reduce = next(factor for factor in (8, 4, 2, 1) if factor * zoom <= 1.2 or factor == 1)
        store, size = subject.store, self.spec.size
        region = _seen_region(matrix, size, margin=3 * reduce)
        whole = (0, 0, *store.image_size[subject.image])
        if intersection(region, whole) > _WORTH_CUTTING * whole[2] * whole[3]:
            image, x, y = _decode(store, subject.image, reduce), 0, 0
        else:
            image, x, y = store.image_part(subject.image, region, reduce)
        from_part = matrix @ np.array([[reduce, 0, x], [0, reduce, y], [0, 0, 1]])
        fill = store.image_colour[subject.image].tolist()
        return warp(
            image, from_part, (size, size), fill if self.spec.fill is None else self.spec.fill
        )

    def _sprite(self, subject: Subject, linear: np.ndarray, rng: Generator) -> np.ndarray:
        assert subject.outline is not None
        sprite = sprites.cut_out(subject.store, subject.outline)
        return sprites.pose(sprite, linear, self.jitter.wobble, rng)

    def _scatter(
        self, image: np.ndarray, subject: Subject, box: Box, overlap: float, rng: Generator
    ) -> None:
        """Paste distractors, each over at most `overlap` of the target's box."""
        for _ in range(rng.poisson(self.jitter.distractors)):
            if subject.outline is not None and rng.random() < self.jitter.lookalikes:
                twin = self._sprite(subject, self._pose(rng, rng.random() < 0.5), rng)
                sprite: np.ndarray | None = sprites.recolour(twin, rng)
            else:
                sprite = self._other_sprite(subject, rng)
            if sprite is not None:
                place = _sized_like(box, sprite, rng.uniform(0.05, 0.95, 2) * self.spec.size, rng)
                if intersection(place, box) <= overlap * box[2] * box[3]:
                    sprites.paste(image, sprite, place)

    def _occlude(self, image: np.ndarray, subject: Subject, box: Box, rng: Generator) -> None:
        if (sprite := self._other_sprite(subject, rng)) is not None:
            angle = rng.uniform(0, math.tau)
            offset = np.array([math.cos(angle), math.sin(angle)]) * box[2:] * rng.uniform(0.4, 0.8)
            place = _sized_like(box, sprite, offset + centre_of(box), rng)
            if intersection(place, box) <= MAX_HIDDEN * box[2] * box[3]:
                sprites.paste(image, sprite, place)

    def _other_sprite(self, subject: Subject, rng: Generator) -> np.ndarray | None:
        other = self.catalog.cutout(rng, subject.scene)
        return None if other is None else sprites.cut_out(other.store, other.outline)


_decode = lru_cache(maxsize=4)(Store.image)  # The views of one sample often share an image.


def _seen_region(matrix: np.ndarray, size: int, margin: int) -> Box:
    """Return the bounds, in the image, of the crop that `matrix` maps it to."""
    to_image = cv2.invertAffineTransform(matrix)
    extent = np.abs(to_image[:, :2]).sum(1) * size + 2 * margin
    return box_around(*to_image @ (size / 2, size / 2, 1), *extent)


def _sized_like(box: Box, sprite: np.ndarray, centre: np.ndarray, rng: Generator) -> Box:
    height, width = sprite.shape[:2]
    zoom = (box[2] + box[3]) / (width + height) * rng.uniform(0.7, 1.3)
    return box_around(centre[0], centre[1], width * zoom, height * zoom)
