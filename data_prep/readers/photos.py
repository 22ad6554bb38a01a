"""Unlabelled photos, which supply backgrounds."""

from functools import partial
from pathlib import Path

from data_prep.footage import ImageFiles
from data_prep.readers.folders import children, name_of
from data_prep.recordings import Dataset, Entry, Recording
from skimtrack.images import list_images

LABEL_SUFFIXES = (".txt", ".csv", ".xml", ".json")
NOTES = ("readme", "license", "licence", "credits")


def find(root: Path) -> list[Dataset]:
    """Labels in a form that no reader knows must not quietly turn their images into backgrounds."""
    others = [path for path in children(root) if path.stem.lower() not in NOTES]
    return [] if any(path.suffix.lower() in LABEL_SUFFIXES for path in others) else find_any(root)


def find_any(root: Path) -> list[Dataset]:
    images = list_images(root) if root.is_dir() else []
    entries = [Entry(path.name, partial(_load, path), (path,)) for path in images]
    return [Dataset(name_of(root), "photos", entries, is_video=False)]


def _load(path: Path) -> Recording:
    return Recording(path.name, ImageFiles([path]), [])
