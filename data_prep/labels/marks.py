"""Gathering labels that name their frame and object, in any order, into tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from data_prep.loading import Problems
from data_prep.outlines import polygons
from data_prep.recordings import Track
from skimtrack.errors import InputError

MAX_TRACK_FRAMES = 20_000_000


@dataclass(frozen=True, slots=True)
class Mark:
    """One object in one frame (from 0). `box` is NaN for absent, and None for "not known"."""

    place: str
    target: str
    frame: int
    box: Sequence[float] | None
    class_name: str = "object"
    is_occluded: bool = False
    outline: Sequence[Sequence[float]] = ()


def tracks_of(
    name: str, marks: Sequence[Mark], frames: int, reviewed: Sequence[int] = (), first: int = 0
) -> list[Track]:
    """An object with no mark in a frame is absent if the frame is `reviewed`, and else unknown.

    `first` is the number that the file gives to the first frame, for messages.
    """
    classes = {mark.target: mark.class_name for mark in marks}
    if len(classes) * frames > MAX_TRACK_FRAMES:
        raise InputError(
            f"{name}: {len(classes):,} objects over {frames:,} frames is above the limit of "
            f"{MAX_TRACK_FRAMES:,} for their product; cut the video into parts"
        )
    known = np.isin(np.arange(frames), reviewed)
    tracks = {}
    for target in sorted(classes, key=lambda target: (len(target), target)):
        track_name = name if len(classes) == 1 else f"{name}.{target}"
        tracks[target] = Track.absent(track_name, frames, classes[target])
        tracks[target].labelled = known.copy()

    seen: dict[tuple[str, int], Mark] = {}
    with Problems() as problems:
        for mark in marks:
            earlier = seen.setdefault((mark.target, mark.frame), mark)
            if not 0 <= mark.frame < frames:
                problems.add(
                    f"{mark.place}: there is no frame {mark.frame + first}; {name} has {frames} "
                    f"frames, counted from {first}"
                )
            elif earlier is not mark:
                problems.add(
                    f"{mark.place}: a second box for one object in frame {mark.frame + first}, "
                    f"after {earlier.place}; give each object its own target number"
                )
            else:
                _apply(mark, tracks[mark.target])
    # Rebuilding applies the rules for empty boxes.
    return [replace(track) for track in tracks.values()]


def _apply(mark: Mark, track: Track) -> None:
    track.labelled[mark.frame] = mark.box is not None
    track.boxes[mark.frame] = np.nan if mark.box is None else mark.box
    track.tags["occlusion"][mark.frame] = mark.is_occluded
    if mark.outline:
        track.outlines[mark.frame] = partial(polygons, [np.array(mark.outline)])
