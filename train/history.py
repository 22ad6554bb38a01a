"""Reads back what a stage logged, over all the attempts that it took."""

import csv
from pathlib import Path

Curves = dict[str, list[tuple[int, float]]]


def read_curves(folder: Path) -> Curves:
    """Return each metric's (step, value) points; a repeated step keeps its latest value."""
    points: dict[str, dict[int, float]] = {}
    logs = folder.glob("logs/version_*/metrics.csv")
    for path in sorted(logs, key=lambda log: int(log.parent.name.removeprefix("version_"))):
        # A hard kill can cut the last line short.
        lines = path.read_text(encoding="utf-8").split("\n")[:-1]
        for row in csv.DictReader(lines):
            for name, value in row.items():
                if name and "/" in name and value:
                    points.setdefault(name, {})[int(row["step"])] = float(value)
    return {name: sorted(values.items()) for name, values in points.items()}


def before_and_after(folder: Path) -> dict[str, tuple[float | None, float]]:
    return {
        name.removeprefix("val/"): (dict(points).get(0), points[-1][1])
        for name, points in read_curves(folder).items()
        if name.startswith("val/")
    }


def describe(folder: Path) -> str:
    changes = [
        f"  {name}: {'' if before is None else f'{before:.3f} before, '}{after:.3f} after"
        for name, (before, after) in before_and_after(folder).items()
    ]
    return "\n".join([f"{folder.name} on held-out data:", *changes])
