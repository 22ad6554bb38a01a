from dataclasses import dataclass

from skimtrack.trackers.search_settings import SearchSettings
from skimtrack.trackers.settings import bounded
from skimtrack.windows import MAX_WINDOWS


@dataclass(frozen=True)
class FusedSettings(SearchSettings):
    k: int = bounded(1, 1, MAX_WINDOWS)
    proposals: int = bounded(3, 1, 1000)
    min_score: float = bounded(0.15, 0, 1)
    windows_per_frame: int = bounded(2, 1, MAX_WINDOWS)
    size_memory: float = bounded(0.5, 0, 1)
    window: float = bounded(0.4, 0, 1)
    scale_penalty: float = bounded(0.15, 0)
    size_rate: float = bounded(0.7, 0, 1)
    skim_below: float = bounded(0.75, 0, 1)
    jump_above: float = bounded(0.9, 0, 1)

    carry_frames: int = bounded(3, 0)
    carry_above: float = bounded(0.35, 0, 1)
    box_correction: float = bounded(0.7, 0, 1)
    momentum: float = bounded(0.7, 0, 1)
    learn_above: float = bounded(0.85, 0, 1)
    template_memory: float = bounded(0.4, 0, 1)
    identity_memory: float = bounded(0.5, 0, 1)
