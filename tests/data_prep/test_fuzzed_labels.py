"""Whatever is done to a label file, it either loads as sound boxes or is refused by name."""

import json

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_prep.loading import NothingLabelled, load
from data_prep.readers import open_datasets
from skimtrack.errors import InputError

BOX = '<box frame="{}" outside="0" rotation="0" xtl="1" ytl="2" xbr="9" ybr="8"/>'
COCO = {
    "images": [{"id": 1, "file_name": "1.jpg", "width": 16, "height": 16}],
    "categories": [{"id": 1, "name": "cat"}],
    "annotations": [
        {
            "image_id": 1,
            "category_id": 1,
            "bbox": [1, 2, 8, 6],
            "segmentation": [[1, 2, 9, 2, 9, 8]],
        }
    ],
}
FILES = {
    "clip.txt": "1,2,8,6\nnan,nan,nan,nan\n3,2,8,6\n",
    "clip.csv": "frame,target,x,y,w,h,present\n0,0,1,2,8,6,1\n2,0,3,2,8,6,1\n",
    "clip.tsv": "1\t1\t2\t3\t8\t6\t1\t1\t1\n3\t1\t4\t3\t8\t6\t1\t1\t1\n",
    "clip.xml": "<annotations><meta><task><start_frame>0</start_frame><stop_frame>2</stop_frame>"
    f'</task></meta><track id="0" label="cat">{BOX.format(0)}{BOX.format(2)}</track></annotations>',
    "annotations/instances_clip.json": json.dumps(COCO),
}
PIECES = st.sampled_from(
    [
        b"",
        *(bytes([code]) for code in b'-0179,;.\t\n\r "<>[]{}e\x00\xff'),
        b"1e999",
        b"9" * 30,
        b"nan",
        b"null",
    ]
)


@pytest.fixture(scope="module", params=FILES)
def labels(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("fuzz")
    (root / "clip").mkdir()
    for number in 1, 2, 3:
        cv2.imwrite(str(root / f"clip/{number}.jpg"), np.zeros((16, 16, 3), np.uint8))
    path = root / request.param
    path.parent.mkdir(exist_ok=True)
    path.write_text(FILES[request.param])
    assert tracks_in(root)[0].boxes[0].tolist() == [1, 2, 8, 6]
    return root, path, path.read_bytes()


def tracks_in(root):
    datasets = open_datasets(root, None)
    return [t for data in datasets for e in data.entries for t in load(e, data.format).tracks]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 3), PIECES), min_size=1, max_size=3))
def test_a_mangled_file_loads_or_is_refused(labels, edits):
    root, path, content = labels
    for place, removed, piece in edits:
        place = place * 7919 % len(content)
        content = content[:place] + piece + content[place + removed :]
    path.write_bytes(content)
    try:
        tracks = tracks_in(root)
    except NothingLabelled:  # Skipped, and listed by name in the summary.
        return
    except InputError as error:
        assert "clip" in str(error) or root.name in str(error)
        return
    for track in tracks:
        shown = track.boxes[track.visible]
        assert np.isfinite(shown).all() and (shown[:, 2:] > 0).all()
