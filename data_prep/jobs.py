"""Dividing datasets into shards, each named after its inputs, and making one."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile

from data_prep.digests import digest, draw
from data_prep.loading import Skip, check_against_frame, load, without
from data_prep.recordings import Dataset, Entry, Recording
from data_prep.shards import FORMAT_VERSION, ShardWriter
from data_prep.splits import is_lone_video, stretches
from skimtrack.errors import InputError

STILLS_PER_SHARD = 256


@dataclass(frozen=True)
class Job:
    """The part of a dataset that goes into the shard at `path`.

    `number` does not change as entries are left out, so that machines can share jobs by it.
    """

    number: int
    part: Dataset
    path: Path
    cut_in_two: bool

    def check(self) -> list[Skip]:
        """Read the labels, and only the first frame."""
        return self._each_recording(check_against_frame)

    def write(self) -> list[Skip]:
        """Write the shard, unless some of its entries turn out to be unusable."""
        with TemporaryFile(dir=self.path.parent) as pictures:
            writer = ShardWriter(pictures)
            skips = self._each_recording(writer.add)
            if not skips:
                writer.save(self.path)
        return skips

    def _each_recording(self, use: Callable[[Recording], None]) -> list[Skip]:
        skips = []
        for entry in self.part.entries:
            try:
                recording = load(entry, self.part.format)
                for piece in stretches(recording) if self.cut_in_two else [recording]:
                    use(piece)
            # Other system errors, such as a full disk, are no reason to leave a video out.
            except (InputError, FileNotFoundError, IsADirectoryError, PermissionError) as error:
                skips.append(Skip.of(self.part.name, entry.name, error))
        return skips


def plan_jobs(dataset: Dataset, skips: list[Skip], folder: Path, hold_out: bool) -> Iterator[Job]:
    usable = without(dataset, skips)
    names = {entry.name for entry in usable.entries}
    cut_in_two = hold_out and is_lone_video(usable)
    for number, group in enumerate(_groups(dataset)):
        if entries := [entry for entry in group if entry.name in names]:
            inputs = [entry.fingerprint for entry in entries]
            path = folder / f"{digest(FORMAT_VERSION, dataset.format, cut_in_two, inputs)}.h5"
            yield Job(number, replace(dataset, entries=entries), path, cut_in_two)


def _groups(dataset: Dataset) -> list[list[Entry]]:
    if dataset.is_video:
        return [[entry] for entry in dataset.entries]
    # Grouping by name, not by position, means that one more still changes one shard.
    count = 1 << (len(dataset.entries) // STILLS_PER_SHARD).bit_length()
    buckets = defaultdict(list)
    for entry in dataset.entries:
        buckets[int(draw(f"shard {entry.name}") * count)].append(entry)
    return [buckets[number] for number in sorted(buckets)]
