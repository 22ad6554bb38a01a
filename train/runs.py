"""Opens a run folder: settles its preset, start and data, and prepares that data."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from checkpoints import SHIPPED
from checkpoints.run_folder import RunRecord, find_weights, read_record, write_record
from data_prep.demo import write_demo
from data_prep.prepare import prepare
from data_prep.store import Store, is_store
from skimtrack.errors import InputError
from train.cluster import is_first_rank, on_first_rank
from train.options import Options
from train.sampling.sources import Part

FRESH_STARTS = ("imagenet", "random")
_VERSIONED = ("skimtrack-train", "torch", "pytorch-lightning", "timm", "albumentations", "numpy")


@dataclass(frozen=True)
class Run:
    folder: Path
    record: RunRecord

    @property
    def stores(self) -> list[Store]:
        return [Store(self.folder / path) for path in self.record.stores]

    @property
    def val_stores(self) -> list[Store]:
        return [Store(self.folder / path) for path in self.record.val_stores]

    def training_parts(self) -> list[Part]:
        return [Part(store, ~store.sequence_is_val) for store in self.stores]

    def held_out_parts(self) -> list[Part]:
        if self.record.val_stores:
            return [Part(s, np.ones_like(s.sequence_is_val)) for s in self.val_stores]
        parts = [Part(store, store.sequence_is_val) for store in self.stores]
        if any(part.chosen.any() for part in parts):
            return parts
        say("There is too little data to hold any out, so validation uses the training data.")
        return self.training_parts()

    @property
    def start(self) -> Path | None:
        """The folder of trained weights that this run continues from, if any."""
        if self.record.init in FRESH_STARTS:
            return None
        return SHIPPED if self.record.init == "shipped" else Path(self.record.init)

    def budget(self, options: Options, demo_minutes: float) -> float | None:
        """Return the minutes asked for; the demo videos get a short default."""
        steps_given = any(option.startswith("--trainer.max_steps") for option in options.lightning)
        short = not self.record.datasets and not steps_given
        return options.minutes or (demo_minutes if short else None)

    def starting_weights(self, role: str) -> Path | None:
        if self.start is None or self.start.is_file():
            return self.start
        if (path := find_weights(self.start, role)) is None:
            raise InputError(f"--init {self.start} has no trained {role}")
        return path


def say(message: str) -> None:
    if is_first_rank():
        print(message, file=sys.stderr, flush=True)


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Hold a folder against other commands. The system frees it however this one ends."""
    if not is_first_rank():
        yield
        return
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another command is working in {folder}; let it finish first") from None
    with held:
        yield


def open_run(options: Options) -> Run:
    """Create the run, or check that the command asks for the run that the folder holds."""
    on_first_rank(lambda: _settle(options))
    record = read_record(options.folder)
    if record is None:
        raise InputError(f"this rank sees no run in {options.folder}; all nodes must share it")
    return Run(options.folder, record)


def _settle(options: Options) -> None:
    folder = options.folder
    for path in (*options.datasets, *options.val):
        if not path.exists():
            raise InputError(f"dataset {path} does not exist")
    init = options.init
    if init not in (None, "shipped", *FRESH_STARTS):
        if not Path(init).exists():
            raise InputError(
                f"--init {init} is not imagenet, random, a run folder or a weights file"
            )
        init = str(Path(init).resolve())

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".record.lock"):
        old = read_record(folder)
        datasets = [str(path.resolve()) for path in options.datasets] or (
            old.datasets if old else []
        )
        val = [str(path.resolve()) for path in options.val] or (old.val if old else [])
        init = init or (old.init if old else "shipped" if options.preset == "fast" else "imagenet")
        # Nothing trained yet means nothing to protect, so a corrected command may go ahead.
        settled = old if any([*folder.glob("*.safetensors"), *folder.glob("*/last.ckpt")]) else None
        if settled:
            _require_same(folder, "--preset", settled.preset, options.preset)
            _require_same(folder, "--init", settled.init, init)

        if not datasets:
            say("No --dataset was given: using generated demo videos, with short schedules.")
        elif not options.datasets:
            say(f"Using the datasets that {folder} recorded: {', '.join(datasets)}")
        sources = datasets or [str(write_demo(folder / "demo-videos"))]
        stores = _prepared(sources, folder / "store", not val, options.skip_bad)
        val_stores = _prepared(val, folder / "val-store", False, options.skip_bad)
        fingerprints = [store.fingerprint for store in (*stores, *val_stores)]
        if settled and settled.fingerprints != fingerprints:
            raise InputError(
                f"the data differs from what {folder} was trained on. Choose another --out, "
                f"with --init {folder} to go on from these weights"
            )
        if old and (old.preset, old.init, old.fingerprints) == (options.preset, init, fingerprints):
            return
        record = RunRecord(
            options.preset,
            init,
            datasets,
            val,
            [_portable(store.path, folder) for store in stores],
            [_portable(store.path, folder) for store in val_stores],
            fingerprints,
            _versions(),
        )
        write_record(folder, record)


def _require_same(folder: Path, option: str, recorded: str, asked: str) -> None:
    if recorded != asked:
        raise InputError(f"{folder} was trained with {option} {recorded}; choose another --out")


def _prepared(sources: list[str], out: Path, hold_out: bool, skip_bad: bool) -> list[Store]:
    stores = [Store(Path(source)) for source in sources if is_store(Path(source))]
    raw = [Path(source) for source in sources if not is_store(Path(source))]
    return [prepare(raw, out, hold_out=hold_out, skip_bad=skip_bad), *stores] if raw else stores


def _portable(path: Path, folder: Path) -> str:
    path, folder = path.resolve(), folder.resolve()
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


def _versions() -> dict[str, str]:
    found = {"python": sys.version.split()[0]}
    for package in _VERSIONED:
        try:
            found[package] = version(package)
        except PackageNotFoundError:  # Run from a clone that was never installed.
            continue
    return found
