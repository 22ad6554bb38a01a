"""A user's text labels: a box per line, a table with a `frame` column, or MOT's `gt.txt`."""

from pathlib import Path

import numpy as np

from data_prep.labels.box_lists import own_region, plain_boxes, track_of
from data_prep.labels.columns import Sheet
from data_prep.labels.marks import Mark, tracks_of
from data_prep.labels.regions import upright
from data_prep.labels.tables import Row, Table, read_text
from data_prep.loading import Problems
from data_prep.recordings import Track
from skimtrack.errors import InputError

MOT_NAME = "gt.txt"
MOT_CLASSES_NAME = "labels.txt"
_MOT_COLUMNS = {"x": 2, "y": 3, "w": 4, "h": 5}


def read_own(path: Path, name: str, frames: int) -> list[Track]:
    boxes = plain_boxes(path, frames)
    # A negative size may be a mistake, which has to be reported with its line.
    if boxes is None or (boxes[:, 2:] < 0).any():
        tracks = _sheet_tracks(Sheet.of(Table(path)), name, frames)
    else:
        tracks = [Track.dense(name, boxes)]

    largest = [track.boxes[track.visible].max() for track in tracks if track.visible.any()]
    if largest and max(largest) <= 1:
        raise InputError(f"{path}: no value is above 1; boxes must be in pixels, not fractions")
    return tracks


def _sheet_tracks(sheet: Sheet, name: str, frames: int) -> list[Track]:
    path, rows = sheet.table.path, [row for row in sheet.rows if row.cells]
    # Without a header, only MOT has rows this long.
    if rows and (path.name == MOT_NAME or not sheet.columns) and _is_mot(path, rows[0]):
        return _mot_tracks(Sheet(sheet.table, rows, _MOT_COLUMNS), name, frames)
    if "frame" in sheet.columns:
        return _table_tracks(Sheet(sheet.table, rows, sheet.columns), name, frames)
    if rows and not sheet.columns and all(map(_may_be_short_mot, rows)):
        raise InputError(
            f"{path}: these 8 columns may be MOT's or a polygon's; add MOT's ninth column, "
            "or the header x1,y1,x2,y2,x3,y3,x4,y4"
        )
    return [track_of(sheet, name, frames, is_own=True)]


def _is_mot(path: Path, row: Row) -> bool:
    return len(row.cells) >= (6 if path.name == MOT_NAME else 9)


def _may_be_short_mot(row: Row) -> bool:
    return len(row.cells) == 8 and (row[0] + row[1]).isdecimal() and row[6] in ("0", "1")


def _table_tracks(sheet: Sheet, name: str, frames: int) -> list[Track]:
    marks = []
    with Problems() as problems:
        for row in sheet.rows:
            with problems.collect():
                marks.append(
                    Mark(
                        place=f"{sheet.table.path}:{row.line}",
                        target=_target(sheet, row),
                        frame=sheet.table.integer(row, sheet.columns["frame"]),
                        box=_table_box(sheet, row),
                        class_name=sheet.text(row, "class") or "object",
                        is_occluded=sheet.flag(row, "occluded", False),
                    )
                )
        with problems.collect():
            tracks = tracks_of(name, marks, frames)
    return tracks


def _table_box(sheet: Sheet, row: Row) -> list[float] | None:
    """A row that gives a frame and leaves the rest empty has not been labelled yet."""
    given = [name for name in sheet.columns if sheet.text(row, name)]
    return upright(own_region(sheet, row)) if set(given) - {"frame", "target", "class"} else None


def _target(sheet: Sheet, row: Row) -> str:
    if "target" not in sheet.columns:
        return sheet.text(row, "class")
    if not sheet.text(row, "target"):
        raise sheet.table.error(row, "the target is missing")
    try:
        return str(sheet.table.integer(row, sheet.columns["target"]))
    except InputError:
        return sheet.text(row, "target")


def _mot_tracks(sheet: Sheet, name: str, frames: int) -> list[Track]:
    """Columns: frame (from 1), object, x, y, w, h, 0 to ignore, class, visible share.

    MOTChallenge counts pixels from 1. CVAT, which adds a list of classes, counts them from 0, and
    writes a share of 0 for any occlusion.
    """
    table = sheet.table
    class_list = table.path.with_name(MOT_CLASSES_NAME)
    is_cvat = table.path.name == MOT_NAME and class_list.is_file()
    classes = dict(enumerate(read_text(class_list).splitlines(), 1)) if is_cvat else {}
    origin = 0 if is_cvat else 1

    marks = []
    with Problems() as problems:
        for row in sheet.rows:
            with problems.collect():
                frame, target = table.integer(row, 0) - 1, table.integer(row, 1)
                if target < 0:
                    raise table.error(row, f"the box belongs to no track: its id is {target}")
                x, y, w, h = own_region(sheet, row)
                # Ten columns end in world coordinates instead.
                kind, share = 1, 1.0
                if len(row.cells) == 9:
                    kind, share = table.integer(row, 7), table.number(row, 8)
                box = [np.nan] * 4 if share == 0 and not is_cvat else [x - origin, y - origin, w, h]
                marks.append(
                    Mark(
                        place=f"{table.path}:{row.line}",
                        target=str(target),
                        frame=frame,
                        box=None if table.number(row, 6) == 0 else box,
                        class_name=classes.get(kind, "object" if kind < 2 else f"class {kind}"),
                        is_occluded=0 <= share < 0.5,
                    )
                )
        with problems.collect():
            tracks = tracks_of(name, marks, frames, _reviewed(marks, frames), first=1)
    return tracks


def _reviewed(marks: list[Mark], frames: int) -> range:
    """MOT has no row for absence. Take the frames from first to last, at the step they show."""
    marked = sorted({mark.frame for mark in marks if 0 <= mark.frame < frames})
    if not marked:
        return range(0)
    return range(marked[0], marked[-1] + 1, max(1, np.gcd.reduce(np.diff(marked))))
