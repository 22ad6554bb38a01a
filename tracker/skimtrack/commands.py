"""What the `skimtrack` commands do, once their arguments are parsed."""

import sys
from argparse import Namespace
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TextIO

import cv2
import numpy as np
from tqdm import tqdm

from skimtrack.bundle import Bundle
from skimtrack.drawing import draw_grid, draw_results
from skimtrack.errors import InputError
from skimtrack.files import atomic_path
from skimtrack.frames import announced_length, read_frames
from skimtrack.label_files import label_files
from skimtrack.picking import pick_boxes
from skimtrack.result_csv import HEADER, format_rows
from skimtrack.sources import Source
from skimtrack.trackers.registry import TRACKERS
from skimtrack.trackers.registry import create as create_tracker
from skimtrack.tracking import create_many, follow, open_frames
from skimtrack.video_writer import VideoWriter

_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")


def run_track(args: Namespace) -> None:
    _check_outputs(args.source, [args.out, args.render, args.mot, args.cvat], args.overwrite)
    length, fps = announced_length(args.source)
    writer = VideoWriter(args.render, fps) if args.render else None
    bundle = Bundle(args.weights, args.threads, args.provider) if args.provider else args.weights
    create = partial(
        create_many,
        name=args.tracker,
        weights=bundle,
        threads=args.threads,
        settings=dict(args.set),
    )
    # Before the source opens: a live one should not run on while networks load.
    trackers = create(len(args.box) or 1)
    with ExitStack() as stack:
        frames = stack.enter_context(closing(open_frames(args.source, args.start, args.threads)))
        first, boxes = next(frames), args.box
        if not boxes:
            boxes = pick_boxes(first.image)
            trackers = create(len(boxes))
        steps = follow(frames, trackers, boxes, first)
        # A bad box fails here, before any output exists.
        steps_with_first = chain([next(steps)], steps)
        video = stack.enter_context(writer) if writer else None
        labels = None
        if args.mot or args.cvat:
            size = first.image.shape[1], first.image.shape[0]
            name = args.source.name if isinstance(args.source, Path) else str(args.source)
            labels = stack.enter_context(label_files(args.mot, args.cvat, name, size, args.label))
        table = stack.enter_context(_open_table(args.out)) if args.out else sys.stdout
        progress = tqdm(
            steps_with_first,
            total=length and length - args.start,
            unit=" frames",
            delay=1,
            mininterval=0.2 if sys.stderr.isatty() else 10,
            disable=table.isatty(),
        )
        if not isinstance(args.source, Path):
            # Ctrl-C is the only way to end a live source, so its outputs are then complete.
            stack.enter_context(suppress(KeyboardInterrupt))
        table.write(HEADER)
        for frame, results in stack.enter_context(progress):
            # Flushed by the frame, so that an interruption leaves whole rows and a pipe sees them.
            table.write(format_rows(frame.index, frame.time, results))
            table.flush()
            if labels:
                labels.add(frame.index, results)
            if video:
                video.write(draw_results(frame.image, results))


def run_frame(args: Namespace) -> None:
    _check_outputs(args.source, [args.out], args.overwrite)
    if args.out.suffix.lower() not in _PICTURE_SUFFIXES:
        raise InputError(f"{args.out}: a picture's name must end in {', '.join(_PICTURE_SUFFIXES)}")
    if isinstance(args.source, Path) and args.out.resolve().parent == args.source.resolve():
        raise InputError(f"{args.out}: would become one of the frames; save it in another folder")
    with closing(read_frames(args.source, args.at)) as frames:
        image = next(frames).image
    with atomic_path(args.out) as draft:
        draft.write_bytes(cv2.imencode(args.out.suffix, draw_grid(image))[1].tobytes())
    print(f"{args.out}: frame {args.at}, {image.shape[1]}x{image.shape[0]}", file=sys.stderr)


def run_compile(_: Namespace) -> None:
    frame = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    for name in TRACKERS:
        tracker = create_tracker(name)
        tracker.init(frame, (20, 20, 24, 24))
        tracker.update(frame)


def _check_outputs(source: Source, outputs: list[Path | None], overwrite: bool) -> None:
    taken = {source.resolve(): "the source"} if isinstance(source, Path) else {}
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
