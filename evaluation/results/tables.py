"""The text, CSV and binary tables inside result files."""

import re
import struct
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from data_prep.labels.tables import Row, Table, read_text
from skimtrack.errors import InputError

_JOIN_LINES = bytes.maketrans(b"\n", b",")
_EXACT_INTEGERS = 2**53
_BINARY_KINDS = {0: "<I", 1: "<4f"}
_BINARY_POLYGON = 2


def read_numbers(path: Path) -> np.ndarray | list[list[float]]:
    """Return each line's numbers, in an array when the file is a plain table of them."""
    if (numbers := _fixed_point_table(path.read_bytes())) is not None:
        return numbers
    if text := read_text(path).strip():
        for delimiter in ",", None:
            with suppress(ValueError):
                return np.loadtxt(text.splitlines(), delimiter=delimiter, comments=None, ndmin=2)
        # VOT's codes make lines of different lengths.
        with suppress(ValueError):
            return [list(map(float, line.split(","))) for line in text.splitlines()]
    # A spreadsheet has saved the lines, or there is a mistake to point at.
    table = Table(path)
    rows = [row for row in table.rows if row.cells]
    return [[table.number(row, column) for column in range(len(row.cells))] for row in rows]


def read_values(path: Path, frames: int, blank: float) -> np.ndarray:
    """Read one of VOT's `.value` files, in which an empty line is a frame too."""
    lines, values = read_text(path).splitlines(), []
    while len(lines) > frames and not lines[-1].strip():
        lines.pop()
    for number, line in enumerate(lines, 1):
        try:
            values.append(float(line.strip() or blank))
        except ValueError:
            raise InputError(f"{path}:{number}: expected a number, not {line[:40]!r}") from None
    return np.array(values)


def _fixed_point_table(data: bytes) -> np.ndarray | None:
    """Parse the toolkits' usual output, where every number has the same count of decimals.

    Parsing is most of the time that scoring takes, and integers parse three times faster than
    floats. Dividing them gives the very same values.
    """
    first = re.match(rb"(?:[-.\d]+,)*-?\d+\.(\d{1,12})\n", data)
    if first is None or not data.endswith(b"\n"):
        return None
    decimals, columns = len(first[1]), first[0].count(b",") + 1
    text = np.frombuffer(data, np.uint8)
    points, later = text[: -decimals - 1] == ord("."), text[decimals + 1 :]
    ends = later <= ord(",")
    separators = later.compress(ends).tobytes()
    rows = len(separators) // columns
    if separators != (b"," * (columns - 1) + b"\n") * rows or not np.array_equal(points, ends):
        return None
    with suppress(ValueError):
        whole = np.fromstring(data.translate(_JOIN_LINES, b"."), np.int64, sep=",")
        if whole.min() > -_EXACT_INTEGERS and whole.max() < _EXACT_INTEGERS:
            return whole.reshape(rows, columns) / 10**decimals
    return None


def read_records(path: Path, columns: Sequence[str]) -> tuple[Table, list[Row], dict[str, int]]:
    """Return a CSV, its data rows, and each column's place: by the header, or else as given."""
    table = Table(path)
    rows = [row for row in table.rows if row.cells]
    names = [cell.lower() for cell in rows[0].cells] if rows else []
    has_header = set(columns) <= set(names)
    if len(rows) <= has_header:
        raise InputError(f"{path}: holds no results")
    places = {name: (names if has_header else columns).index(name) for name in columns}
    return table, rows[has_header:], places


def read_binary_regions(path: Path) -> list[list[float]]:
    """Read the VOT toolkit's `.bin` trajectory into the rows that its text form would have."""
    with path.open("rb") as file:

        def take(layout: str) -> tuple[int, ...]:
            return struct.unpack(layout, file.read(struct.calcsize(layout)))

        def region() -> list[float]:
            (kind,) = take("<B")
            layout = f"<{2 * take('<H')[0]}f" if kind == _BINARY_POLYGON else _BINARY_KINDS[kind]
            return list(take(layout))

        try:
            return [region() for _ in range(take("<hI")[1])]
        except struct.error, KeyError:
            raise InputError(f"{path}: is not a whole trajectory of boxes or polygons") from None


def write_lines(path: Path, lines: Sequence[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="")


def format_numbers(rows: np.ndarray, decimals: int) -> list[str]:
    pattern = ",".join([f"%.{decimals}f"] * rows.shape[1])
    return [pattern % tuple(row) for row in rows.tolist()]
