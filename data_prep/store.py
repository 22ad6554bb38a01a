"""Reading a prepared store."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import h5py
import numpy as np

from data_prep import jpeg_tiles
from data_prep.digests import digest
from data_prep.index import INDEX_NAME, SHARD_FOLDER, checksum, damaged, starts
from data_prep.recordings import Clip, Track
from data_prep.shards import FORMAT_VERSION
from skimtrack.boxes import Box
from skimtrack.errors import InputError

_DECODE_FLAGS = {
    1: cv2.IMREAD_COLOR,
    2: cv2.IMREAD_REDUCED_COLOR_2,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    8: cv2.IMREAD_REDUCED_COLOR_8,
}


def is_store(path: Path) -> bool:
    return (Path(path) / INDEX_NAME).is_file()


class Store:
    """Sequences (videos or stills), their images, their tracks and the tracks' visible boxes.

    Sequence `s` owns images `sequence_start[s]` up to `sequence_start[s + 1]`, and `track_start`
    divides the boxes likewise. Boxes are 0-based x, y, w, h in stored pixels, in frame order.
    `track_labelled` says, for each track in turn, in which of its sequence's images it is known to
    be visible or absent.

    The arrays are read-only maps of the index file, which all processes share. No file stays
    open, so a store can be forked; it pickles as its path.
    """

    def __init__(self, path: Path, check_shards: bool = True) -> None:
        self.path = Path(path).absolute()
        self._arrays = arrays = _map_index(self.path)
        self.header: dict[str, Any] = self._text("header")
        self.datasets: list[str] = self.header["datasets"]
        self.dataset_formats: list[str] = self.header["formats"]
        self.classes: list[str] = self.header["classes"]
        self.fingerprint: str = self.header["fingerprint"]

        if check_shards:
            self._check_shards()

        self.sequence_dataset = arrays["sequence_dataset"]
        self.sequence_is_video = arrays["sequence_is_video"]
        self.sequence_is_val = arrays["sequence_is_val"]
        self.sequence_start = arrays["sequence_start"]
        self.image_frame = arrays["image_frame"]
        self.image_size = arrays["image_size"]
        self.image_colour = arrays["image_colour"]  # The mean, in BGR.
        self.track_start = arrays["track_start"]
        self.track_sequence = arrays["track_sequence"]
        self.track_class = arrays["track_class"]
        self.track_labelled = arrays["track_labelled"]
        self.boxes = arrays["boxes"]
        self.box_image = arrays["box_image"]
        self.box_occluded = arrays["box_occluded"]
        self.box_has_mask = arrays["box_has_mask"]

    def __reduce__(self) -> tuple[type, tuple[Path, bool]]:
        return Store, (self.path, False)

    def _check_shards(self) -> None:
        """Name a shard that was lost or cut short in copying now, and not hours into a run."""
        for name, size in zip(self.header["shards"], self._arrays["shard_bytes"], strict=True):
            shard = self.path / SHARD_FOLDER / name
            if not shard.is_file():
                raise InputError(f"{shard}: is missing; prepare the store again")
            if shard.stat().st_size != size:
                raise damaged(shard)

    @cached_property
    def sequence_names(self) -> list[str]:
        return self._text("sequence_names")

    @cached_property
    def track_names(self) -> list[str]:
        return self._text("track_names")

    def image(self, i: int, reduce: int = 1) -> np.ndarray:
        """Decode a BGR image at 1/`reduce` (1, 2, 4 or 8) of its stored size, rounded up."""
        return _decode(self._read(i, self._arrays["image_span"][i]), _DECODE_FLAGS[reduce])

    def image_part(self, i: int, region: Box, reduce: int = 1) -> tuple[np.ndarray, int, int]:
        """Decode only as much as covers `region`; also return that part's stored x and y."""
        jpeg, x, y = jpeg_tiles.part(self._read(i, self._arrays["image_span"][i]), region)
        return _decode(jpeg, _DECODE_FLAGS[reduce]), x, y

    def mask(self, m: int) -> tuple[np.ndarray, int, int]:
        """Return a box's outline (0 or 255) cut to its bounding rectangle, and that one's x, y."""
        if not self.box_has_mask[m]:
            raise KeyError(f"box {m} has no mask")
        row = np.searchsorted(self._arrays["mask_box"], m)
        x, y = self._arrays["mask_corner"][row].tolist()
        span = self._arrays["mask_span"][row]
        return _decode(self._read(self.box_image[m], span), cv2.IMREAD_GRAYSCALE), x, y

    def clips(self, split: str | None = None) -> list[Clip]:
        """Return a clip of stored frames for each video track of "train", "val" or both."""
        wanted = self.sequence_is_video
        if split is not None:
            wanted = wanted & (np.where(self.sequence_is_val, "val", "train") == split)
        flag_start = starts(np.diff(self.sequence_start)[self.track_sequence])
        return [
            self._clip(t, self.track_labelled[flag_start[t] : flag_start[t + 1]])
            for t in np.flatnonzero(wanted[self.track_sequence]).tolist()
        ]

    def _clip(self, t: int, labelled: np.ndarray) -> Clip:
        sequence = self.track_sequence[t]
        images = range(*self.sequence_start[sequence : sequence + 2])
        rows = slice(*self.track_start[t : t + 2])
        positions = self.box_image[rows] - images.start
        boxes, occluded = np.full((len(images), 4), np.nan), np.zeros(len(images), bool)
        boxes[positions], occluded[positions] = self.boxes[rows], self.box_occluded[rows]
        track = Track(self.track_names[t], boxes, labelled.copy(), tags={"occlusion": occluded})
        dataset = self.sequence_dataset[sequence]
        origin = self.header["origins"][dataset]
        clip = Clip.of(track, StoredFootage(self, images), self.dataset_formats[dataset], origin)
        return replace(clip, first_frame=int(self.image_frame[images[clip.offset]]))

    def _text(self, name: str) -> Any:
        return json.loads(self._arrays[name].tobytes())

    def _read(self, image: int, span: np.ndarray) -> bytes:
        # Plain reads at known offsets: HDF5 handles break across a fork, and VID would need
        # thousands of them.
        name = self.header["shards"][self._arrays["image_shard"][image]]
        shard = self.path / SHARD_FOLDER / name
        try:
            with shard.open("rb", buffering=0) as file:
                file.seek(span[0])
                data = file.read(span[1])
        except FileNotFoundError:
            raise InputError(f"{shard}: is missing; prepare the store again") from None
        if zlib.crc32(data) != span[2]:
            raise damaged(shard)
        return data


def _decode(picture: bytes, flags: int) -> np.ndarray:
    return cv2.imdecode(np.frombuffer(picture, np.uint8), flags)


@dataclass(frozen=True)
class StoredFootage:
    store: Store
    images: range

    def __len__(self) -> int:
        return len(self.images)

    def frames(self, start: int = 0) -> Iterator[np.ndarray]:
        return map(self.store.image, self.images[start:])

    @property
    def fingerprint(self) -> str:
        return digest(self.store.fingerprint, self.images.start)


def _map_index(store: Path) -> dict[str, np.ndarray]:
    path = store / INDEX_NAME
    if not path.is_file():
        raise InputError(f"{store}: not a prepared store, as it has no {INDEX_NAME}")
    try:
        with h5py.File(path, locking=False) as file:
            if (version := file.attrs["version"]) > FORMAT_VERSION:
                raise InputError(
                    f"{store}: has store format {version}, but this release reads up to "
                    f"{FORMAT_VERSION}; upgrade skimtrack-train"
                )
            whole = np.memmap(path, mode="r")
            arrays = {
                name: np.ndarray(data.shape, data.dtype, whole, data.id.get_offset() or 0)
                for name, data in file.items()
            }
            if checksum(arrays) != file.attrs["checksum"]:
                raise damaged(path)
            return arrays
    except (OSError, KeyError, TypeError, RuntimeError) as error:
        raise damaged(path) from error
