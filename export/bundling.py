"""Assembles a bundle from the networks of one or more runs."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from checkpoints.run_folder import ROLES, find_weights, read_record, stage_weights
from checkpoints.weights import Weights, load_weights
from export.calibration import FITTED, calibrate
from export.folders import replacing
from export.graphs import export_graphs
from export.validation import MOST_FRAMES, validation_clips
from skimtrack.bundle import FORMAT, MANIFEST, Bundle, checksum
from skimtrack.errors import InputError
from skimtrack.files import write_text

CALIBRATION = "calibration.json"
SPLT_ROLES = ("regressor", "verifier", "skimmer")


def gather(runs: Sequence[Path]) -> dict[str, Path]:
    """Return, for each network, its weights in the last run that has it."""
    found: dict[str, Path] = {}
    for run in runs:
        trained = {role: path for role in ROLES if (path := find_weights(run, role))}
        if not trained:
            raise InputError(f"{run} is not a run folder with a trained network")
        found |= trained
    return found


def export_bundle(
    sources: Mapping[str, Path], out: Path, overwrite: bool = False, frames: int = MOST_FRAMES
) -> None:
    """Write the bundle whole or not at all. One that holds the same weights is left as it is.

    `frames` scales the work that calibration does.
    """
    weights = {role: load_weights(path) for role, path in sources.items()}
    for role, loaded in weights.items():
        if loaded.network.role != role:
            raise InputError(f"{sources[role]} holds a {loaded.network.role}, not a {role}")
    if out.exists() and (out.is_file() or any(out.iterdir())):
        if not (out / MANIFEST).is_file():
            raise InputError(f"{out} exists and is not a bundle; choose another --out")
        if not overwrite and Bundle(out).sources == _checksums(weights):
            print(f"{out} already holds these weights")
            return
        if not overwrite:
            raise InputError(f"{out} holds another bundle; choose another --out, or --overwrite")

    with replacing(out) as draft:
        _write_draft(draft, sources, weights, frames)
    print(f"Wrote {out} with {', '.join(weights)}")


def _write_draft(
    draft: Path, sources: Mapping[str, Path], weights: Mapping[str, Weights], frames: int
) -> None:
    graphs = {
        name: model for w in weights.values() for name, model in export_graphs(w.network).items()
    }
    draft.mkdir()
    for name, model in graphs.items():
        (draft / name).write_bytes(model)

    # A tracker takes its settings from the preset of the network that it leans on most.
    settings: dict[str, dict[str, Any]] = {}
    loops: list[str] = []
    for role, path in sources.items():
        preset = tracker_config(_preset_name(path.parent))
        settings |= preset["settings"].get(role, {})
        loops = preset["loops"] if role == "regressor" else loops
    manifest = {
        "format": FORMAT,
        "networks": {role: loaded.network.geometry() for role, loaded in weights.items()},
        "settings": settings,
        "trained_on": sorted({name for loaded in weights.values() for name in loaded.trained_on}),
        "sources": _checksums(weights),
        "checksums": {name: checksum(model) for name, model in graphs.items()},
    }
    _write_json(draft / MANIFEST, manifest)
    if {"regressor", "verifier"} <= weights.keys():
        bundle = Bundle(draft, threads=1)
        settings["splt"] |= _calibrated(
            bundle, sources, loops if "skimmer" in weights else [], frames
        )
        settings["fused"] = {key: value for key, value in settings["splt"].items() if key in FITTED}
        _write_json(draft / MANIFEST, manifest)


def _calibrated(
    bundle: Bundle, sources: Mapping[str, Path], loops: list[str], frames: int
) -> dict[str, Any]:
    folders = list(dict.fromkeys(sources[role].parent for role in SPLT_ROLES if role in sources))
    for stored in map(_stored_calibration, folders):
        if stored and all(stored["sources"].get(r) == bundle.sources.get(r) for r in SPLT_ROLES):
            return stored["splt"]
    seen = set(bundle.trained_on)
    clips = [clip for folder in folders for clip in validation_clips(folder)]
    clips = [clip for clip in clips if clip.name not in seen] or clips
    found = calibrate(bundle, clips, loops, frames) if clips else {}
    if "threshold" not in found:
        print("No validation video could calibrate SPLT, so it keeps the preset's thresholds.")
    return found


def keep_checkpoints(sources: Mapping[str, Path], bundle: Bundle, out: Path) -> None:
    """Copy the trainable weights with their calibration: all it takes to make the bundle again."""
    out.mkdir(parents=True, exist_ok=True)
    for role, path in sources.items():
        shutil.copyfile(path, stage_weights(out, role))
    folder = sources.get("regressor", next(iter(sources.values()))).parent
    stored = {"preset": _preset_name(folder), "sources": bundle.sources}
    _write_json(out / CALIBRATION, {**stored, "splt": bundle.settings.get("splt", {})})


def _stored_calibration(folder: Path) -> dict[str, Any]:
    path = folder / CALIBRATION
    try:
        stored = json.loads(path.read_bytes()) if path.is_file() else {}
        return stored and {key: stored[key] for key in ("preset", "sources", "splt")}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error}") from error


def _preset_name(folder: Path) -> str:
    record = read_record(folder)
    return record.preset if record else _stored_calibration(folder).get("preset", "fast")


def tracker_config(preset: str) -> dict[str, Any]:
    return yaml.safe_load((files("configs") / preset / "trackers.yaml").read_bytes())


def _checksums(weights: Mapping[str, Weights]) -> dict[str, str]:
    return {role: loaded.checksum for role, loaded in weights.items()}


def _write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps(content, indent=2, default=asdict) + "\n")
