"""Small videos with known contents, written with PyAV and OpenCV alone."""

from fractions import Fraction

import av
import cv2
import numpy as np

BOX = (20, 24, 24, 24)
STEP = 2


def moving_square(count=20, size=(128, 96)):
    """Return frames in which a textured square moves right from `BOX` by `STEP` a frame."""
    rng = np.random.default_rng(0)
    background = cv2.resize(rng.integers(0, 70, (8, 8, 3), np.uint8), size)
    square = cv2.resize(rng.integers(110, 256, (5, 5, 3), np.uint8), BOX[2:])
    frames = [background.copy() for _ in range(count)]
    for index, frame in enumerate(frames):
        left = BOX[0] + STEP * index
        frame[BOX[1] : BOX[1] + BOX[3], left : left + BOX[2]] = square
    return frames


def numbered(count, size=(64, 48)):
    """Return frames with their number in binary stripes, and noise to take room in a file."""
    noise = np.random.default_rng(0).integers(0, 40, (count, size[1], size[0], 1))
    stripe = np.arange(size[0])[:, None] * 8 // size[0]
    return [(noise[n] + (n >> stripe & 1) * [200, 200, 200]).astype(np.uint8) for n in range(count)]


def number_of(image):
    return sum(1 << bit for bit, part in enumerate(np.hsplit(image, 8)) if part.mean() > 120)


def encode(path, frames, milliseconds=None, matrix=None, options=None):
    """`matrix` is the 2x2 part of a display matrix."""
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream("libx264", 25, {"crf": "12", "bf": "2", "b_strategy": "0"})
        codec = stream.codec_context
        codec.height, codec.width = frames[0].shape[:2]
        codec.pix_fmt, codec.thread_count = "yuv420p", 1
        if milliseconds:
            codec.time_base = Fraction(1, 1000)
        if matrix:
            a, b, c, d = (value << 16 for value in matrix)
            stream.set_display_matrix([a, b, 0, c, d, 0, 0, 0, 1 << 30])
        for index, image in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(image, format="bgr24")
            frame.pts = milliseconds[index] if milliseconds else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def save_images(folder, frames, name="{}.png"):
    folder.mkdir(parents=True)
    for number, image in enumerate(frames, 1):
        path = folder / name.format(number)
        path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    return folder


def cut(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    return path
