import csv
import os
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import cv2
import numpy as np
import pytest
from sample_footage import BOX, STEP, cut, encode, moving_square, numbered, save_images

import skimtrack
from skimtrack.cli import main
from skimtrack.trackers.base import Tracker

STAPLE = ["--tracker", "staple", "--box", "20,24,24,24"]


@pytest.fixture
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("vidéo 目标").mkdir()
    return str(encode(Path("vidéo 目标/clip [1].mp4"), moving_square()))


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def boxes_of(rows):
    return np.array([[float(row[key]) for key in "xywh"] for row in rows])


def status_of(arguments):
    try:
        return main(arguments)
    except SystemExit as usage_error:
        return usage_error.code


@pytest.mark.parametrize("start", [0, 5])
def test_rows_follow_the_target(clip, capsys, start):
    box = f"{BOX[0] + STEP * start},24,24,24"
    assert main(["track", clip, "--tracker", "staple", "--box", box, "--start", str(start)]) == 0
    text = capsys.readouterr().out
    rows, frames = rows_of(text), np.arange(start, 20)
    assert text.startswith("frame,time,target,x,y,w,h,score,present\n")
    assert [int(row["frame"]) for row in rows] == frames.tolist()
    assert [float(row["time"]) for row in rows] == pytest.approx(frames / 25)
    assert {(row["target"], row["present"]) for row in rows} == {("0", "1")}
    assert boxes_of(rows) == pytest.approx(BOX + np.outer(frames, [STEP, 0, 0, 0]), abs=2.5)


def test_the_default_tracker_needs_no_options(clip, capsys):
    assert main(["track", clip, "--box", "20,24,24,24"]) == 0
    assert len(rows_of(capsys.readouterr().out)) == 20


@pytest.mark.parametrize("threads", [1, 2])
def test_command_generator_and_hand_written_loop_agree(tmp_path, capsys, threads):
    images, boxes = moving_square(), [BOX, (70, 50, 30, 20)]
    folder = save_images(tmp_path / "frames", images)
    expected = np.empty((len(images), 2, 4))
    for target, box in enumerate(boxes):
        tracker = skimtrack.create("staple")
        tracker.init(images[0], box)
        expected[:, target] = [box, *(tracker.update(image).box for image in images[1:])]

    steps = skimtrack.track(str(folder), boxes, "staple", threads=threads)
    np.testing.assert_array_equal([[result.box for result in step] for step in steps], expected)
    main(["track", str(folder), *STAPLE, "--box", "70, 50, 30, 20", "--threads", str(threads)])
    rows = rows_of(capsys.readouterr().out)
    assert [row["target"] for row in rows] == ["0", "1"] * len(images)
    assert boxes_of(rows) == pytest.approx(expected.reshape(-1, 4), abs=0.0051)


def test_a_first_box_may_begin_left_of_the_frame(tmp_path, capsys):
    folder = save_images(tmp_path / "frames", moving_square(2, (640, 480)))
    assert main(["track", str(folder), "--box", "-122.5,297.5,123,112", "--tracker", "staple"]) == 0
    assert boxes_of(rows_of(capsys.readouterr().out))[0].tolist() == [-122.5, 297.5, 123, 112]


def test_an_odd_sized_render_plays_and_shows_the_box(tmp_path):
    images = moving_square(6, (127, 95))
    folder, video = save_images(tmp_path / "frames", images), tmp_path / "out/seen.mp4"
    assert main(["track", str(folder), *STAPLE, "--render", str(video)]) == 0
    capture = cv2.VideoCapture(str(video))
    assert capture.get(cv2.CAP_PROP_FRAME_COUNT) == 6
    change = cv2.absdiff(capture.read()[1][:95, :127], images[0])
    assert change[47, 22:42].mean() > 40
    assert change[60:].mean() < 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.mp4"], "missing.mp4"),
        (["empty.mp4"], "empty.mp4: not a readable video"),
        (["labels.txt"], "labels.txt: holds no video"),
        (["folder"], "folder: holds no frames"),
        (["CLIP", "--box", "200,10,5,5"], "200,10,5,5 lies outside the frame (the frame is 128x96"),
        (["CLIP", "--box", "10,10,0,5"], "10,10,0,5 needs a positive width"),
        (["CLIP", "--box", "nan,10,5,5"], "nan,10,5,5 is not finite"),
        (["CLIP", "--box", "1,2,3"], "expected four numbers X,Y,W,H, got '1,2,3'"),
        (["CLIP", "--start", "20"], "no frame 20; the last is frame 19"),
        (["CLIP", "--start", "-1"], "no frame -1"),
        (["CLIP", "--threads", "0"], "threads must be at least 1"),
        (["CLIP", "--set", "threads=2"], "no option 'threads'"),
        (["CLIP", "--set", "rate"], "expected KEY=VALUE"),
        (["CLIP", "--weights", "folder"], "folder is not a bundle"),
        (["CLIP", "--render", "seen.gif"], "seen.gif: a video's name must end in"),
        (["CLIP", "--render", "labels.txt/seen.mp4"], "labels.txt"),
        (["CLIP", "--out", "labels.txt"], "labels.txt: already exists"),
        (["CLIP", "--out", "folder", "--overwrite"], "folder: is a folder"),
        (["CLIP", "--out", "seen.mp4"], "seen.mp4: is also another output"),
        (["CLIP", "--render", "CLIP", "--overwrite"], "is also the source"),
    ],
)
def test_bad_input_is_explained_and_changes_no_file(clip, capsys, arguments, message):
    Path("empty.mp4").touch()
    Path("labels.txt").write_text("1,2,3,4\n" * 400)
    Path("folder").mkdir()
    before = {path: path.stat().st_size for path in Path().rglob("*.*")}
    arguments = [clip if word == "CLIP" else word for word in arguments]
    assert status_of(["track", *STAPLE, "--out", "a.csv", "--render", "seen.mp4", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.stat().st_size for path in Path().rglob("*.*")} == before


def test_overwriting_waits_until_tracking_has_started(clip):
    Path("out.csv").write_text("earlier")
    command = ["track", clip, *STAPLE, "--out", "out.csv", "--overwrite"]
    assert main([*command, "--box", "500,5,5,5"]) == 2
    assert Path("out.csv").read_text() == "earlier"
    assert main(command) == 0
    assert len(rows_of(Path("out.csv").read_text())) == 20


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_truncated_video_keeps_its_finished_rows(tmp_path, capsys, threads):
    video = cut(encode(tmp_path / "cut.mkv", numbered(40)), 0.6)
    table = tmp_path / "out.csv"
    assert main(["track", str(video), *STAPLE, "--out", str(table), "--threads", threads]) == 2
    finished = len(rows_of(table.read_text()))
    assert 10 < finished < 30
    assert (
        f"cut.mkv: the video is truncated or damaged at frame {finished}" in capsys.readouterr().err
    )


def test_a_change_of_frame_size_names_the_frame(tmp_path, capsys):
    folder = save_images(tmp_path / "frames", moving_square(3) + moving_square(1, (100, 96)))
    assert main(["track", str(folder), *STAPLE]) == 2
    printed = capsys.readouterr()
    assert "from 128x96 to 100x96 at frame 3" in printed.err
    assert len(rows_of(printed.out)) == 3


def test_ctrl_c_keeps_the_rows_but_no_half_of_a_video(clip, monkeypatch):
    update, budget = Tracker.update, iter(range(6))

    def interrupted(tracker, frame):
        if next(budget, None) is None:
            raise KeyboardInterrupt
        return update(tracker, frame)

    monkeypatch.setattr(Tracker, "update", interrupted)
    assert main(["track", clip, *STAPLE, "--out", "out/a.csv", "--render", "out/a.mp4"]) == 130
    assert list(Path("out").iterdir()) == [Path("out/a.csv")]
    assert len(rows_of(Path("out/a.csv").read_text())) == 7


@pytest.mark.parametrize(("threads", "decoders"), [(1, 0), (2, 1)])
def test_the_decoding_thread_needs_leave_and_ends_with_its_reader(clip, threads, decoders):
    def count():
        return sum(thread.name.startswith("skimtrack") for thread in threading.enumerate())

    steps = skimtrack.track(clip, [BOX], "staple", threads=threads)
    next(steps)
    assert count() == decoders
    del steps
    assert count() == 0


def test_decoded_frames_do_not_pile_up(tmp_path):
    (image,) = moving_square(1, (320, 240))
    steps = skimtrack.track(encode(tmp_path / "long.mp4", [image] * 150), [BOX], "staple")
    next(steps), next(steps)
    tracemalloc.start()
    try:
        assert sum(1 for _ in steps) == 148
        assert tracemalloc.get_traced_memory()[1] < 15 * image.nbytes
    finally:
        tracemalloc.stop()


def test_a_closed_pipe_ends_the_command_quietly(clip):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "skimtrack", "track", clip, *STAPLE]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 141
    assert "rror" not in done.stderr


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "skimtrack", "track", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "--box X,Y,W,H" in done.stdout
    assert not loaded & {"numpy", "cv2", "av", "numba", "onnxruntime"}


def test_frame_draws_a_grid_on_the_frame_asked_for(tmp_path, capsys):
    images = moving_square()
    command = ["frame", str(save_images(tmp_path / "frames", images)), "--at", "15", "--out"]
    assert main([*command, str(tmp_path / "grid 目标.png")]) == 0
    picture = cv2.imdecode(np.fromfile(tmp_path / "grid 目标.png", np.uint8), cv2.IMREAD_COLOR)
    changed = (picture != images[15]).any(axis=2)
    assert (np.flatnonzero(changed[:, 55][20:]) + 20).tolist() == list(range(20, 96, 10))
    assert (np.flatnonzero(changed[45][30:]) + 30).tolist() == list(range(30, 128, 10))

    assert main([*command, str(tmp_path / "grid 目标.png")]) == 2
    assert main([*command, str(tmp_path / "frames/grid.png")]) == 2
    assert main([*command, str(tmp_path / "grid.pdf")]) == 2
    assert "grid.pdf: a picture's name must end in" in capsys.readouterr().err
