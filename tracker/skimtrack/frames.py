"""Reading videos and folders of numbered images as 8-bit BGR frames."""

import logging
import os
import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import overload

import cv2
import numpy as np

from skimtrack.errors import InputError
from skimtrack.video_reader import DEFAULT_FPS, VideoReader

IMAGE_SUFFIXES = frozenset(".bmp .jpeg .jpg .pgm .png .ppm .tif .tiff .webp".split())  # noqa: SIM905
VIDEO_SUFFIXES = frozenset(
    ".3gp .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ogv .ts .webm .wmv".split()  # noqa: SIM905
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Frame:
    """`index` counts from 0, `time` is seconds since frame 0, `image` is (H, W, 3) BGR."""

    index: int
    time: float
    image: np.ndarray


def read_frames(source: Path, start: int = 0, threads: int = 1) -> Generator[Frame, None, None]:
    """Yield the frames of a video or image folder from frame `start` on, all of one size."""
    source = Path(source)
    if start < 0:
        raise InputError(f"{source}: frames count from 0, so there is no frame {start}")
    frames = _folder_frames(source, start) if source.is_dir() else _video(source, start, threads)
    first_size = None
    for frame in frames:
        size = "{1}x{0}".format(*frame.image.shape)
        first_size = first_size or size
        if size != first_size:
            raise InputError(
                f"{source}: the frame size changes from {first_size} to {size} "
                f"at frame {frame.index}"
            )
        yield frame


def announced_length(source: Path) -> tuple[int | None, float]:
    """Return the frame count and rate that a source claims, without decoding it."""
    if source.is_dir():
        return len(list_images(source)), DEFAULT_FPS
    with VideoReader(source) as video:
        return video.announced_frames, video.fps


def read_image(path: Path) -> np.ndarray:
    """Return an image as 8-bit BGR, turned upright by its EXIF tag."""
    # `imread` would fill a truncated JPEG with grey, and cannot open every file name.
    data = np.fromfile(path, dtype=np.uint8)
    image = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
    if image is None:
        raise InputError(f"{path}: the image is truncated, damaged or of an unknown format")
    return image


@dataclass(frozen=True)
class ImageList(Sequence[Path]):
    """Paths sorted and made on demand: both cost more than listing, and a count needs neither."""

    folder: Path
    names: list[str]
    is_ordered: bool = False

    @cached_property
    def _ordered(self) -> list[str]:
        # The inner sort settles ties, such as `1.jpg` and `01.jpg`.
        return self.names if self.is_ordered else sorted(sorted(self.names), key=_numeric_order)

    def __len__(self) -> int:
        return len(self.names)

    @overload
    def __getitem__(self, index: int) -> Path: ...
    @overload
    def __getitem__(self, index: slice) -> "ImageList": ...
    def __getitem__(self, index: int | slice) -> "Path | ImageList":
        if isinstance(index, slice):
            return ImageList(self.folder, self._ordered[index], is_ordered=True)
        return self.folder / self._ordered[index]


def list_images(folder: Path) -> ImageList:
    """Return a folder's images with `2.jpg` before `10.jpg`, leaving out hidden files."""
    names = os.listdir(folder)  # noqa: PTH208
    # Most folders hold nothing but JPEGs, which one pass over all names together can tell.
    joined = "/".join(["", *names, ""])
    if joined.count(".jpg/") < len(names) or "/." in joined:
        suffixes = tuple(IMAGE_SUFFIXES)
        names = [name for name in names if name.lower().endswith(suffixes) and name[0] != "."]
    return ImageList(Path(folder), names)


def _numeric_order(name: str) -> tuple[str | int, ...]:
    stem = name.rpartition(".")[0]
    if stem.isdecimal():
        return "", int(stem), ""
    parts = re.split(r"(\d+)", stem.lower())
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts))


def _folder_frames(folder: Path, start: int) -> Iterator[Frame]:
    paths = list_images(folder)
    _check_start(folder, start, len(paths))
    for index, path in enumerate(paths[start:], start):
        try:
            image = read_image(path)
        except InputError as error:
            raise InputError(f"{error} (frame {index})") from None
        yield Frame(index, index / DEFAULT_FPS, image)


def _video(path: Path, start: int, threads: int) -> Iterator[Frame]:
    with VideoReader(path, threads) as video:
        # Seeking goes by time, which gives the wrong frame when the rate varies.
        for index, time, picture in video.pictures():
            if index >= start:
                yield Frame(index, time, video.to_bgr(picture))
        _check_start(path, start, video.decoded)
        if video.ended_short:
            log.warning(
                "%s: decoded %d frames, though its header announces %d",
                path,
                video.decoded,
                video.announced_frames,
            )


def _check_start(source: Path, start: int, count: int) -> None:
    if count == 0:
        raise InputError(f"{source}: holds no frames")
    if start >= count:
        raise InputError(f"{source}: there is no frame {start}; the last is frame {count - 1}")
