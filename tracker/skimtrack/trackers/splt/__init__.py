"""SPLT: regress boxes, verify their identity, and skim the whole frame when the target is lost."""

from skimtrack.trackers.splt.tracker import Splt

__all__ = ["Splt"]
