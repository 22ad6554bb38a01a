"""Real-input Fourier transforms in float32, as products with precomputed matrices.

At a few dozen cells a side that is faster than an FFT, as fast at prime sides, and the Hann
window and any interpolation are folded into the matrices for nothing. A 2-D spectrum keeps the
rows of non-negative frequency, as `numpy.fft.rfft2(..., axes=(-1, -2))` does.
"""

import numpy as np


def waves(length: int, positions: np.ndarray, half: bool) -> np.ndarray:
    """Return the (positions, frequencies) matrix of the forward transform."""
    frequencies = np.fft.rfftfreq(length) if half else np.fft.fftfreq(length)
    return np.exp(-2j * np.pi * np.outer(positions, frequencies))


def forward_matrix(window: np.ndarray) -> np.ndarray:
    """Return M such that `(signal @ M).view(complex64)` is the `rfft` of `signal * window`."""
    matrix = window[:, None] * waves(len(window), np.arange(len(window)), half=True)
    return matrix.astype(np.complex64).view(np.float32)


def inverse_matrix(length: int, positions: np.ndarray, half: bool) -> np.ndarray:
    """Return M such that `(M @ spectrum).real` is the signal at `positions`, whole or not."""
    matrix = waves(length, positions, half).conj() / length
    if half:
        matrix[:, 1 : (length + 1) // 2] *= 2  # Each stands for its mirror image too.
    return matrix.astype(np.complex64)


def gaussian_spectrum(length: int, sigma: float, half: bool) -> np.ndarray:
    """Return the transform, which is real, of a Gaussian that peaks at 0 and wraps around."""
    shifts = np.fft.fftfreq(length, 1 / length)
    gaussian = np.exp(-0.5 * (shifts / sigma) ** 2)
    return (gaussian @ waves(length, shifts, half)).real.astype(np.float32)


class Transform:
    """The 2-D transform of real (..., rows, columns) arrays, by default after a Hann window."""

    def __init__(self, rows: int, columns: int, hann: bool = True) -> None:
        window = np.hanning if hann else np.ones
        self._shape = rows, columns
        self._down = np.ascontiguousarray(forward_matrix(window(rows)).T)
        across = window(columns)[:, None] * waves(columns, np.arange(columns), half=False)
        self._across = np.vstack([across, 1j * across]).astype(np.complex64).view(np.float32)

    def __call__(self, signal: np.ndarray) -> np.ndarray:
        # Rows of real parts alternate with rows of imaginary parts; each pair becomes one row.
        halfway = (self._down @ signal).reshape(*signal.shape[:-2], -1, len(self._across))
        return (halfway @ self._across).view(np.complex64)

    def gaussian(self, sigma: float) -> np.ndarray:
        rows, columns = self._shape
        return np.outer(
            gaussian_spectrum(rows, sigma, half=True), gaussian_spectrum(columns, sigma, half=False)
        )


class Inverse:
    """Reads the signal of a 2-D spectrum through an `inverse_matrix` for each axis."""

    def __init__(self, down: np.ndarray, across: np.ndarray) -> None:
        self._down = down.astype(np.complex64)
        # Only the real part of the last product is wanted, which is a product of real matrices.
        self._across = np.ascontiguousarray(across.conj().astype(np.complex64).view(np.float32).T)

    def __call__(self, spectrum: np.ndarray) -> np.ndarray:
        return (self._down @ spectrum).view(np.float32) @ self._across
