"""`python -m evaluation`: run trackers on a dataset, score them, and write a report."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from data_prep.clips import Clip, open_clips
from data_prep.parallel import available_cores
from data_prep.readers import READERS
from evaluation.api import evaluate
from evaluation.protocols import PROTOCOLS
from evaluation.report import format_summary, write_report
from evaluation.selection import add_attributes, select
from evaluation.specs import parse_spec
from evaluation.suites import SUITES, suite
from evaluation.workspace import REPORT
from skimtrack import TRACKERS
from skimtrack.cli import parse_setting
from skimtrack.errors import InputError, run_command


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    if not (args.tracker or args.suite or args.results):
        parser.error("give at least one of --tracker, --suite and --results")
    return run_command(lambda: _run(args))


def _run(args: Namespace) -> None:
    specs = [parse_spec(text, args.weights) for text in args.tracker]
    specs += [spec for name in args.suite for spec in suite(name, args.weights)]
    results = {name: Path(folder).expanduser() for name, folder in args.results}
    if len(results) < len(args.results):
        raise InputError("each of --results needs a name of its own")
    clips, notes = _choose_clips(args)
    evaluation = evaluate(
        clips,
        list({spec.title: spec for spec in specs}.values()),
        args.out,
        protocol=args.protocol,
        workers=args.workers,
        results=results,
        notes=notes,
    )
    print(format_summary(evaluation), flush=True)
    write_report(args.out / REPORT, evaluation)
    print(f"\nReport: {args.out / REPORT}", file=sys.stderr)


def _choose_clips(args: Namespace) -> tuple[list[Clip], list[str]]:
    clips, notes = open_clips(args.dataset, args.format, args.split), []
    if not clips:
        raise InputError(
            f"{args.dataset}: has no sequences in the split {args.split or 'asked for'}"
        )
    if args.subset:
        clips, missing = select(clips, args.subset)
        if missing:
            notes.append(
                f"The dataset lacks {len(missing)} of {args.subset}: {', '.join(missing)}."
            )
    if args.attributes:
        clips = add_attributes(clips, args.attributes)
        if plain := [clip.name for clip in clips if not clip.attributes]:
            notes.append(f"Without any attribute: {', '.join(plain)}.")
    return clips, notes


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "python -m evaluation",
        description="Run trackers on a dataset, score them, and report.",
        epilog="Example: python -m evaluation /data/OTB --tracker fused rct --out eval",
    )
    option = parser.add_argument
    option("dataset", type=Path, metavar="DATASET", help="any layout that data_prep reads")
    option("--out", type=Path, required=True, metavar="DIR", help="run again to resume")
    option(
        "--tracker",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help=f"{', '.join(TRACKERS)}; in full, NAME[@BUNDLE][,KEY=VALUE]...",
    )
    option("--weights", type=Path, metavar="BUNDLE", help="for trackers that name no bundle")
    option("--suite", action="append", default=[], choices=SUITES, help="a paper's ablations")
    option(
        "--results",
        type=parse_setting,
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=DIR",
        help="also score another tracker's result files",
    )
    option("--protocol", type=str.lower, choices=PROTOCOLS, help="default: the dataset's own")
    option("--subset", metavar="NAME", help="OTB2013, OTB2015, or a file with a sequence per line")
    option("--attributes", type=Path, metavar="FILE", help="lines of SEQUENCE,ATTRIBUTE,...")
    option("--format", choices=READERS, help="the dataset's layout; default: recognise it")
    option("--split", choices=("train", "val", "test"), help="default: every sequence")
    option(
        "--workers", type=int, default=available_cores(), metavar="N", help="default: every core"
    )
    return parser
