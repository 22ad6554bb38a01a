"""Compiling hot loops. A kernel calls only kernels of its own file, or its cache goes stale."""

import logging
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}


class _Notice(event.Listener):
    """Says, once, why the first run pauses."""

    given = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.given and compiling.data["dispatcher"].__module__.startswith(__package__):
            self.given = True
            logging.getLogger(__name__).warning(
                "Compiling the filters for this processor. Later runs reuse the result."
            )

    def on_end(self, compiled: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` at its first call, and keep the result on disk for later runs."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither the install nor the home folder is writable.
        return numba.njit(**_OPTIONS)(function)
