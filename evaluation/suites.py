"""The trackers behind each paper's ablation table and sweeps."""

from pathlib import Path

from evaluation.specs import TrackerSpec, parse_spec

# The paper's RCT, of which the default is a faster and steadier variant.
_RCT = "rct,cooperation=relay,interpolation=linear,patch_side=150"

SUITES = {
    "rct": [
        "rct",
        _RCT,
        f"{_RCT},switch=always",
        "staple,interpolation=linear,patch_side=150",
        "siamfc",
        *(f"{_RCT},{swap}" for swap in ("matcher=sint", "filter=dsst", "filter=kcf", "switch=pnr")),
        *(f"{_RCT},switch_margin={margin}" for margin in (1.0, 1.05, 1.2, 1.4)),
    ],
    "splt": [
        *(f"splt,variant={variant}" for variant in ("R", "S+R", "R+V", "S+R+V")),
        *(f"splt,loop={loop}" for loop in ("paper", "released")),
        *(f"splt,loop=paper,threshold={cosine}" for cosine in (0.45, 0.55, 0.65, 0.75, 0.85)),
        *(f"splt,k={windows}" for windows in range(1, 6)),
    ],
}


def suite(name: str, weights: Path | None = None) -> list[TrackerSpec]:
    return [parse_spec(text, weights) for text in SUITES[name]]
