"""One dataset's usable tracks, and drawing two views of one."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from data_prep.store import Store
from skimtrack.boxes import Box, as_box, box_around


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
        max_extent: Nor are boxes that span more than this share of the frame's width or height.
    """

    videos: float = 0.35
    stills: float = 0.55
    photos: float = 0.1
    weights: dict[str, float] = field(default_factory=dict)
    min_side: float = 4.0
    min_still_side: float = 16.0
    max_extent: float | None = None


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

    @property
    def is_still(self) -> bool:
        sequence = np.searchsorted(self.store.sequence_start, self.image, "right") - 1
        return not self.store.sequence_is_video[sequence]


class Source:
    """The videos, the stills or the unlabelled photos of one dataset."""

    def __init__(self, store: Store, dataset: int, kind: str, items: np.ndarray) -> None:
        """`items` are the usable box ids in order or, for photos, sequence ids."""
        self.store, self.kind, self.items = store, kind, items
        self.name = store.datasets[dataset]
        self.first_scene = 0
        if kind == "photos":
            self.bounds = np.arange(len(items) + 1)
            self.sequences, self.classes = items, np.empty(0, int)
        else:
            starts = np.searchsorted(items, store.track_start)
            self.bounds = np.unique(starts)
            usable = np.diff(starts) > 0
            self.sequences, self.classes = store.track_sequence[usable], store.track_class[usable]
        # A long track shows more than a short one, but far from proportionally more.
        self.cumulative = np.cumsum(np.sqrt(np.diff(self.bounds)))

    def __len__(self) -> int:
        return len(self.sequences)

    def draw(
        self, rng: Generator, max_gap: int, from_start: bool = False, track: int | None = None
    ) -> tuple[Subject, Subject]:
        track = pick(self.cumulative, rng) if track is None else track
        scene = self.first_scene + int(self.sequences[track])
        if self.kind == "photos":
            patch = self._patch(int(self.store.sequence_start[self.items[track]]), scene, rng)
            return patch, patch
        boxes = self.items[self.bounds[track] : self.bounds[track + 1]]
        first = second = 0 if from_start else int(rng.integers(len(boxes)))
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


def pick(cumulative: np.ndarray, rng: Generator) -> int:
    return int(np.searchsorted(cumulative, rng.random() * cumulative[-1], "right"))


def sources_in(part: Part, mix: Mix) -> list[Source]:
    store = part.store
    box_sequence = np.repeat(store.track_sequence, np.diff(store.track_start))
    short_side = store.boxes[:, 2:].min(1)
    if mix.max_extent is not None:
        extent = (store.boxes[:, 2:] / store.image_size[store.box_image]).max(1)
        short_side = np.where(extent < mix.max_extent, short_side, -1)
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
