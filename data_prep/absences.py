"""Synthetic absences, for calibrating "is it there?" on videos whose target never leaves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from data_prep.digests import digest
from data_prep.footage import Footage
from data_prep.recordings import Clip
from skimtrack.boxes import intersection

FRAMES_PER_ABSENCE = 150
# Where in each such stretch the target is gone. It is seen before, and comes back after.
ABSENT_FROM, ABSENT_UNTIL = 0.45, 0.7
MARGIN = 0.15


def with_absences(clip: Clip) -> Clip:
    """Return a clip whose target is hidden under nearby background in a quarter of the frames."""
    rows = np.arange(len(clip))
    position = rows * max(1, round(len(clip) / FRAMES_PER_ABSENCE)) / len(clip) % 1
    visible = ~np.isnan(clip.truth[:, 0])
    hidden = (position >= ABSENT_FROM) & (position < ABSENT_UNTIL) & (visible | ~clip.labelled)
    # The target must not flash up in the unlabelled frames between two labelled ones.
    boxes = np.column_stack([np.interp(rows, rows[visible], v) for v in clip.truth[visible].T])
    covers = {clip.offset + int(row): boxes[row] for row in rows[hidden]}
    return replace(
        clip,
        name=f"{clip.name}-absences",
        footage=CoveredFootage(clip.footage, covers),
        truth=np.where(hidden[:, None], np.nan, clip.truth),
        polygons=None
        if clip.polygons is None
        else np.where(hidden[:, None], np.nan, clip.polygons),
    )


@dataclass(frozen=True)
class CoveredFootage:
    source: Footage
    covers: dict[int, np.ndarray]

    def __len__(self) -> int:
        return len(self.source)

    def frames(self, start: int = 0) -> Iterator[np.ndarray]:
        for number, frame in enumerate(self.source.frames(start), start):
            yield _covered(frame, self.covers[number]) if number in self.covers else frame

    @property
    def fingerprint(self) -> str:
        return digest(self.source.fingerprint, list(self.covers), *self.covers.values())


def _covered(frame: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Replace all of `box`, and fade the replacement out over a margin so that no edge shows."""
    size = np.array(frame.shape[1::-1])
    margin = np.maximum(MARGIN * box[2:], 2)
    low = np.clip(np.floor(box[:2] - margin), 0, size).astype(int)
    high = np.clip(np.ceil(box[:2] + box[2:] + margin), 0, size).astype(int)
    if (high <= low).any():
        return frame
    across, down = (
        np.interp(np.arange(a, b), [x - m, x - 1, x + w, x + w + m], [0, 1, 1, 0])
        for a, b, x, w, m in zip(low, high, box[:2], box[2:], margin, strict=True)
    )
    alpha = np.outer(down, across).astype(np.float32)
    window = np.s_[low[1] : high[1], low[0] : high[0]]
    filling = _neighbour(frame, box, low, high - low)
    if filling is None:
        filling = _inpainted(frame, low, high)[window]
    result = frame.copy()
    result[window] = cv2.blendLinear(filling, frame[window], alpha, 1 - alpha)
    return result


def _neighbour(
    frame: np.ndarray, target: np.ndarray, corner: np.ndarray, size: np.ndarray
) -> np.ndarray | None:
    """Return an adjacent patch without the target, mirrored so that it meets its own edge."""
    for step in (1, 0), (-1, 0), (0, 1), (0, -1):
        x, y = np.clip(corner + size * step, 0, frame.shape[1::-1] - size)
        if intersection((x, y, *size), target) == 0:
            return cv2.flip(frame[y : y + size[1], x : x + size[0]], abs(step[0]))
    return None


def _inpainted(frame: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Fill a hole too large to copy over. Small, because inpainting is slow and blurs anyway."""
    side, size = 64, frame.shape[1::-1]
    small = cv2.resize(frame, (side, side), interpolation=cv2.INTER_AREA)
    hole = np.zeros((side, side), np.uint8)
    (left, top), (right, bottom) = low * side // size, high * side // size + 1
    hole[top:bottom, left:right] = 1
    small[hole > 0] = cv2.mean(small)[:3]
    return cv2.resize(cv2.inpaint(small, hole, 3, cv2.INPAINT_TELEA), size)
