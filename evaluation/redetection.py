"""VOT-LT's re-detection test: the target jumps to the far corner of a large black canvas."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from data_prep.clips import Clip
from data_prep.digests import digest
from skimtrack.boxes import as_box, centre_of

_LENGTH = 200
_FRAMES_BEFORE_JUMP = 5
_CANVAS_SCALE = 3
_PATCH_SCALE = 2


def redetection_clip(clip: Clip) -> Clip:
    """Build the test's clip from the first frame of a real one."""
    footage = _Jump(clip)
    truth = np.tile(clip.truth[0], (_LENGTH, 1))
    truth[_FRAMES_BEFORE_JUMP:, :2] += footage.shift
    labelled = np.ones(_LENGTH, bool)
    return Clip(clip.name, footage, truth, labelled, clip.format, attributes=clip.attributes)


@dataclass(frozen=True)
class _Jump:
    source: Clip

    def __len__(self) -> int:
        return _LENGTH

    @property
    def fingerprint(self) -> str:
        return digest("redetection", self.source.fingerprint)

    @property
    def side(self) -> int:
        """The patch's side, which must fit the canvas even around a very long target."""
        wanted = round(_PATCH_SCALE * self.source.truth[0, 2:].max())
        return min(max(wanted, 1), _CANVAS_SCALE * min(self.source.size))

    @property
    def shift(self) -> np.ndarray:
        """How far the patch moves, in whole pixels."""
        centre = np.array(centre_of(as_box(self.source.truth[0])))
        return _CANVAS_SCALE * np.array(self.source.size) - np.round(centre + self.side / 2)

    def frames(self, start: int = 0) -> Iterator[np.ndarray]:
        image = next(self.source.frames())
        height, width = image.shape[:2]
        canvas_size = _CANVAS_SCALE * width, _CANVAS_SCALE * height
        before, moved = (
            cv2.warpAffine(image, np.column_stack([np.eye(2), shift]), canvas_size)
            for shift in ((0, 0), self.shift)
        )
        fade = (1 - np.abs(np.linspace(-1, 1, self.side)) ** 7) ** 7
        corner = np.s_[-self.side :, -self.side :]
        after = np.zeros_like(before)
        after[corner] = (moved[corner] * np.outer(fade, fade)[..., None]).round()
        for index in range(start, _LENGTH):
            yield before if index < _FRAMES_BEFORE_JUMP else after
