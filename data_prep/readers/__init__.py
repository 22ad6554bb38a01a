"""One reader per dataset layout, and recognition of a folder's layout."""

from pathlib import Path

from data_prep.readers import coco, photos, videos
from data_prep.recordings import Dataset
from skimtrack.errors import InputError

# Each has `LAYOUT`, a description, and `find(root)`, which returns no datasets for other layouts.
# The loosest layouts come last.
READERS = {"coco": coco, "videos": videos, "photos": photos}


def open_datasets(root: Path, format: str | None = None) -> list[Dataset]:
    if not root.exists():
        raise InputError(f"{root}: no such folder")
    for name in [format] if format else READERS:
        if datasets := READERS[name].find(root):
            return datasets
    raise InputError(f"{root}: not a known dataset layout")
