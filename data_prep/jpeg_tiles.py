"""JPEGs whose parts can be decoded alone, since a training crop needs a fraction of a frame.

Restart markers divide the data into runs of 16-pixel blocks that depend on nothing before them.
With a whole number of runs to a row, any rectangle of runs under a corrected header is a JPEG.
"""

import math
import struct

import cv2
import numpy as np

from skimtrack.boxes import Box

QUALITY = 90
_BLOCK = 16
_BLOCKS_PER_RUN = 4  # At least; each run costs about three bytes.
_SIZE, _SCAN, _END = b"\xff\xc0", b"\xff\xda", b"\xff\xd9"
_RESTARTS = [bytes([0xFF, 0xD0 + number]) for number in range(8)]


def _run_blocks(width: int) -> int:
    across = math.ceil(width / _BLOCK)
    return next((n for n in range(_BLOCKS_PER_RUN, across) if across % n == 0), across)


def encode(image: np.ndarray) -> bytes:
    options = (
        *(cv2.IMWRITE_JPEG_QUALITY, QUALITY),
        *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_420),
        *(cv2.IMWRITE_JPEG_RST_INTERVAL, _run_blocks(image.shape[1])),
    )
    return cv2.imencode(".jpg", image, options)[1].tobytes()


def part(jpeg: bytes, region: Box) -> tuple[bytes, int, int]:
    """Cut an `encode`d picture down to cover `region`; also return the new corner's x and y."""
    size_at, scan_at = _find(jpeg, _SIZE) + 5, _find(jpeg, _SCAN)
    height, width = struct.unpack_from(">HH", jpeg, size_at)
    run = _BLOCK * _run_blocks(width)
    columns = _covering(region[0], region[2], run, width)
    rows = _covering(region[1], region[3], _BLOCK, height)

    start = scan_at + 2 + int.from_bytes(jpeg[scan_at + 2 : scan_at + 4])
    data = np.frombuffer(jpeg, np.uint8)
    escapes = start + np.flatnonzero(data[start:-1] == 0xFF)
    markers = [start - 2, *escapes[data[escapes + 1] != 0].tolist()]
    across = math.ceil(width / run)
    pieces: list[bytes] = []
    for number, index in enumerate(row * across + column for row in rows for column in columns):
        pieces += jpeg[markers[index] + 2 : markers[index + 1]], _RESTARTS[number % 8]

    x, y = columns.start * run, rows.start * _BLOCK
    size = struct.pack(
        ">HH", min(rows.stop * _BLOCK, height) - y, min(columns.stop * run, width) - x
    )
    return b"".join([jpeg[:size_at], size, jpeg[size_at + 4 : start], *pieces[:-1], _END]), x, y


def _find(jpeg: bytes, marker: bytes) -> int:
    """Step through the header's segments, as a table in one may hold the marker's bytes."""
    at = 2
    while jpeg[at : at + 2] != marker:
        at += 2 + struct.unpack_from(">H", jpeg, at + 2)[0]
    return at


def _covering(start: float, length: float, step: int, limit: int) -> range:
    """Return the steps that an interval touches, and at least the nearest one."""
    last = math.ceil(limit / step) - 1
    low, high = (min(max(math.floor(at / step), 0), last) for at in (start, start + length))
    return range(low, high + 1)
