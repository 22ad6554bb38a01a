"""What every reader produces, whatever the layout on disk."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from data_prep.digests import digest, stamp
from data_prep.footage import Footage, frame_size
from skimtrack.boxes import intersection

# Draws an object on a frame of (width, height): a uint8 array of 0 and 255.
Outline = Callable[[tuple[int, int]], np.ndarray]


@dataclass
class Track:
    """One object. Arrays have a row for every frame of the footage.

    `boxes` are 0-based x, y, w, h, and NaN where the object is absent or `labelled` is false.
    Tracking stops before frame `stop`, which by default follows the last labelled one.
    """

    name: str
    boxes: np.ndarray
    labelled: np.ndarray
    class_name: str = "object"
    outlines: dict[int, Outline] = field(default_factory=dict)
    polygons: np.ndarray | None = None
    attributes: frozenset[str] = frozenset()
    tags: dict[str, np.ndarray] = field(default_factory=dict)
    stop: int | None = None

    def __post_init__(self) -> None:
        # Datasets mark absence with NaN, with zeros, or with one side of zero.
        usable = np.isfinite(self.boxes).all(axis=1) & (self.boxes[:, 2:] > 0).all(axis=1)
        self.boxes = np.where((usable & self.labelled)[:, None], self.boxes, np.nan)

    @classmethod
    def dense(cls, name: str, boxes: np.ndarray, class_name: str = "object") -> Track:
        """Make a track that is labelled in every frame."""
        return cls(name, boxes, np.ones(len(boxes), bool), class_name)

    @classmethod
    def absent(cls, name: str, frames: int, class_name: str = "object") -> Track:
        """Make a track that is absent and unoccluded throughout, for a reader to fill in."""
        track = cls.dense(name, np.full((frames, 4), np.nan), class_name)
        track.tags["occlusion"] = np.zeros(frames, bool)
        return track

    @property
    def visible(self) -> np.ndarray:
        return ~np.isnan(self.boxes[:, 0])

    def in_view(self, size: tuple[int, int]) -> np.ndarray:
        """Say in which frames the box overlaps a frame of (width, height)."""
        return intersection(self.boxes, (0, 0, *size)) > 0

    @property
    def occluded(self) -> np.ndarray:
        return self.tags.get("occlusion", np.zeros(len(self.boxes))).astype(bool)

    def only(self, frames: np.ndarray) -> Track:
        """Return the track with every frame outside the boolean `frames` unknown."""
        return replace(self, labelled=self.labelled & frames, stop=None)


@dataclass
class Recording:
    """A video or a still, with its objects. `declared_size` is the size that its labels state."""

    name: str
    footage: Footage
    tracks: list[Track]
    declared_size: tuple[int, int] | None = None


@dataclass(frozen=True)
class Entry:
    """A recording that has been found but not yet read, so that listing a dataset stays cheap.

    `files` and `label_digest` cover all that `load` reads. `split` is the dataset's own, if any.
    """

    name: str
    load: Callable[[], Recording]
    files: tuple[Path, ...]
    split: str | None = None
    label_digest: str = ""

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.name, self.label_digest, [stamp(path) for path in self.files])


@dataclass(frozen=True)
class Dataset:
    """Either videos or stills. `origin` is the coordinate base of the label files, 0 or 1."""

    name: str
    format: str
    entries: list[Entry]
    is_video: bool = True
    origin: int = 0
    why_untrainable: str = ""


@dataclass(frozen=True, eq=False)
class Clip:
    """One target in one video, from the frame in which it is first visible.

    `truth` is 0-based x, y, w, h whatever the dataset's `origin`, and NaN where the target is
    absent or `labelled` is false. Row 0 is frame `offset` of the footage and frame `first_frame`
    of the source, which differ in a store.
    """

    name: str
    footage: Footage
    truth: np.ndarray
    labelled: np.ndarray
    format: str = "videos"
    origin: int = 0
    offset: int = 0
    first_frame: int = 0
    polygons: np.ndarray | None = None
    attributes: frozenset[str] = frozenset()
    tags: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, track: Track, footage: Footage, format: str, origin: int) -> Clip:
        first = int(track.visible.argmax())
        rows = slice(first, track.stop or np.flatnonzero(track.labelled)[-1] + 1)
        return cls(
            # Results are saved under this name, parts of which may come from a label file.
            name=re.sub(r"^\.|[/\\\x00-\x1f]", "_", track.name),
            footage=footage,
            truth=track.boxes[rows].astype(float),
            labelled=track.labelled[rows],
            format=format,
            origin=origin,
            offset=first,
            first_frame=first,
            polygons=None if track.polygons is None else track.polygons[rows],
            attributes=track.attributes,
            tags={name: values[rows] for name, values in track.tags.items()},
        )

    def __len__(self) -> int:
        return len(self.truth)

    def frames(self, start: int = 0) -> Iterator[np.ndarray]:
        """Yield one BGR frame for each row of `truth` from `start` on."""
        return islice(self.footage.frames(self.offset + start), max(len(self) - start, 0))

    @cached_property
    def size(self) -> tuple[int, int]:
        return frame_size(self.footage)

    @cached_property
    def fingerprint(self) -> str:
        return digest(
            self.footage.fingerprint, self.offset, self.truth, self.labelled, self.polygons
        )
