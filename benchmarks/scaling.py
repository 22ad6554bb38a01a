"""How preparation and the store scale. Linux only; times are CPU seconds.

python benchmarks/scaling.py copies VIDEOS --times 1 10
python benchmarks/scaling.py vid-index --out STORE
"""

import argparse
import multiprocessing
import os
import re
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from data_prep.index import SHARD_FOLDER, IndexedShard, write_index
from data_prep.jobs import Job
from data_prep.recordings import Dataset, Entry, Recording, Track
from data_prep.store import Store, is_store

VID_VIDEOS, VID_FRAMES_EACH, VID_CLASSES = 3862, 285, 30


def measure_copies(videos: Path, times: list[int]) -> None:
    """Prepare a folder of own videos, linked in several times over, with one worker."""
    for count in times:
        with TemporaryDirectory() as scratch:
            source, store = Path(scratch, "videos"), Path(scratch, "store")
            source.mkdir()
            for copy in range(count):
                for path in videos.iterdir():
                    (source / f"{copy}-{path.name}").symlink_to(path.resolve())
            command = [sys.executable, "-m", "data_prep", str(source), "--out", str(store)]
            seconds, peak = _cost([*command, "--workers", "1"])
            again, _ = _cost(command)
            frames = len(Store(store).image_frame)
        print(f"{count}x: {frames:,} frames, {seconds:.1f} s, {peak:.0f} MB; again {again:.1f} s")


def _cost(command: list[str]) -> tuple[float, float]:
    """Return a command's CPU seconds and peak memory in MB."""
    to_stderr = [(os.POSIX_SPAWN_DUP2, 2, 1)]
    process = os.posix_spawn(command[0], command, os.environ, file_actions=to_stderr)
    _, status, usage = os.wait4(process, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


@dataclass(frozen=True)
class TinyFootage:
    """Stands in for pictures, as only the index is being measured."""

    fingerprint: str = ""

    def __len__(self) -> int:
        return VID_FRAMES_EACH

    def frames(self, start: int = 0) -> Iterator[np.ndarray]:
        image = cv2.circle(np.full((48, 64, 3), 90, np.uint8), (30, 24), 9, (0, 200, 255), -1)
        return repeat(image, len(self) - start)


def write_vid_index(out: Path) -> None:
    (out / SHARD_FOLDER).mkdir(parents=True)
    shards = []
    for number in range(VID_VIDEOS):
        name = f"video{number}"
        boxes = np.tile([20.0, 14, 20, 20], (VID_FRAMES_EACH, 1))
        tracks = [
            Track.dense(f"{name}.{track}", boxes, f"class {number % VID_CLASSES}")
            for track in range(1 if number % 6 == 0 else 2)
        ]
        recording = Recording(name, TinyFootage(), tracks)
        part = Dataset("vid", "vid", [Entry(name, lambda recording=recording: recording, ())])
        job = Job(number, part, out / SHARD_FOLDER / f"{number}.h5", cut_in_two=False)
        job.write()
        shards.append(IndexedShard(job.path, 0, True, {name} if number % 8 == 0 else set()))
    header = {"datasets": ["vid"], "formats": ["vid"], "origins": [0], "inputs": ""}
    write_index(out, shards, header | {"skipped": [], "notes": []})


def measure_vid_index(out: Path) -> None:
    if not is_store(out):
        write_vid_index(out)
    start = time.process_time()
    store = Store(out)
    elapsed = time.process_time() - start
    print(
        f"{len(store.image_frame):,} frames, {len(store.boxes):,} boxes; opens in {elapsed:.3f} s"
    )
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as worker:
        growth = worker.submit(_read_everything, store).result()
    print("a worker's own memory grows by", ", ".join(f"{mb:.1f}" for mb in growth), "MB")


def _read_everything(store: Store) -> list[float]:
    """Decode the image of every box, and return the memory added after each quarter of them."""
    before, growth = _private_megabytes(), []
    for quarter in range(4):
        for box in range(quarter, len(store.boxes), 4):
            store.image(store.box_image[box], reduce=8)
        growth.append(_private_megabytes() - before)
    return growth


def _private_megabytes() -> float:
    """Leave out the mapped index, which all workers share."""
    report = Path("/proc/self/status").read_text()
    return int(re.findall(r"RssAnon:\s+(\d+)", report)[0]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(dest="command", required=True)
    copies = commands.add_parser("copies", help=measure_copies.__doc__)
    copies.add_argument("videos", type=Path)
    copies.add_argument("--times", type=int, nargs="+", default=[1, 10])
    index = commands.add_parser("vid-index", help="Make and read a store of ImageNet VID's size.")
    index.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    if args.command == "copies":
        measure_copies(args.videos, args.times)
    else:
        measure_vid_index(args.out)


if __name__ == "__main__":
    main()
