"""Where a recording's frames come from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

import av
import numpy as np

from data_prep.archives import open_archive, zipped_image
from data_prep.digests import digest, stamp
from skimtrack.errors import InputError
from skimtrack.frames import read_frames
from skimtrack.images import IMAGE_SUFFIXES, list_images, read_image


class Footage(Protocol):
    """A picklable run of frames, numbered from 0."""

    def __len__(self) -> int: ...

    def frames(self, start: int = 0) -> Iterator[np.ndarray]:
        """Yield BGR frames from `start` to the end."""

    @property
    def fingerprint(self) -> str: ...


def frame_size(footage: Footage) -> tuple[int, int]:
    """Return width and height from a decoded frame, as headers ignore rotation tags."""
    height, width = next(footage.frames()).shape[:2]
    return width, height


def _of_one_size(images: Iterable[tuple[Path, np.ndarray]]) -> Iterator[np.ndarray]:
    first = None
    for path, image in images:
        size = "{1}x{0}".format(*image.shape)
        first = first or size
        if size != first:
            raise InputError(f"{path}: is {size}, but the frames before it are {first}")
        yield image


@dataclass(frozen=True)
class ImageFiles:
    paths: Sequence[Path]

    def __len__(self) -> int:
        return len(self.paths)

    def frames(self, start: int = 0) -> Iterator[np.ndarray]:
        return _of_one_size((path, read_image(path)) for path in self.paths[start:])

    @cached_property
    def fingerprint(self) -> str:
        return digest([stamp(path) for path in self.paths])


@dataclass(frozen=True)
class ZippedImages:
    archive: Path
    members: Sequence[str]

    def __len__(self) -> int:
        return len(self.members)

    def frames(self, start: int = 0) -> Iterator[np.ndarray]:
        with open_archive(self.archive) as archive:
            members = self.members[start:]
            yield from _of_one_size((self.archive / m, zipped_image(archive, m)) for m in members)

    @property
    def fingerprint(self) -> str:
        return digest(stamp(self.archive), self.members)


@dataclass(frozen=True)
class VideoFile:
    path: Path

    def __len__(self) -> int:
        return self._length

    @cached_property
    def _length(self) -> int:
        """Count packets: headers can be wrong, and decoding is a hundred times slower."""
        try:
            with av.open(str(self.path.absolute())) as container:
                stream = container.streams.best("video")
                if stream is None:
                    raise InputError(f"{self.path}: holds no video")
                packets = container.demux(stream)
                return sum(packet.size > 0 and not packet.is_discard for packet in packets)
        except av.FFmpegError as error:
            raise InputError(f"{self.path}: not a readable video ({error.strerror})") from error

    def frames(self, start: int = 0) -> Iterator[np.ndarray]:
        count = start
        with closing(read_frames(self.path, start)) as decoded:
            for frame in decoded:
                count += 1
                yield frame.image
        if count < len(self):
            raise InputError(f"{self.path}: only {count} of its {len(self)} frames can be decoded")

    @property
    def fingerprint(self) -> str:
        return stamp(self.path)


def open_footage(path: Path) -> Footage:
    """Open a video file or a folder of numbered images."""
    return ImageFiles(list_images(path)) if path.is_dir() else VideoFile(path)


def numbered_images(names: Iterable[str]) -> list[str]:
    """Return the names that are images, in the order of the numbers in them."""
    images = [name for name in names if Path(name).suffix.lower() in IMAGE_SUFFIXES]
    return sorted(images, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))
