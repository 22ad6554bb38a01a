"""Results as labels, for a person to correct: MOT's `gt.txt` and "CVAT for video" XML."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO
from xml.etree.ElementTree import Element, SubElement, indent, tostring
from xml.sax.saxutils import quoteattr

import numpy as np

from skimtrack.files import atomic_path
from skimtrack.trackers.base import Result


class Labels:
    """Rows of frame, target, x, y, w, h and present. CVAT wants them by target, so they wait."""

    def __init__(self) -> None:
        self._values = array("d")

    def add(self, frame: int, results: Sequence[Result]) -> None:
        for target, result in enumerate(results):
            self._values.extend((frame, target, *result.box, result.present))

    @property
    def rows(self) -> np.ndarray:
        return np.array(self._values).reshape(-1, 7)


@contextmanager
def label_files(
    mot: Path | None, cvat: Path | None, source: str, size: tuple[int, int], label: str
) -> Iterator[Labels]:
    """Collect results. The files appear when the block ends without an error."""
    with ExitStack() as stack:

        def create(path: Path) -> TextIO:
            draft = stack.enter_context(atomic_path(path))
            return stack.enter_context(draft.open("w", encoding="utf-8", newline=""))

        # Opened now, so that an unwritable place fails before the tracking and not after it.
        mot_file, cvat_file, labels = mot and create(mot), cvat and create(cvat), Labels()
        yield labels
        if mot_file:
            _write_mot(mot_file, labels.rows)
        if cvat_file:
            _write_cvat(cvat_file, labels.rows, _printable(source), size, _printable(label))


def _write_mot(file: TextIO, rows: np.ndarray) -> None:
    """MOT counts frames, targets and pixels from 1, and has no row for an absent target."""
    shown = rows[rows[:, 6] == 1, :6] + (1, 1, 1, 1, 0, 0)
    np.savetxt(file, shown, "%d,%d,%.2f,%.2f,%.2f,%.2f,1,1,1")


def _write_cvat(
    file: TextIO, rows: np.ndarray, source: str, size: tuple[int, int], label: str
) -> None:
    file.write('<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n')
    file.write(_cvat_meta(source, size, label, int(rows[:, 0].max(initial=0))) + "\n")
    for target in np.unique(rows[:, 1]):
        file.write(f'<track id="{target:.0f}" label={quoteattr(label)} source="auto">\n')
        was_present = True
        for frame, _, x, y, w, h, present in rows[rows[:, 1] == target]:
            # One box that is outside lasts until the next.
            if present or was_present:
                file.write(
                    f'  <box frame="{frame:.0f}" outside="{1 - present:.0f}" occluded="0" '
                    f'keyframe="1" xtl="{x:.2f}" ytl="{y:.2f}" xbr="{x + w:.2f}" '
                    f'ybr="{y + h:.2f}" z_order="0"/>\n'
                )
            was_present = present
        file.write("</track>\n")
    file.write("</annotations>\n")


def _cvat_meta(source: str, size: tuple[int, int], label: str, last_frame: int) -> str:
    meta = Element("meta")
    task = SubElement(meta, "task")
    fields = {"name": source, "source": source, "mode": "interpolation", "size": last_frame + 1}
    for name, value in {**fields, "start_frame": 0, "stop_frame": last_frame}.items():
        SubElement(task, name).text = str(value)
    SubElement(SubElement(SubElement(task, "labels"), "label"), "name").text = label
    original = SubElement(task, "original_size")
    SubElement(original, "width").text, SubElement(original, "height").text = map(str, size)
    indent(meta)
    return tostring(meta, "unicode")


def _printable(text: str) -> str:
    """XML has no way to hold control characters, or the stray bytes of a file name."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
