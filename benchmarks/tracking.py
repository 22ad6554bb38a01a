"""Time and score our trackers beside OpenCV's CSRT, in one run and on one thread.

    python benchmarks/tracking.py VIDEOS PEER_PYTHON [--tracker NAME[@BUNDLE][,KEY=VALUE]...]

VIDEOS holds NAME.mp4 and NAME.txt. PEER_PYTHON has opencv-contrib-python-headless, which
conflicts with our OpenCV. Times are CPU time per `update`, without decoding. The trackers take
turns on each video, so that a change in the machine's load falls on all of them.
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

import skimtrack
from evaluation.metrics import success_auc
from evaluation.specs import parse_spec
from skimtrack.boxes import Box, as_box, iou
from skimtrack.frames import read_frames
from skimtrack.trackers.base import Tracker

PEER = "OpenCV CSRT"

# The box and the seconds of every frame after the first.
Run = tuple[list[Box], list[float]]


def run_ours(tracker: Tracker, video: Path, box: Box) -> Run:
    frames = read_frames(video)
    tracker.init(next(frames).image, box)
    boxes, seconds = [], []
    for frame in frames:
        start = time.process_time()
        boxes.append(tracker.update(frame.image).box)
        seconds.append(time.process_time() - start)
    return boxes, seconds


def run_peer(python: Path, video: Path, box: Box) -> Run:
    script = Path(__file__).with_name("opencv_csrt.py")
    return tuple(json.loads(subprocess.check_output([python, script, video, json.dumps(box)])))


def compare(label_files: list[Path], runners: dict[str, Callable[[Path, Box], Run]]) -> None:
    scores: dict[str, list[float]] = {name: [] for name in runners}
    times: dict[str, list[float]] = {name: [] for name in runners}
    for labels in tqdm(label_files, unit="video", disable=None):
        truth = np.loadtxt(labels, delimiter=",")
        for name, run in runners.items():
            boxes, seconds = run(labels.with_suffix(".mp4"), as_box(truth[0]))
            overlaps = iou(truth, [truth[0], *boxes])[~np.isnan(truth[:, 0])]
            scores[name].append(success_auc(overlaps))
            times[name] += seconds

    print("| Tracker | AUC | Mean ms | 99th percentile ms | Times CSRT's rate |")
    print("|---|---|---|---|---|")
    for name in runners:
        mean, slow = np.mean(times[name]), np.percentile(times[name], 99)
        print(
            f"| {name} | {np.mean(scores[name]):.3f} | {1000 * mean:.2f} | {1000 * slow:.2f} "
            f"| {np.mean(times[PEER]) / mean:.1f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("videos", type=Path)
    parser.add_argument("peer_python", type=Path)
    parser.add_argument("--tracker", nargs="+", default=skimtrack.TRACKERS, help="default: all")
    parser.add_argument("--weights", type=Path, help="default: the shipped bundle")
    arguments = parser.parse_args()
    label_files = sorted(arguments.videos.glob("*.txt"))
    if not label_files:
        parser.error(f"{arguments.videos} holds no NAME.txt")

    runners: dict[str, Callable[[Path, Box], Run]] = {}
    for text in arguments.tracker:
        spec = parse_spec(text, arguments.weights)
        tracker = skimtrack.create(spec.name, spec.weights, threads=1, **spec.settings)
        runners[text] = partial(run_ours, tracker)
    compare(label_files, {**runners, PEER: partial(run_peer, arguments.peer_python)})


if __name__ == "__main__":
    main()
