from collections import Counter

import numpy as np
import pytest
from PIL import Image

from data_prep.prepare import prepare
from skimtrack.crops import CropSpec
from skimtrack.errors import InputError
from train.sampling.augment import Augment, Augmenter
from train.sampling.catalog import Catalog
from train.sampling.pairs import Casting, PairSamples, Sampling
from train.sampling.sources import Mix, Part
from train.sampling.stream import Batches, Stream
from train.sampling.triplets import TripletSamples
from train.sampling.views import Camera, Jitter


class Crops:
    template, training_search = CropSpec(64), CropSpec(128, 2)


def catalog_of(store, **mix):
    return Catalog([Part(store, ~store.sequence_is_val)], Mix(**mix))


@pytest.fixture(scope="module")
def red_square(tmp_path_factory):
    """Three videos of an outlined red square that crosses a grey frame."""
    root = tmp_path_factory.mktemp("square")
    for video in "abc":
        for folder in (video, f"{video}.masks"):
            (root / "videos" / folder).mkdir(parents=True)
        for i in range(8):
            mask = np.zeros((200, 600), bool)
            mask[80:110, 50 + 20 * i : 90 + 20 * i] = True
            frame = np.where(mask[..., None], (255, 0, 0), 90).astype(np.uint8)
            Image.fromarray(frame).save(root / "videos" / video / f"{i}.png")
            Image.fromarray(mask).save(root / "videos" / f"{video}.masks" / f"{i}.png")
        labels = "".join(f"{50 + 20 * i},80,40,30\n" for i in range(8))
        (root / "videos" / f"{video}.txt").write_text(labels)
    return prepare([root / "videos"], root / "store", workers=1)


def assert_bounds(image, box, slack):
    (x, y, w, h), (rows, columns) = box, np.nonzero(redness(image))
    bounds = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    assert bounds == pytest.approx(np.clip([x, y, x + w, y + h], 0, len(image)), abs=slack)


def redness(image):
    return (image[..., 0].astype(int) - image[..., 2]) > 128


@pytest.mark.parametrize("jitter", [Jitter(shift=0.3, scale=0.2, stretch=0.2), Jitter(laplace=0.2)])
def test_a_pairs_boxes_bound_the_target_in_rgb_crops(red_square, jitter):
    sampling = Sampling(mirror=0.5, search=jitter)
    pairs = Stream(
        PairSamples(catalog_of(red_square), Crops, sampling, Augmenter(Augment())), 0, ""
    )
    for position in range(30):
        template, template_box, search, box, present = pairs[position]
        assert present
        assert_bounds(template, template_box, slack=1.6)
        assert_bounds(search, box, slack=1.6)


def test_a_bent_and_pasted_target_is_bound_by_its_box(red_square, monkeypatch):
    # A real backdrop would show another video's square.
    monkeypatch.setattr(Camera, "_scenery", lambda *_: np.full((128, 128, 3), 90, np.uint8))
    sampling = Sampling(paste=1, search=Jitter(shift=0.2, wobble=0.02))
    pairs = Stream(
        PairSamples(catalog_of(red_square), Crops, sampling, Augmenter(Augment())), 0, ""
    )
    for position in range(20):
        _, _, search, box, _ = pairs[position]
        assert_bounds(search, box, slack=3)  # A bent corner may be half transparent.


@pytest.mark.parametrize("painted", [0, 1])
def test_a_negative_from_the_same_video_does_not_show_the_target(red_square, painted):
    sampling = Sampling(negative=1, nearby=1, painted=painted, search=Jitter(shift=0.2))
    pairs = Stream(
        PairSamples(catalog_of(red_square), Crops, sampling, Augmenter(Augment())), 0, ""
    )
    for position in range(30):
        _, _, search, _, present = pairs[position]
        assert not present and redness(search).mean() < 0.005


def test_a_single_track_still_makes_triplets(red_square):
    alone = Catalog([Part(red_square, np.arange(3) == 0)], Mix())
    sampling = Sampling(by_class=True, nearby=0, paste=1)
    triplets = TripletSamples(alone, CropSpec(32, 1, "stretch"), sampling, Augmenter(Augment()))
    shares = np.array([redness(Stream(triplets, 0, "")[i][0]).mean((1, 2)) for i in range(30)])
    assert shares[:, :2].min() > 0.85 and shares[:, 2].mean() < 0.2


def test_frames_of_a_pair_are_near_distinct_and_never_held_out(store):
    catalog, rng = catalog_of(store), np.random.default_rng(0)
    drawn = [catalog.draw(rng, max_gap=3) for _ in range(300)]
    gaps = Counter(abs(first.image - second.image) for first, second in drawn)
    assert gaps.keys() >= {1, 2, 3} and max(gaps) == 3 and gaps[0] < 10
    assert {first.scene for first, _ in drawn} == set(np.flatnonzero(~store.sequence_is_val))


def test_the_mix_sets_how_often_each_kind_is_drawn(ilsvrc_store):
    rng = np.random.default_rng(0)
    for mix, share in (({"videos": 1, "stills": 3}, 0.75), ({"stills": 0}, 0)):
        catalog = catalog_of(ilsvrc_store, min_still_side=1, **mix)
        stills = np.mean([catalog.draw(rng)[0].is_still for _ in range(600)])
        assert stills == pytest.approx(share, abs=0.06)
    with pytest.raises(InputError, match="nothing to draw"):
        catalog_of(ilsvrc_store, videos=0, stills=0)


def test_datasets_of_one_kind_weigh_the_root_of_their_size(store, red_square):
    parts = [Part(store, np.arange(8) < 4), Part(red_square, np.arange(3) < 1)]
    assert Catalog(parts, Mix()).shares == pytest.approx([2 / 3, 1 / 3])


def test_the_papers_negatives_come_from_another_class_or_kind(ilsvrc_store):
    store, rng = ilsvrc_store, np.random.default_rng(0)
    catalog = catalog_of(store, min_still_side=1)

    def track_of(subject):
        same = (store.box_image == subject.image) & (store.boxes == subject.box).all(1)
        return np.searchsorted(store.track_start, same.argmax(), "right") - 1

    for _ in range(40):
        cast = Casting(catalog, Sampling(by_class=True, first_frame=True, nearby=0), rng)
        own, other = track_of(cast.first), track_of(cast.stranger(rng))
        assert store.track_class[own] != store.track_class[other]
        cast = Casting(catalog, Sampling(other_kind=True, nearby=0), rng)
        assert cast.stranger(rng).is_still != cast.first.is_still


def test_a_sample_depends_on_seed_and_position_alone(store):
    augment = Augmenter(Augment(shared={"ChannelShuffle": {"p": 0.5}}, each={"RGBShift": {"p": 1}}))
    sampling = Sampling(paste=0.5, search=Jitter(shift=0.2, distractors=2, occluder=0.5))
    pairs = PairSamples(catalog_of(store), Crops, sampling, augment)
    forward = [Stream(pairs, 1, "train")[i][2].tobytes() for i in range(12)]
    backward = [Stream(pairs, 1, "train")[i][2].tobytes() for i in reversed(range(12))]
    assert forward == backward[::-1] and len(set(forward)) == 12
    assert Stream(pairs, 2, "train")[0][2].tobytes() != forward[0]


def test_ranks_divide_each_global_batch():
    shares = [list(Batches(4, 3, lambda: 1, rank, 2)) for rank in (0, 1)]
    assert shares == [[[4, 6], [8, 10]], [[5, 7], [9, 11]]]


@pytest.mark.parametrize(
    ("each", "named"),
    [({"Blurr": {}}, "Blurr"), ({"HorizontalFlip": {}}, "photometric"), ({"Blur": {"q": 1}}, "q")],
)
def test_bad_augmentation_is_refused(each, named):
    with pytest.raises(InputError, match=named):
        Augmenter(Augment(each=each))
