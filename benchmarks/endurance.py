"""Memory and time per frame over a very long video: a short one, played to and fro. Linux only.

Example: python benchmarks/endurance.py clip.mp4 120,80,40,60
"""

import argparse
import resource
from itertools import cycle, islice
from pathlib import Path

from timing import cpu_ms

import skimtrack
from skimtrack.boxes import as_box
from skimtrack.frames import read_frames

PARTS, MOST_HELD = 5, 125


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("box", type=lambda text: as_box(text.split(",")))
    parser.add_argument("--tracker", default="fused")
    parser.add_argument("--frames", type=int, default=100_000)
    args = parser.parse_args()
    images = [frame.image for frame in islice(read_frames(args.video), MOST_HELD)]
    frames, count = cycle(images + images[::-1]), args.frames // PARTS
    tracker = skimtrack.create(args.tracker, threads=1)
    tracker.init(images[0], args.box)
    for part in range(1, PARTS + 1):
        each = sum(cpu_ms(tracker.update, image) for image in islice(frames, count)) / count
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{part * count:,} frames: {each:.2f} ms each, {peak:.0f} MB at most", flush=True)


if __name__ == "__main__":
    main()
