"""UAV123 and UAV20L, two sets of labels on the same flights."""

import re
from functools import partial
from itertools import compress
from pathlib import Path

from data_prep.footage import ImageFiles
from data_prep.labels.box_lists import read_track, read_values
from data_prep.readers.folders import name_of
from data_prep.recordings import Dataset, Entry, Recording
from skimtrack.errors import InputError
from skimtrack.images import list_images

# A part starts on the last frame of the part before it, except for these (counted from 0).
LATE_STARTS = {"bird1_2": 774, "bird1_3": 1572, "uav1_3": 2472}
ATTRIBUTES = (
    "scale",
    "aspect ratio",
    "low resolution",
    "fast motion",
    "full occlusion",
    "partial occlusion",
    "out of view",
    "background clutter",
    "illumination",
    "viewpoint",
    "camera motion",
    "similar object",
)


def find(root: Path, subset: str = "UAV123") -> list[Dataset]:
    entries = []
    for labels in sorted((root / "anno" / subset).glob("[!.]*.txt")):
        frames = root / "data_seq" / "UAV123" / _flight_and_part(labels.stem)[0]
        # Where a part starts depends on the labels of the parts before it.
        files = frames, _attribute_file(labels), labels, *_earlier_parts(labels)
        entries.append(Entry(labels.stem, partial(_load, labels, frames), files))
    return [Dataset(name_of(root), "uav123", entries, origin=1)]


def _flight_and_part(name: str) -> tuple[str, int]:
    match = re.fullmatch(r"(.+)_(\d{1,2})", name)
    return (match[1], int(match[2])) if match else (name, 1)


def _earlier_parts(labels: Path) -> list[Path]:
    flight, part = _flight_and_part(labels.stem)
    return [labels.with_stem(f"{flight}_{number}") for number in range(1, part)]


def _attribute_file(labels: Path) -> Path:
    return labels.parent / "att" / labels.name


def _start(labels: Path) -> int:
    earlier = _earlier_parts(labels)
    if labels.stem in LATE_STARTS or not earlier:
        return LATE_STARTS.get(labels.stem, 0)
    return _start(earlier[-1]) + len(read_track(earlier[-1], earlier[-1].stem, None).boxes) - 1


def _load(labels: Path, frames: Path) -> Recording:
    track = read_track(labels, labels.stem, None, origin=1)
    start, count = _start(labels), len(track.boxes)
    images = list_images(frames)[start : start + count]
    if len(images) != count:
        raise InputError(f"{labels}: {labels.stem} has {len(images)} frames but {count} labels")
    if _attribute_file(labels).is_file():
        flags = read_values(_attribute_file(labels), len(ATTRIBUTES))
        track.attributes = frozenset(compress(ATTRIBUTES, flags))
    return Recording(labels.stem, ImageFiles(images), [track])
