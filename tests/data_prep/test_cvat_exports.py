import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

import trees
from data_prep.clips import open_clips
from data_prep.prepare import prepare
from skimtrack.errors import InputError


def task(source="clip.mp4", start=0, stop=5, step=1, width=64, id=1, mode="interpolation"):
    return (
        f"<task><id>{id}</id><name>task {id}</name><mode>{mode}</mode><subset>default</subset>"
        f"<start_frame>{start}</start_frame><stop_frame>{stop}</stop_frame>"
        f"<frame_filter>step={step}</frame_filter><source>{source}</source>"
        f"<original_size><width>{width}</width><height>48</height></original_size></task>"
    )


def box(x, more=""):
    return f'<box label="cat" xtl="{x}" ytl="5" xbr="{x + 10}" ybr="25" {more}/>\n'


def key(frame, x, outside=0, occluded=0):
    return box(x, f'frame="{frame}" keyframe="1" outside="{outside}" occluded="{occluded}"')


def track(*keys, task_id=1):
    return f'<track id="0" label="cat" task_id="{task_id}">\n{"".join(keys)}</track>'


def image(frame, name, *boxes):
    return f'<image id="{frame}" name="{name}" width="64" height="48">{"".join(boxes)}</image>'


def export(path, meta, *content):
    return trees.write(path, f"<annotations><meta>{meta}</meta>\n{''.join(content)}</annotations>")


def zipped(folder):
    archive = shutil.make_archive(folder, "zip", folder)
    shutil.rmtree(folder)
    return folder.with_name(archive.rsplit("/")[-1])


@pytest.mark.parametrize("place", ["clip.xml", "annotations.xml", "export/annotations.xml", "zip"])
def test_keyframes_are_interpolated_and_outside_is_absent(tmp_path, place):
    trees.write_video(tmp_path / "clip.mp4")
    keys = track(key(1, 10), key(3, 20, occluded=1), key(4, 20, outside=1))
    source = export(tmp_path / place.replace("zip", "x/annotations.xml"), task(), keys)
    if place == "zip":
        source = zipped(source.parent)
    for path in tmp_path, source:
        (clip,) = open_clips(path)
        assert (clip.name, clip.first_frame, clip.labelled.all()) == ("clip", 1, True)
        assert_allclose(clip.truth[:, 0], [10, 15, 20, np.nan, np.nan])
        assert clip.truth[0].tolist() == [10, 5, 10, 20]
        assert clip.tags["occlusion"][:3].tolist() == [0, 0, 1]


@pytest.mark.parametrize("form", ["video", "images"])
@pytest.mark.parametrize("frames", ["video", "folder", "zip"])
def test_start_frame_and_step(tmp_path, form, frames):
    root = tmp_path / "export"
    if form == "video":
        content = [track(key(2, 2), key(8, 8))]
    else:
        content = [image(n, f"frame_{n:06d}", box(n)) for n in (2, 5, 8)]
    export(root / "annotations.xml", task(start=2, stop=9, step=3), *content)
    if frames == "video":
        trees.write_video(root / "clip.mp4", 10)
    for n in () if frames == "video" else (2, 5, 8):
        trees.write_image(root / f"images/frame_{n:06d}.PNG", trees.picture(n))
    store = prepare([zipped(root) if frames == "zip" else root], tmp_path / "store")
    assert store.boxes[:, 0].tolist() == [2, 5, 8]
    assert trees.frame_numbers(map(store.image, store.box_image)) == [2, 5, 8]
    assert len(store.image_frame) == 3


def test_a_project_numbers_frames_on_through_its_tasks(tmp_path):
    for name in "a", "b":
        trees.write_video(tmp_path / f"{name}.mp4")
    meta = f"<project><tasks>{task('a.mp4')}{task('../b.mp4', id=2)}</tasks></project>"
    tracks = track(key(0, 1), key(5, 6)), track(key(7, 11), key(9, 13), task_id=2)
    a, b = open_clips(export(tmp_path / "annotations.xml", meta, *tracks))
    assert (a.name, a.first_frame, b.name, b.first_frame) == ("a", 0, "b", 1)
    assert b.truth[:, 0].tolist() == [11, 12, 13]


def test_frames_that_cvat_sorted_as_text_go_by_name(tmp_path):
    trees.write_frames(tmp_path / "clip", 11, "{}.jpg", first=0)
    order = sorted(range(11), key=str)
    images = [image(frame, f"{n}.jpg", box(n)) for frame, n in enumerate(order)]
    export(tmp_path / "clip.xml", task("", stop=10, mode="annotation"), *images)
    (clip,) = open_clips(tmp_path)
    assert clip.truth[:, 0].tolist() == trees.frame_numbers(clip.frames()) == list(range(11))


def test_an_image_task_gives_stills(tmp_path):
    root = tmp_path / "export"
    trees.write_frames(root / "images/default", 2, "{}.jpg")
    images = image(0, "1.jpg", box(1), box(30)), image(1, "2.jpg", box(2, 'rotation="90"'))
    export(root / "annotations.xml", task("", stop=1, mode="annotation"), *images)
    store = prepare([root], tmp_path / "store")
    assert not store.sequence_is_video.any()
    assert_allclose(store.boxes, [[1, 5, 10, 20], [30, 5, 10, 20], [-3, 10, 20, 10]], atol=1e-4)
    assert store.classes == ["cat"]


@pytest.mark.parametrize(
    ("meta", "content", "message"),
    [
        (task(width=128), track(key(0, 1)), "is 64x48, but its labels were made for 128x48"),
        (task(stop=9), track(key(9, 1)), r"clip\.xml:3: there is no frame 9"),
        (task(), track(key(0, 1).replace('"5"', '"five"')), r"clip\.xml:3: ytl must be a number"),
        (task(), image(0, "frame_000000", box(1), box(2)), "CVAT for video"),
        (task(), "<track>", r"clip\.xml:2: not valid XML"),
    ],
)
def test_mistakes_are_named(tmp_path, meta, content, message):
    trees.write_video(tmp_path / "clip.mp4")
    export(tmp_path / "clip.xml", meta, content)
    with pytest.raises(InputError, match=message):
        open_clips(tmp_path)


def test_an_export_without_its_video_says_which_is_wanted(tmp_path):
    with pytest.raises(InputError, match=r"no frames for clip\.mp4"):
        open_clips(export(tmp_path / "x/annotations.xml", task(), track(key(0, 1))))


@pytest.mark.parametrize("entity", ['"text"', 'SYSTEM "notes.txt"'])
def test_entities_are_refused(tmp_path, entity):
    trees.write(tmp_path / "a.xml", f"<!DOCTYPE a [<!ENTITY e {entity}>]><a>&e;</a>")
    with pytest.raises(InputError, match="entities are not allowed"):
        open_clips(tmp_path)
