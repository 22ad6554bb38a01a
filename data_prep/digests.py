"""Short digests that tell whether data, or the files that hold it, have changed."""

import hashlib
import os
from pathlib import Path

import numpy as np

# A corrected label often keeps its file's size, and a copy may keep its time, so these are read.
_READ_IN_FULL = (".txt", ".csv", ".tsv", ".label", ".tag", ".ini")


def digest(*parts: object) -> str:
    """Digest arrays and bytes by content, and anything else by its `repr`."""
    state = hashlib.blake2b(digest_size=12)
    for part in parts:
        if isinstance(part, np.ndarray):
            part = part.tobytes()
        data = part if isinstance(part, bytes) else ascii(part).encode()
        state.update(len(data).to_bytes(8) + data)
    return state.hexdigest()


def stamp(path: Path | os.DirEntry[str]) -> str:
    """Digest a file, or the files directly in a folder, without reading images or videos."""
    if path.is_dir():
        with os.scandir(path) as children:
            files = (child for child in children if child.is_file() and child.name[0] != ".")
            return digest(sorted((file.name, stamp(file)) for file in files))
    if not path.is_file():
        return "missing"
    if path.name.lower().endswith(_READ_IN_FULL):
        return digest(Path(path).read_bytes())
    status = path.stat()
    return f"{status.st_size}-{status.st_mtime_ns}"


def draw(name: str) -> float:
    """Return a number from 0 to 1 that looks random but depends only on `name`."""
    return int(digest(name)[:12], 16) / 16**12
