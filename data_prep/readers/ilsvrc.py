"""ImageNet VID (videos) and DET (stills), which share one kind of XML file."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from data_prep.footage import ImageFiles
from data_prep.labels.xml_files import XmlFile
from data_prep.loading import Problems
from data_prep.readers.folders import name_of, subfolders
from data_prep.recordings import Dataset, Entry, Recording, Track
from skimtrack.errors import InputError
from skimtrack.images import list_images

SPLITS = ("train", "val")


def find(root: Path) -> list[Dataset]:
    return find_vid(root) + find_det(root)


def find_vid(root: Path) -> list[Dataset]:
    entries = []
    for split, labels, images in _folders(root, "VID"):
        for part in subfolders(labels):
            # Training videos come in parts, and validation videos do not.
            for video in subfolders(part) or [part]:
                files = video, images / video.relative_to(labels)
                entries.append(Entry(video.name, partial(_load_video, *files), files, split))
    return [Dataset(f"{name_of(root)}-vid", "vid", entries)]


def find_det(root: Path) -> list[Dataset]:
    entries = []
    for split, labels, images in _folders(root, "DET"):
        for path in sorted(labels.rglob("[!.]*.xml")):
            relative = path.relative_to(labels)
            name = f"{split}/{relative.with_suffix('').as_posix()}"
            files = path, images / relative.with_suffix(".JPEG")
            entries.append(Entry(name, partial(_load_still, name, *files), files, split))
    return [Dataset(f"{name_of(root)}-det", "det", entries, is_video=False)]


def _folders(root: Path, task: str) -> Iterator[tuple[str, Path, Path]]:
    for split in SPLITS:
        yield split, root / "Annotations" / task / split, root / "Data" / task / split


def _load_video(labels: Path, folder: Path) -> Recording:
    images = list_images(folder)
    count = len(images)
    if count != (label_count := len(list(labels.glob("[!.]*.xml")))):
        raise InputError(f"{folder}: {count} frames but {label_count} label files")
    tracks: dict[int, Track] = {}
    with Problems() as problems:
        for frame, image in enumerate(images):
            with problems.collect():
                file = XmlFile.read(labels / f"{image.stem}.xml")
                for element in file.root.iterfind("object"):
                    number = file.integer(element, "trackid")
                    if number not in tracks:
                        name, class_name = f"{labels.name}.{number}", file.text(element, "name")
                        tracks[number] = Track.absent(name, count, class_name)
                    tracks[number].boxes[frame] = _box(file, element)
                    tracks[number].tags["occlusion"][frame] = file.integer(element, "occluded", 0)
    return Recording(labels.name, ImageFiles(images), [tracks[key] for key in sorted(tracks)])


def _load_still(name: str, labels: Path, image: Path) -> Recording:
    file = XmlFile.read(labels)
    tracks = [
        Track.dense(f"{name}.{number}", np.array([_box(file, element)]), file.text(element, "name"))
        for number, element in enumerate(file.root.iterfind("object"))
    ]
    return Recording(name, ImageFiles([image]), tracks)


def _box(file: XmlFile, element: Element) -> tuple[float, ...]:
    """The corners are 0-based and inclusive."""
    corners = element.find("bndbox")
    if corners is None:
        raise file.error(element, "<object> has no bndbox")
    left, top, right, bottom = (file.number(corners, n) for n in ("xmin", "ymin", "xmax", "ymax"))
    width, height = right - left + 1, bottom - top + 1
    # Swapped corners count as absent: nobody can correct a published dataset.
    return (left, top, width, height) if min(width, height) > 0 else (np.nan,) * 4
