"""Naming a tracker together with its weights and settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skimtrack.errors import InputError


@dataclass(frozen=True)
class TrackerSpec:
    """A tracker to evaluate. `weights` is a bundle's folder, or None for the shipped bundle."""

    name: str
    weights: Path | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    label: str | None = None

    @property
    def title(self) -> str:
        """The label, or else the spelling that `parse_spec` reads."""
        bundle = "" if self.weights is None else f"@{self.weights}"
        options = "".join(f",{key}={value}" for key, value in self.settings.items())
        return self.label or f"{self.name}{bundle}{options}"


def parse_spec(text: str, weights: Path | None = None) -> TrackerSpec:
    """Read `NAME[@BUNDLE][,KEY=VALUE]...`; `weights` serves when the text names no bundle."""
    head, *options = text.split(",")
    name, at, bundle = head.partition("@")
    pairs = [option.partition("=") for option in options]
    if not name or (at and not bundle) or not all(key and equals for key, equals, _ in pairs):
        raise InputError(f"tracker {text!r} is not of the form NAME[@BUNDLE][,KEY=VALUE]...")
    settings = {key.strip(): value.strip() for key, _, value in pairs}
    # The shell expands `~` only at the start of a word.
    return TrackerSpec(name, Path(bundle).expanduser() if at else weights, settings, text)
