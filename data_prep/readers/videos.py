"""Own videos: `NAME.mp4` or `NAME/`, each with a label file and optional `NAME.masks/`."""

from functools import partial
from pathlib import Path

import numpy as np

from data_prep.footage import open_footage
from data_prep.outlines import mask_file
from data_prep.recordings import Dataset, Entry, Recording, Track
from skimtrack.frames import VIDEO_SUFFIXES, list_images

LAYOUT = "NAME.mp4 or NAME/, each with NAME.txt"


def find(root: Path) -> list[Dataset]:
    entries = []
    for path in sorted(root.iterdir()):
        name = path.name if path.is_dir() else path.stem
        labels, masks = root / f"{name}.txt", root / f"{name}.masks"
        if (path.is_dir() or path.suffix.lower() in VIDEO_SUFFIXES) and labels.is_file():
            files = path, labels, masks
            entries.append(Entry(name, partial(_load, name, *files), files))
    return [Dataset(root.resolve().name, "videos", entries)] if entries else []


def _load(name: str, frames: Path, labels: Path, masks: Path) -> Recording:
    track = Track.dense(name, np.loadtxt(labels, delimiter=",", ndmin=2))
    if masks.is_dir():
        track.outlines = {i: partial(mask_file, path) for i, path in enumerate(list_images(masks))}
    return Recording(name, open_footage(frames), [track])
