import math

import numpy as np

from skimtrack.boxes import Box, as_box, centre_of
from skimtrack.bundle import Bundle
from skimtrack.trackers.base import Result, Tracker
from skimtrack.trackers.fused.carrier import Carrier
from skimtrack.trackers.fused.correction import BoxCorrection
from skimtrack.trackers.fused.memory import Memory
from skimtrack.trackers.fused.settings import FusedSettings
from skimtrack.trackers.search import Candidate, Search
from skimtrack.trackers.search_settings import probability

# Belief and evidence are log odds.
_FIRST_BELIEF = 4.0
_CLEAR_LEAD = 2.0
_COSINE_WEIGHT = 2.0  # Against the logarithm of a nearby proposal's rank.
_VELOCITY_RATE = 0.3
_PATIENCE = 3  # Doubtful frames before the first skim, and between skims while still present.


class Fused(Tracker):
    Settings = FusedSettings
    needs_bundle = True
    settings: FusedSettings

    def __init__(self, settings: FusedSettings, bundle: Bundle) -> None:
        super().__init__(settings, bundle)
        self._search = Search(settings, bundle, self.calls)

    def _start(self, frame: np.ndarray, box: Box) -> None:
        search, settings = self._search, self.settings
        search.start(frame, box)
        self._corrected = BoxCorrection(search, frame, box, settings.box_correction)
        self._memory = Memory(search, settings)
        self._carrier = Carrier(frame, box, settings)
        self._settle(box, _FIRST_BELIEF)
        self.calls.clear()

    def _settle(self, box: Box, belief: float) -> None:
        self._box, self._belief = box, belief
        self._velocity, self._doubtful_frames = np.zeros(2), 0

    def _step(self, frame: np.ndarray) -> Result:
        if carried := self._carrier.carry(frame, self._box):
            self._move(carried)
            return self._result()

        settings = self.settings
        seen = self._search.verify(frame, self._search.near(frame, self._expected()))
        best = max(seen, key=lambda one: one.rank * math.exp(_COSINE_WEIGHT * one.cosine))
        evidence = self._evidence(best)
        # One weak frame proves little, but a collapse is believed at once.
        self._belief = min((self._belief + evidence) / 2, evidence + _CLEAR_LEAD)
        if self._time_to_skim() and self._jump(frame, evidence):
            return self._result()

        self._move(settings.eased(self._box, self._corrected(best.box), best.score))
        if probability(min(self._belief, evidence)) > settings.learn_above:
            self._memory.learn(frame, self._box, best.look)
            self._carrier.take_over(frame, self._box)
        return self._result()

    def _expected(self) -> Box:
        shift = np.pad(self.settings.momentum * self._velocity, (0, 2))
        return self._search.bounded(as_box(self._box + shift))

    def _move(self, box: Box) -> None:
        box = self._search.bounded(box)
        moved = np.subtract(centre_of(box), centre_of(self._box))
        self._box = box
        self._velocity += _VELOCITY_RATE * (moved - self._velocity)

    def _time_to_skim(self) -> bool:
        confidence = probability(self._belief)
        doubtful = confidence < self.settings.skim_below
        self._doubtful_frames = self._doubtful_frames + 1 if doubtful else 0
        absent = confidence <= self.settings.present_above
        return doubtful and (absent or self._doubtful_frames % (_PATIENCE + 1) == 0)

    def _jump(self, frame: np.ndarray, nearby_evidence: float) -> bool:
        """Skim the next part of the frame, and move there for a sure and clearly better find."""
        search = self._search
        spots = search.skim(frame, self.settings.k)
        finds = search.verify(frame, [search.around(frame, spot, 1)[0] for spot in spots])
        rival = max(finds, key=self._evidence)
        evidence = self._evidence(rival)
        sure = probability(evidence) > self.settings.jump_above
        if jumps := sure and evidence > nearby_evidence + _CLEAR_LEAD:
            self._settle(search.bounded(self._corrected(rival.box)), evidence)
        return jumps

    def _evidence(self, candidate: Candidate) -> float:
        return self.settings.evidence(candidate.score, candidate.cosine)

    def _result(self) -> Result:
        confidence = probability(self._belief)
        return Result(self._box, confidence, confidence > self.settings.present_above)
