"""Reading from zip files in place. Nothing is extracted, so no name in one can do harm."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

import numpy as np

from skimtrack.errors import InputError
from skimtrack.images import decode_image

MAX_MEMBER_BYTES = 200_000_000


@contextmanager
def open_archive(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    # RuntimeError is how a password or an unknown compression is reported.
    except (BadZipFile, EOFError, RuntimeError, zlib.error) as error:
        raise InputError(f"{path}: not a readable zip file ({error})") from None


def member_names(path: Path) -> list[str]:
    """List an archive's files, without hidden ones such as those that macOS adds."""
    with open_archive(path) as archive:
        names = [member.filename for member in archive.infolist() if not member.is_dir()]
    return [name for name in names if not PurePosixPath(name).name.startswith(".")]


def read_member(archive: ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > MAX_MEMBER_BYTES:
        raise InputError(f"{archive.filename}/{name}: is over {MAX_MEMBER_BYTES // 10**6} MB")
    return archive.read(name)


def zipped_image(archive: ZipFile, name: str) -> np.ndarray:
    return decode_image(read_member(archive, name), f"{archive.filename}/{name}")
