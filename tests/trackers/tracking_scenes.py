"""Small generated scenes whose true boxes are known exactly."""

import cv2
import numpy as np

from skimtrack.crops import warp

WIDTH, HEIGHT = 320, 240
BOX = (130.0, 90.0, 48.0, 56.0)


def texture(seed, width=WIDTH, height=HEIGHT, grain=8, low=0, high=256):
    rng = np.random.default_rng(seed)
    coarse = rng.integers(low, high, (height // grain + 2, width // grain + 2, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def _toy():
    """A bold object on a transparent ground."""
    toy = np.zeros((128, 128, 4), np.uint8)
    cv2.ellipse(toy, (64, 64), (64, 64), 0, 0, 360, (30, 40, 220, 255), -1)
    cv2.rectangle(toy, (24, 72), (100, 98), (20, 220, 250, 255), -1)
    cv2.line(toy, (62, 8), (72, 120), (200, 60, 20, 255), 9)
    for centre in (38, 42), (92, 38):
        cv2.circle(toy, centre, 16, (255, 255, 255, 255), -1)
        cv2.circle(toy, centre, 7, (0, 0, 0, 255), -1)
    return cv2.GaussianBlur(toy, None, 1.2)


_TOY = _toy()


def scene(box=BOX, size=(WIDTH, HEIGHT), seed=0):
    """Return a frame with the toy in `box`, or without it for None."""
    frame = texture(seed, *size, grain=16, low=70, high=150)
    if box is None:
        return frame
    x, y, w, h = box
    toy = warp(_TOY, np.array([[w / 128, 0, x], [0, h / 128, y]]), size, fill=0)
    cover = toy[..., 3].astype(np.float32) / 255
    return cv2.blendLinear(np.ascontiguousarray(toy[..., :3]), frame, cover, 1 - cover)


def walk(count, step=(3, 1.5), start=BOX):
    return np.array(start) + np.outer(np.arange(count), (*step, 0, 0))


def follow(tracker, frames, box=BOX):
    """Return the results for every frame after the first."""
    frames = iter(frames)
    tracker.init(next(frames), box)
    return [tracker.update(frame) for frame in frames]


def boxes_of(results):
    return np.array([result.box for result in results])
