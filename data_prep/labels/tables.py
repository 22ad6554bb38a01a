"""Delimited text, as editors, scripts and spreadsheets in any locale save it."""

import csv
import math
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skimtrack.errors import InputError

MAX_TEXT_BYTES = 100_000_000
MAX_NUMBER = 1e9
MISSING = frozenset({"", "nan", "-nan", "na", "n/a", "#n/a", "#num!", "none", "null", "-"})
_TRUTHS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
# The no-break spaces with which some locales group digits.
_DIGIT_SPACE = re.compile(r"(?<=\d)[\u00a0\u202f](?=\d{3}\b)")
_NUMERAL = re.compile(r"[-+\u2212]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
# Either a whole number with a thousands separator, or one with three decimals.
_AMBIGUOUS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    if path.stat().st_size > limit:
        raise InputError(f"{path}: is over the limit of {limit // 10**6:,} MB for such a file")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: is not UTF-8 text; save it as UTF-8") from None


@dataclass(frozen=True, slots=True)
class Row:
    """`cells` has no empty ones at its end, so a row of nothing but delimiters has none at all."""

    line: int
    cells: list[str]

    @property
    def is_numeric(self) -> bool:
        """Tell data, even with a mistake in it, from a title or a header."""
        filled = [cell for cell in self.cells if cell]
        numbers = sum(bool(_NUMERAL.fullmatch(c)) or c.lower() in MISSING for c in filled)
        return numbers > len(filled) / 2 or numbers >= 4

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Table:
    """The rows of a file, less blank lines and `#` comments."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows: list[Row] = []
        for line, text in enumerate(read_text(path).split("\n"), 1):
            try:
                row = Row(line, _split(text))
            except csv.Error as error:
                raise InputError(f"{path}:{line}: {error}") from None
            # numpy saves a header as a comment.
            if row[0].startswith("#") and row[0].lower() not in MISSING:
                cells = _split(text.replace("#", "", 1).lstrip(" "))
                if not self.rows and not Row(line, cells).is_numeric:
                    self.rows.append(Row(line, cells))
            elif text.strip(" \x1a"):
                self.rows.append(row)

    def error(self, row: Row, cause: str) -> InputError:
        return InputError(f"{self.path}:{row.line}: {cause}")

    def number(self, row: Row, column: int) -> float:
        """Return a cell's value, NaN for an empty one or for the usual words for "none"."""
        cell = row[column]
        if cell.lower() in MISSING:
            return math.nan
        try:
            value = float(self._plain(row, cell)) if _NUMERAL.fullmatch(cell) else math.inf
        except InputError:
            raise
        except ValueError:
            value = math.inf
        if abs(value) > MAX_NUMBER:
            raise self.error(row, f"column {column + 1} must be a number, not {cell[:40]!r}")
        return value

    def integer(self, row: Row, column: int) -> int:
        value = self.number(row, column)
        if not value.is_integer():
            raise self.error(
                row, f"column {column + 1} must be a whole number, not {row[column]!r}"
            )
        return int(value)

    def flag(self, row: Row, column: int) -> bool:
        word = row[column].lower()
        if word in _TRUTHS:
            return _TRUTHS[word]
        if not re.fullmatch(r"[01]([.,]0*)?", word):
            raise self.error(row, f"column {column + 1} must be 1 or 0, not {row[column][:40]!r}")
        return word[0] == "1"

    def _plain(self, row: Row, cell: str) -> str:
        """Rewrite a numeral with a decimal point and no thousands separator."""
        mark = _last_mark(cell)
        if mark and _AMBIGUOUS.fullmatch(cell):
            if mark == "," and len(self._decimal_marks) != 1:
                raise self.error(
                    row, f"{cell!r} may be a decimal or thousands; save plain numbers, as in 1234.5"
                )
            if len(self._decimal_marks) == 1:
                (mark,) = self._decimal_marks
        cell = cell.replace("." if mark == "," else ",", "")
        return cell.replace(",", ".").replace("\u2212", "-")

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks used by those of the file's numbers that can be read in only one way."""
        cells = (cell for row in self.rows if row.is_numeric for cell in row.cells)
        clear = (c for c in cells if _NUMERAL.fullmatch(c) and not _AMBIGUOUS.fullmatch(c))
        return set(map(_last_mark, clear)) - {""}


def _last_mark(cell: str) -> str:
    comma, point = cell.rfind(","), cell.rfind(".")
    return "" if comma == point else "," if comma > point else "."


def _split(text: str) -> list[str]:
    """Split at the delimiter least likely to mean anything else. Some datasets mix them."""
    text = _DIGIT_SPACE.sub("", text)
    unquoted = re.sub(r'"[^"]*"', "", text) if '"' in text else text
    candidates = [mark for mark in ";\t|," if mark in unquoted]
    # One stray tab or semicolon does not make a table of a comma-separated line.
    delimiter = next((mark for mark in candidates if unquoted.count(mark) > 2), None)
    delimiter = delimiter or max(candidates, key=unquoted.count, default=" ")
    if delimiter == " ":
        text = " ".join(text.split())
    cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
    cells = [cell.strip().strip(",").lstrip("'") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
