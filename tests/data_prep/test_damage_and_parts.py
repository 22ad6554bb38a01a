import shutil

import cv2
import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_prep import jpeg_tiles
from data_prep.demo import write_demo
from data_prep.prepare import prepare
from data_prep.store import Store
from skimtrack.errors import InputError

PLACES = st.floats(-100, 400)


@given(
    st.integers(1, 330), st.integers(1, 100), PLACES, PLACES, st.floats(1, 200), st.floats(1, 90)
)
def test_a_part_of_a_jpeg_has_the_pixels_of_the_whole(width, height, x, y, w, h):
    image = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    jpeg = jpeg_tiles.encode(image)
    cut, left, top = jpeg_tiles.part(jpeg, (x, y, w, h))
    # Grey, because colour is interpolated from neighbours that a part lacks at its edge.
    whole, part = (cv2.imdecode(np.frombuffer(data, np.uint8), 0) for data in (jpeg, cut))
    bottom, right = top + part.shape[0], left + part.shape[1]
    np.testing.assert_array_equal(part, whole[top:bottom, left:right])
    assert left <= max(x, 0) and right >= min(x + w, width)
    assert top <= max(y, 0) and bottom >= min(y + h, height)
    assert part.shape[0] <= h + 32


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    videos = write_demo(folder / "videos", videos=1, frames=3, size=(96, 64))
    return prepare([videos], folder / "store", workers=1).path


@pytest.fixture
def store(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "store")


def flip_a_bit(path, array):
    with h5py.File(path) as file:
        at = file[array].id.get_offset() + min(700, file[array].nbytes // 2)
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("name", ["index.h5", "shards/*.h5"])
def test_a_file_cut_short_is_named_on_opening(store, name):
    (path,) = store.glob(name)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(InputError, match=f"{path.name}: is damaged"):
        Store(store)


def test_one_changed_bit_in_the_labels_is_noticed(store):
    flip_a_bit(store / "index.h5", "boxes")
    with pytest.raises(InputError, match=r"index\.h5: is damaged"):
        Store(store)


def test_one_changed_bit_in_a_picture_is_noticed(store):
    (path,) = store.glob("shards/*.h5")
    flip_a_bit(path, "bytes")
    with pytest.raises(InputError, match=f"{path.name}: is damaged"):
        Store(store).image(0)
