"""What `fused` adds to the parts that it shares with the other trackers."""

from types import SimpleNamespace

import numpy as np
import pytest
from tracking_scenes import BOX, boxes_of, follow, scene, walk

import skimtrack
from skimtrack.boxes import iou
from skimtrack.trackers.fused.correction import BoxCorrection
from skimtrack.trackers.fused.memory import Memory
from skimtrack.trackers.fused.settings import FusedSettings
from skimtrack.trackers.search import Candidate


def test_the_filter_carries_easy_frames_without_losing_the_target():
    truth, tracker = walk(31), skimtrack.create("fused")
    results = follow(tracker, map(scene, truth))
    assert iou(boxes_of(results), truth[1:]).min() > 0.7
    assert 8 <= tracker.calls["regressor"] <= 12
    assert tracker.calls["skimmer"] == 0


def test_no_frame_skims_more_than_its_share_of_windows():
    tracker, small = skimtrack.create("fused"), (40, 40, 20, 24)
    tracker.init(scene(small, (640, 480)), small)
    for frames in range(1, 6):
        assert not tracker.update(scene(None, (640, 480))).present
        assert tracker.calls["skimmer"] == frames * tracker.settings.windows_per_frame


def test_a_long_absence_teaches_nothing():
    returns = []
    for length in 5, 60:
        frames = [scene()] * 5 + [scene(None)] * length + [scene()] * 8
        returns.append(follow(skimtrack.create("fused"), frames)[-1])
    assert iou(boxes_of(returns), BOX).min() > 0.75
    assert returns[1].score == pytest.approx(returns[0].score, abs=0.05)


def always_finding(box):
    return SimpleNamespace(near=lambda *_: [Candidate(box, 0.9)])


def test_the_first_frames_error_is_taken_off_later_boxes_in_proportion():
    # The regressor takes in a hat, a quarter of the height, that the user left out.
    correct = BoxCorrection(always_finding((10, 0, 20, 40)), None, (10, 10, 20, 30), share=1)
    assert correct((100, 100, 40, 80)) == pytest.approx((100, 120, 40, 60))


def test_a_first_find_that_is_another_object_corrects_nothing():
    correct = BoxCorrection(always_finding((40, 0, 20, 40)), None, (10, 10, 20, 30), share=1)
    assert correct(BOX) == pytest.approx(BOX)


def test_the_first_frame_keeps_its_share_of_the_identity_however_much_is_learnt():
    first, recent = np.eye(2)
    search = SimpleNamespace(template=first, identity=first, expect_size=lambda _: None)
    memory = Memory(search, FusedSettings(template_memory=0, identity_memory=0.25))
    for _ in range(200):
        memory.learn(None, BOX, recent)
    assert search.identity == pytest.approx([0.75, 0.25], abs=1e-3)


def test_a_target_that_jumps_across_the_frame_is_found_at_once():
    here, there = (20, 20, 40, 48), (560, 400, 40, 48)
    tracker = skimtrack.create("fused", windows_per_frame=100)
    tracker.init(scene(here, (640, 480)), here)
    found = [tracker.update(scene(there, (640, 480))) for _ in range(2)][-1]
    assert found.present and iou(found.box, there) > 0.5
