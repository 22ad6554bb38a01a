"""Clips small enough to track in a test, and trackers that answer from a script."""

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from data_prep.clips import Clip
from evaluation.protocols import PROTOCOLS
from evaluation.scoring import score
from skimtrack import Result

SIZE = (128, 96)


@dataclass(frozen=True)
class Square:
    """Footage of a textured square at `truth`. Pixel (0, 0) holds the frame's number."""

    truth: np.ndarray

    def __len__(self):
        return len(self.truth)

    @property
    def fingerprint(self):
        return str(self.truth.tolist())

    def frames(self, start=0):
        rng = np.random.default_rng(0)
        background = cv2.resize(rng.integers(0, 70, (8, 8, 3), np.uint8), SIZE)
        texture = rng.integers(110, 256, (5, 5, 3), np.uint8)
        for index in range(start, len(self)):
            image = background.copy()
            if not np.isnan(self.truth[index, 0]):
                x, y, w, h = self.truth[index].astype(int)
                image[y : y + h, x : x + w] = cv2.resize(texture, (w, h))
            image[0, 0] = index % 256
            yield image


def make_clip(name="square", count=24, absent=(), **fields):
    truth = np.tile([20.0, 30, 30, 20], (count, 1))
    truth[:, 0] += np.arange(count) % 70
    truth[list(absent)] = np.nan
    return Clip(name, Square(truth), truth, **{"labelled": np.ones(count, bool), **fields})


def save_videos(folder, clips):
    """Write the own-videos layout."""
    for clip in clips:
        (folder / clip.name).mkdir(parents=True)
        np.savetxt(folder / f"{clip.name}.txt", clip.truth, "%g", ",")
        for index, image in enumerate(clip.frames()):
            (folder / clip.name / f"{index}.png").write_bytes(cv2.imencode(".png", image)[1])
    return folder


class Scripted:
    """Answers `script(frame number)`, which gives the fields of a `Result`."""

    def __init__(self, script):
        self.script, self.calls = script, Counter()

    def init(self, image, box):
        self.calls = Counter(template=1)

    def update(self, image):
        self.calls["search"] += 2
        box, confidence, present = self.script(int(image[0, 0, 0]))
        return Result(tuple(map(float, box)), confidence, present)


def follower(clip, shift=0.0, lost=()):
    """Return a script that follows the truth `shift` to its right, except on frames `lost`."""

    def script(frame):
        if frame in lost or np.isnan(clip.truth[frame, 0]):
            return (0, 80, 10, 10), 0.1, False
        return np.add(clip.truth[frame], (shift, 0, 0, 0)), 0.9, True

    return script


def play(protocol, clip, script):
    return PROTOCOLS[protocol].plan(clip, lambda: Scripted(script))


def score_scripts(protocol, scripts, left_out=()):
    """Score a mapping from clips to their scripts."""
    runs = {clip.name: play(protocol, clip, script) for clip, script in scripts.items()}
    return score(PROTOCOLS[protocol], list(scripts), runs, frozenset(left_out))
