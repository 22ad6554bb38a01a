import os
import struct
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_footage import cut, encode, moving_square, number_of, numbered, save_images

from skimtrack.errors import InputError
from skimtrack.frames import read_frames
from skimtrack.images import list_images, read_image

FAST_START = {"movflags": "faststart"}


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "mov", "ts"])
@pytest.mark.parametrize(("start", "threads"), [(0, 1), (7, 2)])
def test_frame_n_is_the_nth_frame(tmp_path, caplog, suffix, start, threads):
    path = encode(tmp_path / f"clip.{suffix}", numbered(20))
    frames = list(read_frames(path, start, threads))
    assert [frame.index for frame in frames] == list(range(start, 20))
    assert [number_of(frame.image) for frame in frames] == list(range(start, 20))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(start, 20) / 25)
    assert caplog.text == ""


def test_a_variable_rate_keeps_the_real_times(tmp_path):
    milliseconds = [0, 30, 70, 400, 410, 900]
    frames = list(read_frames(encode(tmp_path / "phone.mp4", numbered(6), milliseconds), 2))
    assert [number_of(frame.image) for frame in frames] == [2, 3, 4, 5]
    assert [1000 * frame.time for frame in frames] == pytest.approx(milliseconds[2:])


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, 1, -1, 0), lambda image: cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE)),
        ((0, -1, 1, 0), lambda image: cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE)),
        ((-1, 0, 0, -1), lambda image: cv2.rotate(image, cv2.ROTATE_180)),
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((0, 1, 1, 0), cv2.transpose),
    ],
)
def test_frames_are_turned_as_a_player_turns_them(tmp_path, matrix, shown):
    images = moving_square(3)
    frames = read_frames(encode(tmp_path / "phone.mp4", images, matrix=matrix))
    for frame, image in zip(frames, images, strict=True):
        assert frame.image.flags.c_contiguous
        assert cv2.absdiff(frame.image, shown(image).copy()).mean() < 4


def test_rotation_agrees_with_opencv(tmp_path):
    path = encode(tmp_path / "phone.mp4", moving_square(3), matrix=(0, 1, -1, 0))
    capture = cv2.VideoCapture(str(path))
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    assert cv2.absdiff(next(read_frames(path)).image, capture.read()[1]).mean() < 3


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("share", [0.4, 0.55, 0.8])
@pytest.mark.parametrize(("suffix", "options"), [("mp4", FAST_START), ("mkv", None), ("avi", None)])
def test_a_truncated_video_gives_its_first_frames_then_names_the_next(
    tmp_path, suffix, options, share, threads
):
    path = cut(encode(tmp_path / f"clip.{suffix}", numbered(40), options=options), share)
    seen = []
    with pytest.raises(InputError, match="truncated") as error:
        for frame in read_frames(path, threads=threads):
            seen.append(number_of(frame.image))
    assert len(seen) > 3
    assert seen == list(range(len(seen)))
    assert f"clip.{suffix}" in str(error.value)
    assert f"frame {len(seen)}" in str(error.value)


def test_an_mp4_cut_between_two_frames_is_truncated_too(tmp_path):
    path = encode(tmp_path / "clip.mp4", numbered(40), options=FAST_START)
    with av.open(str(path)) as container:
        end = [packet.pos for packet in container.demux()][20]
    path.write_bytes(path.read_bytes()[:end])
    with pytest.raises(InputError, match="truncated"):
        list(read_frames(path))


def test_a_live_matroska_recording_has_no_size_to_fall_short_of(tmp_path):
    path = encode(tmp_path / "live.mkv", numbered(9), options={"live": "1"})
    assert len(list(read_frames(path))) == 9


@pytest.mark.parametrize("announced", [5, 50])
def test_a_wrong_count_in_the_header_does_not_change_the_frames(tmp_path, caplog, announced):
    path = encode(tmp_path / "clip.avi", numbered(12))
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"strh") + 40, announced)
    path.write_bytes(data)
    assert [number_of(frame.image) for frame in read_frames(path)] == list(range(12))
    assert ("decoded 12 frames, though its header announces 50" in caplog.text) == (announced > 12)


def test_a_video_whose_size_changes_is_refused(tmp_path):
    parts = [encode(tmp_path / f"{w}.h264", numbered(4, (w, 48))).read_bytes() for w in (64, 80)]
    (tmp_path / "both.h264").write_bytes(b"".join(parts))
    with pytest.raises(InputError, match="from 64x48 to 80x48 at frame 4"):
        list(read_frames(tmp_path / "both.h264"))


@pytest.mark.parametrize("name", ["take:1.mp4", "clip [1] 100%d.mp4", os.fsdecode(b"caf\xe9.mp4")])
def test_awkward_names(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "plain.mp4", numbered(3)).rename(name)
    folder = save_images(Path(f"{name} frames"), numbered(3))
    assert len(list(read_frames(Path(name)))) == len(list(read_frames(folder))) == 3


def test_images_come_in_numeric_order_without_strays(tmp_path):
    folder = save_images(tmp_path / "frames", numbered(12), "{}.jpg")
    (folder / "7.jpg").rename(folder / "7.JPG")
    for stray in ("Thumbs.db", "._1.jpg", ".DS_Store", "groundtruth.txt"):
        (folder / stray).write_bytes(b"stray")
    assert [number_of(frame.image) for frame in read_frames(folder)] == list(range(12))


@given(st.sets(st.integers(0, 10**6), max_size=12), st.sampled_from(["{}", "{:04d}", "cam2_f{}"]))
def test_any_numbering_sorts_by_number(tmp_path_factory, numbers, pattern):
    folder = tmp_path_factory.mktemp("frames")
    for number in numbers:
        (folder / f"{pattern.format(number)}.png").touch()
    assert [path.stem for path in list_images(folder)] == list(map(pattern.format, sorted(numbers)))


def test_a_hidden_jpeg_among_jpegs_is_not_counted(tmp_path):
    for name in "1.jpg", "._1.jpg":
        (tmp_path / name).touch()
    assert len(list_images(tmp_path)) == 1


def test_deep_grey_and_transparent_images_become_plain_bgr(tmp_path):
    (image,) = numbered(1)
    kinds = [image.astype(np.uint16) * 257, image[..., 0], cv2.cvtColor(image, cv2.COLOR_BGR2BGRA)]
    for frame in read_frames(save_images(tmp_path / "frames", kinds)):
        np.testing.assert_array_equal(frame.image, image, strict=True)


def test_a_photo_is_turned_upright(tmp_path):
    jpeg = cv2.imencode(".jpg", moving_square(1)[0])[1].tobytes()
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x112, 3, 1, 6, 0)
    marker = b"\xff\xe1" + struct.pack(">H", len(exif) + 2)
    (tmp_path / "photo.jpg").write_bytes(jpeg[:2] + marker + exif + jpeg[2:])
    assert read_image(tmp_path / "photo.jpg").shape == (128, 96, 3)


@pytest.mark.parametrize("share", [0, 0.7])
def test_a_truncated_jpeg_is_named_with_its_frame(tmp_path, share):
    folder = save_images(tmp_path / "frames", numbered(5), "{}.jpg")
    cut(folder / "4.jpg", share)
    with pytest.raises(InputError, match=r"4\.jpg.*truncated.*frame 3"):
        list(read_frames(folder))


def test_a_real_video_matches_opencv(real_data):
    path = real_data / "videos/dev-short/Man.mp4"
    capture = cv2.VideoCapture(str(path))
    errors = [cv2.absdiff(frame.image, capture.read()[1]).mean() for frame in read_frames(path)]
    assert len(errors) == len(path.with_suffix(".txt").read_text().splitlines())
    assert max(errors) < 2
