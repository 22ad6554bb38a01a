"""`python -m data_prep`: prepare datasets for training."""

import argparse
from pathlib import Path

from data_prep.prepare import prepare
from data_prep.readers import READERS
from skimtrack.errors import run_command


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m data_prep", description="Prepare a training store.")
    parser.add_argument("sources", nargs="+", type=Path, metavar="SOURCE")
    parser.add_argument("--out", required=True, type=Path, metavar="STORE")
    parser.add_argument("--format", choices=list(READERS))
    parser.add_argument("--workers", type=int)
    args = parser.parse_args(argv)

    def command() -> None:
        prepare(args.sources, args.out, format=args.format, workers=args.workers)

    return run_command(command)
