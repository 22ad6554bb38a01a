"""The command line of `python -m train`, up to where Lightning's own options begin."""

import argparse
import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from checkpoints.run_folder import ROLES, read_record

ACTIONS = ("fit", "validate", "test")
CONFIGS = Path(str(files("configs")))


@dataclass(frozen=True)
class Options:
    stage: str  # A role, "cascade" or "all".
    action: str
    preset: str
    datasets: list[Path]
    val: list[Path]
    folder: Path
    init: str | None
    minutes: float | None
    skip_bad: bool
    wandb: bool
    lightning: list[str]


def parse(argv: Sequence[str]) -> Options:
    parser = _parser()
    argv = list(argv)
    action = argv.pop(1) if argv[1:2] and argv[1] in ACTIONS else "fit"
    args, lightning = parser.parse_known_args(argv)
    if args.help:
        parser.print_help()
        if args.stage not in ROLES:
            parser.exit()
        print()
        lightning.append("--help")
    if args.stage is None:
        parser.error(f"name a stage: {', '.join(ROLES)} or all")
    if args.cascade and args.stage != "verifier":
        parser.error("--cascade goes with the verifier; `all` always runs the cascade")
    if args.stage == "all" and action != "fit":
        parser.error(f"{action} goes with a single stage")
    recorded = read_record(args.out) if args.out else None
    preset = args.preset or (recorded.preset if recorded else "fast")
    return Options(
        "cascade" if args.cascade else args.stage,
        action,
        preset,
        args.dataset,
        args.val,
        args.out or Path("runs") / preset,
        args.init,
        args.minutes,
        args.skip_bad,
        args.wandb,
        lightning,
    )


def _minutes(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be a positive number, got {text}")
    return float(text)


def _parser() -> argparse.ArgumentParser:
    presets = sorted({path.parent.name for path in CONFIGS.glob("*/*.yaml")})
    parser = argparse.ArgumentParser(
        prog="python -m train",
        usage="%(prog)s STAGE [fit|validate|test] [options] [Lightning options]",
        description="Train one network, or with `all` train all four, export them and report.",
        epilog="Example: python -m train all --dataset my-videos --minutes 10 --out runs/mine. "
        "`STAGE --help` lists the Lightning options, such as --trainer.max_steps 500.",
        allow_abbrev=False,
        add_help=False,
    )
    add = parser.add_argument
    add("stage", nargs="?", choices=[*ROLES, "all"])
    add("-h", "--help", action="store_true", help="show this help")
    add("--preset", choices=presets, help="the networks and recipes (default: fast)")
    paths = {"type": Path, "action": "append", "default": [], "metavar": "PATH"}
    add("--dataset", **paths, help="a store or a raw dataset; repeat to mix (default: demo videos)")  # type: ignore[arg-type]
    add("--val", **paths, help="validation videos (default: a share of each dataset)")  # type: ignore[arg-type]
    add("--out", type=Path, metavar="RUN", help="the run folder (default: runs/PRESET)")
    add(
        "--init",
        metavar="imagenet|random|PATH",
        help="the starting weights: a fresh backbone, a run folder or a weights file "
        "(default for fast: the shipped checkpoints)",
    )
    add("--minutes", type=_minutes, metavar="N", help="fit the schedules to this time")
    add("--cascade", action="store_true", help="fine-tune the verifier on mined mistakes")
    add("--skip-bad", action="store_true", help="leave out videos with bad labels, and list them")
    add("--wandb", action="store_true", help="log to Weights & Biases as well as to CSV")
    return parser
