"""How RCT's filter and network work together, and the published variants."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tracking_scenes import BOX, boxes_of, follow, scene, walk

import skimtrack
from evaluation.metrics import success_auc
from skimtrack.boxes import centre_of, iou
from skimtrack.bundle import Bundle
from skimtrack.crops import CropSpec
from skimtrack.filters.locator import Response
from skimtrack.filters.patches import scaled
from skimtrack.trackers import guides

PUBLISHED = {"cooperation": "relay", "interpolation": "linear", "patch_side": 150}


@pytest.fixture(scope="module")
def bundle():
    return Bundle(threads=1)


def frames_with_a_network_call(tracker, truth):
    tracker.init(scene(truth[0]), truth[0])
    called = []
    for index, box in enumerate(truth[1:], start=1):
        before = tracker.calls.total()
        tracker.update(scene(box))
        called += [index] * (tracker.calls.total() - before)
    return called


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (PUBLISHED, [1]),
        (PUBLISHED | {"switch": "always"}, list(range(1, 12))),
        ({"check_every": 4}, [1, 5, 9]),
    ],
)
def test_when_the_network_runs_on_a_still_scene(bundle, options, expected):
    tracker = skimtrack.create("rct", bundle, switch_margin=1.3, **options)
    assert frames_with_a_network_call(tracker, [BOX] * 12) == expected


@pytest.mark.parametrize(("options", "frame"), [(PUBLISHED, 7), ({"check_every": 99}, 6)])
def test_the_network_recovers_a_jump_that_loses_staple(bundle, options, frame):
    truth = [BOX] * 6 + [(BOX[0] + 58, *BOX[1:])] * 6
    assert iou(follow(skimtrack.create("staple"), map(scene, truth))[-1].box, truth[-1]) < 0.3

    tracker = skimtrack.create("rct", bundle, **options)
    assert frames_with_a_network_call(tracker, truth)[:2] == [1, frame]
    assert iou(tracker.update(scene(truth[-1])).box, truth[-1]) > 0.5


@pytest.mark.parametrize("cooperation", ["merge", "relay"])
@pytest.mark.parametrize(
    "options",
    [{}, {"switch": "always"}, {"switch": "pnr"}, {"filter": "dsst"}, {"filter": "kcf"}],
    ids=str,
)
def test_every_variant_follows_a_moving_target(bundle, cooperation, options):
    tracker, truth = skimtrack.create("rct", bundle, cooperation=cooperation, **options), walk(12)
    boxes = boxes_of(follow(tracker, map(scene, truth)))
    assert iou(boxes, truth[1:]).min() > 0.7
    assert set(tracker.calls) == {"siamfc"}


@pytest.mark.parametrize("zoom", [1 / 1.8, 1.8])
def test_the_network_corrects_a_size_beyond_the_scale_filters_reach(bundle, zoom):
    truth = [BOX] + [scaled(BOX, zoom)] * 20
    errors = [
        abs(np.log(follow(tracker, map(scene, truth))[-1].box[2] / truth[-1][2]))
        for below in (0, 1)
        for tracker in [skimtrack.create("rct", bundle, check_every=2, resize_below=below)]
    ]
    assert errors[1] < errors[0] / 2


def test_the_sint_stand_in_uses_the_verifier_alone(bundle):
    tracker, truth = skimtrack.create("rct", bundle, matcher="sint", switch="always"), walk(3)
    assert iou(boxes_of(follow(tracker, map(scene, truth))), truth[1:]).min() > 0.7
    assert tracker.calls == {"verifier": 2}


class KnowingMatcher:
    """Answers with a bump at `target`, on a map of any geometry."""

    role = "siamfc"
    search = CropSpec(size=255, scale=2)

    def __init__(self, target, side, stride):
        self.target, self.side, self.stride = target, side, stride

    def embed(self, frame, box):
        return None

    def respond(self, frame, template, regions):
        (region,) = regions
        shifts = (np.arange(self.side) - (self.side - 1) / 2) * self.stride * region[2] / 255
        x, y = np.subtract(self.target, centre_of(region))
        distances = np.hypot(shifts - x, shifts[:, None] - y)
        return 8 * np.exp(-((distances[None] / 25) ** 2)).astype(np.float32)


@pytest.mark.parametrize(("side", "stride"), [(17, 8), (16, 8), (33, 4), (10, 16)])
@given(st.floats(-35, 35), st.floats(-35, 35))
def test_the_guide_reads_maps_of_any_size_and_stride(side, stride, across, down):
    moved = np.add(BOX, (across, down, 0, 0))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(guides, "Matcher", lambda _: KnowingMatcher(centre_of(moved), side, stride))
        guide = guides.SiameseGuide(None, Counter(), window=0)
    guide.start(None, BOX)
    np.testing.assert_allclose(guide.move(None, BOX), moved, atol=stride / 6)
    np.testing.assert_allclose(guide.belief(None, BOX).box, moved, atol=stride / 2)


def test_a_map_is_read_at_the_places_of_another():
    values = np.zeros((5, 5), np.float32)
    values[1, 3] = 1  # 8 pixels right of the box and 6 above it.
    coarse = Response.around(BOX, values, (8, 6))
    fine = Response.around((BOX[0] + 4, *BOX[1:]), np.zeros((9, 7), np.float32), (2, 3))
    read = coarse.values_at(fine)
    assert read.shape == (9, 7)
    assert read[4 - 6 // 3, 3 + 4 // 2] == read.max() == 1


@pytest.mark.parametrize("options", [{}, PUBLISHED], ids=["default", "published"])
@pytest.mark.parametrize(("video", "authors"), [("Crossing", 0.766), ("MountainBike", 0.699)])
def test_comes_near_the_authors_scores(real_data, bundle, options, video, authors):
    path = real_data / "videos" / "dev-short" / f"{video}.mp4"
    truth = np.loadtxt(path.with_suffix(".txt"), delimiter=",")
    results = skimtrack.track(path, [truth[0]], "rct", bundle, **options)
    assert success_auc(iou([result.box for (result,) in results], truth)) > authors - 0.05
