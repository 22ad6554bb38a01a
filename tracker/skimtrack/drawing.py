"""Drawing results and a pixel grid on frames."""

from collections.abc import Sequence

import cv2
import numpy as np

from skimtrack.boxes import Box
from skimtrack.trackers.base import Result

Colour = tuple[int, int, int]

# BGR, and distinct under the common kinds of colour blindness.
_TARGET_COLOURS = [(0, 159, 230), (233, 180, 86), (115, 158, 0), (66, 228, 240), (167, 121, 204)]
_WHITE = (255, 255, 255)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_GRID_STEPS = (10, 20, 50, 100, 200, 500, 1000)
_MOST_GRID_LINES = 16
_LABEL_ROOM = 40


def draw_results(image: np.ndarray, results: Sequence[Result]) -> np.ndarray:
    """Return a copy with a box on each present target, and a note for each absent one."""
    canvas = image.copy()
    scale = _text_scale(image)
    for target, result in enumerate(results):
        colour = _TARGET_COLOURS[target % len(_TARGET_COLOURS)]
        if result.present:
            draw_box(canvas, result.box, colour, round(4 * scale))
            _write(canvas, f"{target}: {result.score:.2f}", *result.box[:2], colour)
        else:
            _write(canvas, f"{target}: absent", 0, 45 * scale * (target + 1), colour)
    return canvas


def draw_box(canvas: np.ndarray, box: Box, colour: Colour, thickness: int) -> None:
    x, y, w, h = box
    corners = (round(x), round(y)), (round(x + w) - 1, round(y + h) - 1)
    cv2.rectangle(canvas, *corners, colour, thickness)


def draw_grid(image: np.ndarray) -> np.ndarray:
    """Return a copy of the same size with numbered lines at round coordinates."""
    height, width = image.shape[:2]
    wanted = max(height, width) / _MOST_GRID_LINES
    step = next((step for step in _GRID_STEPS if step >= wanted), _GRID_STEPS[-1])
    canvas = image.copy()
    for lines in (np.s_[::step], np.s_[:, ::step]):
        # Lighten dark pixels and darken light ones, so that lines show on any picture.
        pixels = image[lines]
        canvas[lines] = pixels // 2 + np.uint8(127) * (pixels.mean(2, keepdims=True) < 128)
    label_step = step * -(-_LABEL_ROOM // step)
    for x in range(label_step, width - _LABEL_ROOM // 2, label_step):
        _write(canvas, str(x), x + 1, 0, _WHITE)
    for y in range(label_step, height, label_step):
        _write(canvas, str(y), 0, y, _WHITE)
    return canvas


def _text_scale(image: np.ndarray) -> float:
    return max(0.4, max(image.shape[:2]) / 1800)


def _write(canvas: np.ndarray, text: str, left: float, bottom: float, colour: Colour) -> None:
    """Write on a black plate, moved as needed to stay in the picture."""
    scale = _text_scale(canvas)
    (width, height), below = cv2.getTextSize(text, _FONT, scale, 1)
    x = round(max(0, min(left, canvas.shape[1] - width)))
    y = round(max(height + below, min(bottom, canvas.shape[0])))
    draw_box(canvas, (x, y - height - below, width, height + below), (0, 0, 0), cv2.FILLED)
    cv2.putText(canvas, text, (x, y - below), _FONT, scale, colour, 1, cv2.LINE_AA)
