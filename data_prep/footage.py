"""Where a recording's frames come from."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

import av
import numpy as np

from data_prep.digests import digest, stamp
from skimtrack.errors import InputError
from skimtrack.frames import list_images, read_frames, read_image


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


@dataclass(frozen=True)
class ImageFiles:
    paths: Sequence[Path]

    def __len__(self) -> int:
        return len(self.paths)

    def frames(self, start: int = 0) -> Iterator[np.ndarray]:
        shape = None
        for path in self.paths[start:]:
            image = read_image(path)
            shape = shape or image.shape
            if image.shape != shape:
                raise InputError(
                    f"{path}: is {image.shape[1]}x{image.shape[0]}, "
                    f"but the frames before it are {shape[1]}x{shape[0]}"
                )
            yield image

    @cached_property
    def fingerprint(self) -> str:
        return digest([stamp(path) for path in self.paths])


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
                if not container.streams.video:
                    raise InputError(f"{self.path}: holds no video")
                packets = container.demux(container.streams.video[0])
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
