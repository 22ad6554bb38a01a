"""Following targets through a whole video or image folder."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skimtrack.errors import InputError
from skimtrack.trackers.registry import create, tracker_class
from skimtrack.trackers.settings import make_settings

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from skimtrack.bundle import Bundle
    from skimtrack.frames import Frame
    from skimtrack.trackers.base import Result, Tracker

DEFAULT_TRACKER = "splt"
_FRAMES_AHEAD = 2


def track(
    source: str | PathLike[str],
    boxes: Iterable[ArrayLike],
    tracker: str = DEFAULT_TRACKER,
    weights: str | PathLike[str] | Bundle | None = None,
    *,
    start: int = 0,
    threads: int | None = None,
    **settings: Any,
) -> Iterator[list[Result]]:
    """Yield one result per box for each frame of a video or image folder.

    `boxes` are the targets in frame `start`, whose list comes first and repeats them.
    `weights`, `threads` and `settings` are those of `skimtrack.create`.
    """
    boxes = list(boxes)
    trackers = create_many(len(boxes), tracker, weights, threads, settings)
    return (results for _, results in follow(Path(source), trackers, boxes, start, threads))


def create_many(
    count: int,
    name: str,
    weights: str | PathLike[str] | Bundle | None,
    threads: int | None,
    settings: Mapping[str, Any],
) -> list[Tracker]:
    """Make trackers that share one bundle, from settings whose names a user may have typed."""
    if count == 0:
        raise InputError("give at least one box")
    # Otherwise a setting called `threads` would collide with the argument of that name.
    make_settings(tracker_class(name).Settings, settings, name)
    first = create(name, weights, threads, **settings)
    return [first, *(create(name, first.bundle, threads, **settings) for _ in range(count - 1))]


def follow(
    source: Path, trackers: list[Tracker], boxes: list[ArrayLike], start: int, threads: int | None
) -> Generator[tuple[Frame, list[Result]], None, None]:
    """Start each tracker on its box, and yield every frame with the trackers' results."""
    # Imported late so that `skimtrack --help` loads neither OpenCV nor PyAV.
    from skimtrack.boxes import as_box
    from skimtrack.frames import read_frames
    from skimtrack.trackers.base import Result

    frames = read_frames(source, start)
    with closing(frames if threads == 1 else _read_ahead(frames)) as frames:
        first = next(frames)
        for tracker, box in zip(trackers, boxes, strict=True):
            tracker.init(first.image, box)
        yield first, [Result(as_box(box), 1.0, True) for box in boxes]
        for frame in frames:
            yield frame, [tracker.update(frame.image) for tracker in trackers]


def _read_ahead(frames: Generator[Frame, None, None]) -> Generator[Frame, None, None]:
    """Decode on a second thread. An error arrives in its place, after the frames before it."""

    def decode() -> Frame | None:
        return next(frames, None)

    with closing(frames), ThreadPoolExecutor(1, "skimtrack-decode") as decoder:
        pending = deque(decoder.submit(decode) for _ in range(_FRAMES_AHEAD))
        while frame := pending.popleft().result():
            pending.append(decoder.submit(decode))
            yield frame
