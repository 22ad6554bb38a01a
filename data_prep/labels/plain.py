"""Reading a clean table of numbers at once, many times faster than `Table` does row by row."""

import numpy as np

from data_prep.labels.tables import MAX_NUMBER


def plain_table(text: str) -> np.ndarray | None:
    """Return the numbers that `Table` would find, or None to leave the text to it."""
    delimiter = "," if "," in text else "\t" if "\t" in text else " "
    data = text.encode()
    marks = data.translate(None, b"0123456789 \n" + delimiter.encode()).lower()
    if marks.translate(None, b".-+ena") or b"+n" in marks or not text.strip():
        return None
    try:
        values = np.loadtxt(
            text.split("\n"),
            # Whole numbers parse twice as fast.
            float if marks else np.int64,
            delimiter=None if delimiter == " " else delimiter,
            ndmin=2,
        )
    except ValueError:
        return None
    # Stored by column, boxes are several times quicker to check and compare.
    return None if (np.abs(values) > MAX_NUMBER).any() else values.astype(float, order="F")
