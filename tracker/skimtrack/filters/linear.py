"""The multi-channel linear correlation filter that finds both position and scale."""

import numpy as np

from skimtrack.filters.jit import kernel


class LinearFilter:
    """Ridge regression from all shifts of a sample to a label, solved per frequency.

    `label` is a real spectrum; samples are complex64 spectra with a leading channel axis.
    """

    def __init__(self, label: np.ndarray, regulariser: float, first: np.ndarray) -> None:
        self._label = label
        self._regulariser = np.float32(regulariser)
        self._template = np.zeros_like(first)
        self._power = np.zeros_like(label)
        self.learn(first, 1.0)

    def learn(self, sample: np.ndarray, rate: float) -> None:
        _blend(_floats(self._template), self._power.reshape(-1), _floats(sample), np.float32(rate))

    def respond(self, sample: np.ndarray) -> np.ndarray:
        """Return the spectrum of the response to each shift of `sample`."""
        return correlate(self._template, sample) * (self._label / (self._power + self._regulariser))


def correlate(template: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Return the sum over channels of `conj(template) * sample`."""
    total = np.zeros(sample.shape[1:], np.complex64)
    _correlate(_floats(template), _floats(sample), total.reshape(-1).view(np.float32))
    return total


def _floats(spectra: np.ndarray) -> np.ndarray:
    return spectra.reshape(len(spectra), -1).view(np.float32)


@kernel
def _blend(template: np.ndarray, power: np.ndarray, sample: np.ndarray, rate: float) -> None:
    old, new = template.reshape(-1), sample.reshape(-1)
    for i in range(len(old)):
        old[i] += rate * (new[i] - old[i])
    for i in range(len(power)):
        power[i] -= rate * power[i]
    for channel in range(len(sample)):
        z = sample[channel]
        for i in range(len(power)):
            power[i] += rate * (z[2 * i] * z[2 * i] + z[2 * i + 1] * z[2 * i + 1])


@kernel
def _correlate(template: np.ndarray, sample: np.ndarray, total: np.ndarray) -> None:
    for channel in range(len(sample)):
        x, z = template[channel], sample[channel]
        for i in range(len(total) // 2):
            real, imaginary = 2 * i, 2 * i + 1
            total[real] += x[real] * z[real] + x[imaginary] * z[imaginary]
            total[imaginary] += x[real] * z[imaginary] - x[imaginary] * z[real]
