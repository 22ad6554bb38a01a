"""Where each benchmark keeps a tracker's results, and in what form."""

import csv
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from data_prep.clips import Clip
from data_prep.labels.plain import plain_table
from data_prep.labels.tables import read_text
from evaluation.overlaps import clip_to_frame
from evaluation.results.lines import (
    read_property,
    read_regions,
    read_times,
    region_lines,
    write_frames,
    write_times,
)
from evaluation.results.tables import format_numbers, read_records, write_lines
from evaluation.runs import STARTED, TRACKED, Run
from skimtrack.boxes import as_box
from skimtrack.errors import InputError
from skimtrack.result_csv import HEADER, SCORE_DECIMALS, format_rows
from skimtrack.trackers.base import Result

_NO_BOX = "nan,nan,nan,nan"


def file_name(name: str) -> str:
    """Replace what some file system forbids, and a leading dot, which could climb out."""
    return re.sub(r'^\.|[\x00-\x1f/\\:*?"<>|]', "_", name)


class Layout(ABC):
    zipped: ClassVar[bool] = False

    @abstractmethod
    def path(self, folder: Path, clip: Clip) -> Path:
        """Return the clip's first file."""

    @abstractmethod
    def write(self, folder: Path, clip: Clip, runs: list[Run]) -> None: ...

    @abstractmethod
    def read(self, folder: Path, clip: Clip) -> list[Run]:
        """Return no runs if `folder` has no file for the clip."""


class Otb(Layout):
    """`SEQ.txt` and `times/SEQ_time.txt`; UAV123 and LaSOT do the same."""

    def path(self, folder: Path, clip: Clip) -> Path:
        return folder / f"{file_name(clip.name)}.txt"

    def write(self, folder: Path, clip: Clip, runs: list[Run]) -> None:
        write_frames(self.path(folder, clip), clip, region_lines(clip, runs[0]), _NO_BOX)
        write_times(_times_path(folder, clip), clip, runs)

    def read(self, folder: Path, clip: Clip) -> list[Run]:
        path = self.path(folder, clip)
        if not path.is_file():
            return []
        run = read_regions(path, clip)
        run.seconds = read_times(_times_path(folder, clip), clip)
        return [run]


@dataclass(frozen=True)
class Numbered(Layout):
    """`EXPERIMENT/SEQ/SEQ_001.txt` and so on for each run, and `SEQ_time.txt` beside them."""

    experiment: str = ""
    late_starts: bool = False

    def path(self, folder: Path, clip: Clip) -> Path:
        return Path(f"{self._stem(folder / self.experiment, clip)}_001.txt")

    def write(self, folder: Path, clip: Clip, runs: list[Run]) -> None:
        stem = self._stem(folder / self.experiment, clip)
        for number, run in enumerate(runs, 1):
            self._write_run(f"{stem}_{number:03d}", clip, run)
        write_times(Path(f"{stem}_time.txt"), clip, runs)

    def read(self, folder: Path, clip: Clip) -> list[Run]:
        inner = folder / self.experiment
        stem = self._stem(inner if inner.is_dir() else folder, clip)
        runs: list[Run] = []
        while path := _regions_path(name := f"{stem}_{len(runs) + 1:03d}"):
            run = read_regions(path, clip, self.late_starts)
            run.scores = read_property(Path(f"{name}_confidence.value"), clip, blank=0.0)
            run.present &= ~np.isnan(run.scores)
            run.seconds = read_times(Path(f"{stem}_time.txt"), clip, column=len(runs))
            if np.isnan(run.seconds).all():
                run.seconds = read_property(Path(f"{name}_time.value"), clip, blank=np.nan)
            runs.append(run)
        return runs

    def _write_run(self, name: str, clip: Clip, run: Run) -> None:
        if self.late_starts:
            write_lines(Path(f"{name}.txt"), region_lines(clip, run)[run.start :])
        else:
            write_frames(Path(f"{name}.txt"), clip, region_lines(clip, run), _NO_BOX)

    @staticmethod
    def _stem(folder: Path, clip: Clip) -> Path:
        return folder / file_name(clip.name) / file_name(clip.name)


class Got10k(Numbered):
    zipped = True


class Vot(Numbered):
    """Codes stand for frames without an answer, and values go in files of their own."""

    def _write_run(self, name: str, clip: Clip, run: Run) -> None:
        regions = np.where(run.states == TRACKED, region_lines(clip, run), run.states.astype(str))
        write_frames(Path(f"{name}.txt"), clip, regions.tolist(), "0")
        for kind, values in (("confidence", run.scores), ("time", run.seconds)):
            lines = np.where(run.updated, format_numbers(values[:, None], SCORE_DECIMALS), "")
            write_frames(Path(f"{name}_{kind}.value"), clip, lines.tolist(), "")


class ResultCsv(Layout):
    """`SEQ.csv` as `skimtrack track` writes it, except that `time` is NaN."""

    def path(self, folder: Path, clip: Clip) -> Path:
        return folder / f"{file_name(clip.name)}.csv"

    def write(self, folder: Path, clip: Clip, runs: list[Run]) -> None:
        (run,) = runs
        scores = np.where(run.states == STARTED, 1.0, run.scores)
        results = map(
            Result, map(as_box, run.boxes), scores.tolist(), run.present.tolist(), strict=True
        )
        rows = [
            format_rows(n, np.nan, [result]) for n, result in enumerate(results, clip.first_frame)
        ]
        write_lines(self.path(folder, clip), "".join([HEADER, *rows]).splitlines())
        write_times(_times_path(folder, clip), clip, runs)

    def read(self, folder: Path, clip: Clip) -> list[Run]:
        path = self.path(folder, clip)
        if not path.is_file():
            return []
        run = self._parse(path, clip)
        run.states[0], run.scores[0] = STARTED, 0
        run.seconds = read_times(_times_path(folder, clip), clip)
        return [run]

    def _parse(self, path: Path, clip: Clip) -> Run:
        if run := _read_plain_rows(path, clip):
            return run
        run = _read_rows(path, clip, HEADER.strip().split(","), ["frame", "x", "y", "w", "h"])
        missing = np.flatnonzero(run.states[1:] != TRACKED) + 1 + clip.first_frame
        if len(missing):
            raise InputError(f"{path}: has no row for frame {missing[0]} ({len(missing)} lack one)")
        return run


class Oxuva(ResultCsv):
    """`VIDEO_OBJECT.csv`, with corners as shares of the frame's sides."""

    _COLUMNS = "video,object,frame_num,present,score,xmin,xmax,ymin,ymax"

    def write(self, folder: Path, clip: Clip, runs: list[Run]) -> None:
        (run,) = runs
        video, _, target = clip.name.rpartition("_")
        x, y, w, h = (clip_to_frame(run.boxes, clip.size) / np.tile(clip.size, 2)).T
        numbers = np.column_stack([run.scores, x, x + w, y, y + h]).round(8).tolist()
        with self.path(folder, clip).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(
                [video, target, clip.first_frame + n, str(run.present[n]).lower(), *numbers[n]]
                for n in range(1, len(clip))
            )
        write_times(_times_path(folder, clip), clip, runs)

    def _parse(self, path: Path, clip: Clip) -> Run:
        place = ["frame_num", "xmin", "ymin", "xmax", "ymax"]
        run = _read_rows(path, clip, self._COLUMNS.split(","), place)
        run.boxes[:, 2:] -= run.boxes[:, :2]
        # A frame without a row repeats the answer before it.
        rows = np.maximum.accumulate(np.arange(len(clip)) * (run.states == TRACKED))
        run.boxes = run.boxes[rows] * np.tile(clip.size, 2)
        run.scores, run.present, run.states[:] = run.scores[rows], run.present[rows], TRACKED
        return run


def _read_plain_rows(path: Path, clip: Clip) -> Run | None:
    """Read a result CSV at once, if it is still as it was written."""
    rows = plain_table(read_text(path).removeprefix(HEADER))
    if rows is None or rows.shape[1] != len(HEADER.split(",")):
        return None
    frame, _, _, *box, score, present = rows.T
    if (np.diff(frame) != 1).any() or not np.isin(present, (0, 1)).all():
        return None
    own = np.isin(frame, clip.first_frame + np.arange(len(clip)))
    if own.sum() != len(clip):
        return None
    run = Run.empty(len(clip))
    run.states[:], run.boxes = TRACKED, np.column_stack(box)[own]
    run.scores, run.present = score[own], present[own] == 1
    return run


def _read_rows(path: Path, clip: Clip, columns: list[str], place: list[str]) -> Run:
    """Read a CSV of numbered frames; `place` names the frame's column and the box's four."""
    run = Run.empty(len(clip))
    table, rows, at = read_records(path, columns)
    for row in rows:
        frame = table.integer(row, at[place[0]])
        index = frame - clip.first_frame
        if not 0 <= index < len(clip):
            continue
        if run.states[index] == TRACKED:
            raise table.error(row, f"repeats frame {frame}; give each target a file of its own")
        run.states[index], run.present[index] = TRACKED, table.flag(row, at["present"])
        run.boxes[index] = [table.number(row, at[name]) for name in place[1:]]
        run.scores[index] = table.number(row, at["score"])
    return run


def _times_path(folder: Path, clip: Clip) -> Path:
    return folder / f"times/{file_name(clip.name)}_time.txt"


def _regions_path(name: str) -> Path | None:
    return next(filter(Path.is_file, (Path(f"{name}.txt"), Path(f"{name}.bin"))), None)
