"""Dividing datasets into shards, each named after its inputs, and making one."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile

from data_prep.digests import digest, draw
from data_prep.loading import Skip, load
from data_prep.recordings import Dataset, Recording
from data_prep.shards import FORMAT_VERSION, ShardWriter
from data_prep.splits import stretches
from skimtrack.errors import InputError

STILLS_PER_SHARD = 256


@dataclass(frozen=True)
class Job:
    """The part of a dataset that goes into the shard at `path`."""

    part: Dataset
    path: Path
    cut_in_two: bool

    def check(self) -> list[Skip]:
        """Read the labels, but no frames."""
        return self._each_recording(lambda recording: None)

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
            except (InputError, FileNotFoundError, PermissionError) as error:
                skips.append(Skip.of(self.part.name, entry.name, error))
        return skips


def plan_jobs(dataset: Dataset, folder: Path, cut_in_two: bool) -> Iterator[Job]:
    if dataset.is_video:
        groups = [[entry] for entry in dataset.entries]
    else:
        # Grouping by name, not by position, means that one more still changes one shard.
        count = 1 << (len(dataset.entries) // STILLS_PER_SHARD).bit_length()
        buckets = defaultdict(list)
        for entry in dataset.entries:
            buckets[int(draw(f"shard {entry.name}") * count)].append(entry)
        groups = [buckets[number] for number in sorted(buckets)]
    for entries in groups:
        key = digest(FORMAT_VERSION, dataset.format, cut_in_two, [e.fingerprint for e in entries])
        yield Job(replace(dataset, entries=entries), folder / f"{key}.h5", cut_in_two)
