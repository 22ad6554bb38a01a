"""Chooses what a sample shows: a dataset by weight, then a track, then its frames."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.random import Generator

from skimtrack.errors import InputError
from train.sampling.sources import Mix, Part, Source, Subject, pick, sources_in

RETRIES = 8


class Catalog:
    def __init__(self, parts: Sequence[Part], mix: Mix) -> None:
        self.sources: list[Source] = []
        first_scene = 0
        for part in parts:
            for source in sources_in(part, mix):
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

    def draw(
        self, rng: Generator, max_gap: int = 0, from_start: bool = False, label: int | None = None
    ) -> tuple[Subject, Subject]:
        """Return one object twice: in two frames at most `max_gap` apart, or in one photo."""
        if label is None:
            return self.sources[pick(self._cumulative, rng)].draw(rng, max_gap, from_start)
        holders = self._classes[label]
        index, tracks = holders[pick(np.cumsum([self.shares[i] for i, _ in holders]), rng)]
        return self.sources[index].draw(rng, max_gap, from_start, rng.choice(tracks))

    def label(self, rng: Generator, other_than: int | None = None) -> int | None:
        """Draw a class uniformly, or return None if there are not two to tell apart."""
        count = len(self._classes)
        if count < 2:
            return None
        if other_than is None:
            return int(rng.integers(count))
        return (other_than + int(rng.integers(1, count))) % count

    @cached_property
    def _classes(self) -> list[list[tuple[int, np.ndarray]]]:
        """For each class, the sources that hold it, with their tracks of it."""
        by_name: dict[str, list[tuple[int, np.ndarray]]] = {}
        for index, source in enumerate(self.sources):
            for label in np.unique(source.classes) if self.shares[index] else ():
                tracks = np.flatnonzero(source.classes == label)
                by_name.setdefault(source.store.classes[label], []).append((index, tracks))
        return list(by_name.values())

    @cached_property
    def colour_covariance(self) -> np.ndarray:
        """The 3x3 covariance of RGB pixels, from a fixed sample of the images."""
        rng = np.random.default_rng(0)
        subjects = [self.draw(rng)[0] for _ in range(64)]
        pixels = [one.store.image(one.image, reduce=8).reshape(-1, 3) for one in subjects]
        return np.cov(np.concatenate(pixels)[:, ::-1].T)

    def stranger(self, rng: Generator, to: Subject, other_kind: bool = False) -> Subject | None:
        """Return an object from another scene, if one turns up."""
        cumulative = self._cumulative
        if other_kind:
            shares = self.shares * [(s.kind == "videos") == to.is_still for s in self.sources]
            cumulative = shares.cumsum() if shares.any() else cumulative
        others = (self.sources[pick(cumulative, rng)].draw(rng, 0)[0] for _ in range(RETRIES))
        return next((other for other in others if other.scene != to.scene), None)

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
