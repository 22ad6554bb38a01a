import os

import cv2
import pytest

import trees
from data_prep.cli import main
from data_prep.prepare import prepare
from data_prep.shards import ShardWriter
from data_prep.store import Store, is_store


@pytest.fixture
def own(tmp_path):
    return trees.own_videos(tmp_path / "own")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "store"


def run(*arguments):
    return main([*map(str, arguments), "--workers", "1"])


def shards(store):
    return {(path.name, path.stat().st_ino) for path in (store / "shards").iterdir()}


def test_only_what_changed_is_redone(own, out):
    first = prepare([own], out, workers=1)
    before, index = shards(out), (out / "index.h5").stat().st_ino
    assert prepare([own], out).fingerprint == first.fingerprint
    assert (out / "index.h5").stat().st_ino == index

    labels = own / "b.txt"
    status = labels.stat()
    labels.write_text(labels.read_text().replace("4", "3", 1))
    os.utime(labels, ns=(status.st_atime_ns, status.st_mtime_ns))
    corrected = prepare([own], out, workers=1)
    assert corrected.boxes[6, 0] == 3
    assert corrected.fingerprint != first.fingerprint
    assert (len(shards(out)), len(shards(out) & before)) == (3, 2)

    trees.write_image(own / "c/00000001.jpg", trees.picture(9))
    assert trees.frame_numbers([prepare([own], out, workers=1).image(12)]) == [9]


def test_an_interrupted_run_keeps_its_finished_shards(own, out, monkeypatch):
    add = ShardWriter.add

    def interrupt(writer, recording):
        if recording.name == "c":
            raise KeyboardInterrupt
        add(writer, recording)

    with monkeypatch.context() as patch:
        patch.setattr(ShardWriter, "add", interrupt)
        assert run(own, "--out", out) == 130
    finished = shards(out)
    assert (len(finished), is_store(out)) == (2, False)
    assert run(own, "--out", out) == 0
    assert finished < shards(out)


@pytest.mark.parametrize("shares", [("0/2", "1/2"), ("1/2", "2/2")])
def test_shares_cover_the_work_once(own, out, shares):
    assert run(own, "--out", out, "--shard", shares[0]) == 0
    assert 0 < len(shards(out)) < 3
    assert run(own, "--out", out, "--shard", shares[1]) == 0
    written = shards(out)
    assert run(own, "--out", out) == 0
    assert shards(out) == written


def test_workers_make_the_same_store(own, out, tmp_path):
    sources = [own, trees.coco(tmp_path / "coco")]
    alone = prepare(sources, tmp_path / "alone", workers=1)
    assert prepare(sources, out, workers=2).fingerprint == alone.fingerprint


def test_all_errors_come_before_any_work_and_can_be_skipped(own, out, capsys):
    trees.write(own / "a.txt", trees.text(trees.boxes(5)))
    trees.write(own / "b.txt", "1,2,3,4\n" * 5 + "1,2,x,4\n")
    trees.write(own / "lost.txt", "1,2,3,4\n")
    trees.write(own / "fake.txt", "1,2,3,4\n")
    trees.write(own / "fake.mp4", "not a video")
    causes = "6 frames but 5 labels", "b.txt:6", "no video lost", "fake.mp4"

    assert run(own, "--out", out) == 2
    error = capsys.readouterr().err
    assert all(cause in error for cause in causes)
    assert shards(out) == set()

    assert run(own, "--out", out, "--skip-bad") == 0
    listing = capsys.readouterr().out
    assert all(cause in listing for cause in causes)
    assert Store(out).sequence_names == ["c-train", "c-val"]
    assert run(own, "--out", out) == 2


@pytest.mark.parametrize("damage", ["truncated", "resized"])
def test_a_bad_frame_is_named(own, out, capsys, damage):
    frame = own / "b/00000004.jpg"
    if damage == "truncated":
        frame.write_bytes(frame.read_bytes()[:-60])
    else:
        trees.write_image(frame, trees.picture(3, (32, 32)))
    assert run(own, "--out", out) == 2
    assert str(frame) in capsys.readouterr().err
    assert prepare([own], out, workers=1, skip_bad=True).sequence_names == ["a", "c"]


def test_the_summary_counts_and_the_sheet_frames_the_targets(own, out, capsys):
    trees.write(own / "a.txt", "nan\n0,0,0,0\n9.98,188.56,5.54,0\n" + trees.text(trees.boxes(3, 3)))
    trees.write_frames(own / "unlabelled", 1)
    assert run(own, "--out", out) == 0
    headings, counts, skipped, *_ = capsys.readouterr().out.splitlines()
    table = dict(zip(headings.split(), counts.split(), strict=True))
    assert [table[name] for name in ("videos", "tracks", "boxes", "absent")] == [
        "3",
        "3",
        "15",
        "3",
    ]
    assert "unlabelled: no label file" in skipped

    tile = cv2.imread(out / "contact_sheet.png")[42:182, :160]
    drawn = cv2.boundingRect(cv2.inRange(tile, (0, 255, 0), (0, 255, 0)))
    patch = cv2.boundingRect(cv2.inRange(tile, (170,) * 3, (255,) * 3))
    assert drawn == pytest.approx(patch, abs=2)


def test_a_folder_of_other_files_is_left_alone(own, out, capsys):
    notes = trees.write(out / "summary.txt", "mine")
    assert run(own, "--out", out) == 2
    assert "neither empty nor a store" in capsys.readouterr().err
    assert (list(out.iterdir()), notes.read_text()) == ([notes], "mine")


def test_real_stills(real_data, out):
    store = prepare([real_data / "stills/coco"], out, workers=1)
    assert (len(store.boxes), store.box_has_mask.sum()) == (1827, 1389)
