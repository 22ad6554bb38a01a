"""Tracking under strain, on one 720p video: a lost target, 4K, many targets, and the command."""

import subprocess
import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from os import environ
from pathlib import Path

import cv2
import numpy as np
from timing import Comparison, cpu_ms, in_turns
from tracking import PEER, Run, images, run_ours, run_peer

import skimtrack
from data_prep.clips import Clip, open_clips
from skimtrack.boxes import Box, as_box
from skimtrack.bundle import Bundle
from skimtrack.trackers.search import Search
from skimtrack.video_writer import VideoWriter
from skimtrack.windows import MAX_WINDOWS

SIZE, FRAMES, LONG_TERM = (1280, 720), 100, ("splt", "fused")


def steady_times(run: Callable[[], Run]) -> list[float]:
    """Each frame's least time in three runs, or a high percentile would measure the host's load."""
    return np.min([run()[1] for _ in range(3)], axis=0).tolist()


def lost(clips: list[Clip], csrt: float) -> Iterator[Comparison]:
    """Start on each video's target, and then show another video."""
    for name in LONG_TERM:
        tracker, times = skimtrack.create(name, threads=1), []
        for clip, other in zip(clips, [*clips[1:], clips[0]], strict=True):
            frames = [next(clip.frames()), *islice(other.frames(), 60)]
            times += steady_times(partial(run_ours, tracker, frames, as_box(clip.truth[0])))
        slow = float(np.percentile(times, 99))
        yield Comparison(f"`{name}` while lost, 99th percentile", slow, f"{PEER}, mean", csrt, 1)


def skimming(frame: np.ndarray, box: Box) -> Iterator[Comparison]:
    settings = replace(skimtrack.create("splt").settings, windows_per_frame=MAX_WINDOWS)

    def whole_frame(search: Search) -> None:
        for spot in search.skim(frame, settings.k):
            search.around(frame, spot, 1)

    searches = [
        Search(settings, Bundle(threads=1), Counter(), skims=skims) for skims in (True, False)
    ]
    for search in searches:
        search.start(frame, box)
    ours, other = in_turns([partial(whole_frame, search) for search in searches], 3)
    yield Comparison("Skimming a whole frame", ours, "Regressing every window", other, 1 / 5)


def large_frames(frames: list[np.ndarray], box: Box) -> Iterator[Comparison]:
    for name in "fused", "rct":
        tracker, means = skimtrack.create(name, threads=1), []
        for zoom in 3, 1:
            zoomed = (cv2.resize(frame, None, fx=zoom, fy=zoom) for frame in frames)
            means.append(np.mean(run_ours(tracker, zoomed, as_box(np.multiply(box, zoom)))[1]))
        yield Comparison(f"`{name}` in 4K", means[0], "In 720p", means[1], 1.3)


def many_targets(video: Path, box: Box, length: int) -> Iterator[Comparison]:
    """Ten boxes around one object, so that all are as easy to follow as the one."""
    boxes = np.array(box) + np.outer(np.arange(10), (0.3, 0.3, 0, 0))

    def track(count: int) -> None:
        deque(skimtrack.track(video, boxes[:count], threads=1), 0)

    ten, one = np.divide(in_turns([partial(track, 10), partial(track, 1)], 1), length)
    yield Comparison("`skimtrack.track`, 10 targets in 720p", ten, "One target", one, 6)


def row_times(video: Path, box: Box, **variables: str) -> list[float]:
    """Return the wall-clock milliseconds from the command's start to each of its rows."""
    command = [sys.executable, "-m", "skimtrack", "track", str(video), "--threads=2"]
    command.append("--box={},{},{},{}".format(*box))
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environ | variables) as process:
        return [1000 * (time.perf_counter() - start) for _ in process.stdout][1:]


def the_command(frames: list[np.ndarray], box: Box, scratch: Path) -> Iterator[Comparison]:
    video, box = scratch / "1080p.mp4", as_box(np.multiply(box, 1.5))
    with VideoWriter(video, 30) as writer:
        for frame in (frames + frames[::-1]) * 2:
            writer.write(cv2.resize(frame, (1920, 1080)))
    cold = row_times(video, box, NUMBA_CACHE_DIR=str(scratch / "numba"))[1]
    runs = np.array([row_times(video, box) for _ in range(3)])
    count = runs.shape[1]
    decoding = cpu_ms(deque, images(video), 0) / count
    tracking = np.mean(run_ours(skimtrack.create("fused", threads=1), images(video), box)[1])
    pace, slower = np.median(runs[:, -1] - runs[:, 1]) / (count - 2), max(decoding, tracking)
    yield Comparison("`skimtrack track`, a 1080p frame", pace, "Decoding or tracking", slower, 1.2)
    yield Comparison("Start to first tracked row", np.median(runs[:, 1]), "A limit", 1500, 1)
    yield Comparison("The same in the very first run", cold, "A limit", 20_000, 1)


def compare(videos: Path, peer: Path, scratch: Path) -> Iterator[Comparison]:
    clips = [clip for clip in open_clips(videos) if clip.size == SIZE]
    # The median target, by area.
    clip = sorted(clips, key=lambda clip: clip.truth[0, 2:].prod())[len(clips) // 2]
    video, box = videos / f"{clip.name}.mp4", as_box(clip.truth[0])
    frames = list(islice(clip.frames(), FRAMES))
    yield from lost(clips, float(np.mean(steady_times(partial(run_peer, peer, video, box)))))
    yield from skimming(frames[0], box)
    yield from large_frames(frames, box)
    yield from many_targets(video, box, len(clip))
    yield from the_command(frames, box, scratch)
