"""Which recordings validate. The choice depends on names, so it survives adding more data."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from data_prep.digests import draw
from data_prep.recordings import Dataset, Recording

VIDEO_SHARE = 0.12
STILL_SHARE = 0.05
# Of a lone video's labelled frames: the end validates, and a gap before it goes unused, since
# neighbouring frames are nearly the same picture.
STRETCH_SHARE = 0.25
GAP_SHARE = 0.05


def validation_names(dataset: Dataset, hold_out: bool = True) -> set[str]:
    """Return the dataset's own validation split, or else a stable share of its other entries."""
    declared = {entry.name for entry in dataset.entries if entry.split == "val"}
    names = [entry.name for entry in dataset.entries if entry.split != "test"]
    if declared or not hold_out or len(names) < 2:
        return declared
    groups = _scenes(names) if dataset.is_video else names
    draws = np.array([draw(group) for group in groups])
    chosen = draws < (VIDEO_SHARE if dataset.is_video else STILL_SHARE)
    if not chosen.any() or chosen.mean() > 0.5:
        chosen = draws == draws.min()
    return {name for name, is_val in zip(names, chosen, strict=True) if is_val}


def _scenes(names: list[str]) -> list[str]:
    """Give parts of one scene (`group1_1`, `group1_3`) one name, unless it is mere numbering."""
    stems = [re.sub(r"_\d+$", "", name) for name in names]
    counts = Counter(stems)
    return [
        stem if counts[stem] == 1 or 3 * counts[stem] <= len(names) else name
        for name, stem in zip(names, stems, strict=True)
    ]


def is_lone_video(dataset: Dataset) -> bool:
    splits = [entry.split for entry in dataset.entries if entry.split != "test"]
    return dataset.is_video and len(splits) == 1 and splits != ["val"]


def stretch_name(name: str, side: str) -> str:
    return f"{name}-{side}"


def stretches(recording: Recording) -> list[Recording]:
    """Cut a lone video into a training and a validation stretch, if it is long enough."""
    visible = np.flatnonzero(np.any([track.visible for track in recording.tracks], axis=0))
    if len(visible) < 4:
        return [recording]
    val_count = max(2, round(len(visible) * STRETCH_SHARE))
    train_count = len(visible) - val_count - int(len(visible) * GAP_SHARE)
    frames = np.arange(len(recording.footage))
    parts = {"train": frames < visible[train_count], "val": frames >= visible[-val_count]}
    return [
        replace(
            recording,
            name=stretch_name(recording.name, side),
            tracks=[
                replace(track.only(kept), name=stretch_name(track.name, side))
                for track in recording.tracks
                if (track.visible & kept).any()
            ],
        )
        for side, kept in parts.items()
    ]
