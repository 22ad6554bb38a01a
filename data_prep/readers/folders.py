"""Finding things in a dataset's folders."""

import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath, PureWindowsPath

from data_prep.labels.tables import read_text
from data_prep.loading import failing
from data_prep.recordings import Entry
from skimtrack.errors import InputError
from skimtrack.frames import VIDEO_SUFFIXES
from skimtrack.images import list_images


def children(
    folder: Path, wanted: Callable[[os.DirEntry[str]], bool] = lambda _: True
) -> list[Path]:
    """List a folder, if it is one, without hidden files or those of Office and macOS.

    Choosing with `wanted` saves making and sorting a path for every frame in the folder.
    """
    if not folder.is_dir():
        return []
    with os.scandir(folder) as entries:
        names = [entry.name for entry in entries if wanted(entry)]
    return sorted(folder / name for name in names if not name.startswith((".", "~$", "__MACOSX")))


def subfolders(folder: Path) -> list[Path]:
    return children(folder, os.DirEntry.is_dir)


def holding(root: Path, marker: str, depth: int = 1) -> list[Path]:
    """Return the folders with a file `marker`, at the first level down from `root` that has any."""
    level = [root]
    for remaining in range(depth, -1, -1):
        if found := [folder for folder in level if any(folder.glob(marker))]:
            return found
        level = [below for folder in level for below in subfolders(folder)] if remaining else []
    return []


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and path.is_file()


def is_footage(path: Path) -> bool:
    if path.is_dir():
        return path.suffix != ".masks" and bool(list_images(path))
    return is_video(path)


def name_of(path: Path) -> str:
    """Name a dataset or video after its folder or file, even when that was given as `.`."""
    path = path.resolve() if path.name in ("", "..") else path
    return path.name if path.is_dir() else path.stem


def inside(folder: Path, name: str, place: object) -> Path:
    """Join a name from the label file at `place` to `folder`, refusing one that leads out of it."""
    relative = PurePosixPath(name.replace("\\", "/"))
    if PureWindowsPath(name).anchor or ".." in relative.parts or not name.isprintable():
        raise InputError(f"{place}: the name {name!r} leads outside {folder}")
    return folder / relative


def read_names(path: Path) -> list[str]:
    """Read a list of sequences, one a line."""
    return list(dict.fromkeys(filter(None, map(str.strip, read_text(path).splitlines()))))


def listed_entries(
    root: Path, folders: list[Path], entry: Callable[[str, Path], Entry]
) -> list[Entry]:
    """Make an entry of each sequence in `list.txt`, or without a list, of each of `folders`."""
    listing = root / "list.txt"
    names = read_names(listing) if listing.is_file() and folders != [root] else []
    found = {name_of(folder): folder for folder in folders}
    entries = []
    for name in names or found:
        try:
            entries.append(entry(name, found.get(name) or inside(root, name, listing)))
        except InputError as error:
            entries.append(failing(name, error))
    return entries
