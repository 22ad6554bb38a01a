import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import trees
from data_prep.clips import open_clips
from data_prep.labels.own import read_own
from skimtrack.errors import InputError

NAN = [np.nan] * 4
CLEAN = [[1.5, 2, 30, 40], NAN, [1200, 6, 7.25, 8]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")

    def read(content, frames=3, name="clip.txt"):
        return read_own(trees.write(folder / name, content), "clip", frames)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "1.5,2,30,40\nnan,nan,nan,nan\n1200,6,7.25,8",
        "1.5\t2\t30\t40\r\nNaN\r\n1200\t6\t7.25\t8\r\n\r\n\r\n",
        " 1.5  2 30 40\r0 0 0 0\r1.2e3 6 7.25 8\r",
        "\ufeffx,y,w,h\n1.5, 2, 30, 40,\n-1,-1,-1,-1\n1200,6,7.25,8\n,,,\n,,,\n",
        "sep=;\nMy labels;;;\n;;;\nX;Y;Width;Height\n1,5;2;30;40\n#N/A;;;\n1.200;6;7,25;8\n",
        '"1.5","2","30","40"\n,,,\n"1,200",6,7.25,8\n',
        "# h w y x\n40 30 2 1.5\n0 5.54 188.56 9.98\n# checked\n8 7.25 6 1200\n",
        ",xmin,ymin,xmax,ymax\n0,1.5,2,31.5,42\n1,,,,\n2,1200,6,1207.25,14\n",
        "1,5;2;30;40\nnan\n1\u00a0200;6;7,25;8\n",
        "cx,cy,w,h\n16.5,22,30,40\nnan\n1203.625,10,7.25,8\n",
        "1.5,2,31.5,2,31.5,42,1.5,42\nnan\n1200,6,7.25,8\n",
        "frame,time,target,x,y,w,h,score,present\n2,.08,0,1200,6,7.25,8,.9,TRUE\n"
        "0,0,0,1.5,2,30,40,1,1\n1,.04,0,9,9,9,9,.1,0\n",
        "1,7,2.5,3,30,40,1,1,1\n3,7,1201,7,7.25,8,1,1,0.8\n2,7,9,9,9,9,1,1,0\n",
    ],
)
def test_labels_as_people_save_them(read, content):
    (track,) = read(content)
    assert_allclose(track.boxes, CLEAN)
    assert track.labelled.all()


@given(
    rows=st.lists(st.tuples(*[st.integers(200, 300_000)] * 4), min_size=1, max_size=5),
    style=st.sampled_from([",.", ";,", ";.", "\t,", "\t.", " .", "|."]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    has_header=st.booleans(),
)
def test_any_delimiter_and_decimal_mark(read, rows, style, ending, has_header):
    boxes, (delimiter, mark) = np.array(rows) / 100, style
    cells = [list("xywh")] * has_header + [
        [f"{v:.2f}".replace(".", mark) for v in b] for b in boxes
    ]
    (track,) = read(ending.join(map(delimiter.join, cells)), len(boxes))
    assert_allclose(track.boxes, boxes)


@given(
    header=st.sampled_from(["", "x,y,w,h\n", "frame,target,x,y,w,h,present\n"]),
    body=st.lists(st.lists(st.sampled_from([*'012.,;"#-e \t', "nan", "9" * 30]), max_size=20)),
)
def test_noise_is_read_or_refused(read, header, body):
    try:
        tracks = read(header + "\n".join(map("".join, body)), len(body))
    except InputError as error:
        assert "clip.txt" in str(error)
    else:
        assert all(track.boxes.shape == (len(body), 4) for track in tracks)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2,3,4\n1,2,x,4\n\n1,2,3\n", r"clip.txt:2: column 3 .*'x'\n.*clip.txt:4: has 3 values"),
        ("1,2,3,4\n" * 2, "clip has 3 frames but 2 labels"),
        ("1,2,3,4\n" * 4, "clip has 3 frames but 4 labels"),
        ("1,2,3,4\n\n1,2,3,4\n", "clip has 3 frames but 2 labels"),
        ("1,2,-3,4\n" * 3, ":1: the box's size is negative"),
        ("1,2,inf,4\n" * 3, ":1: column 3"),
        ("1,2,nan,4\n" * 3, ":1: part of the box"),
        ("0,1,2,3,4\n" * 3, "header such as frame"),
        ("a,b,c,d\n" + "1,2,3,4\n" * 3, ":1: expected numbers, or a header"),
        (".5,.5,.1,.1\n" * 3, "in pixels"),
        ("1,234;2;3;4\n" * 3, "decimal or thousands"),
        ("1,2,3,4\n".encode("utf-16"), "save it as UTF-8"),
        ("frame,x,y,w,h\n3,1,2,3,4\n", ":2: there is no frame 3.*counted from 0"),
        ("frame,x,y,w,h\n1,1,2,3,4\n1,5,6,7,8\n", ":3: a second box"),
        ("frame,x,y,w,h,present\n1,1,2,3,4,\n", ":2: says nothing under `present`"),
        ("1,-1,2,3,30,40,.9,-1,-1,-1\n", "belongs to no track"),
    ],
)
def test_mistakes_are_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_frame_without_a_row_is_unknown_and_not_absent(read):
    rows = "frame,id,x,y,w,h\n0,2,1,2,3,4\n3,2,nan,nan,nan,nan\n4,2,,,,\n1,10,5,6,7,8\n"
    first, second = read(rows, frames=5)
    assert (first.name, first.labelled.tolist()) == ("clip.2", [1, 0, 0, 1, 0])
    assert (second.name, second.labelled.tolist()) == ("clip.10", [0, 1, 0, 0, 0])


def test_too_many_tracks_are_refused_before_memory_is_spent(read):
    with pytest.raises(InputError, match="above the limit"):
        read("frame,id,x,y,w,h\n" + "".join(f"0,{n},1,2,3,4\n" for n in range(30)), 1_000_000)


@pytest.mark.parametrize(
    ("classes", "x", "class_name"), [(None, 9, "class 2"), ("a\nbus\n", 10, "bus")]
)
def test_mot_counts_pixels_from_1_unless_cvat_wrote_it(tmp_path, classes, x, class_name):
    trees.write_frames(tmp_path / "train/seq/img1")
    rows = [f"{frame},1,10,10,5,5,{frame != 2:d},2,1\n" for frame in (1, 2, 3, 5)]
    labels = trees.write(tmp_path / "train/seq/gt/gt.txt", "".join(rows))
    if classes:
        trees.write(labels.with_name("labels.txt"), classes)
    (clip,) = open_clips(tmp_path)
    assert_array_equal(clip.truth[:, 0], [x, np.nan, x, np.nan, x])
    assert clip.labelled.tolist() == [1, 0, 1, 1, 1]
    assert read_own(labels, "seq", 6)[0].class_name == class_name


def test_a_clip_starts_at_the_first_visible_frame_of_an_oddly_named_video(tmp_path):
    root = tmp_path / "vidéo 目标"
    video = trees.write_video(root / "clip [1].v2.MP4")
    labels = trees.write(root / "clip [1].v2.txt", trees.text([NAN, [0] * 4, *trees.boxes(4, 2)]))
    trees.write(root / "notes.txt", "filmed in 2024")
    for source in root, video, labels:
        (clip,) = open_clips(source)
        assert (clip.name, clip.first_frame, clip.size) == ("clip [1].v2", 2, trees.SIZE)
        assert trees.frame_numbers(clip.frames(1)) == [3, 4, 5]


def test_frames_are_in_numeric_order_without_strays(tmp_path):
    folder = trees.write_frames(tmp_path / "a", 12, "{}.JPG")
    trees.write(folder / "Thumbs.db", "x")
    trees.write(folder / "._1.jpg", "x")
    trees.write(tmp_path / "a.txt", trees.text(trees.boxes(12)))
    assert trees.frame_numbers(open_clips(folder)[0].frames()) == list(range(12))


def test_two_label_files_for_one_video_are_not_guessed_between(tmp_path):
    trees.own_videos(tmp_path, ["a"])
    table = trees.write(tmp_path / "a.csv", "frame,target,x,y,w,h\n0,../up,1,2,3,4\n0,b,1,2,3,4\n")
    with pytest.raises(InputError, match=r"a\.csv and .*a\.txt"):
        open_clips(tmp_path)
    assert [clip.name for clip in open_clips(table)] == ["a.b", "a..._up"]


def test_mot_without_its_last_column_is_not_taken_for_polygons(read):
    rows = "".join(f"{frame},1,104,26,33,27,1,1,\n" for frame in (1, 2, 3))
    with pytest.raises(InputError, match="MOT's or a polygon's"):
        read(rows)
    (polygon,) = read("x1,y1,x2,y2,x3,y3,x4,y4\n" + "1,2,31,2,31,42,1,42\n" * 3)
    assert_allclose(polygon.boxes, [[1, 2, 30, 40]] * 3)
