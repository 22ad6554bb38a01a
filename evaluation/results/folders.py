"""Reading and writing all of one tracker's result files."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from data_prep.clips import Clip
from evaluation import plans
from evaluation.protocols import Protocol
from evaluation.results import layouts
from evaluation.runs import Run
from skimtrack.errors import InputError

_ONE_PASS = (layouts.ResultCsv(), layouts.Otb(), layouts.Vot("longterm"))


def read_results(folder: Path, protocol: Protocol, clips: Sequence[Clip]) -> dict[str, list[Run]]:
    """Return the runs by clip name. A plain pass may come in any benchmark's layout."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of results")
    plain = protocol.plan is plans.one_pass and protocol.restage is None
    known = (protocol.layout, *_ONE_PASS) if plain else (protocol.layout,)
    runs = {
        clip.name: next(filter(None, (layout.read(folder, clip) for layout in known)), [])
        for clip in clips
    }
    if missing := [clip for clip in clips if not runs[clip.name]]:
        raise InputError(
            f"{folder}: has no results for {len(missing)} of {len(clips)} sequences; "
            f"the first should be at {protocol.layout.path(folder, missing[0])}"
        )
    return runs


def write_results(
    folder: Path, protocol: Protocol, clips: Sequence[Clip], runs: Mapping[str, list[Run]]
) -> None:
    folder.mkdir(parents=True)
    for clip in clips:
        protocol.layout.write(folder, clip, runs[clip.name])
    if protocol.layout.zipped:
        shutil.make_archive(str(folder), "zip", folder)
