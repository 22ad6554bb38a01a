"""Our tracker: SPLT's networks with a memory, and RCT's filter for the easy frames."""

from skimtrack.trackers.fused.tracker import Fused

__all__ = ["Fused"]
