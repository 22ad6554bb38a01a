"""Turning datasets into a store, redoing only what has changed."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import cv2
from filelock import FileLock
from tqdm import tqdm

from data_prep.contact_sheet import contact_sheet
from data_prep.digests import digest
from data_prep.index import SHARD_FOLDER, IndexedShard, write_index
from data_prep.jobs import Job, plan_jobs
from data_prep.loading import Skip, condensed, refuse_errors, without
from data_prep.parallel import available_cores, run_jobs
from data_prep.readers import open_datasets
from data_prep.recordings import Dataset
from data_prep.splits import is_lone_video, stretch_name, validation_names
from data_prep.store import Store, is_store
from data_prep.summary import summarise
from skimtrack.errors import InputError
from skimtrack.files import atomic_path, write_text

LOCK_NAME = ".lock"
SUMMARY_NAME = "summary.txt"
SHEET_NAME = "contact_sheet.png"
_OWN_SHARD = re.compile(r"\.?[0-9a-f]{24}(\.partial-\d+)?\.h5")


def prepare(
    sources: Sequence[Path],
    out: Path,
    *,
    format: str | None = None,
    workers: int | None = None,
    skip_bad: bool = False,
    hold_out: bool = True,
    quiet: bool = False,
) -> Store:
    """Bring the store at `out` up to date with `sources`, and open it.

    Without `hold_out`, only a dataset's own validation split validates: use that when the
    validation videos come from elsewhere. Unless `quiet`, new work is summarised on stderr.
    """
    out = Path(out)
    datasets = _open_all(sources, format)
    entries = [(dataset, entry) for dataset in datasets for entry in dataset.entries]
    progress = tqdm(entries, "looking for changes", delay=2, mininterval=1, leave=False)
    inputs = digest(
        hold_out, [digest(d.name, d.format, e.fingerprint, e.split) for d, e in progress]
    )
    if store := _up_to_date(out, inputs, skip_bad):
        return store

    _claim(out)
    with FileLock(out / LOCK_NAME):
        skips = _write_shards(datasets, out, workers, skip_bad, hold_out, lambda job: True)
        shards = _write_index(datasets, skips, out, hold_out, inputs)
        for path in (out / SHARD_FOLDER).iterdir():
            if path not in shards and _OWN_SHARD.fullmatch(path.name):
                path.unlink()
        store = Store(out)
        summary = _write_overview(store)
    if not quiet:
        print(summary, file=sys.stderr)
    return store


def prepare_share(
    sources: Sequence[Path],
    out: Path,
    share: int,
    shares: int,
    *,
    format: str | None = None,
    workers: int | None = None,
    skip_bad: bool = False,
) -> None:
    """Write one machine's share of the shards. `prepare` then has only the index left to write."""
    datasets = _open_all(sources, format)
    _claim(out)
    _write_shards(
        datasets, out, workers, skip_bad, True, lambda job: (job.number - share) % shares == 0
    )


def _open_all(sources: Sequence[Path], format: str | None) -> list[Dataset]:
    """Open each source once, and number the datasets that share a name."""
    datasets: dict[str, Dataset] = {}
    for source in {Path(source).resolve(): Path(source) for source in sources}.values():
        if is_store(source):
            raise InputError(f"{source}: is already a store; give the dataset that it came from")
        for dataset in open_datasets(source, format):
            if dataset.why_untrainable:
                raise InputError(f"{source}: {dataset.why_untrainable}")
            name, copy = dataset.name, 1
            while name in datasets:
                copy += 1
                name = f"{dataset.name}-{copy}"
            datasets[name] = replace(dataset, name=name)
    return list(datasets.values())


def _up_to_date(out: Path, inputs: str, skip_bad: bool) -> Store | None:
    if not is_store(out):
        return None
    store = Store(out, check_shards=False)
    header = store.header
    has_errors = any(skip["is_error"] for skip in header["skipped"])
    whole = all((out / SHARD_FOLDER / name).is_file() for name in header["shards"])
    is_current = header["inputs"] == inputs and whole and (skip_bad or not has_errors)
    return Store(out) if is_current else None


def _claim(out: Path) -> None:
    """Make the store's folder, refusing one that holds other things."""
    names = {path.name for path in out.glob("[!.]*")}
    is_unfinished = SHARD_FOLDER in names and names <= {SHARD_FOLDER, SUMMARY_NAME, SHEET_NAME}
    if out.is_file() or (names and not is_unfinished and not is_store(out)):
        raise InputError(f"{out}: is neither empty nor a store; choose another folder")
    (out / SHARD_FOLDER).mkdir(parents=True, exist_ok=True)


def _write_shards(
    datasets: list[Dataset],
    out: Path,
    workers: int | None,
    skip_bad: bool,
    hold_out: bool,
    is_mine: Callable[[Job], bool],
) -> list[Skip]:
    """Write the missing shards, and return what was left out of them."""
    skips = [
        Skip(dataset.name, entry.name, "in the test split", is_error=False)
        for dataset in datasets
        for entry in dataset.entries
        if entry.split == "test"
    ]
    step, label = Job.check, "checking labels"
    # Leaving an entry out renames its shard, so each round plans afresh.
    while jobs := {
        job.path: job
        for dataset in datasets
        for job in plan_jobs(dataset, skips, out / SHARD_FOLDER, hold_out)
        if is_mine(job) and not job.path.exists()
    }:
        results = run_jobs(step, list(jobs.values()), workers or available_cores(), label)
        skips += [skip for result in results for skip in result]
        if not skip_bad:
            refuse_errors(skips, " (`python -m data_prep --skip-bad` goes on without them)")
        step, label = Job.write, "storing frames"
    return skips


def _write_index(
    datasets: list[Dataset], skips: list[Skip], out: Path, hold_out: bool, inputs: str
) -> set[Path]:
    """Split the datasets and index their shards. Return the shards in use."""
    shards, notes = [], []
    for number, dataset in enumerate(datasets):
        usable = without(dataset, skips)
        validation = validation_names(usable, hold_out)
        if hold_out and is_lone_video(usable):
            validation = {stretch_name(usable.entries[0].name, "val")}
            notes.append(
                f"{dataset.name} has one video, so validation takes a separate stretch of it "
                "(none if it has under 4 boxes), and will score higher than new footage"
            )
        shards += [
            IndexedShard(job.path, number, dataset.is_video, validation)
            for job in plan_jobs(dataset, skips, out / SHARD_FOLDER, hold_out)
        ]
    skips = condensed(skips)
    if not shards:
        reasons = "".join(f"\n  {skip.name}: {skip.reason}" for skip in skips[:20])
        raise InputError(f"nothing to train on in {', '.join(d.name for d in datasets)}:{reasons}")
    header = {
        "datasets": [dataset.name for dataset in datasets],
        "formats": [dataset.format for dataset in datasets],
        "origins": [dataset.origin for dataset in datasets],
        "inputs": inputs,
        "skipped": [asdict(skip) for skip in skips],
        "notes": notes,
    }
    write_index(out, shards, header)
    return {shard.path for shard in shards}


def _write_overview(store: Store) -> str:
    summary = summarise(store)
    write_text(store.path / SUMMARY_NAME, summary + "\n")
    sheet = contact_sheet(store)
    if sheet is None:
        (store.path / SHEET_NAME).unlink(missing_ok=True)
        return summary
    with atomic_path(store.path / SHEET_NAME) as partial:
        partial.write_bytes(cv2.imencode(".png", sheet)[1].tobytes())
    return f"{summary}\ncheck the boxes in {store.path / SHEET_NAME}"
