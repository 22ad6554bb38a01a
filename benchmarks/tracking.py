"""Our trackers beside OpenCV's CSRT. Times are CPU time per `update`, without decoding."""

import json
import subprocess
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from timing import Comparison, cpu_ms
from tqdm import tqdm

import skimtrack
from evaluation.metrics import success_auc
from skimtrack.boxes import Box, as_box, iou
from skimtrack.frames import read_frames
from skimtrack.trackers.base import Tracker

PEER = "OpenCV CSRT"
TARGETS = {"rct": 1 / 10, "fused": 1 / 5}  # NanoTrack runs at about five times CSRT's rate.

# The box and the milliseconds of every frame after the first.
Run = tuple[list[Box], list[float]]


def run_ours(tracker: Tracker, frames: Iterable[np.ndarray], box: Box) -> Run:
    frames, boxes = iter(frames), []
    tracker.init(next(frames), box)
    times = [cpu_ms(lambda image: boxes.append(tracker.update(image).box), one) for one in frames]
    return boxes, times


def images(video: Path) -> Iterator[np.ndarray]:
    return (frame.image for frame in read_frames(video))


def _run_on_file(tracker: Tracker, video: Path, box: Box) -> Run:
    return run_ours(tracker, images(video), box)


def run_peer(python: Path, video: Path, box: Box) -> Run:
    script = Path(__file__).with_name("opencv_csrt.py")
    boxes, seconds = json.loads(subprocess.check_output([python, script, video, json.dumps(box)]))
    return boxes, [1000 * each for each in seconds]


def mean_times(videos: Path, names: Iterable[str], peer: Path) -> dict[str, float]:
    """Print each tracker's score and time. They take turns on each video, to share its load."""
    runners: dict[str, Callable[[Path, Box], Run]] = {
        name: partial(_run_on_file, skimtrack.create(name, threads=1)) for name in names
    }
    runners[PEER] = partial(run_peer, peer)
    scores: dict[str, list[float]] = {name: [] for name in runners}
    times: dict[str, list[float]] = {name: [] for name in runners}
    for labels in tqdm(sorted(videos.glob("*.txt")), unit="video", disable=None):
        truth = np.loadtxt(labels, delimiter=",")
        for name, run in runners.items():
            boxes, spent = run(labels.with_suffix(".mp4"), as_box(truth[0]))
            overlaps = iou(truth, [truth[0], *boxes])[~np.isnan(truth[:, 0])]
            scores[name].append(success_auc(overlaps))
            times[name] += spent

    print(f"| {videos.name} | AUC | Mean ms | 99th percentile ms |\n|---|---|---|---|")
    for name, spent in times.items():
        auc, slow = np.mean(scores[name]), np.percentile(spent, 99)
        print(f"| {name} | {auc:.3f} | {np.mean(spent):.2f} | {slow:.2f} |", flush=True)
    return {name: float(np.mean(spent)) for name, spent in times.items()}


def compare(videos: Path, peer: Path) -> Iterator[Comparison]:
    times = mean_times(videos, skimtrack.TRACKERS, peer)
    for name, most in TARGETS.items():
        yield Comparison(f"`{name}`, mean `update`", times[name], PEER, times[PEER], most)
