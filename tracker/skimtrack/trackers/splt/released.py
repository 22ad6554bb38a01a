"""The loop of the authors' released code: the regressor chooses, and the verifier checks."""

from dataclasses import replace

import numpy as np

from skimtrack.boxes import box_around, centre_of, iou
from skimtrack.trackers.base import Result
from skimtrack.trackers.search import Candidate
from skimtrack.trackers.splt.loop import LOST_SCORE, Loop

SAME_PLACE = 0.4
WORTH_VERIFYING, SURE_SCORE = 0.6, 0.7
SKIM_LENIENCY = 0.05  # A skimmed box passes at cosine 0.60 when others need 0.65.
IDENTICAL = 0.99


class ReleasedLoop(Loop):
    def step(self, frame: np.ndarray) -> Result:
        chosen = self._local(frame)
        nearby = chosen
        if chosen.score < LOST_SCORE and not self._passes(chosen):
            chosen = self._at_centre(frame) or chosen
        if chosen.score < LOST_SCORE:
            chosen = self._skimmed(frame) or chosen

        if chosen.score < LOST_SCORE:
            self.box = box_around(*centre_of(chosen.box), *self.box[2:])
        elif chosen is nearby:
            self.follow(chosen)
        else:
            self.box = chosen.box
        (x, y, w, h), (width, height) = self.box, self.search.frame_size
        self.box = max(0, min(x, width - w)), max(0, min(y, height - h)), w, h

        if (chosen.score > SURE_SCORE and self._passes(chosen)) or chosen.cosine > IDENTICAL:
            return Result(self.box, 0.99, True)
        if chosen.score < LOST_SCORE and not self._passes(chosen):
            return Result(self.box, 0.0, False)
        return Result(self.box, chosen.score, True)

    def _passes(self, candidate: Candidate, leniency: float = 0.0) -> bool:
        return candidate.cosine > self.settings.threshold - leniency

    def _verified(self, frame: np.ndarray, proposals: list[Candidate]) -> list[Candidate]:
        """Return the plausible proposals that pass the verifier, most similar first."""
        checked = self.search.verify(frame, [one for one in proposals if one.score > LOST_SCORE])
        return sorted(filter(self._passes, checked), key=lambda one: -one.cosine)

    def _first_in_place(self, candidates: list[Candidate]) -> Candidate:
        in_place = (one for one in candidates if iou(one.box, self.box) > SAME_PLACE)
        return next(in_place, candidates[0])

    def _local(self, frame: np.ndarray) -> Candidate:
        proposals = self.search.near(frame, self.box)
        (chosen,) = self.search.verify(frame, [self._first_in_place(proposals)])
        if self._passes(chosen):
            return chosen
        passed = self._verified(frame, proposals)
        return self._first_in_place(passed) if passed else replace(chosen, cosine=-1.0)

    def _at_centre(self, frame: np.ndarray) -> Candidate | None:
        first, (width, height) = np.array(self.search.first_box[2:]), self.search.frame_size
        for size in (self.box[2:], first, first / 2, first * 2):
            proposals = self.search.around(frame, box_around(width / 2, height / 2, *size))
            if proposals[0].score <= WORTH_VERIFYING:
                continue
            (top,) = self.search.verify(frame, proposals[:1])
            if self._passes(top):
                return top
            passed = self._verified(frame, proposals)
            if passed and passed[0].score > SURE_SCORE:
                return passed[0]
        return None

    def _skimmed(self, frame: np.ndarray) -> Candidate | None:
        spots = self.search.skim(frame, self.settings.k + 1)
        count = self.settings.k if self.search.skimmer else len(spots)
        tops = [self.search.around(frame, spot, 1)[0] for spot in spots[:count]]
        best = max(tops, key=lambda one: one.score)
        if best.score <= SURE_SCORE:
            return None
        (best,) = self.search.verify(frame, [best])
        if not self._passes(best, SKIM_LENIENCY) and len(spots) > count:
            (best,) = self.search.verify(frame, self.search.around(frame, spots[count], 1))
        return best if self._passes(best, SKIM_LENIENCY) else None
