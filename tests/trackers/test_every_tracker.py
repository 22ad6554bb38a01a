"""What every registered tracker must do, with the shipped weights, on awkward input."""

import math
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tracking_scenes import BOX, HEIGHT, WIDTH, boxes_of, follow, scene, texture, walk

import skimtrack
from skimtrack import InputError
from skimtrack.boxes import intersection, iou
from skimtrack.bundle import Bundle
from skimtrack.filters.patches import scaled

LONG_TERM = ["fused", "splt"]
FIXED_SIZE = ["kcf"]


@pytest.fixture(scope="module")
def bundle():
    return Bundle(threads=1)


@pytest.fixture(scope="module", params=skimtrack.TRACKERS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def tracker(name, bundle):
    return skimtrack.create(name, bundle, threads=1)


def assert_sane(results):
    for result in results:
        assert all(type(value) is float and math.isfinite(value) for value in result.box)
        assert min(result.box[2:]) > 0
        assert type(result.score) is float and 0 <= result.score <= 1
        assert type(result.present) is bool


def test_follows_a_moving_target(tracker):
    truth = walk(30)
    results = follow(tracker, map(scene, truth))
    assert_sane(results)
    assert all(result.present for result in results)
    assert iou(boxes_of(results), truth[1:]).min() > 0.6


def test_tracks_from_a_box_that_is_mostly_outside(tracker):
    truth = walk(5, (2, 0), start=(-122.5, 297.5, 123, 112))
    results = follow(tracker, (scene(box, (640, 480)) for box in truth), truth[0])
    assert_sane(results)


def test_a_target_that_walks_off_the_edge(name, tracker):
    truth = walk(50, (-5, 0))
    results = follow(tracker, map(scene, truth))
    assert_sane(results)
    assert iou(results[27].box, truth[28]) > 0.5  # A fifth of it has left by now.
    assert (intersection(boxes_of(results), (0, 0, WIDTH, HEIGHT)) > 0).all()
    assert results[-1].present == (name not in LONG_TERM)


@pytest.mark.parametrize(
    "box",
    ["320,10,20,20", "-20,10,20,20", "10,10,0,20", "10,10,20,-5", "nan,10,20,20", "1,1,inf,20"],
)
def test_refuses_a_first_box_that_shows_nothing(tracker, box):
    with pytest.raises(InputError, match=f"{box}.*320x240"):
        tracker.init(scene(), [float(value) for value in box.split(",")])


@pytest.mark.parametrize("box", [None, (1, 2, 3), "1,2,3,4", np.ones((4, 2))])
def test_refuses_what_is_not_a_box(tracker, box):
    with pytest.raises(InputError, match="four numbers"):
        tracker.init(scene(), box)


@pytest.mark.parametrize(
    "box", [(5, 5, 500, 10), (300, 200, 2, 2), (0, 0, 640, 480), (9, 0, 0.01, 480)]
)
def test_tracks_boxes_of_extreme_shape(tracker, box):
    frame = texture(1, 640, 480)
    assert_sane(follow(tracker, (np.roll(frame, shift, 1) for shift in range(4)), box))


@settings(max_examples=12)
@given(st.integers(1, 50), st.integers(1, 50), st.floats(0.01, 9), st.floats(0.01, 9))
def test_any_frame_and_box_give_sane_results(tracker, width, height, across, down):
    frames = [texture(seed, width, height, grain=2) for seed in range(3)]
    assert_sane(follow(tracker, frames, (0, 0, across * width, down * height)))


def read_only(frame):
    return np.frombuffer(frame.tobytes(), np.uint8).reshape(frame.shape)


@pytest.mark.parametrize(
    ("grey", "convert"),
    [
        (True, lambda frame: frame[..., 0]),
        (True, lambda frame: frame[..., :1]),
        (False, lambda frame: np.dstack([frame, frame[..., 0]])),
        (False, lambda frame: frame.astype(np.uint16) * 257),
        (False, lambda frame: (frame.astype(np.uint16) * 257).astype(">u2")),
        (False, np.asfortranarray),
        (False, lambda frame: frame[::-1, :, ::-1].copy()[::-1, :, ::-1]),
        (False, read_only),
    ],
    ids=["grey", "one", "alpha", "16-bit", "big-endian", "fortran", "reversed", "read-only"],
)
def test_other_frame_formats_give_the_same_results(tracker, grey, convert):
    frames = [scene(box)[..., [1, 1, 1] if grey else [0, 1, 2]].copy() for box in walk(3)]
    assert follow(tracker, map(convert, frames)) == follow(tracker, frames)


@pytest.mark.parametrize(
    ("frame", "named"),
    [
        (np.zeros((HEIGHT, WIDTH, 3), np.float32), "float32"),
        (np.zeros((HEIGHT, WIDTH, 3), np.int64), "int64"),
        (np.zeros((3, HEIGHT, WIDTH), np.uint8), "(3, 240, 320)"),
        (np.zeros((0, 0, 3), np.uint8), "(0, 0, 3)"),
        (None, "NoneType"),
        (np.zeros((HEIGHT, WIDTH + 1, 3), np.uint8), "from 320x240 to 321x240"),
    ],
)
def test_a_bad_frame_is_refused_by_name_and_does_no_harm(tracker, frame, named):
    expected = follow(tracker, [scene(), scene()])
    tracker.init(scene(), BOX)
    with pytest.raises(InputError, match=re.escape(named)):
        tracker.update(frame)
    assert [tracker.update(scene())] == expected


def test_update_needs_init(name, bundle):
    with pytest.raises(InputError, match="init"):
        skimtrack.create(name, bundle).update(scene())


def test_black_frames_are_absent_and_the_target_is_picked_up_after(tracker):
    black = np.zeros_like(scene())
    results = follow(tracker, chain([scene()], repeat(black, 300), repeat(scene(), 10)))
    assert_sane(results)
    assert not any(result.present for result in results[:300])
    assert boxes_of(results)[:, 2:].max() < 3 * max(BOX[2:])
    assert results[-1].present
    assert iou(results[-1].box, BOX) > 0.6


def test_a_black_first_frame_gives_no_nan(tracker):
    black = np.zeros_like(scene())
    assert_sane(follow(tracker, [black, black, scene(), scene()]))


def test_the_box_holds_on_a_repeated_frame(tracker):
    results = follow(tracker, repeat(scene(), 1001))
    assert iou(boxes_of(results), BOX).min() > 0.7


def test_the_box_follows_a_slow_zoom(name, tracker):
    truth = [scaled(BOX, factor) for factor in np.geomspace(1, 2, 80)]
    last = follow(tracker, map(scene, truth))[-1].box
    if name in FIXED_SIZE:
        assert last[2:] == BOX[2:]
    else:
        assert iou(last, truth[-1]) > 0.6


@pytest.mark.parametrize("long_term", LONG_TERM)
def test_a_target_that_returns_elsewhere_is_found_again(long_term, bundle):
    elsewhere = (20, 160, *BOX[2:])
    frames = [scene()] * 30 + [scene(None)] * 30 + [scene(elsewhere)] * 10
    results = follow(skimtrack.create(long_term, bundle), frames)
    assert not any(result.present for result in results[32:59])
    assert results[-1].present
    assert iou(results[-1].box, elsewhere) > 0.5


def test_the_score_falls_when_the_target_goes(tracker):
    seen, gone = follow(tracker, [scene(), scene(), scene(None)])
    assert gone.score < seen.score - 0.1


def test_trackers_that_share_a_bundle_do_not_disturb_each_other(name, bundle):
    paths = [walk(8), walk(8, (-2, 3), start=(60, 40, 70, 50))]
    clips = [[scene(box) for box in path] for path in paths]
    firsts = [path[0] for path in paths]
    alone = [follow(skimtrack.create(name), *pair) for pair in zip(clips, firsts, strict=True)]

    trackers = [skimtrack.create(name, bundle) for _ in clips]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(follow, trackers, clips, firsts)) == alone

    for one, clip, first in zip(trackers, clips, firsts, strict=True):
        one.init(clip[0], first)
    for index in range(1, 8):
        for one, clip, expected in zip(trackers, clips, alone, strict=True):
            assert one.update(clip[index]) == expected[index - 1]


def test_frames_are_neither_changed_nor_kept(tracker):
    frames = [scene(box) for box in walk(4)]
    buffer = np.empty_like(frames[0])

    def through_one_buffer():
        for frame in frames:
            buffer[:] = frame
            yield buffer
            np.testing.assert_array_equal(buffer, frame)

    assert follow(tracker, through_one_buffer()) == follow(tracker, frames)
