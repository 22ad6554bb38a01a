"""Finding a label table's header, and reading boxes by the names in it."""

import re
from dataclasses import dataclass

import numpy as np

from data_prep.labels.tables import Row, Table

_SPELLINGS = {
    "frame": "frame frames frameid frameindex frameidx frameno framenr framenum framenumber",
    "target": "target targetid id track trackid object objectid",
    "class": "class classname label category",
    "present": "present visible",
    "absent": "absent outside lost",
    "occluded": "occluded occlusion",
    "x": "x left xmin x1 xtl bbleft bboxx bboxleft",
    "y": "y top ymin y1 ytl bbtop bboxy bboxtop",
    "w": "w width bbwidth bboxw bboxwidth",
    "h": "h height bbheight bboxh bboxheight",
    "right": "right xmax x2 xbr",
    "bottom": "bottom ymax y2 ybr",
    "cx": "cx xc xcenter xcentre centerx centrex",
    "cy": "cy yc ycenter ycentre centery centrey",
    **{name: name for name in ("x3", "y3", "x4", "y4")},
}
_MEANINGS = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split()}
_POLYGON = ("x", "y", "right", "bottom", "x3", "y3", "x4", "y4")
_CORNERS, _CENTRED = _POLYGON[:4], ("cx", "cy", "w", "h")
# Corners come before sizes: beside them, `width` and `height` are usually the image's.
_BOX_FORMS = (_POLYGON, _CORNERS, ("x", "y", "w", "h"), _CENTRED)


@dataclass(frozen=True)
class Sheet:
    """A table's data rows, and the column of each known name if it has a header."""

    table: Table
    rows: list[Row]
    columns: dict[str, int]

    @classmethod
    def of(cls, table: Table) -> Sheet:
        first = next((i for i, row in enumerate(table.rows) if row.is_numeric), len(table.rows))
        for number, row in enumerate(table.rows[:first]):
            columns = _columns(row)
            if _box_form(columns):
                # Joined exports repeat their header.
                rows = [other for other in table.rows[number + 1 :] if other.cells != row.cells]
                return cls(table, rows, columns)

        above = [number for number, row in enumerate(table.rows[:first]) if row.cells]
        if above and first < len(table.rows):
            header = table.rows[above[-1]]
            if sum(map(bool, header.cells)) == len(table.rows[first].cells) > 1:
                raise table.error(
                    header, f"expected numbers, or a header with x, y, w, h, not {header.cells}"
                )
        return cls(table, table.rows[above[-1] + 1 :] if above else table.rows, {})

    def region(self, row: Row) -> list[float]:
        """Return x, y, w, h (NaN where the row says that the object is absent) or a polygon."""
        form = _box_form(self.columns)
        if self.flag(row, "absent", False) or not self.flag(row, "present", True):
            return [np.nan] * 4
        places = [self.columns[name] for name in form] or range(len(row.cells))
        values = [self.table.number(row, place) for place in places]
        if np.isnan(values).all():
            return [np.nan] * 4
        if len(values) not in (4, 8):
            raise self.table.error(
                row,
                f"has {len(values)} values; expected x,y,w,h or 8 for a polygon, "
                "or a header such as frame,x,y,w,h",
            )
        if np.isnan(values).any():
            raise self.table.error(row, "part of the box is missing")
        if "present" in self.columns and not self.text(row, "present"):
            raise self.table.error(row, "says nothing under `present`; write 1 or 0")
        a, b, c, d = values[:4]
        if form == _CORNERS and values != [-1] * 4:
            return [a, b, c - a, d - b]
        return [a - c / 2, b - d / 2, c, d] if form == _CENTRED else values

    def flag(self, row: Row, name: str, default: bool) -> bool:
        if not self.text(row, name):
            return default
        return self.table.flag(row, self.columns[name])

    def text(self, row: Row, name: str) -> str:
        return row[self.columns[name]] if name in self.columns else ""


def _columns(row: Row) -> dict[str, int]:
    words = [re.sub(r"\(.*\)|\[.*\]|[^a-z0-9]", "", cell.lower()) for cell in row.cells]
    # `id` may merely number the rows, so any other name for the target overrides it.
    ranked = sorted(_MEANINGS, key=lambda word: word != "id")
    return {_MEANINGS[word]: words.index(word) for word in ranked if word in words}


def _box_form(columns: dict[str, int]) -> tuple[str, ...]:
    return next((form for form in _BOX_FORMS if all(name in columns for name in form)), ())
