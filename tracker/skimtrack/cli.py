"""The arguments of the `skimtrack` command."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path

from skimtrack import TRACKERS, __version__
from skimtrack.errors import run_command
from skimtrack.tracking import DEFAULT_TRACKER

_CLOSED_PIPE = 141  # what a shell reports for a program ended by SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(_attach_boxes(sys.argv[1:] if argv is None else argv))
    return run_command(lambda: _run(args))


def _run(args: Namespace) -> int:
    # Imported late so that help and usage errors load neither OpenCV nor PyAV.
    from skimtrack.commands import run_frame, run_track

    try:
        {"track": run_track, "frame": run_frame}[args.command](args)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; keep the final flush from complaining.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _CLOSED_PIPE
    return 0


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="skimtrack", description="Track objects in a video on a CPU.")
    parser.add_argument("--version", action="version", version=f"skimtrack {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def add_command(name: str, summary: str) -> ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("source", type=Path, help="a video, or a folder of numbered images")
        command.add_argument("--overwrite", action="store_true", help="replace existing outputs")
        return command

    option = add_command("track", "follow boxes through a video and write a CSV").add_argument
    option(
        "--box",
        type=_box,
        action="append",
        required=True,
        metavar="X,Y,W,H",
        help="a target in the first frame, in pixels from the top left; repeat for more targets",
    )
    option("--tracker", choices=TRACKERS, default=DEFAULT_TRACKER, help="default: %(default)s")
    option("--weights", type=Path, metavar="BUNDLE", help="default: the shipped weights")
    option("--start", type=int, default=0, metavar="FRAME", help="the first frame, counted from 0")
    option("--threads", type=int, metavar="N", help="default: every core")
    option(
        "--set",
        type=parse_setting,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a tracker option; repeat for more",
    )
    option("--out", type=Path, metavar="FILE.csv", help="default: standard output")
    option("--render", type=Path, metavar="FILE.mp4", help="also save the video with its boxes")

    option = add_command("frame", "save a frame with a pixel grid, to read off a box").add_argument
    option("--at", type=int, default=0, metavar="FRAME", help="counted from 0; default: 0")
    option("--out", type=Path, required=True, metavar="FILE.png")
    return parser


def parse_setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key.strip() and equals):
        raise ArgumentTypeError(f"expected KEY=VALUE, got {text!r}")
    return key.strip(), value.strip()


def _box(text: str) -> tuple[float, ...]:
    try:
        x, y, w, h = map(float, text.strip("()[] ").replace(",", " ").split())
    except ValueError:
        raise ArgumentTypeError(f"expected four numbers X,Y,W,H, got {text!r}") from None
    return x, y, w, h


def _attach_boxes(argv: Sequence[str]) -> list[str]:
    """Join each `--box` to its value, which argparse takes for an option if it is negative."""
    words = iter(argv)
    return [f"--box={next(words, '')}" if word == "--box" else word for word in words]
