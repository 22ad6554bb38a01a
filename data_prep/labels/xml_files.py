"""Parsing label XML with entities off, and errors that give the file and line."""

import math
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from data_prep.archives import MAX_MEMBER_BYTES
from skimtrack.errors import InputError


class XmlFile:
    """A parsed file. `name` is for messages, and for a file in an archive is not a real path."""

    def __init__(self, name: Path, data: bytes) -> None:
        self.name = name
        self._lines: dict[Element, int] = {}
        builder, parser = TreeBuilder(), expat.ParserCreate()

        def start(tag: str, attributes: dict[str, str]) -> None:
            self._lines[builder.start(tag, attributes)] = parser.CurrentLineNumber

        def refuse(*_: object) -> None:
            raise InputError(f"{name}:{parser.CurrentLineNumber}: XML entities are not allowed")

        parser.buffer_text = True
        parser.StartElementHandler = start
        parser.EndElementHandler = builder.end
        parser.CharacterDataHandler = builder.data
        parser.EntityDeclHandler = refuse
        try:
            parser.Parse(data, True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise InputError(f"{name}:{error.lineno}: not valid XML ({cause})") from None
        except InputError:
            raise
        except (LookupError, ValueError) as error:
            raise InputError(f"{name}:1: not readable XML ({error})") from None
        self.root = builder.close()

    @classmethod
    def read(cls, path: Path) -> XmlFile:
        if path.stat().st_size > MAX_MEMBER_BYTES:
            raise InputError(f"{path}: is over {MAX_MEMBER_BYTES // 10**6} MB")
        return cls(path, path.read_bytes())

    def place(self, element: Element) -> str:
        return f"{self.name}:{self._lines[element]}"

    def error(self, element: Element, cause: str) -> InputError:
        return InputError(f"{self.place(element)}: {cause}")

    def text(self, element: Element, field: str, default: str | None = None) -> str:
        """Return an attribute, or else the text of the child at the path `field`."""
        text = (element.get(field) or element.findtext(field) or "").strip() or default
        if text is None:
            raise self.error(element, f"<{element.tag}> has no {field}")
        return text

    def number(self, element: Element, field: str, default: float | None = None) -> float:
        text = self.text(element, field, None if default is None else str(default))
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(element, f"{field} must be a number, not {text!r}")
        return value

    def integer(self, element: Element, field: str, default: int | None = None) -> int:
        return int(self.number(element, field, default))
