"""Following targets through a whole video or image folder."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skimtrack.errors import InputError
from skimtrack.limits import MAX_TARGETS
from skimtrack.sources import Source, SourceLike, as_source
from skimtrack.trackers.registry import create, tracker_class
from skimtrack.trackers.settings import make_settings

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from skimtrack.bundle import Bundle
    from skimtrack.frames import Frame, Frames
    from skimtrack.trackers.base import Result, Tracker

DEFAULT_TRACKER = "fused"


def track(
    source: SourceLike,
    boxes: Iterable[ArrayLike],
    tracker: str = DEFAULT_TRACKER,
    weights: str | PathLike[str] | Bundle | None = None,
    *,
    start: int = 0,
    threads: int | None = None,
    **settings: Any,
) -> Iterator[list[Result]]:
    """Yield one result per box for each frame of a video, image folder, stream or camera.

    `boxes` are the targets in frame `start`, whose list comes first and repeats them.
    `weights`, `threads` and `settings` are those of `skimtrack.create`.
    """
    boxes = list(boxes)
    trackers = create_many(len(boxes), tracker, weights, threads, settings)
    steps = follow(open_frames(as_source(source), start, threads), trackers, boxes)
    return (results for _, results in steps)


def create_many(
    count: int,
    name: str,
    weights: str | PathLike[str] | Bundle | None,
    threads: int | None,
    settings: Mapping[str, Any],
) -> list[Tracker]:
    """Make trackers that share one bundle, from settings whose names a user may have typed."""
    if not 1 <= count <= MAX_TARGETS:
        raise InputError(f"give from 1 to {MAX_TARGETS} boxes, not {count}")
    # Otherwise a setting called `threads` would collide with the argument of that name.
    make_settings(tracker_class(name).Settings, settings, name)
    first = create(name, weights, threads, **settings)
    return [first, *(create(name, first.bundle, threads, **settings) for _ in range(count - 1))]


def open_frames(source: Source, start: int, threads: int | None) -> Frames:
    # Imported late so that `skimtrack --help` loads neither OpenCV nor PyAV.
    from skimtrack.frames import read_frames
    from skimtrack.pacing import read_ahead

    frames = read_frames(source, start)
    return read_ahead(frames) if isinstance(source, Path) and threads != 1 else frames


def follow(
    frames: Frames, trackers: list[Tracker], boxes: list[ArrayLike], first: Frame | None = None
) -> Generator[tuple[Frame, list[Result]]]:
    """Start each tracker on its box, and yield every frame with the trackers' results.

    `first` is the first frame, if the caller has already taken it from `frames`.
    """
    from skimtrack.boxes import as_box
    from skimtrack.trackers.base import Result

    with closing(frames):
        first = first or next(frames)
        for tracker, box in zip(trackers, boxes, strict=True):
            tracker.init(first.image, box)
        yield first, [Result(as_box(box), 1.0, True) for box in boxes]
        for frame in frames:
            yield frame, [tracker.update(frame.image) for tracker in trackers]
