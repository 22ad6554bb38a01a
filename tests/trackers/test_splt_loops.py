"""SPLT's loops, against a stand-in for the networks that finds whatever a frame lists."""

import pytest

from skimtrack.boxes import centre_of
from skimtrack.trackers.search import Candidate
from skimtrack.trackers.splt.loop import RegressOnly, SkimAndRegress
from skimtrack.trackers.splt.paper import PaperLoop
from skimtrack.trackers.splt.released import ReleasedLoop
from skimtrack.trackers.splt.settings import SpltSettings
from skimtrack.trackers.splt.steady import SteadyLoop

HOME, BESIDE, FAR, MIDDLE = ((x, 100, 20, 20) for x in (100, 125, 900, 490))


class ListedSearch:
    first_box, frame_size, skimmer = HOME, (1000, 220), True

    def __init__(self, **settings):
        self.settings, self.skims = SpltSettings(**settings), 0

    def around(self, frame, box, limit=None):
        seen = [one for one in frame if abs(centre_of(one.box)[0] - centre_of(box)[0]) < 40]
        seen = sorted(seen, key=lambda one: -one.score) or [Candidate(box, 0.05)]
        return [Candidate(one.box, one.score) for one in seen[:limit]]

    near = around

    def expect_size(self, seen):
        self.expected = seen

    def verify(self, frame, candidates):
        cosines = {one.box: one.cosine for one in frame}
        return [Candidate(one.box, one.score, cosines.get(one.box, 0.0)) for one in candidates]

    def skim(self, frame, count):
        self.skims += 1
        return [one.box for one in frame][:count] or [HOME]


def run(kind, *frames, **settings):
    loop = kind(ListedSearch(**settings))
    return [loop.step([Candidate(*one) for one in frame]) for frame in frames], loop.search.skims


def test_the_paper_loop_takes_the_highest_cosine_and_skims_only_the_frame_after_a_loss():
    both, moved = [(HOME, 0.9, 0.7), (BESIDE, 0.4, 0.8)], [(FAR, 0.9, 0.9)]
    (first, lost, found), skims = run(PaperLoop, both, moved, moved)
    assert (first.box, first.score, first.present) == (BESIDE, 0.8, True)
    assert not lost.present
    assert (found.box, found.present, skims) == (FAR, True, 1)


def test_the_paper_loop_is_lost_at_the_threshold_itself():
    assert not run(PaperLoop, [(HOME, 0.9, 0.65)])[0][0].present
    assert run(PaperLoop, [(HOME, 0.9, 0.65)], threshold=0.6)[0][0].present


@pytest.mark.parametrize(
    ("frame", "box", "score", "skims"),
    [
        ([(HOME, 0.5, 0.7), (BESIDE, 0.9, 0.9)], HOME, 0.5, 0),  # Overlap comes first.
        ([(HOME, 0.5, 0.5), (BESIDE, 0.9, 0.9)], BESIDE, 0.99, 0),  # Unless verification fails.
        ([(HOME, 0.5, 0.5)], HOME, 0.5, 0),  # The regressor alone keeps it present.
        ([(MIDDLE, 0.65, 0.7)], MIDDLE, 0.65, 0),  # The frame's centre comes before skimming.
        ([(FAR, 0.8, 0.62)], FAR, 0.8, 1),  # A skimmed box passes at 0.6, in the same frame.
        ([(FAR, 0.8, 0.58)], HOME, 0.0, 1),
        ([(FAR, 0.69, 0.9)], HOME, 0.0, 1),
    ],
)
def test_the_released_loop(frame, box, score, skims):
    (result,), used = run(ReleasedLoop, frame)
    assert (result.box, result.score, result.present, used) == (box, score, score > 0, skims)


def test_the_steady_loop_skims_only_in_doubt_and_jumps_only_when_sure():
    (kept,), skims = run(SteadyLoop, [(HOME, 0.8, 0.7), (FAR, 0.9, 0.99)])
    assert (kept.box, kept.present, skims) == (HOME, True, 0)
    results, _ = run(SteadyLoop, *[[(FAR, 0.5, 0.5)]] * 9)
    assert (results[-1].box, results[-1].present) == (HOME, False)
    results, _ = run(SteadyLoop, *[[(FAR, 0.9, 0.9)]] * 3)
    assert (results[-1].box, results[-1].present) == (FAR, True)


def test_without_a_verifier_one_ablation_stays_local_and_the_other_never_does():
    frame = [(HOME, 0.5, 0.9), (FAR, 0.9, 0.0)]
    assert run(RegressOnly, frame)[0][0].box == HOME
    assert run(SkimAndRegress, frame)[0][0].box == FAR
