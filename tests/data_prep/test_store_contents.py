import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import cv2
import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import trees
from data_prep.clips import open_clips
from data_prep.prepare import prepare
from data_prep.recordings import Dataset, Entry
from data_prep.shards import stored_size
from data_prep.splits import validation_names
from data_prep.store import Store
from skimtrack.errors import InputError


@pytest.fixture
def store(tmp_path):
    sources = [trees.own_videos(tmp_path / "own"), trees.coco(tmp_path / "coco")]
    sources.append(trees.write_frames(tmp_path / "photos", 2))
    return prepare(sources, tmp_path / "store", workers=1)


def test_every_box_lies_on_its_patch(store):
    assert store.dataset_formats == ["videos", "coco", "photos"]
    assert (len(store.boxes), len(store.image_frame), len(store.track_class)) == (21, 23, 6)
    for box, image in zip(store.boxes, store.box_image, strict=True):
        patch = cv2.inRange(store.image(image), (200,) * 3, (255,) * 3)
        assert_array_equal(box, cv2.boundingRect(patch))
    for track, sequence in enumerate(store.track_sequence):
        assert store.box_image[store.track_start[track]] == store.sequence_start[sequence]
    assert [store.classes[c] for c in store.track_class] == ["object"] * 3 + ["tile"] * 3
    assert store.image(0, reduce=4).shape == (12, 16, 3)


def test_a_store_and_its_source_give_the_same_clips(store, tmp_path):
    for split, count in ("train", 2), ("val", 1), (None, 3):
        raw, stored = open_clips(tmp_path / "own", split=split), open_clips(store.path, split=split)
        assert len(raw) == count
        for first, second in zip(raw, pickle.loads(pickle.dumps(stored)), strict=True):
            assert first.name == second.name
            assert_array_equal(first.truth, second.truth)
            assert trees.frame_numbers(second.frames(2)) == [2, 3, 4, 5]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_another_process_reads_the_same_image(store, method):
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert_array_equal(pool.submit(store.image, 4).result(), store.image(4))


def test_frames_boxes_and_masks_shrink_together(tmp_path):
    mask = np.zeros((600, 800), np.uint8)
    mask[100:354, 200:454] = 1
    trees.write_image(tmp_path / "own/a/1.png", mask * 255)
    trees.write_image(tmp_path / "own/a.masks/1.png", mask)
    trees.write(tmp_path / "own/a.txt", "200,100,254,254")
    store = prepare([tmp_path / "own"], tmp_path / "store")
    outline, x, y = store.mask(0)
    assert store.image_size.tolist() == [[200, 150]]
    assert_allclose(store.boxes, [[50, 25, 63.5, 63.5]])
    assert_allclose([x, y, *outline.shape], store.boxes[0], atol=0.5)


@given(st.tuples(*[st.integers(1, 4000)] * 2), st.tuples(*[st.floats(1, 3000)] * 2))
def test_shrinking_stops_at_the_exemplar_size(size, target):
    stored = stored_size(size, np.array([[0, 0, *target], [0, 0, 3000, 3000]]))

    def context(size_after):
        w, h = np.multiply(target, size_after) / size
        return np.sqrt((w + (w + h) / 2) * (h + (w + h) / 2))

    assert stored[0] <= size[0] and stored[1] <= size[1]
    assert stored == size or context(stored) >= 127 - 1e-6
    assert context(np.subtract(stored, 1)) < 127


def test_absent_frames_are_stored_and_unknown_ones_are_not(tmp_path):
    trees.write_frames(tmp_path / "own/a")
    rows = "frame,id,x,y,w,h\n1,0,-1,-1,66,9\n2,0,0,0,0,0\n4,1,5,5,5,5\n5,0,900,5,5,5\n"
    trees.write(tmp_path / "own/a.csv", rows)
    store = prepare([tmp_path / "own"], tmp_path / "store")
    assert store.image_frame.tolist() == [1, 2, 4, 5]
    assert store.boxes.tolist() == [[-1, -1, 66, 9], [5, 5, 5, 5]]
    clip = store.clips()[0]
    assert (clip.first_frame, clip.labelled.tolist()) == (1, [1, 1, 0, 1])


def test_a_lone_video_validates_on_a_separate_stretch(tmp_path, capsys):
    root = trees.own_videos(tmp_path / "own", ["a"], count=40)
    store = prepare([root], tmp_path / "store")
    assert "separate stretch" in capsys.readouterr().err
    for source in root, store.path:
        (train,), (val,) = open_clips(source, split="train"), open_clips(source, split="val")
        assert_array_equal(train.truth, trees.boxes(28))
        assert_array_equal(val.truth, trees.boxes(10, first=30))
    whole = prepare([root], tmp_path / "store", hold_out=False)
    assert (len(whole.boxes), whole.sequence_is_val.any()) == (40, False)


def held_out(names, is_video=True):
    return validation_names(Dataset("d", "videos", [Entry(n, None, ()) for n in names], is_video))


@given(st.sets(st.from_regex(r"[ab]{1,2}(_[0-9])?", fullmatch=True), min_size=2))
def test_both_sides_of_the_split_get_a_video(names):
    assert set() < held_out(sorted(names)) < names


def test_the_split_has_its_share_is_stable_and_keeps_scenes_together():
    names = [f"scene{n}_{part}" for n in range(1000) for part in (1, 2)]
    chosen = held_out(names)
    assert len(chosen) / len(names) == pytest.approx(0.12, abs=0.03)
    assert len(held_out(names, is_video=False)) / len(names) == pytest.approx(0.05, abs=0.02)
    assert held_out(names[:200]) == chosen & set(names[:200])
    assert {name[:-1] + "1" for name in chosen} <= chosen
    assert 5 < len(held_out([f"take_{n}" for n in range(100)])) < 20


def test_newer_and_damaged_stores_are_refused_by_name(store):
    shard = store.path / "shards" / store.header["shards"][0]
    shard.write_bytes(b"")
    with pytest.raises(InputError, match=f"{shard.name}: is damaged"):
        store.image(0)
    with h5py.File(store.path / "index.h5", "r+") as file:
        file.attrs["version"] = 2
    with pytest.raises(InputError, match="store format 2"):
        Store(store.path)
