"""Any dataset, raw or prepared, as clips for a tracker to follow."""

import logging
from dataclasses import replace
from pathlib import Path

from data_prep.loading import Skip, check_against_frame, condensed, load, refuse_errors, without
from data_prep.readers import open_datasets
from data_prep.recordings import Clip, Dataset
from data_prep.splits import is_lone_video, stretches, validation_names
from data_prep.store import Store, is_store
from skimtrack.errors import InputError

__all__ = ["Clip", "open_clips"]

log = logging.getLogger(__name__)


def open_clips(path: Path, format: str | None = None, split: str | None = None) -> list[Clip]:
    """Return a clip per video track. `split` is "train", "val", "test", or None for all.

    A raw dataset gives its original frames, split as a store prepared from it would be.
    """
    if split not in (None, "train", "val", "test"):
        raise InputError(f"the split must be train, val or test, not {split!r}")
    if is_store(path):
        return Store(path).clips(split)
    datasets = [dataset for dataset in open_datasets(Path(path), format) if dataset.is_video]
    if not datasets:
        raise InputError(f"{path}: holds stills only, and tracking needs videos")
    return [clip for dataset in datasets for clip in _clips(dataset, split)]


def _clips(dataset: Dataset, split: str | None) -> list[Clip]:
    declared = {entry.split for entry in dataset.entries}
    if split == "test" or (split == "val" and "val" in declared):
        # Reading the rest of a dataset as large as ImageNet VID would take minutes.
        dataset = replace(dataset, entries=[e for e in dataset.entries if e.split == split])

    recordings, skips = {}, []
    for entry in dataset.entries:
        try:
            recordings[entry.name] = recording = load(entry, dataset.format)
            if recording.declared_size:
                check_against_frame(recording)
        except (InputError, OSError) as error:
            skips.append(Skip.of(dataset.name, entry.name, error))
    refuse_errors(skips)
    for skip in condensed(skips):
        log.warning("skipped %s: %s", skip.name, skip.reason)
    dataset = without(dataset, skips)

    if split in (None, "test"):
        chosen = list(recordings.values())
    else:
        names = [entry.name for entry in dataset.entries if entry.split != "test"]
        if is_lone_video(dataset):
            parts = stretches(recordings[names[0]])
            chosen = parts[1:] if split == "val" else parts[:1]
        else:
            held_out = validation_names(dataset)
            chosen = [recordings[name] for name in names if (name in held_out) == (split == "val")]
    return [
        Clip.of(track, recording.footage, dataset.format, dataset.origin)
        for recording in chosen
        for track in recording.tracks
    ]
