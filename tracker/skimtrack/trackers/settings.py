"""A tracker's options: a frozen dataclass, filled from values that may be typed text."""

import math
from collections.abc import Mapping
from dataclasses import field, fields
from types import NoneType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from skimtrack.errors import InputError

_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


def bounded(default: Any, low: float, high: float = math.inf) -> Any:
    """Declare a numeric option that must lie from `low` to `high`, both included."""
    return field(default=default, metadata={"range": (low, high)})


def make_settings[SettingsT](
    kind: type[SettingsT], values: Mapping[str, Any], tracker: str
) -> SettingsT:
    """Build `kind`, whose fields are bool, int, float, str or a Literal, perhaps `| None`."""
    options = {option.name: option for option in fields(kind)}  # type: ignore[arg-type]
    hints = get_type_hints(kind)
    converted = {}
    for name, value in values.items():
        if name not in options:
            raise InputError(f"{tracker} has no option {name!r}; it has {', '.join(options)}")
        try:
            converted[name] = _convert(str(value), hints[name])
            _check_range(converted[name], options[name].metadata.get("range"))
        except ValueError as wanted:
            raise InputError(f"{tracker} option {name} must be {wanted}, got {value!r}") from None
    return kind(**converted)


def _convert(text: str, hint: Any) -> Any:
    """Read `text` as a `hint`, or raise a ValueError that describes what would do."""
    if get_origin(hint) is Union:
        (inner,) = set(get_args(hint)) - {NoneType}
        return None if text.lower() == "none" else _convert(text, inner)
    if hint is bool:
        if text.lower() not in _TRUTH:
            raise ValueError("true or false")
        return _TRUTH[text.lower()]
    if get_origin(hint) is Literal:
        choices = {str(choice): choice for choice in get_args(hint)}
        if text not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return choices[text]
    if hint is str:
        return text
    try:
        if math.isfinite(number := hint(text)):
            return number
    except ValueError, OverflowError:
        pass
    raise ValueError("a whole number" if hint is int else "a finite number")


def _check_range(number: float | None, limits: tuple[float, float] | None) -> None:
    if number is None or limits is None:
        return
    low, high = limits
    if not low <= number <= high:
        raise ValueError(f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}")
