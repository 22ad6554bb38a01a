"""`python -m train`."""

import sys
import time

from skimtrack.errors import run_command


def main(argv: list[str] | None = None) -> int:
    started = time.monotonic()
    return run_command(lambda: _train(sys.argv[1:] if argv is None else argv, started))


def _train(argv: list[str], started: float) -> None:
    # Imported late, so that help and mistyped options do not wait for torch.
    from train.options import parse

    options = parse(argv)
    if options.stage == "all":
        from train.pipeline import train_all

        train_all(options, started)
    else:
        from train.fitting import run_one_stage

        run_one_stage(options, started)
