"""Reading images, and listing a folder of numbered ones."""

import io
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import overload

import cv2
import numpy as np
from PIL import Image

from skimtrack.errors import InputError
from skimtrack.limits import MAX_PIXELS, check_frame_size

IMAGE_SUFFIXES = frozenset(".bmp .jpeg .jpg .pgm .png .ppm .tif .tiff .webp".split())  # noqa: SIM905


def read_image(path: Path) -> np.ndarray:
    # `imread` would fill a truncated JPEG with grey, and cannot open every file name.
    return decode_image(path.read_bytes(), path)


def decode_image(data: bytes, name: object) -> np.ndarray:
    """Return an image as 8-bit BGR, turned upright by its EXIF tag."""
    try:
        # OpenCV cannot tell a size without decoding, and a small file may unpack to gigabytes.
        with suppress(OSError, SyntaxError), Image.open(io.BytesIO(data)) as header:
            check_frame_size(name, *header.size)
    except Image.DecompressionBombError:
        raise InputError(f"{name}: is over {MAX_PIXELS // 10**6} million pixels") from None
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None
    if image is None:
        raise InputError(f"{name}: the image is truncated, damaged or of an unknown format")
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
    def __getitem__(self, index: slice) -> ImageList: ...
    def __getitem__(self, index: int | slice) -> Path | ImageList:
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
