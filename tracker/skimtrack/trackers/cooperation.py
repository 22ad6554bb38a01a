"""The ways in which RCT's filter and network find the target together."""

from dataclasses import replace
from itertools import cycle

import numpy as np

from skimtrack.boxes import Box
from skimtrack.filters.locator import Locator, Response, peak_of
from skimtrack.filters.patches import scaled
from skimtrack.filters.scale import zoom_limits
from skimtrack.filters.switch import Switch
from skimtrack.trackers.guides import SamplingGuide, SiameseGuide

# The network disagrees when its belief at the filter's peak is this far below its best.
_DISAGREEMENT = 0.15
# A filter sees poorly beyond this share of its map's side from the middle.
_CLEAR_SIGHT = 0.2
_SIZE_RATE = 0.5


class Relay:
    """As published: in the frame after the switch fires, the network moves the box first."""

    def __init__(
        self, locator: Locator, guide: SiameseGuide | SamplingGuide, switch: Switch
    ) -> None:
        self._locator, self._guide, self._switch = locator, guide, switch
        self._switched_on = True

    def locate(self, frame: np.ndarray, box: Box) -> Response:
        if self._switched_on:
            box = self._guide.move(frame, box)
        response = self._locator.locate(frame, box)
        self._switched_on = self._switch.fires(response)
        return response


class SizeCheck:
    """Has the network judge the size every `period` frames, if the filter scores under `below`.

    The scale filter learns its own mistakes, so it falls behind a target that turns or bends.
    """

    def __init__(self, guide: SiameseGuide, below: float, period: int) -> None:
        self._guide, self._below, self._turns = guide, below, cycle(range(1, period + 1))
        self._period = period

    def __call__(self, frame: np.ndarray, box: Box, score: float) -> Box:
        if next(self._turns) < self._period or score >= self._below:
            return box
        least, most = zoom_limits(frame, box)
        return scaled(box, min(max(self._guide.zoom(frame, box) ** _SIZE_RATE, least), most))


class Merge:
    """The network's belief, times `weight`, is added to the filter's response when in doubt.

    A filter that has latched on to the background responds sharply, so the switch stays quiet.
    The network therefore also looks every `period` frames, and for as long as it disagrees.
    """

    def __init__(
        self, locator: Locator, guide: SiameseGuide, switch: Switch, weight: float, period: int
    ) -> None:
        self._locator, self._guide, self._switch = locator, guide, switch
        self._weight, self._period = weight, period
        self._frames_to_wait = 0

    def locate(self, frame: np.ndarray, box: Box) -> Response:
        own = self._locator.locate(frame, box)
        self._frames_to_wait -= 1
        if not self._switch.fires(own) and self._frames_to_wait > 0:
            return own

        belief = self._guide.belief(frame, box)
        support = belief.values_at(own)
        agreed = support[own.peak] >= belief.score - _DISAGREEMENT
        self._frames_to_wait = self._period if agreed else 0

        choices = [self._merged(own, support)]
        cells_away = np.subtract(belief.box[:2], box[:2]) / own.step
        if (np.abs(cells_away) > _CLEAR_SIGHT * np.array(own.values.shape[::-1])).any():
            there = self._locator.locate(frame, belief.box)
            choices.append(self._merged(there, belief.values_at(there)))
        return max(choices, key=lambda choice: choice[0])[1]

    def _merged(self, response: Response, support: np.ndarray) -> tuple[float, Response]:
        """Return the height of the sum's peak, and the filter's response with that as its peak."""
        total = response.values + self._weight * support
        peak = peak_of(total)
        return total[peak], replace(response, peak=peak)
