"""Files with a line per frame: regions, times and confidences."""

from pathlib import Path

import numpy as np

from data_prep.clips import Clip
from evaluation.results.tables import (
    format_numbers,
    read_binary_regions,
    read_numbers,
    read_values,
    write_lines,
)
from evaluation.runs import FAILED, SKIPPED, STARTED, TRACKED, Run
from skimtrack.errors import InputError

_BOX_DECIMALS = 3
_TIME_DECIMALS = 8


def read_regions(path: Path, clip: Clip, late_start: bool = False) -> Run:
    """Read boxes, polygons and VOT's codes. With `late_start`, lines run up to the clip's end."""
    rows = read_binary_regions(path) if path.suffix == ".bin" else read_numbers(path)
    states, boxes, polygons = _regions(rows, path)
    # Stored by column, boxes are several times quicker to compare.
    boxes = np.asfortranarray(boxes)
    boxes[:, :2] -= clip.origin
    start = len(clip) - len(rows) if late_start and 0 < len(rows) <= len(clip) else 0
    states, boxes = _align(states, clip, path, start, SKIPPED), _align(boxes, clip, path, start)
    states[start] = STARTED
    return Run(
        states,
        boxes,
        scores=np.zeros(len(clip)),
        present=(boxes[:, 2] > 0) & (boxes[:, 3] > 0),
        seconds=np.full(len(clip), np.nan),
        polygons=None if polygons is None else _align(polygons - clip.origin, clip, path, start),
    )


def read_times(path: Path, clip: Clip, column: int = 0) -> np.ndarray:
    """Read one run's seconds per frame from a file with a column per run, if there is one."""
    if not path.is_file():
        return np.full(len(clip), np.nan)
    rows = read_numbers(path)
    if isinstance(rows, np.ndarray) and column < rows.shape[1]:
        return _align(rows[:, column], clip, path)
    values = [row[column] if column < len(row) else np.nan for row in rows]
    return _align(np.array(values), clip, path)


def read_property(path: Path, clip: Clip, blank: float) -> np.ndarray:
    """Read a `.value` file; `blank` stands for an empty line, and for all of a missing file."""
    if not path.is_file():
        return np.full(len(clip), blank)
    return _align(read_values(path, len(clip.footage), blank), clip, path)


def region_lines(clip: Clip, run: Run) -> list[str]:
    shift = (clip.origin, clip.origin, 0, 0)
    return format_numbers(run.boxes + shift, _BOX_DECIMALS)


def write_times(path: Path, clip: Clip, runs: list[Run]) -> None:
    lines = format_numbers(np.column_stack([run.seconds for run in runs]), _TIME_DECIMALS)
    write_frames(path, clip, lines, ",".join(["nan"] * len(runs)))


def write_frames(path: Path, clip: Clip, lines: list[str], filler: str) -> None:
    """Write a line for every frame of the footage, as toolkits expect, not just for the clip's."""
    after = len(clip.footage) - clip.offset - len(lines)
    write_lines(path, [filler] * clip.offset + lines + [filler] * after)


def _regions(
    rows: np.ndarray | list[list[float]], path: Path
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Return each row's state, its box, and its corners if any row has those."""
    states = np.full(len(rows), TRACKED, np.int8)
    if isinstance(rows, np.ndarray) and rows.shape[1] == 4:
        return states, rows, None
    boxes, polygons = np.full((len(rows), 4), np.nan), np.full((len(rows), 8), np.nan)
    for index, row in enumerate(rows):
        if len(row) == 1 and row[0] in (SKIPPED, STARTED, FAILED):
            states[index] = row[0]
        elif len(row) == 4:
            boxes[index] = row
        elif len(row) == 8:
            corners = np.reshape(row, (4, 2))
            polygons[index], boxes[index] = row, (*corners.min(axis=0), *np.ptp(corners, axis=0))
        else:
            raise InputError(
                f"{path}: row {index + 1}: expected a box of 4 numbers, a polygon of 8, or one "
                f"of the codes 0, 1 and 2, got {len(row)} numbers"
            )
    return states, boxes, None if np.isnan(polygons).all() else polygons


def _align(
    values: np.ndarray, clip: Clip, path: Path, start: int = 0, filler: float = np.nan
) -> np.ndarray:
    """Return a row per frame of the clip, from rows that begin at `start` or cover the footage."""
    if start:
        return np.concatenate([np.full((start, *values.shape[1:]), filler, values.dtype), values])
    if len(values) == len(clip):
        return values
    if len(values) == len(clip.footage):
        return values[clip.offset : clip.offset + len(clip)]
    raise InputError(f"{path}: has {len(values)} lines, but {clip.name} has {len(clip)} frames")
