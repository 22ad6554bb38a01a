"""Trackers by name. Each is imported on first use, so none pays for another's libraries."""

from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from skimtrack.errors import InputError
from skimtrack.trackers.settings import make_settings

if TYPE_CHECKING:
    from skimtrack.bundle import Bundle
    from skimtrack.trackers.base import Tracker

_CLASSES = {
    "fused": "skimtrack.trackers.fused:Fused",
    "rct": "skimtrack.trackers.rct:Rct",
    "splt": "skimtrack.trackers.splt:Splt",
    "siamfc": "skimtrack.trackers.siamfc:SiamFc",
    "staple": "skimtrack.trackers.staple:Staple",
    "dsst": "skimtrack.trackers.dsst:Dsst",
    "kcf": "skimtrack.trackers.kcf:Kcf",
}
TRACKERS = tuple(_CLASSES)


def tracker_class(name: str) -> type[Tracker]:
    if name not in _CLASSES:
        raise InputError(f"unknown tracker {name!r}; choose from {', '.join(TRACKERS)}")
    return resolve_name(_CLASSES[name])


def create(
    name: str,
    weights: str | PathLike[str] | Bundle | None = None,
    threads: int | None = None,
    **settings: Any,
) -> Tracker:
    """Make the tracker `name`, one of `TRACKERS`.

    `weights` is a bundle's folder, an open bundle to share, or None for the shipped one.
    `threads` limits the whole process, except that an open bundle keeps its own limit.
    `settings` override the bundle's options for this tracker, which override the defaults;
    values may be strings, as typed on a command line.
    """
    from skimtrack.bundle import Bundle
    from skimtrack.threads import limit_threads

    kind = tracker_class(name)
    limit_threads(threads)
    if weights is None:
        bundle = Bundle(None, threads) if kind.needs_bundle else None
    else:
        bundle = weights if isinstance(weights, Bundle) else Bundle(Path(weights), threads)
    stored = {} if bundle is None else bundle.settings.get(name, {})
    return kind(make_settings(kind.Settings, {**stored, **settings}, name), bundle)
