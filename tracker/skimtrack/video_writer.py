"""Writing BGR frames as an H.264 video that common players accept."""

from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from skimtrack.errors import InputError
from skimtrack.files import atomic_path

H264_SUFFIXES = (".mp4", ".mov", ".mkv", ".avi", ".m4v")


class VideoWriter:
    """A context manager. The file appears when the block ends without an error."""

    def __init__(self, path: Path, fps: float) -> None:
        self.path = Path(path)
        if self.path.suffix.lower() not in H264_SUFFIXES:
            raise InputError(f"{path}: a video's name must end in {', '.join(H264_SUFFIXES)}")
        self._rate = Fraction(fps).limit_denominator(1001)
        self._reformatter = VideoReformatter()
        self._written = 0

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            partial = stack.enter_context(atomic_path(self.path))
            partial.touch()  # FFmpeg opens the file late; an unwritable place should fail now.
            self._container = stack.enter_context(av.open(str(partial.absolute()), "w"))
            self._stream = self._container.add_stream(
                "libx264", rate=self._rate, options={"crf": "18", "preset": "veryfast"}
            )
            self._stream.codec_context.pix_fmt = "yuv420p"
            self._stream.codec_context.thread_count = 1
            stack.push(self._flush)
            self._stack = stack.pop_all()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._stack.__exit__(kind, error, traceback)

    def write(self, bgr: np.ndarray) -> None:
        """Add a frame. H.264 needs even sides, so an odd one repeats its last row or column."""
        if bgr.shape[0] % 2 or bgr.shape[1] % 2:
            bgr = np.pad(bgr, ((0, bgr.shape[0] % 2), (0, bgr.shape[1] % 2), (0, 0)), mode="edge")
        codec = self._stream.codec_context
        if self._written == 0:
            codec.height, codec.width = bgr.shape[:2]
        elif bgr.shape[:2] != (codec.height, codec.width):
            raise InputError(f"{self.path}: the frame size changes at frame {self._written}")
        picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(bgr), format="bgr24")
        picture = self._reformatter.reformat(picture, format="yuv420p", threads=1)
        picture.pts, picture.time_base = self._written, 1 / self._rate
        self._container.mux(self._stream.encode(picture))
        self._written += 1

    def _flush(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            return
        if self._written == 0:
            raise InputError(f"{self.path}: there are no frames to write")
        self._container.mux(self._stream.encode(None))
