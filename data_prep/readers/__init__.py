"""One reader per dataset layout, and recognition of a folder's layout."""

from pathlib import Path

from data_prep.readers import coco, ilsvrc, photos, videos
from data_prep.recordings import Dataset
from skimtrack.errors import InputError

READERS = {
    "ilsvrc": lambda root: ilsvrc.find_vid(root) + ilsvrc.find_det(root),
    "vid": ilsvrc.find_vid,
    "det": ilsvrc.find_det,
    "coco": coco.find,
    "videos": videos.find,
    "photos": photos.find,
}


def open_datasets(root: Path, format: str | None = None) -> list[Dataset]:
    if not root.exists():
        raise InputError(f"{root}: no such folder")
    for name in [format] if format else READERS:
        if datasets := READERS[name](root):
            return datasets
    raise InputError(f"{root}: not a known dataset layout")
