"""Reading any source as 8-bit BGR frames."""

import logging
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from skimtrack.errors import InputError
from skimtrack.images import list_images, read_image
from skimtrack.pacing import newest
from skimtrack.sources import Camera, Source, SourceLike, Stream, as_source
from skimtrack.video_reader import DEFAULT_FPS, VideoReader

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


Frames = Generator[Frame]


def read_frames(source: SourceLike, start: int = 0, threads: int = 1) -> Frames:
    """Yield frames from frame `start` on, all of one size.

    A live source drops the frames that arrive while the caller is busy.
    """
    source = as_source(source)
    if start < 0:
        raise InputError(f"{source}: frames count from 0, so there is no frame {start}")
    if isinstance(source, Camera):
        frames = newest(_camera(source, start))
    elif isinstance(source, Path) and source.is_dir():
        frames = _folder(source, start)
    else:
        frames = _video(source, start, threads)
    first_size = None
    with closing(frames):
        for frame in frames:
            size = "{1}x{0}".format(*frame.image.shape)
            first_size = first_size or size
            if size != first_size:
                raise InputError(
                    f"{source}: the frame size changes from {first_size} to {size} "
                    f"at frame {frame.index}"
                )
            yield frame


def announced_length(source: Source) -> tuple[int | None, float]:
    """Return the frame count and rate that a file or folder claims, without decoding it."""
    if not isinstance(source, Path):
        return None, DEFAULT_FPS  # Asking would take a second connection.
    if source.is_dir():
        return len(list_images(source)), DEFAULT_FPS
    with VideoReader(source) as video:
        return video.announced_frames, video.fps


def _folder(folder: Path, start: int) -> Frames:
    paths = list_images(folder)
    _check_start(folder, start, len(paths))
    for index, path in enumerate(paths[start:], start):
        try:
            image = read_image(path)
        except InputError as error:
            raise InputError(f"{error} (frame {index})") from None
        yield Frame(index, index / DEFAULT_FPS, image)


def _video(source: Path | Stream, start: int, threads: int) -> Frames:
    with VideoReader(source, threads) as video:
        # Seeking goes by time, which gives the wrong frame when the rate varies.
        frames = (
            Frame(index, seconds, video.to_bgr(picture))
            for index, seconds, picture in video.pictures()
            if index >= start
        )
        yield from newest(frames) if video.is_live else frames
        _check_start(source, start, video.decoded)
        if video.ended_short:
            log.warning(
                "%s: decoded %d frames, though its header announces %d",
                source,
                video.decoded,
                video.announced_frames,
            )


def _camera(camera: Camera, start: int) -> Frames:
    capture = cv2.VideoCapture(camera.index)
    try:
        if not capture.isOpened():
            raise InputError(f"{camera}: cannot be opened, and no file is named {camera.index}")
        for index in count():
            delivered, image = capture.read()
            if not delivered:
                raise InputError(f"{camera}: stopped delivering at frame {index}")
            if index == 0:
                origin = time.monotonic()
            if index >= start:
                yield Frame(index, time.monotonic() - origin, image)
    finally:
        capture.release()


def _check_start(source: Source, start: int, frames: int) -> None:
    if frames == 0:
        raise InputError(f"{source}: holds no frames")
    if start >= frames:
        raise InputError(f"{source}: there is no frame {start}; the last is frame {frames - 1}")
