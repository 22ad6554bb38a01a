"""Time tracking, preparation and training beside their peers, in one run.

Example: python benchmarks/speed.py videos peers/bin/python --only tracking
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import scenes
import tracking
from timing import HEADING

from skimtrack.threads import limit_threads

PARTS = ("tracking", "scenes", "training")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("videos", type=Path, help="a folder of NAME.mp4 and NAME.txt, some of them 1280x720")
    add("peer", type=Path, help="a Python with opencv-contrib-python-headless, which ours excludes")
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="default: all")
    args = parser.parse_args()
    if not any(args.videos.glob("*.txt")):
        parser.error(f"{args.videos} holds no NAME.txt")

    limit_threads(1)
    rows = []
    with TemporaryDirectory() as scratch:
        if "tracking" in args.only:
            rows += tracking.compare(args.videos, args.peer)
        if "scenes" in args.only:
            rows += scenes.compare(args.videos, args.peer, Path(scratch))
        if "training" in args.only:
            import training  # Late, so that torch's threads are not there while trackers run.

            rows += training.compare(args.videos, Path(scratch))
    print("", HEADING, *rows, sep="\n")


if __name__ == "__main__":
    main()
