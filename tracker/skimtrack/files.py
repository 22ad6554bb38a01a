"""Files that appear whole or not at all, and that carry a format version."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skimtrack.errors import InputError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a hidden file name beside `path`, with its suffix, and rename it on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.stem}.partial-{os.getpid()}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8")


def check_format(path: Path, version: int, newest_known: int) -> None:
    if version > newest_known:
        raise InputError(
            f"{path} has format version {version}, but this skimtrack reads only up to "
            f"{newest_known}; upgrade skimtrack"
        )
