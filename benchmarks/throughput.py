"""Samples a second in Lightning's own loop, and the share of that time spent waiting for data.

Example: python benchmarks/throughput.py STORE --preset paper --data.workers 8
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from pytorch_lightning import Callback

from data_prep.store import Store
from train.hardware import keep_freed_memory, share_cores
from train.lightning_cli import StageCLI
from train.options import parse
from train.sampling.sources import Part

ROLES = ("siamfc", "regressor", "verifier", "skimmer")
# Enough to use up the batches that the workers made while the first step warmed the device.
WARM_STEPS = 40
QUIET = (
    "--trainer.max_steps=1000000 --trainer.limit_val_batches=0 --trainer.logger=false "
    "--trainer.enable_progress_bar=false --trainer.profiler=simple"
)


class Stopwatch(Callback):
    def __init__(self, seconds: float) -> None:
        self.seconds, self.start, self.elapsed = seconds, 0.0, 0.0

    def on_train_batch_end(self, trainer, *_) -> None:
        if trainer.global_step <= WARM_STEPS:
            self.start = time.perf_counter()
        self.elapsed = time.perf_counter() - self.start
        trainer.should_stop = self.elapsed > self.seconds


def measure(role: str, store: Store, seconds: float, options: list[str]) -> str:
    cli = StageCLI(parse([role, *QUIET.split(), *options]))
    stage, data, trainer, watch = cli.model, cli.datamodule, cli.trainer, Stopwatch(seconds)
    for backbone in stage.backbones:  # As for ImageNet's weights, which need not be fetched.
        backbone.freeze(stage.schedule.frozen_convs, stage.schedule.frozen_norms)
    stage.rate_share = 0.0
    parts = [Part(store, np.ones_like(store.sequence_is_val))]
    data.use(parts, parts, stage.network, 0)
    share_cores(data.workers, 1)
    trainer.callbacks.append(watch)
    trainer.fit(stage, datamodule=data)
    waits = trainer.profiler.recorded_durations["[_TrainingEpochLoop].train_dataloader_next"]
    rate = (trainer.global_step - WARM_STEPS) * data.batch_size / watch.elapsed
    waiting = sum(waits[WARM_STEPS:]) / watch.elapsed
    cells = role, trainer.precision, data.batch_size, data.workers, f"{rate:.0f}", f"{waiting:.0%}"
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options go to `python -m train`.", allow_abbrev=False
    )
    parser.add_argument("store", type=Path)
    parser.add_argument("--stages", nargs="+", choices=ROLES, default=ROLES, help="default: all")
    parser.add_argument("--seconds", type=float, default=8, help="time for each (default: 8)")
    args, options = parser.parse_known_args()
    keep_freed_memory()
    print(torch.cuda.get_device_name() if torch.cuda.is_available() else "CPU")
    print(
        "| Stage | Precision | Batch | Workers | Samples a second | Waiting |\n" + "|---" * 6 + "|"
    )
    for role in args.stages:
        print(measure(role, Store(args.store), args.seconds, options), flush=True)


if __name__ == "__main__":
    main()
