"""Template and search crops of one object, for SiamFC, the regressor and the skimmer."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.random import Generator

from models.base import Siamese
from skimtrack.boxes import box_around, centre_of
from train.sampling.augment import Augmenter
from train.sampling.catalog import Catalog
from train.sampling.sources import Subject
from train.sampling.views import Camera, Jitter, View


@dataclass
class Sampling:
    """How two views of one object are made.

    Args:
        max_gap: Most frames between the two views of a video track.
        mirror: Probability that both views are mirrored.
        paste: Probability that an outlined object is pasted on another picture.
        part: Probability that a random part of an object in a photo is the target.
        negative: Share of pairs whose search crop does not show the target.
        nearby: Share of negatives that show the target's own scene rather than another.
        painted: Share of negative pairs in which the target is painted over instead.
        first_frame: Take the first view from a track's first frame, as a tracker does.
        by_class: Draw classes uniformly, and negatives from another class, given two or more.
        other_kind: Take a video's negatives from stills and a still's from videos, given both.
        colour_offset: Add to each crop a random colour with this share of the data's covariance.
        template: Changes to the first view.
        search: Changes to the second view.
    """

    max_gap: int = 100
    mirror: float = 0.0
    paste: float = 0.0
    part: float = 0.0
    negative: float = 0.0
    nearby: float = 0.5
    painted: float = 0.0
    first_frame: bool = False
    by_class: bool = False
    other_kind: bool = False
    colour_offset: float = 0.0
    template: Jitter = field(default_factory=Jitter)
    search: Jitter = field(default_factory=Jitter)

    def unstaged(self) -> Sampling:
        """Return the settings for validation: real pixels, with only the framing jittered."""
        real = replace(self, mirror=0.0, paste=0.0, part=0.0, painted=0.0, colour_offset=0.0)
        return replace(real, template=Jitter(), search=self.search.framing())


class Casting:
    """The choices that the crops of one sample share."""

    def __init__(self, catalog: Catalog, sampling: Sampling, rng: Generator) -> None:
        self._catalog, self._sampling = catalog, sampling
        self._label = catalog.label(rng) if sampling.by_class else None
        self.first, self.second = catalog.draw(
            rng, sampling.max_gap, sampling.first_frame, self._label
        )
        self.mirror = rng.random() < sampling.mirror
        self.first_backdrop = self.second_backdrop = None
        outlined = self.first.outline is not None and self.second.outline is not None
        if outlined and rng.random() < sampling.paste:
            self.second_backdrop = catalog.backdrop(rng, self.first.scene)
            # On a shared backdrop the surroundings mislead; at home they say nothing.
            self.first_backdrop = self.second_backdrop if rng.random() < 0.5 else None
        elif self.first == self.second and rng.random() < sampling.part:
            self.first = self.second = _part_of(self.first, rng)

    def stranger(self, rng: Generator, room_nearby: bool = True) -> Subject | None:
        """Return another scene's object as the negative, or None to take one from this scene."""
        if room_nearby and rng.random() < self._sampling.nearby:
            return None
        if self._label is not None:
            return self._catalog.draw(rng, label=self._catalog.label(rng, self._label))[0]
        return self._catalog.stranger(rng, self.first, self._sampling.other_kind)


class PairSamples:
    def __init__(
        self, catalog: Catalog, network: Siamese, sampling: Sampling, augment: Augmenter
    ) -> None:
        self.catalog, self.sampling, self.augment = catalog, sampling, augment
        self.template = Camera(catalog, network.template, sampling.template)
        self.search = Camera(catalog, network.training_search, sampling.search)

    def __call__(self, rng: Generator) -> tuple[np.ndarray, ...]:
        """Return the fields of `models.base.Pairs` for one pair."""
        cast = Casting(self.catalog, self.sampling, rng)
        template = self.template.shoot(cast.first, rng, cast.mirror, cast.first_backdrop)
        present = rng.random() >= self.sampling.negative
        if present:
            search = self.search.shoot(cast.second, rng, cast.mirror, cast.second_backdrop)
        elif self.sampling.painted and rng.random() < self.sampling.painted:
            search = _painted_over(self.search.shoot(cast.second, rng, cast.mirror), cast.second)
        else:
            search = self._without_target(cast, rng)
        images = self.augment([template.image, search.image], rng, cast.first.is_still)
        if self.sampling.colour_offset:
            covariance = self.sampling.colour_offset * self.catalog.colour_covariance
            offsets = rng.multivariate_normal(np.zeros(3), covariance, 2, method="eigh")
            images = [cv2.add(image, (*by, 0)) for image, by in zip(images, offsets, strict=True)]
        boxes = np.array([template.box, search.box], np.float32)
        return images[0], boxes[0], images[1], boxes[1], np.array(present)

    def _without_target(self, cast: Casting, rng: Generator) -> View:
        """Show another scene's object, or this scene far enough from the target to miss it."""
        subject, jitter = cast.second, self.sampling.search
        reach = np.array(self.search.spec.region(subject.box)[2:]) * np.exp(jitter.scale)
        reach = reach * (0.5 + jitter.shift) + np.array(subject.box[2:]) / 2
        centre, size = np.array(centre_of(subject.box)), subject.store.image_size[subject.image]
        places = rng.random((8, 2)) * size
        clear = (np.abs(places - centre) > reach).any(1)
        if other := cast.stranger(rng, room_nearby=clear.any()):
            return self.search.shoot(other, rng, cast.mirror, cast.second_backdrop)
        inward = np.where(centre < size / 2, 1, -1) * reach
        x, y = places[clear][0] if clear.any() else centre + inward * rng.permutation([0, 1])
        elsewhere = subject._replace(box=box_around(x, y, *subject.box[2:]))
        return self.search.shoot(elsewhere, rng, cast.mirror)


def _painted_over(view: View, subject: Subject) -> View:
    colour = subject.store.image_colour[subject.image].tolist()
    cv2.rectangle(view.image, [round(value) for value in view.box], colour, cv2.FILLED)
    return view


def _part_of(subject: Subject, rng: Generator) -> Subject:
    """People also track a face or a wheel, so the target is not always a whole object."""
    size = np.array(subject.box[2:])
    part = size * rng.uniform(0.35, 0.8, 2)
    x, y = subject.box[:2] + (size - part) * rng.uniform(0.15, 0.85, 2)
    return subject._replace(box=(x, y, *part), outline=None)
