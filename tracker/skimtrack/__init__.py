"""Real-time single-object tracking on a CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from skimtrack.errors import InputError
from skimtrack.trackers.registry import TRACKERS, create

if TYPE_CHECKING:
    from skimtrack.trackers.base import Result
    from skimtrack.tracking import track

__version__ = "0.1.0"
__all__ = ["TRACKERS", "InputError", "Result", "__version__", "create", "track"]

# These load NumPy, OpenCV and PyAV, which `--help` should not wait for.
_LAZY = {"Result": "skimtrack.trackers.base", "track": "skimtrack.tracking"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'skimtrack' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
