"""One reader per dataset layout, and recognition of a folder's layout."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from data_prep.loading import failing
from data_prep.readers import (
    coco,
    got10k,
    ilsvrc,
    lasot,
    otb,
    oxuva,
    photos,
    trackingnet,
    uav123,
    videos,
    vot,
)
from data_prep.recordings import Dataset
from skimtrack.errors import InputError


@dataclass(frozen=True)
class Reader:
    """`find` lists a layout's datasets without reading much, and returns none for other layouts."""

    find: Callable[[Path], list[Dataset]]
    layout: str


# In the order in which they are tried: the loosest layouts come last.
READERS = {
    "ilsvrc": Reader(ilsvrc.find, "vid and det together"),
    "vid": Reader(ilsvrc.find_vid, "Annotations/VID/ and Data/VID/"),
    "det": Reader(ilsvrc.find_det, "Annotations/DET/ and Data/DET/"),
    "coco": Reader(coco.find, "annotations/instances_SPLIT.json and SPLIT/"),
    "oxuva": Reader(oxuva.find, "tasks/SPLIT.csv and images/SPLIT/"),
    "uav123": Reader(uav123.find, "anno/UAV123/ and data_seq/UAV123/"),
    "uav20l": Reader(partial(uav123.find, subset="UAV20L"), "anno/UAV20L/ and data_seq/UAV123/"),
    "trackingnet": Reader(trackingnet.find, "TRAIN_N/anno/ and TRAIN_N/frames/ or zips/"),
    "got10k": Reader(got10k.find, "SPLIT/SEQUENCE/groundtruth.txt and absence.label"),
    "lasot": Reader(lasot.find, "CLASS/SEQUENCE/groundtruth.txt, out_of_view.txt and img/"),
    "otb": Reader(otb.find, "SEQUENCE/groundtruth_rect.txt and img/"),
    "vot": Reader(vot.find, "SEQUENCE/groundtruth.txt, with frames beside it or in color/"),
    "vot-lt": Reader(partial(vot.find, format="vot-lt"), "as vot, with absences"),
    "videos": Reader(videos.find, "NAME.mp4 or NAME/ with NAME.txt or NAME.csv; also cvat and mot"),
    "cvat": Reader(videos.find, "annotations.xml or its zip, with the video or images/"),
    "mot": Reader(videos.find, "SEQUENCE/gt/gt.txt with img1/ or a video"),
    "photos": Reader(photos.find, "images with no label files"),
}


def open_datasets(root: Path, format: str | None = None) -> list[Dataset]:
    """List what is at `root`, in the given layout or else in the first that fits."""
    if not root.exists():
        raise InputError(f"{root}: no such file or folder")
    if format is not None and format not in READERS:
        raise InputError(f"the format must be one of {', '.join(READERS)}, not {format!r}")
    if format == "photos":
        # Asked for by name, photos may have any other files among them.
        readers = {format: replace(READERS[format], find=photos.find_any)}
    else:
        readers = {format: READERS[format]} if format else READERS
    for reader in readers.values():
        if datasets := [dataset for dataset in reader.find(root) if dataset.entries]:
            return [_with_unique_names(dataset, root) for dataset in datasets]
    layouts = "".join(f"\n  {name:12}{reader.layout}" for name, reader in readers.items())
    raise InputError(f"{root}: found no dataset here. Looked for:{layouts}")


def _with_unique_names(dataset: Dataset, root: Path) -> Dataset:
    counts = Counter(entry.name for entry in dataset.entries)
    entries = [entry for entry in dataset.entries if counts[entry.name] == 1]
    entries += [
        failing(name, InputError(f"{root}: {count} videos or label sets are called {name}"))
        for name, count in counts.items()
        if count > 1
    ]
    return replace(dataset, entries=entries)
