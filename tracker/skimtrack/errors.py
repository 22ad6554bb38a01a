"""The error for bad input, and how commands report it."""

import sys
from collections.abc import Callable


class InputError(ValueError):
    """Something that the user supplied is wrong; the message says what and where."""


def run_command(command: Callable[[], int | None]) -> int:
    """Run a command's body and return its exit status, without a traceback for bad input."""
    try:
        return command() or 0
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
