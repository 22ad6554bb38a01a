"""Tracking pre-labels a video, a person corrects it, and training learns from the corrections."""

import csv
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from data_prep.clips import open_clips
from data_prep.demo import write_demo
from data_prep.store import Store
from skimtrack.cli import main
from skimtrack.label_files import label_files
from skimtrack.trackers.base import Result


@pytest.fixture
def video(tmp_path):
    """A demo video alone in its folder, and its first box."""
    (path,) = write_demo(tmp_path / "demo", videos=1, frames=40, size=(240, 160)).glob("*.mp4")
    (tmp_path / "own").mkdir()
    return path.rename(tmp_path / "own/clip.mp4"), path.with_suffix(".txt").read_text().split()[0]


@pytest.mark.parametrize("name", ["clip.txt", "clip.xml"])
def test_boxes_and_absences_are_read_back_as_written(video, name):
    path, boxes = video[0].with_name(name), np.random.default_rng(0).uniform(20, 60, (40, 2, 4))
    present = np.ones((40, 2), bool)
    present[10:15, 0] = present[30:, 1] = False
    outputs = (path, None) if name.endswith(".txt") else (None, path)
    with label_files(*outputs, "clip.mp4", (240, 160), 'a "<b>" & \x07') as labels:
        for frame in range(40):
            pairs = zip(boxes[frame], present[frame], strict=True)
            labels.add(frame, [Result(tuple(box), 0.5, shown) for box, shown in pairs])
    clips = open_clips(path.parent)
    assert all(clip.labelled.all() for clip in clips)
    expected = np.where(present[..., None], boxes, np.nan)
    np.testing.assert_allclose(np.stack([clip.truth for clip in clips], 1), expected, atol=0.011)
    if name.endswith(".xml"):
        assert ElementTree.parse(path).find("track").get("label") == 'a "<b>" & ?'


def test_a_corrected_export_is_what_training_sees(video, train, tmp_path):
    (path, box), table = video, tmp_path / "boxes.csv"
    xml, mot = path.with_suffix(".xml"), tmp_path / "gt.txt"
    outputs = [f"--cvat={xml}", f"--mot={mot}", f"--out={table}"]
    assert main(["track", str(path), f"--box={box}", *outputs]) == 0
    rows = [row for row in csv.DictReader(table.read_text().splitlines()) if row["present"] == "1"]
    np.testing.assert_allclose(
        np.loadtxt(mot, delimiter=",")[:, 2:6] - (1, 1, 0, 0),
        [[float(row[key]) for key in "xywh"] for row in rows],
        atol=0.011,
    )

    corrected = '<box frame="2" outside="0" xtl="50" ytl="60" xbr="70" ybr="90"/>'
    xml.write_text(re.sub('<box frame="2" .*', corrected, xml.read_text()))
    assert train("regressor", data=path.parent) == 0
    assert Store(tmp_path / "run/store").boxes[2].tolist() == [50, 60, 20, 30]
