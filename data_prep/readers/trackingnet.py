"""TrackingNet: all of it or one chunk, with frames unpacked or still in their zips."""

from functools import partial
from pathlib import Path

from data_prep.archives import member_names
from data_prep.footage import Footage, ImageFiles, ZippedImages, numbered_images
from data_prep.labels.box_lists import read_track
from data_prep.readers.folders import holding, name_of
from data_prep.recordings import Dataset, Entry, Recording
from skimtrack.images import list_images


def find(root: Path) -> list[Dataset]:
    entries = []
    for chunk in holding(root, "anno/*.txt"):
        split = "test" if name_of(chunk).upper() == "TEST" else None
        for labels in sorted(chunk.glob("anno/[!.]*.txt")):
            name = labels.stem
            frames, archive = chunk / "frames" / name, chunk / "zips" / f"{name}.zip"
            files = labels, archive if archive.is_file() and not frames.is_dir() else frames
            entries.append(Entry(name, partial(_load, *files, split == "test"), files, split))
    return [Dataset(name_of(root), "trackingnet", entries)]


def _load(labels: Path, frames: Path, is_test: bool) -> Recording:
    footage: Footage
    if frames.is_file():
        footage = ZippedImages(frames, numbered_images(member_names(frames)))
    else:
        footage = ImageFiles(list_images(frames))
    track = read_track(labels, labels.stem, len(footage), is_test=is_test)
    return Recording(labels.stem, footage, [track])
