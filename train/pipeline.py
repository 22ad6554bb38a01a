"""`train all`: every stage in turn, then the bundle, its scores and the report."""

import time

from checkpoints.run_folder import stage_weights
from train.children import run_stage
from train.options import Options
from train.runs import Run, exclusive, open_run, say

DEMO_MINUTES = 7.0
# Each stage's share of the training time, in the order that they run.
SHARES = {"siamfc": 0.12, "verifier": 0.13, "skimmer": 0.13, "regressor": 0.54, "cascade": 0.08}


def train_all(options: Options, started: float) -> None:
    with exclusive(options.folder):
        run = open_run(options)
        _train_stages(run, options, started)


def _train_stages(run: Run, options: Options, started: float) -> None:
    pending = [stage for stage in SHARES if not stage_weights(run.folder, stage).is_file()]
    if done := [stage for stage in SHARES if stage not in pending]:
        say(f"Already trained in {run.folder}: {', '.join(done)}")
    total = run.budget(options, DEMO_MINUTES)
    for index, stage in enumerate(pending):
        minutes = None
        if total is not None:
            # Time that one stage leaves over, or overruns, passes to those after it.
            ours = _training_minutes(total) * sum(SHARES[name] for name in pending)
            left = max(ours - (time.monotonic() - started) / 60, 0.01)
            minutes = left * SHARES[stage] / sum(SHARES[name] for name in pending[index:])
        run_stage(stage, run, options, minutes)


def _training_minutes(total: float) -> float:
    """Leave time for export and for tracking the validation videos."""
    return max(total / 2, 0.97 * total - 2)
