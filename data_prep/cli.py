"""`python -m data_prep`: prepare datasets for training."""

import argparse
import re
from pathlib import Path

from data_prep.prepare import SHEET_NAME, prepare, prepare_share
from data_prep.readers import READERS
from data_prep.summary import summarise
from skimtrack.errors import run_command


def main(argv: list[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    options = {"format": args.format, "workers": args.workers, "skip_bad": args.skip_bad}

    def command() -> None:
        if args.shard:
            prepare_share(args.sources, args.out, *args.shard, **options)
            print("this share is done; when all are, run the command once more without --shard")
            return
        print(summarise(prepare(args.sources, args.out, quiet=True, **options)))
        if (args.out / SHEET_NAME).exists():
            print(f"check the boxes in {args.out / SHEET_NAME}")

    return run_command(command)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m data_prep",
        description="Prepare datasets for training. Run it again to continue, or after a change.",
        epilog="Example: python -m data_prep my-videos /data/ILSVRC --out store",
    )
    add = parser.add_argument
    add("sources", nargs="+", type=Path, metavar="SOURCE", help="a dataset, a video or an export")
    add("--out", required=True, type=Path, metavar="STORE", help="the folder to write")
    formats = f"one of {', '.join(READERS)} (default: recognised from the files)"
    add("--format", choices=list(READERS), metavar="NAME", help=formats)
    add("--workers", type=_count, metavar="N", help="processes (default: one per core)")
    add("--skip-bad", action="store_true", help="leave out videos with errors, and list them")
    add("--shard", type=_share, metavar="I/N", help="do share I of N, counting from 0 or from 1")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not {text!r}")
    return int(text)


def _share(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/([1-9]\d*)", text)
    if not match or int(match[1]) > int(match[2]):
        raise argparse.ArgumentTypeError(f"must be I/N with I at most N, as in 3/16, not {text!r}")
    return int(match[1]), int(match[2])
