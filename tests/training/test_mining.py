import numpy as np

from train.mining import Inspection, hard_triplets


def mined(overlaps, cosines, present=True, slack=0.0):
    """Return (positive, negative) by index; the last box is the truth when present."""
    boxes = np.arange(len(overlaps))[:, None] * np.ones(4)
    found = Inspection(boxes, np.array(overlaps), np.array(cosines), present)
    triplets = hard_triplets(found, 0.65, slack)
    return [(None if np.isnan(p[0]) else p[0], n[0]) for p, n in triplets]


def test_nothing_is_mined_when_the_verifier_is_right():
    assert mined([0.8, 0.1, 0.5, 1], [0.9, 0.6, 0.99, 0.8]) == []


def test_a_wrong_box_that_passes_is_paired_with_the_truth():
    assert mined([0.8, 0.1, 1], [0.9, 0.7, 0.9]) == [(2, 1)]


def test_a_good_box_that_fails_is_paired_with_the_nearest_wrong_one():
    assert mined([0.8, 0.1, 0.0, 1], [0.5, 0.2, 0.4, 0.9]) == [(0, 2)]


def test_a_wrong_box_that_beats_every_good_one_is_hard_even_below_the_threshold():
    assert mined([0.1, 1], [0.6, 0.3]) == [(1, 0), (1, 0)]


def test_only_the_three_worst_are_kept_even_without_the_target():
    worst = mined([0] * 5, [0.7, 0.9, 0.1, 0.8, 0.66], present=False)
    assert worst == [(None, 1), (None, 3), (None, 0)]


def test_slack_makes_a_near_miss_a_mistake():
    assert mined([0.1, 0.0, 1], [0.5, 0.4, 0.9], slack=0.2) == [(2, 0)]
