"""Each protocol on cases small enough to work out by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_clips import follower, make_clip, play, score_scripts

from evaluation.plans import perturbed_boxes, temporal_starts
from evaluation.protocols import choose_protocol
from evaluation.redetection import redetection_clip


def test_the_twelve_spatial_starts():
    expected = [
        *([17, 30, 30, 25], [23, 30, 30, 25], [20, 27, 30, 25], [20, 33, 30, 25]),
        *([17, 27.5, 33, 27.5], [20, 27.5, 33, 27.5], [17, 30, 33, 27.5], [20, 30, 33, 27.5]),
        *([23, 32.5, 24, 20], [21.5, 31.25, 27, 22.5], [18.5, 28.75, 33, 27.5], [17, 27.5, 36, 30]),
    ]
    np.testing.assert_allclose(perturbed_boxes(np.array([20, 30, 30, 25]), (128, 96)), expected)


@given(st.integers(-19, 127), st.integers(-19, 95))
def test_spatial_starts_always_show_some_of_the_frame(x, y):
    boxes = perturbed_boxes(np.array([x, y, 20, 20]), (128, 96))
    assert (boxes[:, :2] < (128, 96)).all()
    assert (boxes[:, :2] + boxes[:, 2:] > 0).all()
    assert (boxes[:, 2:] > 0).all()


def test_temporal_starts_are_even_and_leave_twenty_frames():
    assert temporal_starts(np.ones(115, bool)) == list(range(0, 96, 5))
    assert temporal_starts(np.ones(7, bool)) == [0]
    assert temporal_starts(np.arange(25) != 2) == [0, 1, 3, 4, 5]


def test_temporal_runs_are_pooled_by_frame():
    clip = make_clip(count=22)
    card = score_scripts("tre", {clip: follower(clip, lost=[1, 10])})
    # The runs have 22, 21 and 20 frames. Only the first is asked about frame 1.
    assert card.scores["op"] == pytest.approx(1 - 4 / 63)


def test_a_failure_restarts_five_frames_on_or_when_the_target_is_back():
    clip = make_clip(count=24, absent=[16, 17])
    (run,) = play("vot", clip, follower(clip, lost=[3, 11, 22]))
    assert "".join(map(str, run.states)) == "133200001332000000133320"


def test_normalised_precision_divides_by_the_true_size():
    clip = make_clip(count=10, absent=[4, 5])
    scores = score_scripts("lasot", {clip: follower(clip, shift=7.65)}).scores
    # 7.65 / 30 passes 25 of the 51 thresholds. The first frame passes all.
    assert scores["norm_precision"] == pytest.approx(1 / 8)
    assert scores["norm_precision_auc"] == pytest.approx((1 + 7 * 25 / 51) / 8)
    assert scores["precision"] == 1


def test_oxuva_pools_the_labelled_frames_after_the_first():
    labelled = np.arange(21) % 2 == 0
    clip = make_clip("a", 21, absent=[14, 16, 18, 20], labelled=labelled)
    other = make_clip("b", 5)

    def script(frame):
        box = np.add(clip.truth[min(frame, 12)], (15 * (frame == 4), 0, 0, 0))
        return box, 1, frame not in (2, 3, 14)

    scores = score_scripts("oxuva", {clip: script, other: follower(other)}).scores
    assert (scores["tpr"], scores["tnr"]) == pytest.approx((8 / 10, 1 / 4))
    assert scores["max_gm"] == pytest.approx(math.sqrt(0.8 / 3))


def test_the_redetection_clip_moves_the_target_to_the_far_corner():
    source = make_clip()
    first, clip = next(source.frames()), redetection_clip(source)
    frames = list(clip.frames())
    assert (len(frames), clip.size) == (200, (384, 288))
    np.testing.assert_array_equal(frames[4][:96, :128], first)
    assert frames[4].sum() == first.sum()
    assert clip.truth[[4, 5, 199]].tolist() == [[20, 30, 30, 20], *[[339, 248, 30, 20]] * 2]
    np.testing.assert_allclose(frames[5][248:268, 339:369], first[30:50, 20:50], rtol=0.07)
    assert frames[5].sum() == frames[5][-59:, -59:].sum()


def test_redetection_averages_over_the_recovered_sequences():
    clips = [make_clip(name) for name in "abc"]
    lost = [(), (5, 6, 7), range(5, 24)]
    scripts = {clip: follower(clip, lost=frames) for clip, frames in zip(clips, lost, strict=True)}
    scores = score_scripts("redetection", scripts).scores
    assert (scores["success"], scores["frames"]) == pytest.approx((2 / 3, 2))


def test_attributes_select_sequences_and_tags_select_frames():
    dark = make_clip("a", 10, attributes=frozenset({"dark"}), tags={"blur": np.arange(10) >= 6})
    plain, seen = make_clip("b", 10), make_clip("c", 10, attributes=frozenset({"dark"}))
    scripts = {dark: follower(dark, lost=[1, 9]), plain: follower(plain), seen: follower(seen, 99)}
    card = score_scripts("ope", scripts, left_out=["c"])
    assert {name: row["op"] for name, row in card.by_attribute.items()} == pytest.approx(
        {"dark": 0.8, "blur (frames)": 0.75}
    )
    assert (card.scores["op"], card.with_seen["op"]) == pytest.approx((0.9, 1.9 / 3))
    assert card.by_sequence["c"]["op"] == pytest.approx(0.1)
    assert card.calls == {"search": 2}


def test_intervals_match_the_standard_error_over_sequences():
    clips = [make_clip(str(number), 12) for number in range(48)]
    scripts = {clip: follower(clip, lost=range(int(clip.name) % 12 + 1)) for clip in clips}
    card = score_scripts("ope", scripts)
    each = [scores["op"] for scores in card.by_sequence.values()]
    margin = 1.96 * np.std(each) / math.sqrt(48)
    assert card.intervals["op"] == pytest.approx(np.add(np.mean(each), [-margin, margin]), abs=0.01)


@pytest.mark.parametrize(
    ("layout", "expected"),
    [("uav123", "ope"), ("lasot", "lasot"), ("oxuva", "oxuva"), ("videos", "longterm")],
)
def test_the_protocol_follows_from_the_dataset(layout, expected):
    assert choose_protocol(None, [make_clip(format=layout)]).name == expected
