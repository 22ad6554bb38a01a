import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_clips import follower, make_clip, play

from evaluation.protocols import PROTOCOLS
from evaluation.results.folders import read_results, write_results
from evaluation.results.tables import read_binary_regions, read_numbers
from evaluation.scoring import score
from skimtrack.errors import InputError

HEADER = "frame,time,target,x,y,w,h,score,present\n"


def written(folder, protocol, clip, script):
    runs = {clip.name: play(protocol, clip, script)}
    write_results(folder, PROTOCOLS[protocol], [clip], runs)
    return runs


def read(folder, protocol, clip):
    return read_results(folder, PROTOCOLS[protocol], [clip])[clip.name][0]


def trimmed(clip, first):
    """A clip whose target first shows in frame `first`."""
    rows = {"truth": clip.truth[first:], "labelled": clip.labelled[first:]}
    return replace(clip, offset=first, first_frame=first, **rows)


@pytest.mark.parametrize("first", [0, 3])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_files_score_as_the_runs_did(tmp_path, protocol, first):
    whole = make_clip("vid/0.1_obj [1]", 48, absent=[30, 31], origin=1)
    clip, rules = trimmed(whole, first), PROTOCOLS[protocol]
    runs = written(tmp_path / "ours", protocol, clip, follower(whole, 3.3333, lost=[8, 45]))
    direct = score(rules, [clip], runs).scores
    stored = score(rules, [clip], read_results(tmp_path / "ours", rules, [clip])).scores
    assert stored.pop("ms") == pytest.approx(direct.pop("ms"), abs=1e-4)
    assert stored == pytest.approx(direct, nan_ok=True)


@pytest.mark.parametrize(
    ("protocol", "name", "text"),
    [
        ("ope", "v_o.txt", "21.000,31.000,30.000,20.000\n22.500,31.000,30.000,20.000\n1.000,81"),
        ("got10k", "v_o/v_o_001.txt", "21.000,31.000,30.000,20.000\n22.500,"),
        ("sre", "sre/v_o/v_o_012.txt", "18.000,29.000,36.000,24.000\n22.500,"),
        ("vot", "baseline/v_o/v_o_001.txt", "1\n22.500,31.000,30.000,20.000\n2\n0\n"),
        ("vot-lt", "longterm/v_o/v_o_001_confidence.value", "\n0.90000\n0.10000\n0.90000\n"),
        ("oxuva", "v_o.csv", "v,o,1,true,0.9,0.16796875,0.40234375,0.3125,0.52083333\nv,o,2,false"),
        (
            "longterm",
            "v_o.csv",
            HEADER + "0,nan,0,20.00,30.00,30.00,20.00,1.00000,1\n1,nan,0,21.50",
        ),
    ],
)
def test_each_benchmarks_spelling(tmp_path, protocol, name, text):
    clip = make_clip("v_o", 4, origin=1)
    written(tmp_path / "ours", protocol, clip, follower(clip, 0.5, lost=[2]))
    assert (tmp_path / "ours" / name).read_text().startswith(text)


def test_got10k_gets_its_archive(tmp_path):
    written(tmp_path / "ours", "got10k", make_clip("a"), follower(make_clip()))
    assert {"a/a_001.txt", "a/a_time.txt"} < set(zipfile.ZipFile(tmp_path / "ours.zip").namelist())


def test_files_have_a_line_for_frames_before_the_target_shows(tmp_path):
    clip = make_clip(count=6)
    written(tmp_path / "ours", "ope", trimmed(clip, 2), follower(clip))
    boxes = np.loadtxt(tmp_path / "ours/square.txt", delimiter=",")
    np.testing.assert_array_equal(boxes[:, 0], [np.nan, np.nan, 22, 23, 24, 25])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("square.txt", "1,2,3,4\n5,6,7,8"),
        ("square.txt", "\ufeff1\t2\t3\t4\r\n5\t6\t7\t8\r\n\r\n"),
        ("square.txt", "1; 2; 3; 4\n5  6  7  8e0\n"),
        ("square.txt", "1,5;2,5;3,5;4,5\n5,0;6,0;7,0;8,0\n"),
        ("square/square_001.txt", "1\n5,6,12,6,12,14,5,14\n"),
        ("square.csv", HEADER + "0,0,0,1,2,3,4,1,1\n1,0.04,0,5,6,7,8,0.5,1\n"),
    ],
)
def test_other_peoples_spellings(tmp_path, name, text):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    assert read(tmp_path, "ope", make_clip(count=2)).boxes[1].tolist() == [5, 6, 7, 8]


@given(
    st.lists(st.tuples(st.floats(-2000, 2000), st.floats(-1e9, 1e9) | st.just(np.nan)), min_size=1),
    st.integers(0, 14),
    st.sampled_from(["", "1.5,2\n", "3.125\n", "7", "12345678"]),
)
def test_numbers_are_read_exactly_as_python_reads_them(tmp_path_factory, rows, decimals, tail):
    text = "".join(f"{a:.{decimals}f},{b:.{decimals}f}\n" for a, b in rows) + tail
    path = tmp_path_factory.getbasetemp() / "numbers.txt"
    path.write_text(text)
    for row, line in zip(read_numbers(path), text.splitlines(), strict=True):
        np.testing.assert_array_equal(row, [float(cell) for cell in line.split(",")])


@pytest.mark.parametrize("first", [0, 3])
def test_a_result_csv_reads_alike_as_written_and_as_a_spreadsheet_saves_it(tmp_path, first):
    clip, folder = make_clip(count=9), tmp_path / "ours"
    written(folder, "longterm", clip, follower(clip, 0.25, lost=[5]))
    at_once = read(folder, "longterm", trimmed(clip, first))
    path = folder / "square.csv"
    path.write_text(path.read_text().replace(",", ";"))
    by_row = read(folder, "longterm", trimmed(clip, first))
    for name in "states", "boxes", "scores", "present":
        np.testing.assert_array_equal(getattr(at_once, name), getattr(by_row, name), strict=True)


def test_the_vot_toolkits_binary_form(tmp_path):
    path = Path(__file__).with_name("trajectory.bin")
    assert read_binary_regions(path) == [[1], [1.5, 2, 30, 40], [1, 2, 9, 3, 8, 7, 0, 6]]
    (tmp_path / "cut.bin").write_bytes(path.read_bytes()[:-3])
    with pytest.raises(InputError, match=r"cut\.bin"):
        read_binary_regions(tmp_path / "cut.bin")


def test_oxuva_repeats_an_answer_over_missing_frames(tmp_path):
    header = "video,object,frame_num,present,score,xmin,xmax,ymin,ymax\n"
    (tmp_path / "v_o.csv").write_text(header + "v,o,1,True,1,0,0.5,0.25,1\nv,o,3,false,0,,,,\n")
    run = read(tmp_path, "oxuva", make_clip("v_o", 5))
    assert run.present[1:].tolist() == [True, True, False, False]
    assert run.boxes[2].tolist() == [0, 24, 64, 72]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("other.txt", "", r"no results for 1 of 1 sequences.*square\.txt"),
        ("square.txt", "", r"square\.txt: has 0 lines, but square has 3 frames"),
        ("square.txt", "1,2,3,4\n" * 4, "has 4 lines, but square has 3 frames"),
        ("square.txt", "1,2,3,4\n1,2,x,4\n1,2,3,4\n", r"square\.txt:2: column 3 .* 'x'"),
        ("square.txt", "1\n7\n1,2,3,4\n", "row 2: expected a box"),
        ("square.txt", "1,2,3\n" * 3, "row 1: expected a box"),
        ("square.csv", HEADER + "0,0,0,1,2,3,4,1,1\n1,0,0,1,2,3,4,1,1\n", "no row for frame 2"),
        (
            "square.csv",
            HEADER + "0,0,0,1,2,3,4,1,1\n0,0,1,1,2,3,4,1,1\n",
            ":3: repeats frame 0",
        ),
        ("square.csv", HEADER + "0,0,0,1,2,3,4,1,maybe\n", ":2: .*'maybe'"),
        ("square.csv", HEADER + "0,0,0,1,2\n", ":2: column 9"),
        ("square.csv", HEADER, "holds no results"),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read(tmp_path, "ope", make_clip(count=3))
