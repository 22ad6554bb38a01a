"""What every tracker offers, and the one place where frames and first boxes are checked."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import cv2
import numpy as np
from numpy.typing import ArrayLike

from skimtrack.boxes import Box, as_box, intersection
from skimtrack.errors import InputError
from skimtrack.limits import check_frame_size

if TYPE_CHECKING:
    from skimtrack.bundle import Bundle

# A first box may be this many times the frame's longer side; beyond it, the numbers are a slip.
_LARGEST_BOX = 10


@dataclass(frozen=True)
class Result:
    """One frame's answer. `score` is from 0 to 1; unless `present`, `box` is a best guess."""

    box: Box
    score: float
    present: bool


class Tracker(ABC):
    """Follows one target. Subclasses see only contiguous 8-bit BGR frames of one size.

    `calls` counts how often each network has run since `init`.
    """

    Settings: ClassVar[type[Any]]
    needs_bundle: ClassVar[bool] = False

    def __init__(self, settings: Any, bundle: Bundle | None) -> None:
        self.settings = settings
        self.bundle = bundle
        self.calls: Counter[str] = Counter()
        self._frame_size: tuple[int, int] | None = None

    def init(self, frame: np.ndarray, box: ArrayLike) -> None:
        """Start, or start again, on the target in the 0-based `x, y, w, h` box."""
        frame = as_bgr(frame)
        size = frame.shape[1], frame.shape[0]
        check_frame_size("the frame", *size)
        first_box = checked_box(box, size)
        self.calls.clear()
        self._start(frame, first_box)
        self._frame_size = size

    def update(self, frame: np.ndarray) -> Result:
        """Find the target in the next frame."""
        if self._frame_size is None:
            raise InputError("call init(frame, box) before update(frame)")
        frame = as_bgr(frame)
        width, height = self._frame_size
        if frame.shape[:2] != (height, width):
            raise InputError(
                f"the frame size changed from {width}x{height} to {frame.shape[1]}x{frame.shape[0]}"
            )
        result = self._step(frame)
        # Plain Python types, whatever the arithmetic left, so that results serialise anywhere.
        return Result(as_box(result.box), float(result.score), bool(result.present))

    @abstractmethod
    def _start(self, frame: np.ndarray, box: Box) -> None:
        """Forget any earlier target and learn this one."""

    @abstractmethod
    def _step(self, frame: np.ndarray) -> Result: ...


def as_bgr(frame: np.ndarray) -> np.ndarray:
    """Return a grey, BGR or BGRA frame of 8 or 16 bits as contiguous 8-bit BGR."""
    if not isinstance(frame, np.ndarray):
        raise InputError(f"a frame must be a NumPy array, got {type(frame).__name__}")
    if frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (3,), (4,)) or frame.size == 0:
        raise InputError(
            f"a frame must be shaped (H, W) or (H, W, 1, 3 or 4 channels), got {frame.shape}"
        )
    if frame.dtype.type is np.uint16:
        frame = (frame >> 8).astype(np.uint8)
    elif frame.dtype != np.uint8:
        raise InputError(f"a frame must be uint8 or uint16, got {frame.dtype}")
    frame = np.ascontiguousarray(frame)
    if frame.shape[2:] == (3,):
        return frame
    return cv2.cvtColor(
        frame, cv2.COLOR_BGRA2BGR if frame.shape[2:] == (4,) else cv2.COLOR_GRAY2BGR
    )


def checked_box(values: ArrayLike, frame_size: tuple[int, int]) -> Box:
    """Return a first box as floats, refusing one that shows nothing of the frame."""
    try:
        box = as_box(np.reshape(values, 4))
    except TypeError, ValueError:
        raise InputError(f"a box must be four numbers x, y, w, h, got {values!r}") from None
    if not all(map(math.isfinite, box)):
        problem = "is not finite"
    elif min(box[2:]) <= 0:
        problem = "needs a positive width and height"
    elif intersection(box, (0, 0, *frame_size)) <= 0:
        problem = "lies outside the frame"
    elif max(box[2:]) > _LARGEST_BOX * max(frame_size):
        problem = f"is over {_LARGEST_BOX} times the size of the frame"
    else:
        return box
    numbers = ",".join(f"{value:g}" for value in box)
    raise InputError(f"box {numbers} {problem} (the frame is {frame_size[0]}x{frame_size[1]})")
