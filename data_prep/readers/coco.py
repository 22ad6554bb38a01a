"""COCO instances, with their outlines."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from data_prep.digests import digest
from data_prep.footage import ImageFiles
from data_prep.labels.tables import read_text
from data_prep.loading import failing
from data_prep.outlines import polygons, run_lengths, runs_of
from data_prep.readers.folders import inside, name_of
from data_prep.recordings import Dataset, Entry, Outline, Recording, Track
from skimtrack.errors import InputError

MAX_JSON_BYTES = 1_000_000_000
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, OverflowError)


def find(root: Path) -> list[Dataset]:
    entries: list[Entry] = []
    for file in sorted(root.glob("annotations/instances_*.json")):
        part = file.stem.removeprefix("instances_")
        folders = [f for f in (root / part, root / "images" / part, root / "images") if f.is_dir()]
        if not folders:
            # The annotations of all splits come in one download, and the images in several.
            continue
        try:
            entries += _entries(file, part, folders[0])
        except InputError as error:
            entries.append(failing(file.name, error))
        except _MALFORMED as error:
            entries.append(failing(file.name, _malformed(str(file), error)))
    return [Dataset(name_of(root), "coco", entries, is_video=False)]


def _entries(file: Path, part: str, folder: Path) -> Iterator[Entry]:
    try:
        data = json.loads(read_text(file, MAX_JSON_BYTES))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}:{error.lineno}: not valid JSON ({error.msg})") from None
    # Some tools write an id as a number in one list and as text in another.
    classes = {str(kind["id"]): str(kind["name"]) for kind in data.get("categories") or []}
    objects = defaultdict(list)
    for item in data["annotations"]:
        if item.get("iscrowd") not in (1, "1"):
            class_name = classes.get(str(item.get("category_id")), "object")
            objects[str(item["image_id"])].append(item | {"class": class_name})

    split = next((name for name in ("val", "test") if part.startswith(name)), None)
    for image in data["images"]:
        name = f"{part}/{image['file_name']}"
        try:
            path = inside(folder, image["file_name"], file)
        except InputError as error:
            yield failing(name, error)
            continue
        has_size = image.get("width") and image.get("height")
        size = (int(image["width"]), int(image["height"])) if has_size else None
        # As text, a whole dataset's outlines take a fraction of the memory.
        labels = json.dumps(objects.pop(str(image["id"]), []))
        load = partial(_load, name, path, size, file, labels)
        yield Entry(name, load, (path,), split, digest(size, labels))
    for image_id in objects:
        cause = f"{file}: some annotations are of image {image_id}, which is not listed"
        yield failing(f"{part}/image {image_id}", InputError(cause))


def _load(
    name: str, path: Path, size: tuple[int, int] | None, file: Path, labels: str
) -> Recording:
    tracks = []
    for number, item in enumerate(json.loads(labels)):
        try:
            box = np.asarray_chkfinite(item["bbox"], float).reshape(1, 4)
            track = Track.dense(f"{name}.{number}", box, item["class"])
            if item.get("segmentation"):
                track.outlines[0] = _outline(item["segmentation"])
        except _MALFORMED as error:
            raise _malformed(f"{file}: annotation {item.get('id')} of {name}", error) from None
        tracks.append(track)
    return Recording(name, ImageFiles([path]), tracks, size)


def _outline(shape: Any) -> Outline:
    if isinstance(shape, dict):
        height, width = shape["size"]
        runs = runs_of(shape["counts"])
        if runs.sum() != width * height or (runs < 0).any():
            raise ValueError(f"its run lengths do not fill {width}x{height}")
        return partial(run_lengths, runs)
    return partial(polygons, [np.asarray_chkfinite(part, float).reshape(-1, 2) for part in shape])


def _malformed(place: str, error: Exception) -> InputError:
    cause = f"{error} is missing" if isinstance(error, KeyError) else error
    return InputError(f"{place}: not valid COCO labels ({cause})")
