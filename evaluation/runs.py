"""What a tracker answered on one pass over a clip, and recording it."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from skimtrack.result_csv import BOX_DECIMALS, SCORE_DECIMALS
from skimtrack.trackers.base import Tracker

# A frame's state. The first three are the codes of VOT's result files.
SKIPPED, STARTED, FAILED, TRACKED = range(4)


@dataclass
class Run:
    """Every array has a row per frame of the clip; unknown boxes and times are NaN.

    `boxes` are 0-based. `polygons` are the corners, where another tracker answered with those.
    `calls` counts the network runs of all updates together.
    """

    states: np.ndarray
    boxes: np.ndarray
    scores: np.ndarray
    present: np.ndarray
    seconds: np.ndarray
    polygons: np.ndarray | None = None
    calls: Counter[str] = field(default_factory=Counter)

    @classmethod
    def empty(cls, length: int) -> Self:
        return cls(
            states=np.full(length, SKIPPED, np.int8),
            boxes=np.full((length, 4), np.nan),
            scores=np.zeros(length),
            present=np.zeros(length, bool),
            seconds=np.full(length, np.nan),
        )

    @property
    def start(self) -> int:
        return int((self.states == STARTED).argmax())

    @property
    def updated(self) -> np.ndarray:
        return self.states >= FAILED


class Recorder:
    """Drives a tracker and fills a `Run`.

    Answers are rounded as result files round them, so that scoring the files changes nothing.
    """

    def __init__(self, tracker: Tracker, length: int) -> None:
        self._tracker = tracker
        self.run = Run.empty(length)

    def init(self, index: int, image: np.ndarray, box: np.ndarray) -> None:
        began = time.thread_time()
        self._tracker.init(image, box)
        self.run.seconds[index] = time.thread_time() - began
        self.run.states[index], self.run.present[index] = STARTED, True
        self.run.boxes[index] = box

    def update(self, index: int, image: np.ndarray) -> None:
        earlier_calls = self._tracker.calls.copy()
        began = time.thread_time()
        result = self._tracker.update(image)
        self.run.seconds[index] = time.thread_time() - began
        self.run.calls += self._tracker.calls - earlier_calls
        self.run.states[index], self.run.present[index] = TRACKED, result.present
        self.run.boxes[index] = [round(value, BOX_DECIMALS) for value in result.box]
        self.run.scores[index] = round(result.score, SCORE_DECIMALS)
