"""Chooses what a sample shows: a dataset by weight, then a track, then its frames."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from data_prep.store import Store
from skimtrack.boxes import Box, as_box, box_around
from skimtrack.errors import InputError

RETRIES = 8


@dataclass
class Mix:
    """How often each kind of data is drawn. Kinds that are missing pass their share on.

    Args:
        videos: Share of video tracks.
        stills: Share of labelled objects in photos.
        photos: Share of random patches of unlabelled photos.
        weights: Factors by dataset name. Within a kind, a dataset's weight is its factor times
            the square root of its number of videos or photos, so a small one is neither drowned nor
            repeated without end.
        min_side: Video boxes with a shorter side, in stored pixels, are never drawn.
        min_still_side: The same for objects in photos.
    """

    videos: float = 0.35
    stills: float = 0.55
    photos: float = 0.1
    weights: dict[str, float] = field(default_factory=dict)
    min_side: float = 4.0
    min_still_side: float = 16.0


class Part(NamedTuple):
    """The sequences of a store that belong to one split."""

    store: Store
    chosen: np.ndarray


class Subject(NamedTuple):
    """One object in one image."""

    store: Store
    image: int
    box: Box
    outline: int | None  # The box whose mask outlines it.
    scene: int  # Equal for all objects of one video or photo.


class Source:
    """The videos, the stills or the unlabelled photos of one dataset."""

    def __init__(self, store: Store, dataset: int, kind: str, items: np.ndarray) -> None:
        """`items` are the usable box ids in order or, for photos, sequence ids."""
        self.store, self.kind, self.items = store, kind, items
        self.name = store.datasets[dataset]
        self.first_scene = 0
        if kind == "photos":
            self.bounds = np.arange(len(items) + 1)
            self.sequences = items
        else:
            starts = np.searchsorted(items, store.track_start)
            self.bounds = np.unique(starts)
            self.sequences = store.track_sequence[np.diff(starts) > 0]
        # A long track shows more than a short one, but far from proportionally more.
        self.cumulative = np.cumsum(np.sqrt(np.diff(self.bounds)))

    def __len__(self) -> int:
        return len(self.sequences)

    def draw(self, rng: Generator, max_gap: int) -> tuple[Subject, Subject]:
        track = _pick(self.cumulative, rng)
        scene = self.first_scene + int(self.sequences[track])
        if self.kind == "photos":
            patch = self._patch(int(self.store.sequence_start[self.items[track]]), scene, rng)
            return patch, patch
        boxes = self.items[self.bounds[track] : self.bounds[track + 1]]
        first = second = int(rng.integers(len(boxes)))
        frames = self.store.image_frame[self.store.box_image[boxes]]
        low, high = np.searchsorted(frames, [frames[first] - max_gap, frames[first] + max_gap + 1])
        if high - low > 1:
            second = int(rng.integers(low, high - 1))
            second += second >= first
        return self.subject(boxes[first], scene), self.subject(boxes[second], scene)

    def subject(self, box: int, scene: int) -> Subject:
        store = self.store
        outline = int(box) if store.box_has_mask[box] else None
        return Subject(store, int(store.box_image[box]), as_box(store.boxes[box]), outline, scene)

    def _patch(self, image: int, scene: int, rng: Generator) -> Subject:
        size = self.store.image_size[image]
        width, height = size.min() * rng.uniform(0.12, 0.3) * np.exp(rng.normal(0, 0.25, 2))
        # Near the middle, where photographers put something worth following.
        x, y = size * rng.uniform(0.3, 0.7, 2)
        return Subject(self.store, image, box_around(x, y, width, height), None, scene)


class Catalog:
    def __init__(self, parts: Sequence[Part], mix: Mix) -> None:
        self.sources: list[Source] = []
        first_scene = 0
        for part in parts:
            for source in _sources(part, mix):
                source.first_scene = first_scene
                self.sources.append(source)
            first_scene += len(part.chosen)
        self.shares = np.array(
            [mix.weights.get(s.name, 1) * len(np.unique(s.sequences)) ** 0.5 for s in self.sources]
        )
        kinds = np.array([source.kind for source in self.sources])
        for kind in set(kinds):
            total = self.shares[kinds == kind].sum()
            self.shares[kinds == kind] *= getattr(mix, kind) / total if total else 0
        if not self.shares.sum() > 0:
            raise InputError(
                "the datasets hold nothing to draw from: no box reaches data.mix.min_side, "
                "or data.mix gives every kind of data that they hold a share of 0"
            )
        self.shares /= self.shares.sum()
        self._cumulative = np.cumsum(self.shares)

        # Clutter comes from photos where there are some: they vary most and decode fastest.
        photos = [s for s in self.sources if s.kind != "videos"]
        self._backdrops = photos or self.sources
        outlined = [
            (s, boxes)
            for s in self.sources
            if s.kind != "photos" and len(boxes := s.items[s.store.box_has_mask[s.items]])
        ]
        self._outlined = [entry for entry in outlined if entry[0].kind == "stills"] or outlined

    def describe(self) -> str:
        return ", ".join(
            f"{share:.0%} {source.name} ({len(source)} {_NOUNS[source.kind]})"
            for source, share in zip(self.sources, self.shares, strict=True)
            if share
        )

    def video_names(self) -> list[str]:
        return [
            source.store.sequence_names[sequence]
            for source, share in zip(self.sources, self.shares, strict=True)
            if source.kind == "videos" and share
            for sequence in np.unique(source.sequences)
        ]

    def draw(self, rng: Generator, max_gap: int = 0) -> tuple[Subject, Subject]:
        """Return one object twice: in two frames at most `max_gap` apart, or in one photo."""
        return self.sources[_pick(self._cumulative, rng)].draw(rng, max_gap)

    def stranger(self, rng: Generator, scene: int) -> Subject | None:
        """Return an object from another scene, if one turns up."""
        others = (self.draw(rng)[0] for _ in range(RETRIES))
        return next((other for other in others if other.scene != scene), None)

    def backdrop(self, rng: Generator, scene: int) -> Subject | None:
        """Return a place in another scene, if one turns up."""
        for _ in range(RETRIES):
            other = self._backdrops[rng.integers(len(self._backdrops))].draw(rng, 0)[0]
            if other.scene != scene:
                return other
        return None

    def cutout(self, rng: Generator, scene: int) -> Subject | None:
        """Return an outlined object from another scene, if one turns up."""
        for _ in range(RETRIES if self._outlined else 0):
            source, boxes = self._outlined[rng.integers(len(self._outlined))]
            box = boxes[rng.integers(len(boxes))]
            track = np.searchsorted(source.store.track_start, box, "right") - 1
            found = source.first_scene + int(source.store.track_sequence[track])
            if found != scene:
                return source.subject(box, found)
        return None


_NOUNS = {"videos": "tracks", "stills": "objects", "photos": "photos"}


def _pick(cumulative: np.ndarray, rng: Generator) -> int:
    return int(np.searchsorted(cumulative, rng.random() * cumulative[-1], "right"))


def _sources(part: Part, mix: Mix) -> list[Source]:
    store = part.store
    box_sequence = np.repeat(store.track_sequence, np.diff(store.track_start))
    short_side = store.boxes[:, 2:].min(1)
    unlabelled = ~store.sequence_is_video
    unlabelled[store.track_sequence] = False
    sources = []
    for dataset in range(len(store.datasets)):
        chosen = part.chosen & (store.sequence_dataset == dataset)
        in_video = (chosen & store.sequence_is_video)[box_sequence]
        in_still = (chosen & ~store.sequence_is_video)[box_sequence]
        usable = {
            "videos": in_video & (short_side >= mix.min_side),
            "stills": in_still & (short_side >= mix.min_still_side),
            "photos": chosen & unlabelled,
        }
        sources += [
            Source(store, dataset, kind, np.flatnonzero(flags).astype(np.int32))
            for kind, flags in usable.items()
            if flags.any()
        ]
    return sources
