"""Reading a clean file at once must give what reading it row by row gives, errors included."""

from unittest.mock import patch

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import trees
from data_prep.labels import box_lists
from data_prep.labels.box_lists import read_track, read_values
from data_prep.labels.own import read_own
from data_prep.labels.plain import plain_table
from skimtrack.errors import InputError

WHOLE = st.integers(0, 2000).map(str)
DECIMAL = st.builds(format, st.floats(-50, 2000), st.sampled_from([".0f", ".3f", ".18e", ""]))
ODD = st.sampled_from(
    ["", "-", "-0", "+1", "1.", ".5", "1e10", "9" * 12, "9" * 30, "1,234", "1_0", "nan", "+nan"]
) | st.text('01.,-+eEna \t\n\x0c;"#\u00a0', max_size=4)


@st.composite
def tables(draw, widths):
    """Return a file's text, clean but for a cell or two at most, and its count of rows."""
    width, cell = draw(widths), draw(st.sampled_from([WHOLE, DECIMAL]))
    row = st.lists(cell, min_size=width, max_size=width)
    rows = draw(st.lists(row | row | st.sampled_from(["NaN", "-1"]).map(lambda c: [c] * width)))
    for _ in range(draw(st.integers(0, 2)) if rows else 0):
        draw(st.sampled_from(rows))[draw(st.integers(0, width - 1))] = draw(ODD)
    delimiter = draw(st.sampled_from([",", ", ", "\t", " ", "  "]))
    ending = draw(st.sampled_from(["\n", "\r\n", "\n\n"]))
    return ending.join(map(delimiter.join, rows)) + draw(st.sampled_from(["", ending])), len(rows)


def assert_agree(read):
    """Compare bytes, as a store's fingerprint does: it tells -0 from 0."""

    def outcome():
        try:
            return [(array.dtype, array.shape, array.tobytes()) for array in read()]
        except InputError as error:
            return str(error)

    at_once = outcome()
    with patch.object(box_lists, "plain_table", return_value=None):
        assert at_once == outcome()


@given(tables(st.sampled_from([4, 4, 4, 3, 8])), st.sampled_from([0, 0, 0, 1]))
@example(("-0,-0.000,3,4\n", 1), 0)
@example(("+nan,nan,nan,nan\n", 1), 0)
@example(("1,2,nan,4\n", 1), 0)
@example(("1,2,3,4\t\t\t\n", 1), 0)
def test_boxes_agree(tmp_path_factory, table, extra):
    path = trees.write(tmp_path_factory.getbasetemp() / "boxes.txt", table[0])
    frames = table[1] + extra
    assert_agree(lambda: [read_track(path, "a", None).boxes])
    assert_agree(lambda: [read_track(path, "a", frames, origin=1, is_test=True).boxes])
    assert_agree(lambda: [track.boxes for track in read_own(path, "a", frames)])


@given(tables(st.integers(1, 6)), st.integers(0, 6), st.booleans())
@example(("0,1,1,0\n", 1), 4, False)
@example(("0\n1\n8\n", 3), 1, False)
def test_flags_agree(tmp_path_factory, table, width, pad):
    path = trees.write(tmp_path_factory.getbasetemp() / "flags.txt", table[0])
    assert_agree(lambda: [read_values(path, table[1] * width, pad)])
    assert_agree(lambda: [read_values(path, table[1] * 6, pad=True)])


@pytest.mark.parametrize(
    "text", ["1,2,3,4\nNaN,NaN,NaN,NaN\n", "1\t2\t3\t4", "-1.5 2e+01  3 4\n\n", "0,0,1", "0\n1\n"]
)
def test_published_spellings_are_read_at_once(text):
    assert plain_table(text) is not None
