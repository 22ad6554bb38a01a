"""OxUvA, whose long videos are labelled once a second."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile
from pathlib import Path

import numpy as np

from data_prep.digests import digest
from data_prep.footage import ImageFiles, frame_size
from data_prep.labels.marks import Mark, tracks_of
from data_prep.labels.tables import Row, Table
from data_prep.loading import Problems, failing
from data_prep.readers.folders import inside, name_of
from data_prep.recordings import Dataset, Entry, Recording
from skimtrack.errors import InputError
from skimtrack.images import list_images


@dataclass(frozen=True)
class Target:
    """An object's task: its first box, its later labels (all in fractions) and where it stops."""

    start: Mark
    stop: int
    marks: list[Mark]


def find(root: Path) -> list[Dataset]:
    entries = []
    for split in "dev", "test":
        tasks, folder = root / "tasks" / f"{split}.csv", root / "images" / split
        if not tasks.is_file() or not folder.is_dir():
            continue
        task_table, labels = Table(tasks), root / "annotations" / tasks.name
        label_table = Table(labels) if labels.is_file() else task_table
        label_rows = _by_video(label_table) if labels.is_file() else {}
        for video, rows in _by_video(task_table).items():
            try:
                frames = inside(folder, video, f"{tasks}:{rows[0].line}")
                targets = _targets(task_table, rows, label_table, label_rows.get(video, []))
            except InputError as error:
                entries.append(failing(video, error))
                continue
            content = digest([row.cells for row in rows + label_rows.get(video, [])])
            load = partial(_load, video, frames, targets)
            entries.append(
                Entry(video, load, (frames,), None if split == "dev" else split, content)
            )
    return [Dataset(name_of(root), "oxuva", entries)]


def _by_video(table: Table) -> dict[str, list[Row]]:
    """Group the rows, less any title or header above them."""
    videos = defaultdict(list)
    for row in dropwhile(lambda row: not row.is_numeric, table.rows):
        if row.cells:
            videos[row[0]].append(row)
    return videos


def _targets(
    tasks: Table, task_rows: list[Row], labels: Table, label_rows: list[Row]
) -> dict[str, Target]:
    """Tasks: video, object, first and last frame, box. Labels: video, object, class id and name,
    two flags, frame, `present` or `absent`, box.
    """
    targets = {}
    with Problems() as problems:
        for row in task_rows:
            with problems.collect():
                box = _box(tasks, row, 4)
                start = Mark(f"{tasks.path}:{row.line}", row[1], tasks.integer(row, 2), box)
                targets[row[1]] = Target(start, tasks.integer(row, 3) + 1, [])
        for row in label_rows:
            with problems.collect():
                presence = row[7].lower()
                if presence not in ("present", "absent"):
                    raise labels.error(row, f"column 8 must be present or absent, not {row[7]!r}")
                box = _box(labels, row, 8) if presence == "present" else [np.nan] * 4
                mark = Mark(
                    f"{labels.path}:{row.line}", row[1], labels.integer(row, 6), box, row[3]
                )
                if row[1] in targets and mark.frame > targets[row[1]].start.frame:
                    targets[row[1]].marks.append(mark)
    return targets


def _box(table: Table, row: Row, column: int) -> list[float]:
    left, right, top, bottom = (table.number(row, column + i) for i in range(4))
    if np.isnan([left, right, top, bottom]).any():
        raise table.error(row, "part of the box is missing")
    return [left, top, right - left, bottom - top]


def _load(video: str, folder: Path, targets: dict[str, Target]) -> Recording:
    footage = ImageFiles(list_images(folder))
    tracks = []
    for name, target in targets.items():
        (track,) = tracks_of(f"{video}_{name}", [target.start, *target.marks], len(footage))
        boxes = track.boxes * np.tile(frame_size(footage), 2)
        tracks.append(replace(track, boxes=boxes, stop=target.stop))
    return Recording(video, footage, tracks)
