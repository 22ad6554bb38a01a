"""Text files with one row per frame: a box, a polygon, or a flag."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from data_prep.labels.columns import Sheet
from data_prep.labels.regions import corners, upright
from data_prep.labels.tables import Row, Table
from data_prep.loading import Problems
from data_prep.recordings import Track
from skimtrack.errors import InputError


def read_track(
    path: Path, name: str, frames: int | None, origin: int = 0, is_test: bool = False
) -> Track:
    """Read a published dataset's boxes. A test split may give the first frame's alone."""
    sheet = Sheet.of(Table(path))
    if is_test and frames and sum(bool(row.cells) for row in sheet.rows) == 1:
        first = track_of(sheet, name, 1, origin).boxes
        return Track(name, np.repeat(first, frames, axis=0), np.arange(frames) == 0, stop=frames)
    return track_of(sheet, name, frames, origin)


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
    table = Table(path)
    values = [table.integer(row, i) for row in table.rows for i in range(len(row.cells))]
    if len(values) > count or (len(values) < count and not pad):
        raise InputError(f"{path}: expected {count} values, found {len(values)}")
    return np.array(values + [0] * (count - len(values)))


def absent_where(track: Track, absent: np.ndarray) -> Track:
    return replace(track, boxes=np.where(absent[:, None] != 0, np.nan, track.boxes))
