"""The three things that SPLT's networks can do to a frame: regress, verify and skim."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from skimtrack.boxes import Box, as_box, box_around
from skimtrack.bundle import Bundle
from skimtrack.candidates import shortlist, smoothness
from skimtrack.crops import CropSpec
from skimtrack.networks import Regressor, Skimmer, Verifier
from skimtrack.trackers.search_settings import SearchSettings
from skimtrack.windows import Tiling, best_spots, show_something

SMALLEST_SIDE = 2.0
# The windows that are searched when there is no skimmer to define them.
PAPER_WINDOW, PAPER_TILING = CropSpec(256, 2.4, "square"), Tiling(0.5, fitted=True)


@dataclass(frozen=True)
class Candidate:
    box: Box
    score: float
    cosine: float = -1.0  # Until it is verified.
    look: np.ndarray = field(default_factory=lambda: np.empty(0), compare=False)  # Its embedding.
    rank: float = 0.0  # The score, lowered for a sudden change of place or size.


class Search:
    """Knows the target by its `template` and `identity`: the first frame's, unless replaced."""

    def __init__(
        self,
        settings: SearchSettings,
        bundle: Bundle,
        calls: Counter[str],
        verifies: bool = True,
        skims: bool = True,
    ) -> None:
        self.settings, self.calls = settings, calls
        self.regressor = Regressor(bundle)
        self.verifier = Verifier(bundle) if verifies else None
        self.skimmer = Skimmer(bundle) if skims else None

    def start(self, frame: np.ndarray, box: Box) -> None:
        self.first_box = box
        self.frame_size = frame.shape[1], frame.shape[0]
        self.template = self.regressor.embed(frame, box)
        if self.verifier:
            self.identity = self.verifier.embed(frame, [box])[0]
        if self.skimmer:
            self._glimpse = self.skimmer.embed(frame, box)
        self._next_window = 0
        self.expect_size(box)

    def expect_size(self, seen: Box) -> None:
        """Skim for a target between its first size and this one, as `size_memory` says."""
        (_, _, width, height), memory = self.first_box, self.settings.size_memory
        zoom = (seen[2] * seen[3] / (width * height)) ** (memory / 2)
        self._expected: Box = 0, 0, width * zoom, height * zoom

    def _windows(self) -> np.ndarray:
        if self.skimmer is None:
            return PAPER_TILING.cover(self.frame_size, PAPER_WINDOW.region(self._expected)[2])
        side = self.skimmer.search.region(self._expected)[2]
        return self.skimmer.tiling.cover(self.frame_size, side)

    def near(self, frame: np.ndarray, box: Box, limit: int | None = None) -> list[Candidate]:
        """Return the proposals around the last box, best first, favouring small changes."""
        boxes, scores = self._regress(frame, box)
        settings, region = self.settings, self.regressor.search.region(box)
        ranks = scores * smoothness(boxes, box, region, settings.window, settings.scale_penalty)
        return self._shortlist(boxes, scores, ranks, limit)

    def around(self, frame: np.ndarray, box: Box, limit: int | None = None) -> list[Candidate]:
        """Return the proposals around a guess, best first."""
        boxes, scores = self._regress(frame, box)
        return self._shortlist(boxes, scores, scores, limit)

    def verify(self, frame: np.ndarray, candidates: Sequence[Candidate]) -> list[Candidate]:
        assert self.verifier is not None
        if not candidates:
            return []
        self.calls["verifier"] += len(candidates)
        looks = self.verifier.embed(frame, [one.box for one in candidates])
        return [
            replace(one, cosine=float(look @ self.identity), look=look)
            for one, look in zip(candidates, looks, strict=True)
        ]

    def skim(self, frame: np.ndarray, count: int) -> list[Box]:
        """Return where to regress, best first: `count` spots or, with no skimmer, every window.

        A frame with more than `windows_per_frame` windows is covered over several calls.
        Blank windows are passed over.
        """
        windows = self._windows()
        turn = np.roll(np.arange(len(windows)), -self._next_window)
        worthwhile = show_something(frame, windows)[turn]
        turn = (turn[worthwhile] if worthwhile.any() else turn[:1])[
            : self.settings.windows_per_frame
        ]
        windows, self._next_window = windows[turn], turn[-1] + 1
        if self.skimmer is None:
            centres = windows[:, :2] + windows[:, 2:] / 2
            return [box_around(x, y, *self._expected[2:]) for x, y in centres.tolist()]
        self.calls["skimmer"] += len(windows)
        scores = self.skimmer.score(frame, self._glimpse, windows)
        return [as_box(spot) for spot in best_spots(windows, scores, self._expected, count)[0]]

    def _regress(self, frame: np.ndarray, around: Box) -> tuple[np.ndarray, np.ndarray]:
        self.calls["regressor"] += 1
        return self.regressor.propose(frame, self.template, around)

    def _shortlist(
        self, boxes: np.ndarray, scores: np.ndarray, ranks: np.ndarray, limit: int | None
    ) -> list[Candidate]:
        worthwhile = scores >= self.settings.min_score
        worthwhile[ranks.argmax()] = True
        boxes, scores, ranks = boxes[worthwhile], scores[worthwhile], ranks[worthwhile]
        kept = shortlist(boxes, ranks, limit or self.settings.proposals)
        return [
            Candidate(self.bounded(as_box(boxes[i])), float(scores[i]), rank=float(ranks[i]))
            for i in kept
        ]

    def bounded(self, box: Box) -> Box:
        """Keep the centre in the frame and the size sane, so that no run of errors escapes."""
        width, height = self.frame_size
        x, y, w, h = box
        return box_around(
            min(max(x + w / 2, 0), width),
            min(max(y + h / 2, 0), height),
            min(max(w, SMALLEST_SIDE), max(width, self.first_box[2])),
            min(max(h, SMALLEST_SIDE), max(height, self.first_box[3])),
        )
