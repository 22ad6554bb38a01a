"""OTB, and the datasets that copy its layout."""

from functools import partial
from pathlib import Path

from data_prep.footage import ImageFiles
from data_prep.labels.box_lists import read_track
from data_prep.labels.tables import read_text
from data_prep.readers.folders import holding, name_of
from data_prep.recordings import Dataset, Entry, Recording
from skimtrack.images import list_images

LABELS = "groundtruth_rect*.txt"
# The published sequences that are labelled in part only.
LABELLED_FRAMES = {
    "David": slice(299, 770),
    "Diving": slice(0, 215),
    "Football1": slice(0, 74),
    "Freeman3": slice(0, 460),
    "Freeman4": slice(0, 283),
}


def find(root: Path) -> list[Dataset]:
    entries = [
        Entry(name_of(folder), partial(_load, folder), (folder, folder / "img"))
        for folder in holding(root, LABELS)
    ]
    return [Dataset(name_of(root), "otb", entries, origin=1)]


def _load(folder: Path) -> Recording:
    name, images = name_of(folder), list_images(folder / "img")
    part = LABELLED_FRAMES.get(name)
    if part and len(images) >= part.stop:
        images = images[part]
    files = [path for path in sorted(folder.glob(LABELS)) if read_text(path).strip()]
    tracks = [
        read_track(path, name if len(files) == 1 else f"{name}.{number}", len(images), origin=1)
        for number, path in enumerate(files, 1)
    ]
    return Recording(name, ImageFiles(images), tracks)
