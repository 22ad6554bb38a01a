"""Running trackers over clips, in parallel, keeping each finished clip for the next time."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

import skimtrack
from data_prep.clips import Clip
from data_prep.digests import digest
from data_prep.parallel import run_jobs
from evaluation.plans import Plan
from evaluation.runs import Run
from evaluation.specs import TrackerSpec
from skimtrack.bundle import Bundle
from skimtrack.errors import InputError
from skimtrack.files import atomic_path
from skimtrack.trackers.base import Tracker
from skimtrack.tracking import create_many

_ARRAYS = ("states", "boxes", "scores", "present", "seconds")


@dataclass(frozen=True)
class Entrant:
    """A tracker that is known to load. `fingerprint` covers all that decides its answers."""

    spec: TrackerSpec
    fingerprint: str
    bundle_fingerprint: str | None
    trained_on: list[str]

    @classmethod
    def of(cls, spec: TrackerSpec) -> Entrant:
        (tracker,) = create_many(1, spec.name, spec.weights, 1, spec.settings)
        bundle = tracker.bundle
        weights = bundle.fingerprint if bundle else None
        trained_on = bundle.trained_on if bundle and tracker.needs_bundle else []
        return cls(spec, digest(spec.name, tracker.settings, weights, _code()), weights, trained_on)


@dataclass(frozen=True)
class _Job:
    entrant: Entrant
    clip: Clip
    plan: Plan
    path: Path


def run_all(
    entrants: Sequence[Entrant], clips: Sequence[Clip], plan: Plan, folder: Path, workers: int
) -> list[dict[str, list[Run]]]:
    """Return each entrant's runs by clip name, tracking only what `folder` does not hold yet."""

    def path_for(entrant: Entrant, clip: Clip) -> Path:
        return folder / f"{digest(entrant.fingerprint, plan.__name__, clip.fingerprint)}.npz"

    # Keyed by path, since two spellings may come to the same settings. The longest clips go
    # first, so that no worker is left alone with one at the end.
    jobs = {
        path: _Job(entrant, clip, plan, path)
        for clip in sorted(clips, key=len, reverse=True)
        for entrant in entrants
        if not (path := path_for(entrant, clip)).exists()
    }
    run_jobs(_work, list(jobs.values()), workers, "tracking")
    return [{clip.name: _load(path_for(entrant, clip)) for clip in clips} for entrant in entrants]


def _work(job: _Job) -> None:
    spec = job.entrant.spec
    weights = job.entrant.bundle_fingerprint
    bundle = _open_bundle(spec.weights, weights) if weights else None
    _warm_up(skimtrack.create(spec.name, bundle, 1, **spec.settings))
    try:
        runs = job.plan(job.clip, lambda: skimtrack.create(spec.name, bundle, **spec.settings))
    except InputError as error:
        raise InputError(f"{spec.title} on {job.clip.name}: {error}") from None
    arrays: Mapping[str, Any] = {name: [getattr(run, name) for run in runs] for name in _ARRAYS}
    with atomic_path(job.path) as partial:
        np.savez_compressed(partial, calls=json.dumps([run.calls for run in runs]), **arrays)


def _load(path: Path) -> list[Run]:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            columns = [stored[name] for name in _ARRAYS]
            calls = json.loads(str(stored["calls"]))
    except BadZipFile, EOFError, KeyError, ValueError:
        raise InputError(f"{path} is damaged; delete it to track that sequence again") from None
    return [
        Run(states, boxes, scores, present, seconds, calls=Counter(counts))
        for states, boxes, scores, present, seconds, counts in zip(*columns, calls, strict=True)
    ]


@lru_cache(maxsize=8)
def _open_bundle(weights: Path | None, fingerprint: str) -> Bundle:
    bundle = Bundle(weights, threads=1)
    if bundle.fingerprint != fingerprint:
        raise InputError(f"bundle {bundle.path} changed during the evaluation; run it again")
    return bundle


def _warm_up(tracker: Tracker) -> None:
    """Compile kernels and load graphs off the clock."""
    noise = np.random.default_rng(0).integers(0, 256, (2, 96, 96, 3), dtype=np.uint8)
    tracker.init(noise[0], (32, 32, 32, 32))
    tracker.update(noise[1])


@cache
def _code() -> str:
    """Digest the trackers' source, so that an edit or an upgrade never meets stale results."""
    sources = sorted(Path(skimtrack.__file__).parent.rglob("*.py"))
    return digest(*(path.read_bytes() for path in sources))
