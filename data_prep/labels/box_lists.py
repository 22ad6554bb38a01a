"""Text files with one row per frame: a box, a polygon, or a flag."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from data_prep.labels.columns import Sheet
from data_prep.labels.plain import plain_table
from data_prep.labels.regions import corners, upright
from data_prep.labels.tables import Row, Table, read_text
from data_prep.loading import Problems
from data_prep.recordings import Track
from skimtrack.errors import InputError


def read_track(
    path: Path, name: str, frames: int | None, origin: int = 0, is_test: bool = False
) -> Track:
    """Read a published dataset's boxes. A test split may give the first frame's alone."""
    if (boxes := plain_boxes(path, frames)) is not None:
        return Track.dense(name, boxes - (origin, origin, 0, 0))
    sheet = Sheet.of(Table(path))
    if is_test and frames and sum(bool(row.cells) for row in sheet.rows) == 1:
        first = track_of(sheet, name, 1, origin).boxes
        return Track(name, np.repeat(first, frames, axis=0), np.arange(frames) == 0, stop=frames)
    return track_of(sheet, name, frames, origin)


def plain_boxes(path: Path, frames: int | None) -> np.ndarray | None:
    """Return a clean file's x, y, w, h for each frame, or None if it needs `track_of`."""
    boxes = plain_table(read_text(path))
    if boxes is None or boxes.shape[1] != 4 or frames not in (None, len(boxes)):
        return None
    missing = np.isnan(boxes)
    return boxes if (missing == missing[:, :1]).all() else None


def track_of(
    sheet: Sheet, name: str, frames: int | None, origin: int = 0, is_own: bool = False
) -> Track:
    """Make a track with a row for each of `frames`; None takes the file's word for their number.

    A user's own file is held to more than a published one, which they cannot correct.
    """
    rows = _frame_rows(sheet, frames)
    regions = []
    with Problems() as problems:
        for row in rows:
            with problems.collect():
                regions.append(own_region(sheet, row) if is_own else sheet.region(row))
        if frames is not None and len(rows) != frames:
            problems.add(f"{sheet.table.path}: {name} has {frames} frames but {len(rows)} labels")

    boxes = np.reshape([upright(region, as_vot=not is_own) for region in regions], (-1, 4))
    track = Track.dense(name, boxes - (origin, origin, 0, 0))
    if "occluded" in sheet.columns:
        track.tags["occlusion"] = np.array([sheet.flag(row, "occluded", False) for row in rows])
    if any(len(region) == 8 for region in regions):
        polygons = np.array([corners(region) for region in regions]) - origin
        track.polygons = np.where(track.visible[:, None], polygons, np.nan)
    return track


def own_region(sheet: Sheet, row: Row) -> list[float]:
    region = sheet.region(row)
    if len(region) == 4 and min(region[2:]) < 0 and region != [-1] * 4:
        raise sheet.table.error(row, f"the box's size is negative: {region[2]:g} x {region[3]:g}")
    return region


def _frame_rows(sheet: Sheet, frames: int | None) -> list[Row]:
    """Let the count decide what `,,,` is: pandas saves NaN so, and spreadsheets an unused row."""
    filled = [number for number, row in enumerate(sheet.rows) if row.cells]
    if frames is not None and len(filled) < frames <= len(sheet.rows):
        if not filled or filled[-1] < frames:
            return sheet.rows[:frames]
    elif frames is None and filled and filled[-1] >= len(filled):
        empty = next(row for row in sheet.rows if not row.cells)
        raise sheet.table.error(empty, "the row is empty; write nan for an absent object")
    return [sheet.rows[number] for number in filled]


def read_values(path: Path, count: int, pad: bool = False) -> np.ndarray:
    """Read `count` whole numbers, on one line or on one each. With `pad`, zeros fill up."""
    values = plain_table(read_text(path))
    if values is None or (values != values.round()).any():
        table = Table(path)
        values = np.array([table.integer(r, i) for r in table.rows for i in range(len(r.cells))])
    if values.size > count or (values.size < count and not pad):
        raise InputError(f"{path}: expected {count} values, found {values.size}")
    return np.concatenate([values.ravel(), np.zeros(count - values.size)]).astype(int)


def absent_where(track: Track, absent: np.ndarray) -> Track:
    return replace(track, boxes=np.where(absent[:, None] != 0, np.nan, track.boxes))
