"""The trackers behind each paper's ablation table and sweeps."""

from pathlib import Path

from evaluation.specs import TrackerSpec, parse_spec

SUITES = {
    "rct": [
        "rct",
        "rct,switch=always",
        "staple",
        "siamfc",
        "rct,matcher=sint",
        "rct,filter=dsst",
        "rct,filter=kcf",
        "rct,switch=pnr",
        *(f"rct,switch_margin={margin}" for margin in (1.0, 1.05, 1.1, 1.2, 1.4)),
    ],
    "splt": [
        *(f"splt,variant={variant}" for variant in ("R", "S+R", "R+V", "S+R+V")),
        *(f"splt,threshold={cosine}" for cosine in (0.45, 0.55, 0.65, 0.75, 0.85)),
        *(f"splt,k={windows}" for windows in range(1, 6)),
    ],
}


def suite(name: str, weights: Path | None = None) -> list[TrackerSpec]:
    return [parse_spec(text, weights) for text in SUITES[name]]
