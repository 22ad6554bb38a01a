"""Slow float64 versions of the filters' parts, written straight from their definitions."""

import itertools
import math

import numpy as np


def fhog(image):
    """Return (31, H/4, W/4) features of an (H, W, 3) image."""
    dy, dx = np.gradient(image.astype(float), axis=(0, 1))
    rows, columns = image.shape[0] // 4, image.shape[1] // 4
    signed = np.zeros((18, rows, columns))
    for y, x in np.ndindex(image.shape[:2]):
        colour = np.argmax(dx[y, x] ** 2 + dy[y, x] ** 2)
        across, down = dx[y, x, colour], dy[y, x, colour]
        # Straight up or down lies between two bins, and goes to the one nearer to 0 degrees.
        turn = round(math.degrees(math.atan2(down, across + 1e-9)) / 20) % 18
        shares = [
            np.maximum(0, 1 - np.abs((pixel + 0.5) / 4 - 0.5 - np.arange(cells)))
            for pixel, cells in ((y, rows), (x, columns))
        ]
        signed[turn] += np.outer(*shares) * math.hypot(across, down) / 16
    signed[:, [0, -1]] *= 8 / 7
    signed[:, :, [0, -1]] *= 8 / 7

    unsigned = signed[:9] + signed[9:]
    energy = (unsigned**2).sum(0)
    features = np.zeros((31, rows, columns))
    for y, x in np.ndindex(rows, columns):
        for block, (left, top) in enumerate(itertools.product((x, x - 1), (y, y - 1))):
            top, left = np.clip(top, 0, rows - 2), np.clip(left, 0, columns - 2)
            norm = math.sqrt(energy[top : top + 2, left : left + 2].sum() + 1e-4 / 1024)
            clipped = np.minimum(np.append(signed[:, y, x], unsigned[:, y, x]) / norm, 0.2)
            features[:27, y, x] += 0.5 * clipped
            features[27 + block, y, x] = 0.2357 * clipped[:18].sum()
    return features


def hann(features):
    return features * np.outer(np.hanning(features.shape[1]), np.hanning(features.shape[2]))


def wrapped_gaussian(rows, columns, sigma):
    y, x = (np.minimum(np.arange(n), n - np.arange(n)) for n in (rows, columns))
    return np.exp(-(y[:, None] ** 2 + x**2) / (2 * sigma**2))


def all_shifts(features):
    """Return one row for each cyclic shift of (C, H, W) features."""
    shifts = np.ndindex(features.shape[1:])
    return np.array([np.roll(features, (-y, -x), (1, 2)).ravel() for y, x in shifts])


def kernel_ridge(kernel, first, second, label, regulariser):
    """Regress `label` on the shifts of `first`, without transforms; answer for `second`'s."""
    known, asked = all_shifts(first), all_shifts(second)
    gram = kernel(known, known) + regulariser * np.eye(len(known))
    return (kernel(asked, known) @ np.linalg.solve(gram, label.ravel())).reshape(label.shape)


def colour_histogram(pixels):
    counts, _ = np.histogramdd(pixels.reshape(-1, 3), bins=32, range=[(0, 256)] * 3)
    return counts / counts.sum()
