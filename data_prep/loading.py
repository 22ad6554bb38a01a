"""Reading entries with the checks that every layout shares, and reporting what was wrong."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from data_prep.digests import digest
from data_prep.footage import frame_size
from data_prep.recordings import Dataset, Entry, Recording
from skimtrack.errors import InputError

MAX_LISTED_PROBLEMS = 200
MAX_PROBLEMS_PER_ENTRY = 10


class Problems:
    """Lets a reader go on past bad rows, and raises them as one error when its block ends."""

    def __init__(self) -> None:
        self._messages: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._messages and kind is None:
            raise InputError("\n".join(_shortened(self._messages, MAX_PROBLEMS_PER_ENTRY)))

    def add(self, message: str) -> None:
        self._messages.append(message)

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._messages += str(error).splitlines()


def _shortened(lines: list[str], limit: int) -> list[str]:
    return lines if len(lines) <= limit else [*lines[:limit], f"and {len(lines) - limit} more"]


class NothingLabelled(InputError):
    """A recording shows none of its objects. Real datasets have these, so it is only skipped."""


@dataclass(frozen=True)
class Skip:
    """An entry that is left out. One that `is_error` stops the work unless the user allows it."""

    dataset: str
    name: str
    reason: str
    is_error: bool

    @classmethod
    def of(cls, dataset: str, name: str, error: Exception) -> Skip:
        reason = str(error)
        if isinstance(error, OSError) and error.filename:
            reason = f"{error.filename}: {error.strerror}"
        return cls(dataset, name, reason, not isinstance(error, NothingLabelled))


def load(entry: Entry, dataset_format: str) -> Recording:
    """Read an entry, keeping the tracks that are visible at least once."""
    recording = entry.load()
    tracks = [track for track in recording.tracks if track.visible.any()]
    if not tracks and dataset_format != "photos":
        raise NothingLabelled("no visible object")
    return replace(recording, tracks=tracks)


def check_against_frame(recording: Recording) -> None:
    """Decode the first frame, and refuse labels that were made for another size."""
    size = frame_size(recording.footage)
    actual = "{}x{}".format(*size)
    if recording.declared_size and recording.declared_size != size:
        declared = "{}x{}".format(*recording.declared_size)
        raise InputError(f"{recording.name}: is {actual}, but its labels were made for {declared}")
    if recording.tracks and not any(track.in_view(size).any() for track in recording.tracks):
        raise InputError(f"{recording.name}: every box lies outside the {actual} frame")


def failing(name: str, error: InputError) -> Entry:
    """Stand in for an entry found broken while listing, so that it is reported with the rest."""
    return Entry(name, partial(_raise, error), (), label_digest=digest(str(error)))


def _raise(error: InputError) -> Recording:
    raise error


def condensed(skips: Iterable[Skip]) -> list[Skip]:
    """Merge the skips that share a reason: ImageNet DET has thousands without an object."""
    names = defaultdict(list)
    for skip in skips:
        names[replace(skip, name="")].append(skip.name)
    return [replace(kind, name=", ".join(_shortened(found, 10))) for kind, found in names.items()]


def without(dataset: Dataset, skips: Iterable[Skip]) -> Dataset:
    names = {skip.name for skip in skips if skip.dataset == dataset.name}
    return replace(dataset, entries=[entry for entry in dataset.entries if entry.name not in names])


def refuse_errors(skips: Iterable[Skip], advice: str = "") -> None:
    """Raise one error that lists every broken entry, if there is any."""
    errors = [skip for skip in skips if skip.is_error]
    if not errors:
        return
    lines = [line for skip in errors for line in skip.reason.splitlines()]
    lines = _shortened(lines, MAX_LISTED_PROBLEMS)
    raise InputError(
        f"{len(errors)} of the videos or images cannot be used{advice}:\n  " + "\n  ".join(lines)
    )
