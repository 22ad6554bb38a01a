"""Where and how often a protocol starts a tracker on a clip."""

from collections.abc import Callable, Sequence

import numpy as np

from data_prep.clips import Clip
from evaluation.overlaps import clip_to_frame, pixel_overlaps
from evaluation.runs import FAILED, Recorder, Run
from skimtrack.boxes import as_box, box_around, centre_of, intersection
from skimtrack.trackers.base import Tracker

NewTracker = Callable[[], Tracker]
Plan = Callable[[Clip, NewTracker], list[Run]]

_SHIFT = 0.1
_SCALES = (0.8, 0.9, 1.1, 1.2)
_TEMPORAL_RUNS = 20
_SHORTEST_RUN = 20
_FRAMES_TO_RESTART = 5


def one_pass(clip: Clip, new_tracker: NewTracker) -> list[Run]:
    return _run_together(clip, new_tracker, [(0, clip.truth[0])])


def spatial(clip: Clip, new_tracker: NewTracker) -> list[Run]:
    boxes = perturbed_boxes(clip.truth[0], clip.size)
    return _run_together(clip, new_tracker, [(0, box) for box in boxes])


def temporal(clip: Clip, new_tracker: NewTracker) -> list[Run]:
    starts = temporal_starts(_can_start(clip))
    return _run_together(clip, new_tracker, [(start, clip.truth[start]) for start in starts])


def with_resets(clip: Clip, new_tracker: NewTracker) -> list[Run]:
    """Zero overlap is a failure; the tracker restarts 5 frames on, or once the target shows."""
    recorder = Recorder(new_tracker(), len(clip))
    can_start = _can_start(clip)
    restart: int | None = 0
    for index, image in enumerate(clip.frames()):
        if restart is None:
            recorder.update(index, image)
            overlap = pixel_overlaps(clip, recorder.run, slice(index, index + 1))[0]
            if clip.labelled[index] and overlap == 0:
                recorder.run.states[index], recorder.run.boxes[index] = FAILED, np.nan
                restart = index + _FRAMES_TO_RESTART
        elif index == 0 or (index >= restart and can_start[index]):
            recorder.init(index, image, clip.truth[index])
            restart = None
    return [recorder.run]


def perturbed_boxes(box: np.ndarray, frame_size: tuple[int, int]) -> np.ndarray:
    """Return OTB's 12 first boxes: four shifts, four corners pulled outward, four scales."""
    x, y, w, h = as_box(box)
    dx, dy = _SHIFT * w, _SHIFT * h
    # Rounded first, or a tenth of 30 would be a hair over 3 and shift by 4.
    step_x, step_y = np.ceil(np.round([dx, dy], 6))
    boxes = [(x + i * step_x, y + j * step_y, w, h) for i, j in ((-1, 0), (1, 0), (0, -1), (0, 1))]
    boxes += [(left, top, w + dx, h + dy) for top in (y - dy, y) for left in (x - dx, x)]
    boxes += [box_around(*centre_of(as_box(box)), w * scale, h * scale) for scale in _SCALES]
    clipped = clip_to_frame(np.array(boxes), frame_size)
    # A target that barely enters the frame can be pushed out of it altogether.
    return np.where(clipped[:, 2:].all(axis=1, keepdims=True), clipped, box)


def temporal_starts(usable: np.ndarray) -> list[int]:
    """Return up to 20 evenly spaced usable frames, from the first to one that leaves 20."""
    frames = np.union1d(0, np.flatnonzero(usable[: max(len(usable) - _SHORTEST_RUN + 1, 0)]))
    chosen = np.linspace(0, len(frames) - 1, _TEMPORAL_RUNS).round().astype(int)
    return frames[np.unique(chosen)].tolist()


def _can_start(clip: Clip) -> np.ndarray:
    return intersection(clip.truth, (0, 0, *clip.size)) > 0


def _run_together(
    clip: Clip, new_tracker: NewTracker, starts: Sequence[tuple[int, np.ndarray]]
) -> list[Run]:
    """Make a run from each (frame, box) to the clip's end, decoding the clip only once."""
    recorders = [Recorder(new_tracker(), len(clip)) for _ in starts]
    for index, image in enumerate(clip.frames()):
        for recorder, (start, box) in zip(recorders, starts, strict=True):
            if index == start:
                recorder.init(index, image, box)
            elif index > start:
                recorder.update(index, image)
    return [recorder.run for recorder in recorders]
