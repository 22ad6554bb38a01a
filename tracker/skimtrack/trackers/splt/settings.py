from dataclasses import dataclass
from typing import Literal

from skimtrack.trackers.search_settings import SearchSettings


@dataclass(frozen=True)
class SpltSettings(SearchSettings):
    variant: Literal["R", "S+R", "R+V", "S+R+V"] = "S+R+V"
    loop: Literal["paper", "released", "steady"] = "paper"
