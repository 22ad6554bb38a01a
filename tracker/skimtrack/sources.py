"""Where frames come from: a file or folder, a stream, or a camera."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

_STREAM = re.compile(r"(https?|rtmps?|rtp|rtsps?|srt|tcp|udp)://", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Stream:
    url: str

    def __repr__(self) -> str:
        """Leave out the login and the query, since passwords and keys must not reach a log."""
        scheme, _, rest = self.url.partition("://")
        return f"{scheme}://{rest.rpartition('@')[2].partition('?')[0]}"


@dataclass(frozen=True)
class Camera:
    index: int

    def __str__(self) -> str:
        return f"camera {self.index}"


Source = Path | Stream | Camera
SourceLike = Source | str | int | PathLike[str]


def as_source(value: SourceLike) -> Source:
    """A number is a camera, unless it is text that names a file or folder."""
    if isinstance(value, Stream | Camera):
        return value
    if isinstance(value, int):
        return Camera(value)
    if isinstance(value, str) and (scheme := _STREAM.match(value)):
        return Stream(scheme[0].lower() + value[scheme.end() :])
    if isinstance(value, str) and re.fullmatch("[0-9]{1,2}", value) and not Path(value).exists():
        return Camera(int(value))
    return Path(value)
