"""The arguments of the `skimtrack` command."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path

from skimtrack import TRACKERS, __version__
from skimtrack.errors import run_command
from skimtrack.sources import as_source
from skimtrack.tracking import DEFAULT_TRACKER

_CLOSED_PIPE = 141  # what a shell reports for a program ended by SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(_attach_boxes(sys.argv[1:] if argv is None else argv))
    return run_command(lambda: _run(args))


def _run(args: Namespace) -> int:
    # Imported late so that help and usage errors load neither OpenCV nor PyAV.
    from skimtrack.commands import run_compile, run_frame, run_track

    try:
        {"track": run_track, "frame": run_frame, "compile": run_compile}[args.command](args)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; keep the final flush from complaining.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _CLOSED_PIPE
    return 0


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="skimtrack",
        description="Track objects in a video on a CPU.",
        epilog="Example: skimtrack track clip.mp4 --box 120,80,40,60 --out clip.csv",
    )
    parser.add_argument("--version", action="version", version=f"skimtrack {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def add_command(name: str, summary: str, example: str) -> ArgumentParser:
        epilog = f"Example: skimtrack {name} {example}"
        command = commands.add_parser(name, help=summary, description=summary, epilog=epilog)
        command.add_argument(
            "source",
            type=as_source,
            help="a video, a folder of numbered images, a stream's URL or a camera's number",
        )
        command.add_argument("--overwrite", action="store_true", help="replace existing outputs")
        return command

    option = add_command(
        "track",
        "follow boxes through a video and write a CSV",
        "clip.mp4 --box 120,80,40,60 --out clip.csv --render tracked.mp4",
    ).add_argument
    option(
        "--box",
        type=_box,
        action="append",
        default=[],
        metavar="X,Y,W,H",
        help="a target in the first frame, in pixels from the top left; repeat for more targets, "
        "or leave out to draw them in a window",
    )
    option("--tracker", choices=TRACKERS, default=DEFAULT_TRACKER, help="default: %(default)s")
    option("--weights", type=Path, metavar="BUNDLE", help="default: the shipped weights")
    option("--start", type=int, default=0, metavar="FRAME", help="the first frame, counted from 0")
    option("--threads", type=int, metavar="N", help="default: every core")
    option("--provider", metavar="NAME", help="an onnxruntime provider, such as CUDA; default: CPU")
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
    option("--mot", type=Path, metavar="FILE.txt", help="also save the boxes as MOT labels")
    option("--cvat", type=Path, metavar="FILE.xml", help="also save them for CVAT to import")
    option("--label", default="object", help="the targets' label in CVAT; default: %(default)s")

    option = add_command(
        "frame", "save a frame with a pixel grid, to read off a box", "clip.mp4 --out first.png"
    ).add_argument
    option("--at", type=int, default=0, metavar="FRAME", help="counted from 0; default: 0")
    option("--out", type=Path, required=True, metavar="FILE.png", help="or a .jpg")

    summary = "compile the filters now, instead of at the first run"
    example = "Example, in a Dockerfile: RUN skimtrack compile"
    commands.add_parser("compile", help=summary, description=summary, epilog=example)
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
