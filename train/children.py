"""Runs a stage as a child process, since Lightning's DDP relaunches the whole command line."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from train.cluster import launched_job
from train.options import Options
from train.runs import Run


def run_stage(stage: str, run: Run, options: Options, minutes: float | None) -> None:
    """Fit one stage on the run's prepared stores. If it fails, exit as it did."""
    job = launched_job()
    # A safe path keeps a train.py in the user's working directory from shadowing this package.
    environment = {**os.environ, "PYTHONSAFEPATH": "1", **(job.child_environment() if job else {})}
    command = [sys.executable, "-m", "train"]
    command += ["verifier", "--cascade"] if stage == "cascade" else [stage]
    command += ["--out", str(run.folder)]
    for option, stores in (("--dataset", run.record.stores), ("--val", run.record.val_stores)):
        command += [f"{option}={Path(run.folder, store)}" for store in stores]
    command += ["--wandb"] * options.wandb
    if minutes is not None:
        command += ["--minutes", f"{minutes:.6f}"]
    with subprocess.Popen([*command, *options.lightning], env=environment) as child:
        previous = signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        try:
            status = child.wait()
        finally:
            signal.signal(signal.SIGTERM, previous)
    if status:
        raise SystemExit(status if status > 0 else 128 - status)
