"""Unlabelled photos, which supply backgrounds."""

from functools import partial
from pathlib import Path

from data_prep.footage import ImageFiles
from data_prep.recordings import Dataset, Entry, Recording
from skimtrack.frames import list_images

LAYOUT = "a folder of images with no labels"


def find(root: Path) -> list[Dataset]:
    entries = [Entry(path.name, partial(_load, path), (path,)) for path in list_images(root)]
    return [Dataset(root.resolve().name, "photos", entries, is_video=False)] if entries else []


def _load(path: Path) -> Recording:
    return Recording(path.name, ImageFiles([path]), [])
