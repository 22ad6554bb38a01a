"""Turning datasets into a store, redoing only what has changed."""

import re
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock

from data_prep.digests import digest
from data_prep.index import SHARD_FOLDER, IndexedShard, write_index
from data_prep.jobs import Job, plan_jobs
from data_prep.loading import Skip, refuse_errors, without
from data_prep.parallel import available_cores, run_jobs
from data_prep.readers import open_datasets
from data_prep.recordings import Dataset
from data_prep.splits import is_lone_video, validation_names
from data_prep.store import Store, is_store
from skimtrack.errors import InputError

LOCK_NAME = ".skimtrack-store"
_OWN_SHARD = re.compile(r"\.?[0-9a-f]{24}(\.partial-\d+)?\.h5")


def prepare(
    sources: Sequence[Path],
    out: Path,
    *,
    format: str | None = None,
    workers: int | None = None,
    skip_bad: bool = False,
    hold_out: bool = True,
) -> Store:
    """Bring the store at `out` up to date with `sources`, and open it.

    Without `hold_out`, only a dataset's own validation split validates: use that when the
    validation videos come from elsewhere.
    """
    out = Path(out)
    datasets = _open_all(sources, format)
    inputs = digest(
        hold_out,
        [(d.name, d.format, [(e.fingerprint, e.split) for e in d.entries]) for d in datasets],
    )
    if store := _up_to_date(out, inputs, skip_bad):
        return store

    _claim(out)
    with FileLock(out / LOCK_NAME):
        datasets, skips = _write_shards(datasets, out, workers, skip_bad, hold_out)
        shards, notes = [], []
        for number, dataset in enumerate(datasets):
            validation = validation_names(dataset)
            if not hold_out:
                validation = {entry.name for entry in dataset.entries if entry.split == "val"}
            elif is_lone_video(dataset):
                validation = {f"{dataset.entries[0].name}-val"}
                notes.append(f"{dataset.name} has one video, so its last stretch validates")
            held_out = frozenset(validation)
            shards += [
                IndexedShard(job.path, number, dataset.is_video, held_out)
                for job in _plan([dataset], out, hold_out)
            ]
        if not shards:
            reasons = "; ".join(sorted({skip.reason for skip in skips})[:5])
            raise InputError(f"nothing to train on in {', '.join(map(str, sources))}: {reasons}")
        header = {
            "datasets": [dataset.name for dataset in datasets],
            "formats": [dataset.format for dataset in datasets],
            "origins": [dataset.origin for dataset in datasets],
            "inputs": inputs,
            "skipped": [asdict(skip) for skip in skips],
            "notes": notes,
        }
        write_index(out, shards, header)
        current = {shard.path for shard in shards}
        for path in (out / SHARD_FOLDER).iterdir():
            if path not in current and _OWN_SHARD.fullmatch(path.name):
                path.unlink()
    for note in notes:
        print(note, file=sys.stderr)
    return Store(out)


def _open_all(sources: Sequence[Path], format: str | None) -> list[Dataset]:
    """Open each source once, and number the datasets that share a name."""
    datasets: dict[str, Dataset] = {}
    for source in {Path(source).resolve(): Path(source) for source in sources}.values():
        if is_store(source):
            raise InputError(f"{source}: is already a store; give the dataset that it came from")
        for dataset in open_datasets(source, format):
            name, copy = dataset.name, 1
            while name in datasets:
                copy += 1
                name = f"{dataset.name}-{copy}"
            datasets[name] = replace(dataset, name=name)
    return list(datasets.values())


def _up_to_date(out: Path, inputs: str, skip_bad: bool) -> Store | None:
    if not is_store(out):
        return None
    store = Store(out)
    header = store.header
    has_errors = any(skip["is_error"] for skip in header["skipped"])
    whole = all((out / SHARD_FOLDER / name).is_file() for name in header["shards"])
    return store if header["inputs"] == inputs and whole and (skip_bad or not has_errors) else None


def _claim(out: Path) -> None:
    """Make the store's folder, refusing one that holds other things."""
    names = {path.name for path in out.glob("*") if not path.name.startswith(".")}
    if names - {SHARD_FOLDER} and not is_store(out) and not (out / LOCK_NAME).exists():
        raise InputError(f"{out}: is not empty and not a store; choose another folder")
    (out / SHARD_FOLDER).mkdir(parents=True, exist_ok=True)


def _plan(datasets: list[Dataset], out: Path, hold_out: bool) -> list[Job]:
    return [
        job
        for dataset in datasets
        for job in plan_jobs(dataset, out / SHARD_FOLDER, hold_out and is_lone_video(dataset))
    ]


def _write_shards(
    datasets: list[Dataset], out: Path, workers: int | None, skip_bad: bool, hold_out: bool
) -> tuple[list[Dataset], list[Skip]]:
    """Write the missing shards. Return the datasets less what was left out, and why it was."""
    skips = [
        Skip(dataset.name, entry.name, "in the test split", is_error=False)
        for dataset in datasets
        for entry in dataset.entries
        if entry.split == "test"
    ]
    step, label = Job.check, "checking labels"
    while True:
        datasets = [without(dataset, skips) for dataset in datasets]
        jobs = {job.path: job for job in _plan(datasets, out, hold_out) if not job.path.exists()}
        if not jobs:
            return datasets, skips
        results = run_jobs(step, list(jobs.values()), workers or available_cores(), label)
        skips += [skip for result in results for skip in result]
        if not skip_bad:
            refuse_errors(skips, " (--skip-bad goes on without them)")
        step, label = Job.write, "storing frames"
