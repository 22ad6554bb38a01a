"""`skimtrack-train COMMAND`: like `python -m COMMAND`, but never shadowed by the user's files."""

import argparse
import sys
from importlib import import_module

COMMANDS = ("data_prep", "train", "export", "evaluation")


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="skimtrack-train",
        description="Prepare data, train, export or evaluate. `COMMAND --help` explains each.",
        epilog="Example: skimtrack-train train all --dataset my-videos --minutes 10",
    )
    parser.add_argument("command", choices=COMMANDS)
    command = parser.parse_args(sys.argv[1:2]).command
    return import_module(f"{command}.cli").main(sys.argv[2:])
