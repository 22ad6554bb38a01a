"""The protocols: how each runs a tracker, measures it, and files its results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from data_prep.clips import Clip
from evaluation import overlaps, plans
from evaluation.measures.base import Figure, Measure
from evaluation.measures.long_term import FScore, Presence, Redetection
from evaluation.measures.resets import AccuracyRobustness, ExpectedOverlap
from evaluation.measures.speed import Speed
from evaluation.measures.success import AverageOverlap, NormalisedPrecision, Precision, Success
from evaluation.metrics import quantile_thresholds, ranked_thresholds
from evaluation.redetection import redetection_clip
from evaluation.results import layouts
from evaluation.runs import Run
from skimtrack.errors import InputError


@dataclass(frozen=True)
class Protocol:
    """`restage` makes the clip that is tracked from the dataset's, where the two differ."""

    name: str
    title: str
    quality: tuple[Measure, ...]
    layout: layouts.Layout
    plan: plans.Plan = plans.one_pass
    overlaps: Callable[[Clip, Run], np.ndarray] = overlaps.exact_overlaps
    restage: Callable[[Clip], Clip] | None = None

    @property
    def measures(self) -> tuple[Measure, ...]:
        return *self.quality, Speed()

    @property
    def figures(self) -> list[Figure]:
        """The first is the one that ranks trackers."""
        return [figure for measure in self.measures for figure in measure.figures]


_OTB = Success(), Precision()
_ALL = (
    Protocol(
        "longterm",
        "Long-term tracking, one pass",
        (FScore(quantile_thresholds, skip=1), *_OTB),
        layouts.ResultCsv(),
    ),
    Protocol("ope", "OTB, one pass (OPE)", _OTB, layouts.Otb()),
    Protocol("sre", "OTB, spatial robustness (SRE)", _OTB, layouts.Numbered("sre"), plans.spatial),
    Protocol(
        "tre",
        "OTB, temporal robustness (TRE)",
        _OTB,
        layouts.Numbered("tre", late_starts=True),
        plans.temporal,
    ),
    Protocol("lasot", "LaSOT, one pass", (*_OTB, NormalisedPrecision()), layouts.Otb()),
    Protocol(
        "got10k",
        "GOT-10k",
        (AverageOverlap(),),
        layouts.Got10k(),
        overlaps=overlaps.got10k_overlaps,
    ),
    Protocol(
        "vot",
        "VOT2016, with resets",
        (ExpectedOverlap(), AccuracyRobustness()),
        layouts.Vot("baseline"),
        plans.with_resets,
        overlaps.pixel_overlaps,
    ),
    Protocol(
        "vot-lt",
        "VOT long-term",
        (FScore(ranked_thresholds, skip=0),),
        layouts.Vot("longterm"),
        overlaps=overlaps.pixel_overlaps,
    ),
    Protocol(
        "redetection",
        "VOT long-term, re-detection",
        (Redetection(),),
        layouts.Vot("redetection"),
        restage=redetection_clip,
    ),
    Protocol("oxuva", "OxUvA", (Presence(),), layouts.Oxuva(), overlaps=overlaps.visible_overlaps),
)
PROTOCOLS = {protocol.name: protocol for protocol in _ALL}
_FOR_FORMAT = {"otb": "ope", "uav123": "ope", "uav20l": "ope", "trackingnet": "lasot"}


def choose_protocol(name: str | None, clips: Sequence[Clip]) -> Protocol:
    """Return the protocol `name`, or else the one that the clips' benchmark uses."""
    if name is None:
        name = _FOR_FORMAT.get(clips[0].format, clips[0].format)
        return PROTOCOLS.get(name, PROTOCOLS["longterm"])
    if name not in PROTOCOLS:
        raise InputError(f"unknown protocol {name!r}; choose from {', '.join(PROTOCOLS)}")
    return PROTOCOLS[name]
