import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import trees
from data_prep.clips import open_clips
from data_prep.demo import write_ilsvrc
from data_prep.prepare import prepare
from data_prep.readers import READERS
from skimtrack.errors import InputError
from trees import boxes, frame_numbers


def by_name(root, **options):
    return {clip.name: clip for clip in open_clips(root, **options)}


def absent_in(truth, *frames):
    truth[list(frames)] = np.nan
    return truth


def test_otb(tmp_path):
    clips = by_name(trees.otb(tmp_path))
    assert list(clips) == ["Bolt", "Football1", "Human4", "Jogging.1", "Jogging.2"]
    assert_array_equal(clips["Bolt"].truth, boxes())
    assert_array_equal(clips["Football1"].truth, boxes(74))
    assert_array_equal(clips["Jogging.1"].truth, boxes(first=3))
    assert (clips["Bolt"].format, clips["Bolt"].origin) == ("otb", 1)
    assert list(by_name(tmp_path / "Bolt")) == ["Bolt"]


def test_vot_polygons_keep_their_centre_and_area_plus_a_pixel(tmp_path):
    (clip,) = open_clips(trees.vot(tmp_path))
    side = 200**0.5 + 1
    assert_allclose(clip.truth[0], [30 - side / 2, 20 - side / 2, side, side])
    assert clip.polygons[0].tolist() == [30, 10, 40, 20, 30, 30, 20, 20]
    assert clip.tags["occlusion"].tolist() == [0, 1, 1, 0, 0, 0]
    assert clip.format == "vot"


def test_vot_long_term(tmp_path):
    (clip,) = open_clips(trees.vot_lt(tmp_path))
    assert_array_equal(clip.truth, absent_in(boxes(), 2))
    assert clip.format == "vot-lt"


def test_got10k(tmp_path):
    root = trees.got10k(tmp_path / "got")
    (val,), (test,) = open_clips(root, split="val"), open_clips(root / "test")
    assert_array_equal(val.truth, absent_in(boxes(), 2))
    assert val.tags["cover"].tolist() == [8, 3, 0, 8, 8, 8]
    assert test.labelled.tolist() == [1, 0, 0, 0, 0, 0]
    assert (test.format, len(list(test.frames()))) == ("got10k", 6)
    store = prepare([root], tmp_path / "store", workers=1)
    assert store.sequence_is_val.tolist() == [False, False, True]
    assert store.classes == ["sea otter"]


def test_lasot_is_not_trained_on_without_its_test_list(tmp_path):
    root = trees.lasot(tmp_path / "lasot")
    (clip,) = open_clips(root, split="test")
    assert_array_equal(clip.truth, absent_in(boxes(), 2, 3))
    store = prepare([root / "kite"], tmp_path / "store", workers=1)
    assert store.sequence_names == ["kite-1", "kite-3"]
    (root / "testing_set.txt").unlink()
    assert len(open_clips(root)) == 3
    with pytest.raises(InputError, match=r"no testing_set\.txt"):
        prepare([root], tmp_path / "store")


def test_trackingnet_unpacked_or_zipped(tmp_path):
    root = trees.trackingnet(tmp_path / "net")
    shutil.make_archive(root / "TRAIN_1/zips/z_0", "zip", root / "TRAIN_1/frames/z_0")
    shutil.rmtree(root / "TRAIN_1/frames")
    clips = by_name(root)
    for name in "x-Y_0", "z_0":
        assert frame_numbers(clips[name].frames()) == list(range(12))
        assert_array_equal(clips[name].truth, boxes(12))
    assert prepare([root], tmp_path / "store", workers=1).sequence_names == ["x-Y_0", "z_0"]


def test_uav123_parts_share_their_end_frames(tmp_path):
    clips = by_name(trees.uav123(tmp_path))
    assert frame_numbers(clips["car1_3"].frames()) == [5, 6, 7, 8, 9]
    assert_array_equal(clips["car1_3"].truth, boxes(5, first=5))
    assert clips["car1_1"].attributes == {"scale", "similar object"}
    assert len(clips["car1_s"]) == 10
    assert_array_equal(by_name(tmp_path, format="uav20l")["car1"].truth, absent_in(boxes(10), 9))


def test_oxuva(tmp_path):
    dev, test = open_clips(trees.oxuva(tmp_path))
    assert (dev.name, dev.first_frame, len(dev), len(test)) == ("vid0000_obj0000", 1, 8, 8)
    assert np.flatnonzero(dev.labelled).tolist() == [0, 3, 6]
    assert_allclose(dev.truth[dev.labelled], [trees.box(1), trees.box(4), [np.nan] * 4])


def test_ilsvrc_gives_two_datasets_with_their_own_splits(tmp_path):
    root = write_ilsvrc(tmp_path / "ILSVRC", videos=2, frames=3, stills=4, size=(96, 64))
    store = prepare([root], tmp_path / "store", workers=1)
    assert store.datasets == ["ILSVRC-vid", "ILSVRC-det"]
    assert store.sequence_is_val.tolist() == ["val" in name for name in store.sequence_names]
    assert store.sequence_is_video.tolist() == [True] * 2 + [False] * 4


def test_vid_corners_are_inclusive_and_tracks_have_gaps(tmp_path):
    trees.write_frames(tmp_path / "Data/VID/val/v", 3, "{:06d}.JPEG", first=0)
    shown = (
        "<object><trackid>4</trackid><name>n01</name><occluded>1</occluded><bndbox><xmax>12</xmax>"
        "<xmin>3</xmin><ymax>9</ymax><ymin>5</ymin></bndbox></object>"
    )
    for n, content in enumerate([shown, "", shown]):
        trees.write(tmp_path / f"Annotations/VID/val/v/{n:06d}.xml", f"<a>{content}</a>")
    (clip,) = open_clips(tmp_path)
    assert_array_equal(clip.truth, [[3, 5, 10, 5], [np.nan] * 4, [3, 5, 10, 5]])
    assert (clip.name, clip.tags["occlusion"].tolist()) == ("v.4", [1, 0, 1])


@pytest.mark.parametrize(
    "segmentation",
    [
        [[2, 1, 5, 1, 5, 3, 2, 3]],
        {"size": [48, 64], "counts": [97, 2, 46, 2, 46, 2, 2877]},
        {"size": [48, 64], "counts": "Q32^1000_h2"},
    ],
)
def test_coco_outlines(tmp_path, segmentation):
    root = trees.coco(tmp_path / "coco", count=1, segmentation=segmentation)
    mask, x, y = prepare([root], tmp_path / "store").mask(0)
    # Pixels that a polygon only touches may go either way.
    slack = isinstance(segmentation, list)
    assert_allclose([x, y, *mask.shape], [2, 1, 2, 3], atol=slack)
    assert mask.all()


def test_coco_skips_crowds_and_keeps_its_split(tmp_path):
    root = trees.coco(trees.coco(tmp_path / "coco", iscrowd=1), 1, "val2017")
    store = prepare([root], tmp_path / "store")
    assert store.sequence_names == ["train2017/1.jpg", "train2017/2.jpg", "val2017/0.jpg"]
    assert store.sequence_is_val.tolist() == [False, False, True]
    assert_array_equal(store.boxes, boxes(3)[[1, 2, 0]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bbox": [1, 2, 3]}, "annotation 0"),
        ({"bbox": None}, "annotation 0"),
        ({"segmentation": {"size": [48, 64], "counts": [5]}}, "run lengths"),
        ({"image_id": 99}, "image 99"),
    ],
)
def test_malformed_coco(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        prepare([trees.coco(tmp_path / "coco", **change)], tmp_path / "store")


@pytest.mark.parametrize("name", ["../outside.jpg", "..\\outside.jpg", "/outside.jpg", "C:\\a.jpg"])
def test_names_in_label_files_stay_inside_the_dataset(tmp_path, name):
    trees.write(trees.vot(tmp_path / "vot") / "list.txt", name)
    trees.write(trees.got10k(tmp_path / "got") / "val/list.txt", name)
    trees.write(trees.oxuva(tmp_path / "oxuva") / "tasks/dev.csv", f"{name},a,0,1,0,1,0,1")
    labels = trees.coco(tmp_path / "coco") / "annotations/instances_train2017.json"
    labels.write_text(labels.read_text().replace('"0.jpg"', json.dumps(name)))
    for root in "vot", "got", "oxuva", "coco":
        with pytest.raises(InputError, match="leads outside"):
            prepare([tmp_path / root], tmp_path / "store", workers=1)


def test_an_unknown_folder_lists_the_layouts_and_is_not_taken_for_photos(tmp_path):
    root = trees.write_frames(tmp_path / "frames")
    trees.write(root / "00000001.txt", "0 0.5 0.5 0.1 0.1")
    with pytest.raises(InputError) as refusal:
        prepare([root], tmp_path / "store")
    assert all(reader.layout in str(refusal.value) for reader in READERS.values())
    assert len(prepare([root], tmp_path / "store", format="photos").sequence_names) == 6


def test_real_otb_and_vot_sequences(real_data):
    (otb,), (vot,) = open_clips(real_data / "layouts/otb"), open_clips(real_data / "layouts/vot")
    assert otb.truth[0].tolist() == [204, 150, 17, 50]
    converted = np.loadtxt(real_data / "videos/train/bag.txt", delimiter=",")
    assert_allclose(vot.truth, converted, atol=1.1)
    assert len(list(vot.frames())) == len(converted)
