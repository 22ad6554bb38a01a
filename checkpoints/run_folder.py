"""Where things are in a run folder, and its record of what it was asked to train."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from skimtrack.errors import InputError
from skimtrack.files import check_format, write_text

FORMAT = 1
RECORD = "run.json"
ROLES = ("siamfc", "regressor", "verifier", "skimmer")


@dataclass(frozen=True)
class RunRecord:
    preset: str
    init: str
    datasets: list[str]  # As given, made absolute; empty for the demo videos.
    val: list[str]
    stores: list[str]  # Relative to the run folder when they lie inside it.
    val_stores: list[str]
    fingerprints: list[str]
    versions: dict[str, str] = field(default_factory=dict)


def read_record(run: Path) -> RunRecord | None:
    path = run / RECORD
    if not path.is_file():
        return None
    try:
        fields = json.loads(path.read_bytes())
        check_format(path, fields.pop("format"), FORMAT)
        return RunRecord(**fields)
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged: {error}") from error


def write_record(run: Path, record: RunRecord) -> None:
    write_text(run / RECORD, json.dumps({"format": FORMAT, **asdict(record)}, indent=2) + "\n")


def stage_weights(run: Path, stage: str) -> Path:
    """Return the file whose appearance marks `stage` as finished."""
    return run / f"{stage}.safetensors"


def find_weights(run: Path, role: str) -> Path | None:
    """Return a run's best weights for a network: for the verifier, the cascade's if it ran."""
    stages = ("cascade", role) if role == "verifier" else (role,)
    return next((p for stage in stages if (p := stage_weights(run, stage)).is_file()), None)
