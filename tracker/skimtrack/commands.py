"""What `skimtrack track` and `skimtrack frame` do, once their arguments are parsed."""

import sys
from argparse import Namespace
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import TextIO

import cv2
from tqdm import tqdm

from skimtrack.drawing import draw_grid, draw_results
from skimtrack.errors import InputError
from skimtrack.files import atomic_path
from skimtrack.frames import announced_length, read_frames
from skimtrack.result_csv import HEADER, format_rows
from skimtrack.tracking import create_many, follow
from skimtrack.video_writer import VideoWriter

_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")


def run_track(args: Namespace) -> None:
    _check_outputs(args.source, [args.out, args.render], args.overwrite)
    length, fps = announced_length(args.source)
    writer = VideoWriter(args.render, fps) if args.render else None
    trackers = create_many(len(args.box), args.tracker, args.weights, args.threads, dict(args.set))
    with ExitStack() as stack:
        steps = follow(args.source, trackers, args.box, args.start, args.threads)
        stack.enter_context(closing(steps))
        # A bad box or start frame fails here, before any output exists.
        first = next(steps)
        video = stack.enter_context(writer) if writer else None
        table = stack.enter_context(_open_table(args.out)) if args.out else sys.stdout
        progress = tqdm(
            chain([first], steps),
            total=length and length - args.start,
            unit=" frames",
            delay=1,
            mininterval=0.2 if sys.stderr.isatty() else 10,
            disable=table.isatty(),
        )
        table.write(HEADER)
        for frame, results in stack.enter_context(progress):
            # Flushed by the frame, so that an interruption leaves whole rows and a pipe sees them.
            table.write(format_rows(frame.index, frame.time, results))
            table.flush()
            if video:
                video.write(draw_results(frame.image, results))


def run_frame(args: Namespace) -> None:
    _check_outputs(args.source, [args.out], args.overwrite)
    if args.out.suffix.lower() not in _PICTURE_SUFFIXES:
        raise InputError(f"{args.out}: a picture's name must end in {', '.join(_PICTURE_SUFFIXES)}")
    if args.out.resolve().parent == args.source.resolve():
        raise InputError(f"{args.out}: would become one of the frames; save it in another folder")
    with closing(read_frames(args.source, args.at)) as frames:
        image = next(frames).image
    with atomic_path(args.out) as partial:
        partial.write_bytes(cv2.imencode(args.out.suffix, draw_grid(image))[1].tobytes())
    print(f"{args.out}: frame {args.at}, {image.shape[1]}x{image.shape[0]}", file=sys.stderr)


def _check_outputs(source: Path, outputs: list[Path | None], overwrite: bool) -> None:
    taken = {source.resolve(): "the source"}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path}: is also {taken[path.resolve()]}; choose another name")
        taken[path.resolve()] = "another output"
        if path.is_dir():
            raise InputError(f"{path}: is a folder; name a file")
        if path.is_file() and not overwrite:
            raise InputError(f"{path}: already exists; pass --overwrite to replace it")


def _open_table(path: Path) -> TextIO:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("w", encoding="utf-8", newline="")
