"""Everything that an evaluation found, and its JSON form."""

import json
import math
from dataclasses import dataclass
from typing import Any

from data_prep.clips import Clip
from evaluation.protocols import Protocol
from evaluation.scoring import Scorecard, Scores
from evaluation.specs import TrackerSpec


@dataclass(frozen=True)
class Evaluation:
    """`cards` is keyed by label, and is empty when the dataset withholds its labels.

    `seen` gives, for each sequence that a bundle was trained on, the trackers that use the bundle.
    `left_out` names the sequences that the headline scores omit for that reason.
    """

    protocol: Protocol
    clips: list[Clip]
    specs: list[TrackerSpec]
    cards: dict[str, Scorecard]
    seen: dict[str, list[str]]
    left_out: frozenset[str]
    notes: list[str]

    @property
    def scores(self) -> dict[str, Scores]:
        """Each tracker's headline figures; NaN where one is undefined."""
        return {label: card.scores for label, card in self.cards.items()}

    def to_json(self) -> str:
        trackers = {
            label: {
                "scores": card.scores,
                "intervals": card.intervals,
                "scores_with_seen": card.with_seen,
                "calls_per_update": card.calls,
                "attributes": card.by_attribute,
                "sequences": card.by_sequence,
                "curves": {
                    chart.key: {"x": x.tolist(), "y": y.tolist()}
                    for chart, (x, y) in card.curves.items()
                },
            }
            for label, card in self.cards.items()
        }
        content = {
            "protocol": self.protocol.name,
            "notes": self.notes,
            "seen_in_training": self.seen,
            "left_out": sorted(self.left_out),
            "trackers": trackers,
        }
        return json.dumps(_without_nan(content)) + "\n"


def _without_nan(value: Any) -> Any:
    """JSON has no NaN, so write null."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
