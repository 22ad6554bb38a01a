"""The networks that move a box towards what the target looked like in the first frame."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from skimtrack.boxes import Box, as_box
from skimtrack.bundle import Bundle
from skimtrack.crops import CropSpec
from skimtrack.filters.locator import Response, peak_of
from skimtrack.filters.patches import scaled
from skimtrack.networks import Matcher, Verifier

_UPSAMPLING = 16
# The fall in logit that divides a belief by e: soft enough to leave the last pixels to a filter.
_TEMPERATURE = 3
# SiamFC learns to ignore small changes of size, so only sizes this far apart tell it anything.
_SIZE_STEPS = 1.5 ** np.array([-1, 0, 1])


class SiameseGuide:
    """SiamFC's search. `window` is the weight of the Hann window that favours short moves."""

    def __init__(self, bundle: Bundle, calls: Counter[str], window: float) -> None:
        self._matcher, self._calls, self._window = Matcher(bundle), calls, window

    def start(self, frame: np.ndarray, box: Box) -> None:
        self._template = self._matcher.embed(frame, box)

    def move(self, frame: np.ndarray, box: Box) -> Box:
        return self.search(frame, [box], [1.0]).box

    def search(
        self, frame: np.ndarray, boxes: Sequence[Box], penalties: Sequence[float]
    ) -> Response:
        """Return the upsampled logits around whichever box matches best."""
        maps = [
            cv2.resize(logits, None, None, _UPSAMPLING, _UPSAMPLING, cv2.INTER_CUBIC)
            for logits in self._logits(frame, boxes)
        ]
        # Plain multiplication would turn the penalty into a reward where a peak is negative.
        peaks = np.array([logits.max() for logits in maps])
        best = int(np.argmax(peaks - np.abs(peaks) * (1 - np.array(penalties))))

        logits, step = maps[best], self._stride(boxes[best]) / _UPSAMPLING
        raised, hann = logits - logits.min(), _hann(*logits.shape)
        mixed = (1 - self._window) * raised + self._window * raised.mean() / hann.mean() * hann
        return replace(Response.around(boxes[best], logits, tuple(step)), peak=peak_of(mixed))

    def belief(self, frame: np.ndarray, box: Box) -> Response:
        """Return how likely each place around `box` is, as a share of the likeliest."""
        (logits,) = self._logits(frame, [box])
        nearness = 1 - self._window + self._window * _hann(*logits.shape)
        values = np.exp((logits - logits.max()) / _TEMPERATURE) * nearness
        return Response.around(box, values, tuple(self._stride(box)))

    def zoom(self, frame: np.ndarray, box: Box) -> float:
        """Return the factor by which the target in `box` seems larger; 1 if it is not there."""
        maps = self._logits(frame, [scaled(box, step) for step in _SIZE_STEPS])
        middle = maps.shape[1] // 2
        near_middle = slice(max(middle - 1, 0), middle + 2)
        peaks = maps[:, near_middle, near_middle].max(axis=(1, 2))
        if peaks.max() <= 0:
            return 1.0
        return math.exp(np.average(np.log(_SIZE_STEPS), weights=np.exp(peaks - peaks.max())))

    def _logits(self, frame: np.ndarray, boxes: Sequence[Box]) -> np.ndarray:
        self._calls[self._matcher.role] += 1
        regions = [self._matcher.search.region(box) for box in boxes]
        return self._matcher.respond(frame, self._template, regions)

    def _stride(self, box: Box) -> np.ndarray:
        """Return the frame pixels, across and down, between logits of the search around `box`."""
        spec = self._matcher.search
        return np.multiply(spec.region(box)[2:], self._matcher.stride / spec.size)


@cache
def _hann(rows: int, columns: int) -> np.ndarray:
    return np.outer(np.hanning(rows), np.hanning(columns)).astype(np.float32)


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
