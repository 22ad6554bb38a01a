"""A shard: one HDF5 file with the frames and labels of one video or of a few hundred stills."""

import json
import math
import zlib
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import IO

import cv2
import h5py
import numpy as np

from data_prep import jpeg_tiles
from data_prep.digests import digest
from data_prep.recordings import Recording
from skimtrack.crops import mean_colour
from skimtrack.files import atomic_path

FORMAT_VERSION = 1
TARGET_CONTEXT_SIDE = 127
PHOTO_SIDE = 640

# Name, type and row shape of each array. A span is a picture's start in `bytes`, length and CRC.
# `track_labelled` has, for each track in turn, a flag for every image of its sequence.
COLUMNS: dict[str, tuple[type, tuple[int, ...]]] = {
    "sequence_length": (np.int64, ()),
    "image_frame": (np.int32, ()),
    "image_size": (np.int32, (2,)),
    "image_colour": (np.uint8, (3,)),
    "image_span": (np.int64, (3,)),
    "track_length": (np.int64, ()),
    "track_sequence": (np.int32, ()),
    "track_labelled": (np.bool_, ()),
    "boxes": (np.float32, (4,)),
    "box_image": (np.int64, ()),
    "box_occluded": (np.bool_, ()),
    "mask_box": (np.int64, ()),
    "mask_corner": (np.int32, (2,)),
    "mask_span": (np.int64, (3,)),
}


def stored_size(size: tuple[int, int], boxes: np.ndarray) -> tuple[int, int]:
    """Shrink a frame as far as leaves the smallest target's SiamFC exemplar at full resolution."""
    if len(boxes):
        margin = boxes[:, 2:].sum(axis=1, keepdims=True) / 2
        scale = TARGET_CONTEXT_SIDE / np.sqrt((boxes[:, 2:] + margin).prod(axis=1)).min()
    else:
        scale = PHOTO_SIDE / max(size)
    width, height = (min(side, math.ceil(side * scale)) for side in size)
    return width, height


def _resized(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    # Averaging is quick only at a factor of 2, and below that interpolation does not alias.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return image if image.shape[1::-1] == size else cv2.resize(image, size)


class ShardWriter:
    """Collects recordings. Pictures wait in a temporary file, so memory does not grow with them."""

    def __init__(self, pictures: IO[bytes]) -> None:
        self._pictures = pictures
        self._rows: dict[str, list] = defaultdict(list)
        self._names: dict[str, list[str]] = {"sequences": [], "tracks": [], "classes": []}

    def add(self, recording: Recording) -> None:
        rows, tracks = self._rows, recording.tracks
        # A photo has no track, and its one frame is wanted all the same.
        labelled = [track.labelled for track in tracks] or [np.ones(1, bool)]
        frames = np.flatnonzero(np.any(labelled, axis=0))
        first_image = len(rows["image_frame"])
        size, stored = self._add_images(recording, frames)
        zoom = np.tile(np.divide(stored, size), 2)

        for track in tracks:
            boxes = track.boxes[frames]
            shown = track.in_view(size)[frames]
            if not shown.any():
                continue
            for box, frame in enumerate(frames[shown], len(rows["boxes"])):
                if frame in track.outlines:
                    self._add_mask(box, _resized(track.outlines[frame](size), stored))
            rows["boxes"].extend(boxes[shown] * zoom)
            rows["box_image"].extend(first_image + np.flatnonzero(shown))
            rows["box_occluded"].extend(track.occluded[frames][shown])
            rows["track_length"].append(shown.sum())
            rows["track_sequence"].append(len(rows["sequence_length"]))
            rows["track_labelled"].extend(track.labelled[frames])
            self._names["tracks"].append(track.name)
            self._names["classes"].append(track.class_name)
        rows["sequence_length"].append(len(frames))
        self._names["sequences"].append(recording.name)

    def _add_images(
        self, recording: Recording, frames: np.ndarray
    ) -> tuple[tuple[int, int], tuple[int, int]]:
        """Store the given frames, and return their size before and after shrinking."""
        boxes = [track.boxes[track.visible] for track in recording.tracks]
        wanted = set(frames.tolist())
        first, last = int(frames[0]), int(frames[-1])
        images = islice(recording.footage.frames(first), last + 1 - first)
        for frame, image in enumerate(images, first):
            if frame == first:
                size = image.shape[1], image.shape[0]
                stored = stored_size(size, np.concatenate([np.empty((0, 4)), *boxes]))
            if frame in wanted:
                image = _resized(image, stored)
                self._rows["image_span"].append(self._put(jpeg_tiles.encode(image)))
                self._rows["image_colour"].append(mean_colour(image))
                self._rows["image_frame"].append(frame)
                self._rows["image_size"].append(stored)
        return size, stored

    def _add_mask(self, box: int, coverage: np.ndarray) -> None:
        mask = cv2.threshold(coverage, 127, 255, cv2.THRESH_BINARY)[1]
        x, y, w, h = cv2.boundingRect(mask)
        if w and h:
            png = cv2.imencode(".png", mask[y : y + h, x : x + w], (cv2.IMWRITE_PNG_BILEVEL, 1))[1]
            self._rows["mask_span"].append(self._put(png.tobytes()))
            self._rows["mask_corner"].append((x, y))
            self._rows["mask_box"].append(box)

    def _put(self, picture: bytes) -> tuple[int, int, int]:
        return self._pictures.tell(), self._pictures.write(picture), zlib.crc32(picture)

    def save(self, path: Path) -> None:
        arrays: dict[str, np.ndarray] = {
            name: np.array(self._rows[name], dtype).reshape(-1, *shape)
            for name, (dtype, shape) in COLUMNS.items()
        }
        with atomic_path(path) as partial, h5py.File(partial, "w", locking=False) as file:
            file.attrs["version"] = FORMAT_VERSION
            file.attrs["content"] = digest(self._names, *arrays.values())
            file.attrs["names"] = json.dumps(self._names)
            for name, array in arrays.items():
                file[name] = array
            # Contiguous and uncompressed, so that a reader needs only an offset into the file.
            target = file.create_dataset("bytes", (self._pictures.tell(),), np.uint8)
            self._pictures.seek(0)
            position = 0
            while block := self._pictures.read(1 << 22):
                target[position : position + len(block)] = np.frombuffer(block, np.uint8)
                position += len(block)
