"""Decoding a video as a player shows it, and noticing when the file is cut short."""

import errno
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Self

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from skimtrack.errors import InputError
from skimtrack.limits import MAX_PIXELS
from skimtrack.sources import Stream

DEFAULT_FPS = 30.0
STREAM_TIMEOUT = 10.0  # Seconds without data.


class VideoReader:
    """The main video stream of a file or URL; a context manager."""

    def __init__(self, source: Path | Stream, threads: int = 1) -> None:
        self.source = source
        self._container = _open(source)
        stream = self._container.streams.best("video")
        # FFmpeg is willing to show a text file as a video of a terminal.
        if (
            not isinstance(stream, av.VideoStream)
            or stream.codec_context is None
            or self._container.format.name == "tty"
        ):
            self._container.close()
            raise InputError(f"{source}: holds no video that can be decoded")
        self._stream = stream
        # A file on a web server has a length, and none of its frames should be dropped.
        self.is_live = isinstance(source, Stream) and self._container.duration is None
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        stream.codec_context.thread_count = threads
        stream.codec_context.thread_type = "AUTO"
        self._reformatter = VideoReformatter()
        self._display = np.eye(2)
        self._hidden = 0
        self.fps = float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)
        self.decoded = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    @property
    def announced_frames(self) -> int | None:
        """The header's frame count, less the frames that an edit list hides."""
        return self._stream.frames - self._hidden if self._stream.frames else None

    @property
    def ended_short(self) -> bool:
        return self.decoded < (self.announced_frames or 0)

    def pictures(self) -> Iterator[tuple[int, float, av.VideoFrame]]:
        """Yield each frame's index, seconds since the first frame, and unconverted picture."""
        origin, codec = 0.0, self._stream.codec_context
        # AVI stores no display times, so those of reordered frames are guesses, and wrong.
        untimed = self._container.format.name == "avi" and codec.has_b_frames
        try:
            for picture in self._decode_live() if self.is_live else self._decode():
                time = self.decoded / self.fps if untimed or picture.time is None else picture.time
                if self.decoded == 0:
                    origin, self._display = time, _display_matrix(picture)
                yield self.decoded, time - origin, picture
                self.decoded += 1
        except av.FFmpegError as error:
            if isinstance(error, av.ExitError):
                raise InputError(f"{self.source}: timed out at frame {self.decoded}") from None
            # FFmpeg forgets the size of a frame that it refuses, and gives no better reason.
            hint = f"; is it over {MAX_PIXELS // 10**6} million pixels?" * (codec.width == 0)
            raise self._damaged(f"{error.strerror or 'decoding failed'}{hint}") from None

    def to_bgr(self, picture: av.VideoFrame) -> np.ndarray:
        """Convert a picture, turning and mirroring it as the file asks."""
        image = self._reformatter.reformat(picture, format="bgr24", threads=1).to_ndarray()
        (a, b), (c, d) = self._display
        if abs(b) > abs(a):
            image, a, d = image.swapaxes(0, 1), c, b
        return np.ascontiguousarray(image[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])

    def _decode(self) -> Iterator[av.VideoFrame]:
        for packet in self._container.demux(self._stream):
            # Threaded decoders swallow the error of a partial packet, so look before decoding.
            if packet.is_corrupt:
                raise self._damaged("a frame's data is incomplete")
            # The empty last packet would flush frames whose predecessors are lost.
            if packet.size == 0 and self._lacks_bytes():
                raise self._damaged("the file is shorter than its header says")
            self._hidden += packet.is_discard
            yield from self._stream.codec_context.decode(packet)

    def _decode_live(self) -> Iterator[av.VideoFrame]:
        codec = self._stream.codec_context
        try:
            for packet in self._container.demux(self._stream):
                # A live stream is joined midway and loses packets; the next keyframe repairs it.
                with suppress(av.InvalidDataError):
                    yield from codec.decode(packet)
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            yield from codec.decode(None)  # The sender hung up, which is how such a stream ends.

    def _lacks_bytes(self) -> bool:
        """Notice the cuts that end silently: any in Matroska, and one between frames in MP4."""
        if not (isinstance(self.source, Path) and self.source.is_file()):
            return False
        length, index = self.source.stat().st_size, self._stream.index_entries
        if "matroska" not in self._container.format.name:
            return len(index) > 0 and index[-1].pos + index[-1].size > length
        with self.source.open("rb") as file:
            file.seek(_element_size(file), os.SEEK_CUR)
            return _element_size(file) + file.tell() > length

    def _damaged(self, cause: str) -> InputError:
        return InputError(
            f"{self.source}: the video is truncated or damaged at frame {self.decoded} ({cause})"
        )


def _open(source: Path | Stream) -> InputContainer:
    options = {"max_pixels": str(MAX_PIXELS)}  # Opening decodes a frame or two.
    try:
        if isinstance(source, Stream):
            # By default FFmpeg studies five seconds of a stream before it gives the first frame.
            options["analyzeduration"] = "200000"
            return av.open(source.url, options=options, timeout=STREAM_TIMEOUT)
        if not source.exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(source))
        # FFmpeg would take the start of a relative `take:1.mp4` for a protocol.
        return av.open(str(source.absolute()), options=options)
    except av.FFmpegError as error:
        cause = "it timed out" if isinstance(error, av.ExitError) else error.strerror
        raise InputError(f"{source}: not a readable video ({cause})") from None


def _display_matrix(picture: av.VideoFrame) -> np.ndarray:
    """Return the 2x2 matrix that takes a stored (x, y) row vector to its place on screen."""
    data = picture.side_data.get("DISPLAYMATRIX")
    return np.eye(2) if data is None else np.frombuffer(bytes(data), np.int32).reshape(3, 3)[:2, :2]


def _element_size(file: BinaryIO) -> int:
    """Read the head of a top-level Matroska element; 0 if a live recording left its size open."""
    first = file.read(5)[-1:] or b"\xff"
    length = 9 - first[0].bit_length()
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(first + file.read(length - 1)) & unknown
    return 0 if size == unknown else size
