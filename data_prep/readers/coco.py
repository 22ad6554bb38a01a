"""COCO instances, with their outlines."""

import json
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from data_prep.digests import digest
from data_prep.footage import ImageFiles
from data_prep.outlines import polygons, run_lengths
from data_prep.recordings import Dataset, Entry, Recording, Track

LAYOUT = "annotations/instances_SPLIT.json beside SPLIT/"


def find(root: Path) -> list[Dataset]:
    entries = []
    for file in sorted(root.glob("annotations/instances_*.json")):
        part = file.stem.removeprefix("instances_")
        data = json.loads(file.read_bytes())
        classes = {category["id"]: category["name"] for category in data["categories"]}
        objects = defaultdict(list)
        for item in data["annotations"]:
            if not item.get("iscrowd"):
                row = classes[item["category_id"]], item["bbox"], item.get("segmentation")
                objects[item["image_id"]].append(row)
        for image in data["images"]:
            name, path = f"{part}/{image['file_name']}", root / part / image["file_name"]
            rows = objects[image["id"]]
            split = "val" if part.startswith("val") else None
            entries.append(
                Entry(name, partial(_load, name, path, rows), (path,), split, digest(rows))
            )
    return [Dataset(root.resolve().name, "coco", entries, is_video=False)] if entries else []


def _load(name: str, path: Path, rows: list) -> Recording:
    tracks = []
    for number, (class_name, box, shape) in enumerate(rows):
        track = Track.dense(f"{name}.{number}", np.array([box], float), class_name)
        if shape:
            track.outlines[0] = partial(run_lengths if isinstance(shape, dict) else polygons, shape)
        tracks.append(track)
    return Recording(name, ImageFiles([path]), tracks)
