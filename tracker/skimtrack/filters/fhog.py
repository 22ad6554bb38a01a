"""Felzenszwalb's histograms of oriented gradients.

The loops run over flat slices from index 0, which is what lets the compiler vectorise them.
"""

import math

import numpy as np
from numpy import float32, int32, uint32

from skimtrack.filters.jit import kernel
from skimtrack.filters.patches import CELL

CHANNELS = 31
ORIENTED_CHANNELS = 27

_DIRECTIONS = 18
_CLIP = float32(0.2)
# Slopes at the boundaries between the directions of one quadrant.
_SLOPES = tuple(float32(math.tan(math.radians(degrees))) for degrees in (10, 30, 50, 70))


def fhog(patches: np.ndarray) -> np.ndarray:
    """Turn (N, H, W) patches of packed colours into features shaped (31, N, H/4, W/4).

    H and W are multiples of 4, and at least 8. The channels are 18 directions, 9 directions
    regardless of sign, and 4 measures of texture.
    """
    count, height, width = patches.shape
    rows, columns = height // CELL, width // CELL
    magnitude = np.empty(patches.size, float32)
    direction = np.empty(patches.size, uint32)
    _gradients(patches.reshape(-1), height, width, magnitude, direction)

    # A ring of spare cells takes the votes that fall off the grid.
    votes = np.zeros((count, rows + 2, columns + 2, _DIRECTIONS), float32)
    _vote(magnitude, direction, height, width, votes.reshape(-1))
    features = np.empty((CHANNELS, count, rows, columns), float32)
    planes = features.reshape(CHANNELS, -1)
    _collect(votes, planes)

    factors = np.empty((4, count, rows, columns), float32)
    energy = np.zeros((count, rows, columns), float32)
    _fold(planes, energy.reshape(-1))
    _block_factors(energy, np.empty((rows - 1, columns - 1), float32), factors)
    _normalise(planes, factors.reshape(4, -1))
    return features


@kernel
def _gradient(
    left: int, right: int, up: int, down: int, x_weight: float, y_weight: float
) -> tuple[float, int32]:
    """Return the magnitude and direction bin of the colour that changes most."""
    energy = dx = dy = float32(0)
    for shift in range(0, 24, 8):
        x = float32(int32((right >> shift & 255) - (left >> shift & 255))) * x_weight
        y = float32(int32((down >> shift & 255) - (up >> shift & 255))) * y_weight
        if x * x + y * y > energy:
            energy, dx, dy = x * x + y * y, x, y
    run, rise = abs(dx), abs(dy)
    turn = int32(
        (rise > _SLOPES[0] * run)
        + (rise > _SLOPES[1] * run)
        + (rise > _SLOPES[2] * run)
        + (rise > _SLOPES[3] * run)
    )
    turn = int32(9 - turn) if dx < 0 else turn
    turn = int32(_DIRECTIONS - turn) if dy < 0 and turn > 0 else turn
    return math.sqrt(energy), turn


@kernel
def _gradients(
    pixels: np.ndarray, height: int, width: int, magnitude: np.ndarray, direction: np.ndarray
) -> None:
    half, whole = float32(0.5), float32(1)
    left, right, down = pixels[width - 1 :], pixels[width + 1 :], pixels[2 * width :]
    inner_magnitude, inner_direction = magnitude[width:], direction[width:]
    for i in range(len(down)):
        inner_magnitude[i], inner_direction[i] = _gradient(
            left[i], right[i], pixels[i], down[i], half, half
        )

    # That pass read across the patches' edges, where differences are one-sided.
    for row in range(len(pixels) // width):
        above, below = row % height > 0, row % height < height - 1
        for x in range(0, width, width - 1 if above and below else 1):
            i, before, after = row * width + x, x > 0, x < width - 1
            magnitude[i], direction[i] = _gradient(
                pixels[i - before],
                pixels[i + after],
                pixels[i - width * above],
                pixels[i + width * below],
                half if before and after else whole,
                half if above and below else whole,
            )


@kernel
def _vote(
    magnitude: np.ndarray, direction: np.ndarray, height: int, width: int, votes: np.ndarray
) -> None:
    """Share each pixel's magnitude bilinearly among the four nearest cells."""
    stride = (width // CELL + 2) * _DIRECTIONS
    for row in range(len(magnitude) // width):
        patch, y = divmod(row, height)
        start = (patch * (height // CELL + 2) + (y + 2) // CELL) * stride
        lower_share = float32(((y + 2) % CELL + 0.5) / CELL)
        for column in range(width // CELL):
            for x in range(CELL):
                i = np.uint64(row * width + column * CELL + x)
                at = start + (column + (x + 2) // CELL) * _DIRECTIONS + direction[i]
                right = magnitude[i] * float32(((x + 2) % CELL + 0.5) / CELL)
                left = magnitude[i] - right
                # Unsigned indices spare the check for counting from the end.
                votes[np.uint64(at)] += left - left * lower_share
                votes[np.uint64(at + _DIRECTIONS)] += right - right * lower_share
                votes[np.uint64(at + stride)] += left * lower_share
                votes[np.uint64(at + stride + _DIRECTIONS)] += right * lower_share


@kernel
def _collect(votes: np.ndarray, planes: np.ndarray) -> None:
    """Copy the real cells into one plane per direction, making up for the votes edges lack."""
    count, rows, columns = votes.shape[0], votes.shape[1] - 2, votes.shape[2] - 2
    for patch in range(count):
        for y in range(rows):
            row_gain = (8 / 7 if y == 0 or y == rows - 1 else 1.0) / CELL**2
            for x in range(columns):
                gain = float32(row_gain * (8 / 7 if x == 0 or x == columns - 1 else 1.0))
                cell = np.uint64((patch * rows + y) * columns + x)
                for turn in range(_DIRECTIONS):
                    planes[turn, cell] = votes[patch, y + 1, x + 1, turn] * gain


@kernel
def _fold(planes: np.ndarray, energy: np.ndarray) -> None:
    """Add opposite directions into the next nine planes, and sum their squares."""
    for turn in range(9):
        forward, backward, both = planes[turn], planes[turn + 9], planes[turn + _DIRECTIONS]
        for i in range(len(energy)):
            both[i] = forward[i] + backward[i]
            energy[i] += both[i] * both[i]


@kernel
def _block_factors(energy: np.ndarray, blocks: np.ndarray, factors: np.ndarray) -> None:
    """Give each cell the inverse norms of the four 2x2 blocks that it lies in."""
    count, rows, columns = energy.shape
    for patch in range(count):
        for y in range(rows - 1):
            upper, lower = energy[patch, y], energy[patch, y + 1]
            for x in range(columns - 1):
                total = upper[x] + upper[x + 1] + lower[x] + lower[x + 1]
                blocks[y, x] = float32(1) / math.sqrt(total + float32(1e-4 / 1024))
        for y in range(rows):
            above, below = blocks[max(y - 1, 0)], blocks[min(y, rows - 2)]
            for x in range(columns):
                before, after = max(x - 1, 0), min(x, columns - 2)
                factors[0, patch, y, x] = below[after]
                factors[1, patch, y, x] = above[after]
                factors[2, patch, y, x] = below[before]
                factors[3, patch, y, x] = above[before]


@kernel
def _normalise(planes: np.ndarray, factors: np.ndarray) -> None:
    cells = planes.shape[1]
    for block in range(4):
        texture, factor = planes[ORIENTED_CHANNELS + block], factors[block]
        for i in range(cells):
            texture[i] = 0
        for turn in range(_DIRECTIONS):
            plane = planes[turn]
            for i in range(cells):
                texture[i] += float32(0.2357) * min(plane[i] * factor[i], _CLIP)
    for channel in range(ORIENTED_CHANNELS):
        plane = planes[channel]
        for i in range(cells):
            total = float32(0)
            for block in range(4):
                total += min(plane[i] * factors[block, i], _CLIP)
            plane[i] = float32(0.5) * total
