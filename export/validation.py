"""The validation videos of a run, cut down to what can be tracked in reasonable time."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from checkpoints.run_folder import read_record
from data_prep.absences import with_absences
from data_prep.clips import Clip
from data_prep.store import Store

MOST_CLIPS, MOST_FRAMES = 24, 3000
ENOUGH_ABSENT = 0.05


def validation_clips(run: Path) -> list[Clip]:
    record = read_record(run)
    if record is None:
        return []
    split, paths = (None, record.val_stores) if record.val_stores else ("val", record.stores)
    clips = [clip for path in paths for clip in Store(run / path).clips(split)]
    return [clip for clip in clips if clip.labelled[1:].any()]


def shortened(clips: Sequence[Clip], frames: int) -> list[Clip]:
    """Return an even choice of the clips, with the longest cut so that `frames` remain in all."""
    picks = np.linspace(0, len(clips) - 1, min(len(clips), MOST_CLIPS)).round().astype(int)
    chosen = list({clips[i].name: clips[i] for i in picks}.values())
    lengths = np.sort([len(clip) for clip in chosen])
    # The cap if every clip before this one is kept whole.
    caps = (frames - np.cumsum(lengths) + lengths) // np.arange(len(lengths), 0, -1)
    cap = int(caps.max(initial=10))
    return [
        replace(clip, truth=clip.truth[:cap], labelled=clip.labelled[:cap], polygons=None, tags={})
        for clip in chosen
    ]


def with_enough_absences(clips: Sequence[Clip]) -> list[Clip]:
    """Hide the target for a while in the clips where it hardly ever leaves by itself."""
    return [
        clip
        if np.isnan(clip.truth[clip.labelled, 0]).mean() >= ENOUGH_ABSENT
        else replace(with_absences(clip), name=clip.name)
        for clip in clips
    ]
