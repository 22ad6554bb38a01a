"""GOT-10k: all of it, or one of its splits."""

import re
from functools import partial
from pathlib import Path

from data_prep.footage import ImageFiles
from data_prep.labels.box_lists import absent_where, read_track, read_values
from data_prep.labels.tables import read_text
from data_prep.readers.folders import holding, listed_entries, name_of
from data_prep.recordings import Dataset, Entry, Recording
from skimtrack.images import list_images

SPLITS = ("train", "val", "test")
# `cover` runs from 0, hidden, to 8, wholly visible.
LEAST_UNOCCLUDED_COVER = 7


def find(root: Path) -> list[Dataset]:
    entries = []
    for part in [root / split for split in SPLITS if (root / split).is_dir()] or [root]:
        folders = holding(part, "groundtruth.txt")
        if folders and _is_got10k(folders[0], part):
            entries += listed_entries(part, folders, partial(_entry, part))
    return [Dataset(name_of(root), "got10k", entries)]


def _entry(part: Path, name: str, folder: Path) -> Entry:
    split = _split(name, part)
    return Entry(name, partial(_load, name, folder, split), (folder,), split)


def _is_got10k(sequence: Path, part: Path) -> bool:
    """The test split has none of the files that tell this layout from VOT's."""
    return (sequence / "absence.label").exists() or _split(name_of(sequence), part) == "test"


def _split(name: str, part: Path) -> str | None:
    match = re.match(r"GOT-10k_([A-Za-z]+)_", name)
    split = match[1].lower() if match else name_of(part)
    return split if split in SPLITS else None


def _load(name: str, folder: Path, split: str | None) -> Recording:
    images = list_images(folder)
    track = read_track(folder / "groundtruth.txt", name, len(images), is_test=split == "test")
    for tag in "absence", "cover", "cut_by_image":
        if (path := folder / f"{tag}.label").is_file():
            track.tags[tag] = read_values(path, len(images))
    if "absence" in track.tags:
        track = absent_where(track, track.tags["absence"])
    if "cover" in track.tags:
        track.tags["occlusion"] = track.tags["cover"] < LEAST_UNOCCLUDED_COVER
    description = folder / "meta_info.ini"
    text = read_text(description) if description.is_file() else ""
    if match := re.search(r"^object_class:(.+)", text, re.MULTILINE):
        track.class_name = match[1].strip()
    return Recording(name, ImageFiles(images), [track])
