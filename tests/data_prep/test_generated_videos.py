from unittest.mock import patch

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import trees
from data_prep.absences import with_absences
from data_prep.clips import Clip, open_clips
from data_prep.demo import layouts, write_demo
from data_prep.demo.scene import render
from data_prep.footage import ImageFiles
from data_prep.prepare import prepare
from skimtrack.errors import InputError
from skimtrack.video_writer import VideoWriter

TINY = {"videos": 2, "frames": 5, "size": (96, 64)}


def test_scenes_start_clear_and_have_occlusions_exits_and_returns():
    scenes = [[seen[0] for _, seen in render(0, number, 60, (96, 64))] for number in range(6)]
    presence = ["".join("x" if seen.box else "." for seen in scene) for scene in scenes]
    assert not any(scene[0].is_occluded for scene in scenes)
    assert sum("." * 8 + "x" in marks for marks in presence) >= 2
    assert any(seen.box and seen.is_occluded for scene in scenes for seen in scene)


def test_the_seed_decides_the_demos_frames_boxes_and_masks(tmp_path):
    def content(name, seed):
        # The frames as the encoder gets them: with AVX-512, x264's output can vary between runs.
        frames, write = [], VideoWriter.write

        def spy(video, image):
            frames.append(image.tobytes())
            write(video, image)

        with patch.object(VideoWriter, "write", spy):
            folder = write_demo(tmp_path / name, seed=seed, **TINY)
        labels = sorted([*folder.glob("*.txt"), *folder.glob("*.masks/*")])
        return frames, [path.read_bytes() for path in labels]

    for first, again, other in zip(content("a", 0), content("b", 0), content("c", 1), strict=True):
        assert first == again != other


def test_demo_masks_fill_their_boxes(tmp_path):
    store = prepare([write_demo(tmp_path / "demo", **TINY)], tmp_path / "store", workers=1)
    assert len(store.boxes) == 10
    for m, box in enumerate(store.boxes):
        mask, x, y = store.mask(m)
        assert box.tolist() == [x, y, *mask.shape[::-1]]


def test_the_demo_appears_whole_and_once(tmp_path, monkeypatch):
    done = write_demo(tmp_path / "done", **TINY)
    monkeypatch.setattr(layouts, "_save_image", lambda *_: 1 / 0)
    assert write_demo(done, **TINY) == done
    with pytest.raises(ZeroDivisionError):
        write_demo(tmp_path / "broken", **TINY)
    assert list(tmp_path.iterdir()) == [done]
    with pytest.raises(InputError, match="other files"):
        write_demo(tmp_path, **TINY)


def test_synthetic_absences_remove_the_target_from_just_those_frames(tmp_path):
    trees.own_videos(tmp_path, ["a"], count=22)
    trees.write(tmp_path / "a.txt", "nan\n" * 2 + trees.text(trees.boxes(20, first=2)))
    (clip,) = open_clips(tmp_path)
    gapped = with_absences(clip)
    absent = np.isnan(gapped.truth[:, 0])
    assert np.flatnonzero(absent).tolist() == [9, 10, 11, 12, 13]
    assert gapped.fingerprint != clip.fingerprint
    assert_array_equal(gapped.truth[~absent], clip.truth[~absent])
    for is_absent, before, after in zip(absent[1:], clip.frames(1), gapped.frames(1), strict=True):
        assert after.max() < 200 if is_absent else np.array_equal(before, after)


def test_a_target_too_large_to_copy_over_is_painted_out(tmp_path):
    image = cv2.rectangle(np.full((96, 128, 3), 60, np.uint8), (24, 18, 80, 60), (255,) * 3, -1)
    footage = ImageFiles([trees.write_image(tmp_path / "1.png", image)] * 4)
    clip = with_absences(
        Clip("big", footage, np.tile([24.0, 18, 80, 60], (4, 1)), np.ones(4, bool))
    )
    assert [frame.max() > 100 for frame in clip.frames()] == [True, True, False, True]
