"""`train all`: every stage in turn, then the bundle, its scores and the report."""

import shutil
import time
from pathlib import Path

from checkpoints import SHIPPED as SHIPPED_CHECKPOINTS
from checkpoints.run_folder import stage_weights
from data_prep.parallel import available_cores
from evaluation.api import Evaluation, evaluate
from evaluation.report import Training, format_summary, write_report
from evaluation.specs import TrackerSpec
from export.bundling import export_bundle, gather, tracker_config
from export.folders import replacing
from export.validation import MOST_FRAMES, shortened, validation_clips, with_enough_absences
from skimtrack.bundle import SHIPPED
from skimtrack.errors import InputError
from skimtrack.tracking import DEFAULT_TRACKER
from train import history
from train.children import run_stage
from train.cluster import is_first_rank
from train.options import Options
from train.runs import Run, exclusive, open_run, say

DEMO_MINUTES = 7.0
REPORTED_TRACKERS = (DEFAULT_TRACKER, "splt", "rct")
# Each stage's share of the training time, in the order that they run.
SHARES = {"siamfc": 0.12, "verifier": 0.13, "skimmer": 0.13, "regressor": 0.54, "cascade": 0.08}


def train_all(options: Options, started: float) -> None:
    if options.init and Path(options.init).is_file():
        raise InputError(f"--init {options.init} is one network, and `all` needs a run folder")
    with exclusive(options.folder):
        run = open_run(options)
        minutes = run.budget(options, DEMO_MINUTES)
        _train_stages(run, options, minutes, started)
        if is_first_rank():
            _deliver(run, _validation_frames(options.preset, minutes))


def _train_stages(run: Run, options: Options, total: float | None, started: float) -> None:
    pending = [stage for stage in SHARES if not stage_weights(run.folder, stage).is_file()]
    if done := [stage for stage in SHARES if stage not in pending]:
        say(f"Already trained in {run.folder}: {', '.join(done)}")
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


def _validation_frames(preset: str, minutes: float | None) -> int:
    if minutes is None:
        return MOST_FRAMES
    return min(MOST_FRAMES, int(minutes * tracker_config(preset)["validation_frames_per_minute"]))


def _deliver(run: Run, frames: int) -> None:
    """Export, compare with the starting weights, and put the better of the two in `bundle`."""
    trained, earlier = run.folder / "trained-bundle", SHIPPED
    export_bundle(gather([run.folder]), trained, frames=frames)
    if run.start not in (None, SHIPPED_CHECKPOINTS):
        earlier = run.folder / "starting-bundle"
        export_bundle(gather([run.start]), earlier, frames=frames)

    evaluation = _compare(run, trained, earlier, frames)
    chosen, notes = trained, []
    if evaluation is None:
        notes.append("There were no validation videos, so nothing was tracked or calibrated.")
    elif run.start is not None:
        after = evaluation.scores[DEFAULT_TRACKER]["f"]
        before = evaluation.scores[f"{DEFAULT_TRACKER} (before)"]["f"]
        change = f"the validation F of {DEFAULT_TRACKER} from {before:.3f} to {after:.3f}"
        if after < before:
            chosen = earlier
            notes.append(
                f"Training lowered {change}, so the bundle keeps the starting weights. "
                f"The trained ones are in {trained.name}."
            )
        else:
            notes.append(f"Training took {change}.")
    if evaluation is not None:
        notes.append(
            "No video that chose nothing was scored: these set the thresholds and picked weights. "
            "For an unbiased figure, run `python -m evaluation` on others."
        )
    with replacing(run.folder / "bundle") as draft:
        shutil.copytree(chosen, draft)

    curves = {stage: history.read_curves(run.folder / stage) for stage in SHARES}
    metrics = {stage: history.before_and_after(run.folder / stage) for stage in SHARES}
    training = Training(curves, metrics, notes)
    write_report(run.folder / "report.html", evaluation, training)
    print("\n".join([format_summary(evaluation), *notes] if evaluation else notes))
    print(f"Bundle: {run.folder / 'bundle'}\nReport: {run.folder / 'report.html'}")


def _compare(run: Run, trained: Path, earlier: Path, frames: int) -> Evaluation | None:
    clips = shortened(validation_clips(run.folder), frames)
    if not clips:
        return None
    label = "shipped" if run.start is None else "before"
    specs = [TrackerSpec(name, trained, label=name) for name in REPORTED_TRACKERS]
    specs += [TrackerSpec(name, earlier, label=f"{name} ({label})") for name in REPORTED_TRACKERS]
    return evaluate(
        with_enough_absences(clips),
        specs,
        run.folder / "evaluation",
        protocol="longterm",
        workers=min(available_cores(), len(clips)),
    )
