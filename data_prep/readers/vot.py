"""VOT's short-term and long-term sequences."""

import re
from functools import partial
from pathlib import Path

from data_prep.footage import ImageFiles
from data_prep.labels.box_lists import read_track, read_values
from data_prep.labels.tables import read_text
from data_prep.readers.folders import children, holding, inside, listed_entries, name_of
from data_prep.recordings import Dataset, Entry, Recording
from skimtrack.images import list_images

LABELS = "groundtruth.txt"


def find(root: Path, format: str | None = None) -> list[Dataset]:
    folders = holding(root, LABELS)
    if not folders:
        return []
    # The two layouts are the same, and only long-term targets are ever absent.
    if not format and any(b"nan" in (folder / LABELS).read_bytes().lower() for folder in folders):
        format = "vot-lt"
    return [Dataset(name_of(root), format or "vot", listed_entries(root, folders, _entry))]


def _entry(name: str, folder: Path) -> Entry:
    files = folder, _frame_folder(folder)
    return Entry(name, partial(_load, name, *files), files)


def _frame_folder(folder: Path) -> Path:
    description = folder / "sequence"
    text = read_text(description) if description.is_file() else ""
    if match := re.search(r"^channels\.color\s*=(.+)", text, re.MULTILINE):
        return inside(folder, match[1].strip(), description).parent
    return next((folder / name for name in ("color", "img") if (folder / name).is_dir()), folder)


def _load(name: str, folder: Path, frames: Path) -> Recording:
    images = list_images(frames)
    track = read_track(folder / LABELS, name, len(images))
    for path in children(folder, lambda file: file.name.endswith((".tag", ".label"))):
        track.tags[path.stem] = read_values(path, len(images), pad=True) != 0
    return Recording(name, ImageFiles(images), [track])
