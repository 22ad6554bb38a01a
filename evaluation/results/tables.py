"""The text, CSV and binary tables inside result files."""

import csv
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from data_prep.labels.tables import read_text
from skimtrack.errors import InputError

_SEPARATORS = str.maketrans(",;", "  ")
_JOIN_LINES = bytes.maketrans(b"\n", b",")
_EXACT_INTEGERS = 2**53
_BINARY_KINDS = {0: "<I", 1: "<4f"}
_BINARY_POLYGON = 2


def read_numbers(path: Path) -> np.ndarray | list[list[float]]:
    """Return each line's numbers, in an array when the file is a plain table of them."""
    if (table := _fixed_point_table(path.read_bytes())) is not None:
        return table
    lines = read_text(path).translate(_SEPARATORS).rstrip().splitlines()
    if lines and all(map(str.strip, lines)):
        # Failing that, the lines differ in length, or there is a mistake to point at.
        with suppress(ValueError):
            return np.loadtxt(lines, comments=None, ndmin=2)
    return [parse_numbers(line.split(), path, number) for number, line in enumerate(lines, 1)]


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


def parse_numbers(cells: Sequence[str], path: Path, line: int) -> list[float]:
    """An empty cell is NaN."""
    try:
        return [float(cell.strip() or "nan") for cell in cells]
    except ValueError:
        shown = ",".join(cells)[:80]
        raise InputError(f"{path}, line {line}: expected numbers, got {shown!r}") from None


def read_records(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each CSV row with its line number. Without a header, `columns` gives the order."""
    reader = csv.reader(read_text(path).splitlines())
    names = list(columns)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if set(columns) <= set(map(str.lower, cells)):
                names = [cell.lower() for cell in cells]
            elif len(cells) == len(names) and any(cells):
                yield reader.line_num, dict(zip(names, cells, strict=True))
            elif any(cells):
                raise csv.Error(f"expected the columns {','.join(names)}, got {len(cells)} cells")
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from None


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
        except (struct.error, KeyError):
            raise InputError(f"{path}: is not a whole trajectory of boxes or polygons") from None


def write_lines(path: Path, lines: Sequence[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="")


def format_numbers(rows: np.ndarray, decimals: int) -> list[str]:
    pattern = ",".join([f"%.{decimals}f"] * rows.shape[1])
    return [pattern % tuple(row) for row in rows.tolist()]
