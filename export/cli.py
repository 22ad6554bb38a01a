"""`python -m export`."""

import argparse
from pathlib import Path

from skimtrack.errors import InputError, run_command


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m export",
        description="Export trained networks as a bundle, checked against PyTorch and calibrated.",
        epilog="Example: python -m export runs/base runs/new-verifier --out my-bundle",
    )
    add = parser.add_argument
    add(
        "runs", nargs="+", type=Path, metavar="RUN", help="the last run that has a network gives it"
    )
    add("--out", type=Path, required=True, metavar="BUNDLE", help="the folder to write")
    add("--overwrite", action="store_true", help="replace what an earlier export wrote")
    add(
        "--checkpoints",
        type=Path,
        metavar="DIR",
        help="also keep the trainable weights and their calibration here, for --init or export",
    )
    return run_command(lambda: _export(parser.parse_args(argv)))


def _export(args: argparse.Namespace) -> None:
    # Imported late, so that help does not wait for torch.
    from export.bundling import export_bundle, gather, keep_checkpoints
    from skimtrack.bundle import Bundle

    sources = gather(args.runs)
    if args.checkpoints and any(args.checkpoints.glob("*.safetensors")) and not args.overwrite:
        raise InputError(f"{args.checkpoints} already holds weights; add --overwrite")
    export_bundle(sources, args.out, args.overwrite)
    if args.checkpoints:
        keep_checkpoints(sources, Bundle(args.out), args.checkpoints)
