"""Pictures of the worst failures: the longest stretches in which a visible target was missed."""

from dataclasses import dataclass
from itertools import zip_longest

import cv2
import numpy as np

from evaluation.measures.base import Case
from evaluation.outcome import Evaluation
from evaluation.report.charts import data_uri
from evaluation.report.timelines import stretches
from evaluation.runs import STARTED
from skimtrack.boxes import as_box
from skimtrack.drawing import draw_box

_MOST_FAILURES = 12
_MISSED_BELOW = 0.1
_FRAMES_INTO_FAILURE = 2
_LONGER_SIDE = 420
_TRUTH_COLOUR = (80, 255, 80)
_ANSWER_COLOUR = (255, 60, 255)


@dataclass(frozen=True)
class Failure:
    """`frame` is the one shown, and `length` counts the missed frames."""

    label: str
    case: Case
    frame: int
    length: int

    @property
    def picture(self) -> str:
        clip = self.case.clip
        image = next(clip.frames(self.frame))
        scale = _LONGER_SIDE / max(image.shape[:2])
        size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        for boxes, colour in (
            (clip.truth, _TRUTH_COLOUR),
            (self.case.runs[0].boxes, _ANSWER_COLOUR),
        ):
            if np.isfinite(boxes[self.frame]).all():
                # Another tracker's file may hold numbers too large for OpenCV.
                draw_box(image, as_box(np.clip(boxes[self.frame] * scale, -1e6, 1e6)), colour, 2)
        return data_uri(
            "jpeg", cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
        )


def worst_failures(evaluation: Evaluation) -> list[Failure]:
    """Take each tracker's worst in turn, so that a weak tracker does not fill the page."""
    ranked = [
        sorted(
            filter(None, (_longest_miss(label, case) for case in card.cases)),
            key=lambda failure: -failure.length,
        )
        for label, card in evaluation.cards.items()
    ]
    return [failure for row in zip_longest(*ranked) for failure in row if failure][:_MOST_FAILURES]


def _longest_miss(label: str, case: Case) -> Failure | None:
    run, overlaps, counted = next(case.each_run())
    frames = np.flatnonzero(counted & case.visible & (run.states != STARTED))
    misses = stretches(overlaps[frames] < _MISSED_BELOW)
    if len(misses) == 0:
        return None
    start, end = misses[np.diff(misses).argmax()]
    shown = frames[min(start + _FRAMES_INTO_FAILURE, end - 1)]
    return Failure(label, case, int(shown), int(end - start))
