"""LaSOT, with or without its class folders."""

from functools import partial
from pathlib import Path

from data_prep.footage import ImageFiles
from data_prep.labels.box_lists import absent_where, read_track, read_values
from data_prep.readers.folders import holding, name_of, read_names
from data_prep.recordings import Dataset, Entry, Recording
from skimtrack.images import list_images

ABSENCE_FLAGS = ("full_occlusion", "out_of_view")
TEST_LIST = "testing_set.txt"


def find(root: Path) -> list[Dataset]:
    folders = holding(root, "out_of_view.txt", depth=2)
    if not folders:
        return []
    # `root` may be one class or one sequence of the dataset.
    places = [root, *root.resolve().parents[:2]]
    lists = [place / TEST_LIST for place in places if (place / TEST_LIST).is_file()]
    test = set(read_names(lists[0])) if lists else set()
    entries = [
        Entry(
            name, partial(_load, folder), (folder, folder / "img"), "test" if name in test else None
        )
        for folder, name in zip(folders, map(name_of, folders), strict=True)
    ]
    refusal = (
        f"has no {TEST_LIST}, so LaSOT's test videos would be trained on; add the published "
        "list, or an empty file to train on every video"
    )
    return [
        Dataset(name_of(root), "lasot", entries, origin=1, why_untrainable="" if lists else refusal)
    ]


def _load(folder: Path) -> Recording:
    name, images = name_of(folder), list_images(folder / "img")
    track = read_track(folder / "groundtruth.txt", name, len(images), origin=1)
    track.class_name = name.rsplit("-", 1)[0]
    for flag in ABSENCE_FLAGS:
        track.tags[flag] = read_values(folder / f"{flag}.txt", len(images)) != 0
        track = absent_where(track, track.tags[flag])
    return Recording(name, ImageFiles(images), [track])
