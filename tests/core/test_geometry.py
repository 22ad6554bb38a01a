import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skimtrack.boxes import iou, suppress
from skimtrack.candidates import smoothness
from skimtrack.crops import CropSpec, crop
from skimtrack.windows import MAX_WINDOWS, Tiling, best_spots, show_something

pixel_boxes = st.tuples(*[st.integers(0, 20)] * 2, *[st.integers(1, 20)] * 2)
specs = st.builds(
    CropSpec,
    st.integers(32, 128),
    st.floats(1.5, 4),
    st.sampled_from(["context", "square", "stretch"]),
)


def painted(box, shape=(40, 40)):
    x, y, w, h = box
    canvas = np.zeros(shape, bool)
    canvas[y : y + h, x : x + w] = True
    return canvas


@given(pixel_boxes, pixel_boxes)
def test_iou_equals_counting_pixels(first, second):
    a, b = painted(first), painted(second)
    assert iou(first, second) == pytest.approx((a & b).sum() / (a | b).sum())


def test_iou_with_an_absent_box_is_zero():
    assert iou([(0, 0, 4, 4)] * 2, [[np.nan] * 4, [0, 0, 0, 0]]).tolist() == [0, 0]


@given(st.lists(pixel_boxes, min_size=1, max_size=30), st.integers(1, 10))
def test_suppression_equals_the_plain_loop(boxes, limit):
    scores = np.random.default_rng(len(boxes)).random(len(boxes))
    kept = []
    for i in sorted(range(len(boxes)), key=lambda i: -scores[i]):
        if all(iou(boxes[i], boxes[j]) <= 0.5 for j in kept):
            kept.append(i)
    assert suppress(np.array(boxes), scores, 0.5, limit).tolist() == kept[:limit]


def test_regions_worked_by_hand():
    box = (10, 20, 20, 60)  # Margin 40, so the context side is sqrt(60 * 100).
    side = 2 * 6000**0.5
    assert CropSpec(8, 2).region(box) == pytest.approx((20 - side / 2, 50 - side / 2, side, side))
    assert CropSpec(8, 2, "square").region(box) == (-20, 10, 80, 80)
    assert CropSpec(8, 4, "stretch").region(box) == (-20, -70, 80, 240)


@given(specs, st.tuples(*[st.integers(2, 10)] * 2, *[st.integers(14, 26)] * 2))
def test_a_target_lands_in_the_crop_where_its_box_says(spec, box):
    frame = np.dstack([painted(box).astype(np.uint8) * 255] * 3)
    region = spec.region(box)
    mapped = spec.to_crop(np.array(box), region)
    weight = crop(frame, region, (spec.size, spec.size), fill=0)[..., 0] / 255
    line = np.arange(spec.size) + 0.5
    centre = np.array([weight.sum(0) @ line, weight.sum(1) @ line]) / weight.sum()
    assert centre == pytest.approx(mapped[:2] + mapped[2:] / 2, abs=0.1)
    assert spec.to_frame(mapped, region) == pytest.approx(box)


def test_outside_the_frame_is_the_mean_colour_or_the_fill():
    frame = np.full((30, 30, 3), (10, 20, 30), np.uint8)
    assert (crop(frame, (-50, -50, 10, 10), (4, 4)) == (10, 20, 30)).all()
    assert (crop(frame, (-50, -50, 10, 10), (4, 4), fill=128) == 128).all()


@given(st.integers(8, 4000), st.integers(8, 4000), st.floats(0.5, 5000), st.booleans())
def test_windows_leave_no_gaps_and_stay_few(width, height, side, fitted):
    windows = Tiling(0.5 if fitted else 0.125, fitted).cover((width, height), side)
    points = np.random.default_rng(0).random((200, 1, 2)) * (width, height)
    inside = (points >= windows[:, :2]) & (points <= windows[:, :2] + windows[:, 2:])
    assert inside.all(2).any(1).all()
    assert len(windows) <= MAX_WINDOWS


def test_the_papers_windows_worked_by_hand():
    # c = 120 fits 5 times across and 4 down; at half steps that is 9 by 7 windows of 128 x 120.
    windows = Tiling(0.5, fitted=True).cover((640, 480), 2.4 * 50)
    assert len(windows) == 63
    assert windows[1].tolist() == [64, 0, 128, 120]
    assert windows[-1].tolist() == [512, 360, 128, 120]


def test_only_windows_with_contrast_show_something():
    frame = np.full((200, 400, 3), 30, np.uint8)
    windows = Tiling(0).cover((400, 200), 100)
    assert not show_something(frame, windows).any()
    frame[140:155, 240:255, 2] = 40
    assert np.flatnonzero(show_something(frame, windows)).tolist() == [6]


def test_best_spots_are_distinct_places():
    scores = np.zeros((2, 10, 10))
    scores[1, 2, 3], scores[1, 2, 4], scores[0, 9, 0] = 0.9, 0.8, 0.5
    windows = np.array([[0, 0, 100, 100], [100, 0, 100, 100]])
    spots, found = best_spots(windows, scores, (0, 0, 20, 10), 2)
    assert spots.tolist() == [[125, 20, 20, 10], [-5, 90, 20, 10]]
    assert found.tolist() == [0.9, 0.5]


def test_smoothness_worked_by_hand():
    last, region = (40, 40, 20, 20), (0, 0, 100, 100)
    boxes = np.array([last, (15, 40, 20, 20), (30, 30, 40, 40)], float)
    expected = [1, 0.6 + 0.4 * 0.5, np.exp(-0.15)]
    assert smoothness(boxes, last, region, 0.4, 0.15) == pytest.approx(expected)
