"""Reading entries with the checks that every layout shares, and reporting what was wrong."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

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

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._messages.append(str(error))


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
    def of(cls, dataset: str, name: str, error: Exception) -> "Skip":
        return cls(dataset, name, str(error), not isinstance(error, NothingLabelled))


def load(entry: Entry, dataset_format: str) -> Recording:
    """Read an entry, keeping the tracks that are visible at least once."""
    recording = entry.load()
    for track in recording.tracks:
        if len(track.boxes) != len(recording.footage):
            raise InputError(
                f"{track.name}: {len(recording.footage)} frames but {len(track.boxes)} labels"
            )
    tracks = [track for track in recording.tracks if track.visible.any()]
    if not tracks and dataset_format != "photos":
        raise NothingLabelled("no visible object")
    return replace(recording, tracks=tracks)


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
