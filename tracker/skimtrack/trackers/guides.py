"""The networks that move a box towards what the target looked like in the first frame."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from skimtrack.boxes import Box, as_box
from skimtrack.bundle import Bundle
from skimtrack.crops import CropSpec
from skimtrack.networks import Matcher, Verifier

_UPSAMPLING = 16


class SiameseGuide:
    """SiamFC's search. `window` is the weight of the Hann window that favours short moves."""

    def __init__(self, bundle: Bundle, calls: Counter[str], window: float) -> None:
        self._matcher, self._calls, self._window = Matcher(bundle), calls, window

    def start(self, frame: np.ndarray, box: Box) -> None:
        self._template = self._matcher.embed(frame, box)

    def move(self, frame: np.ndarray, box: Box) -> Box:
        return self.search(frame, [box], [1.0])[1]

    def search(
        self, frame: np.ndarray, boxes: Sequence[Box], penalties: Sequence[float]
    ) -> tuple[int, Box, float]:
        """Return which box matches best, that box moved to the match, and the logit there."""
        spec = self._matcher.search
        regions = [spec.region(box) for box in boxes]
        self._calls[self._matcher.role] += 1
        maps = [
            cv2.resize(logits, None, None, _UPSAMPLING, _UPSAMPLING, cv2.INTER_CUBIC)
            for logits in self._matcher.respond(frame, self._template, regions)
        ]
        # Plain multiplication would turn the penalty into a reward where a peak is negative.
        peaks = np.array([logits.max() for logits in maps])
        best = int(np.argmax(peaks - np.abs(peaks) * (1 - np.array(penalties))))

        logits = maps[best]
        raised = logits - logits.min()
        mixed = (1 - self._window) * raised + self._window * raised.sum() * _hann(*logits.shape)
        row, column = divmod(int(mixed.argmax()), logits.shape[1])
        if mixed[row, column] == 0:  # A flat map points nowhere.
            return best, boxes[best], float(peaks[best])
        step = self._matcher.stride / _UPSAMPLING / spec.size
        x, y, w, h = boxes[best]
        x += (column - (logits.shape[1] - 1) / 2) * step * regions[best][2]
        y += (row - (logits.shape[0] - 1) / 2) * step * regions[best][3]
        return best, (x, y, w, h), float(logits[row, column])


@cache
def _hann(rows: int, columns: int) -> np.ndarray:
    window = np.outer(np.hanning(rows), np.hanning(columns))
    return (window / window.sum()).astype(np.float32)


class SamplingGuide:
    """Our stand-in for SINT: the verifier picks among the last box and 10 rings of 10 around it."""

    # The rings reach a quarter of the side of SiamFC's search.
    _REACH = CropSpec(size=255, scale=255 / 127 / 4)

    def __init__(self, bundle: Bundle, calls: Counter[str]) -> None:
        self._verifier, self._calls = Verifier(bundle), calls
        rings = np.outer(np.arange(1, 11) / 10, np.exp(2j * np.pi * np.arange(10) / 10))
        shifts = np.append(0, rings)
        self._offsets = np.pad(np.column_stack([shifts.real, shifts.imag]), ((0, 0), (0, 2)))

    def start(self, frame: np.ndarray, box: Box) -> None:
        self._template = self._verifier.embed(frame, [box])[0]

    def move(self, frame: np.ndarray, box: Box) -> Box:
        candidates = np.array(box) + self._offsets * self._REACH.region(box)[2]
        self._calls[self._verifier.role] += 1
        cosines = self._verifier.embed(frame, candidates) @ self._template
        return as_box(candidates[cosines.argmax()])
