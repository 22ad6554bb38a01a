"""One stage from start to finish: starting weights, Lightning's loop, and the saved result."""

import shutil
import time
from pathlib import Path
from typing import Any

from checkpoints import SHIPPED
from checkpoints.run_folder import find_weights, stage_weights
from checkpoints.weights import load_weights, save_weights
from models.distributed import synchronise_norms
from skimtrack.errors import InputError
from skimtrack.files import write_text
from train import history
from train.budget import Plan, recorded_steps
from train.children import run_stage
from train.cluster import is_first_rank, on_first_rank
from train.hardware import keep_freed_memory, share_cores
from train.lightning_cli import StageCLI
from train.options import Options
from train.pictures import ValidationPictures
from train.resuming import KeepLast, checkpointed_network
from train.runs import Run, exclusive, open_run, say
from train.stages.cascade import Mine
from train.starting import start

DEMO_MINUTES = 1.0
MINING_SHARE = 0.4
CASCADE_METRIC = "false_accepts_at_10pct_rejects"


def run_one_stage(options: Options, started: float) -> None:
    """`started` is the `time.monotonic` at which the command, and so its budget, began."""
    cli = StageCLI(options)
    run = open_run(options)
    minutes = run.budget(options, DEMO_MINUTES * (3 if options.stage == "cascade" else 1))
    keep_freed_memory()
    share_cores(cli.datamodule.workers, cli.trainer.num_devices)
    if options.action != "fit":
        _measure(cli, run)
        return
    if options.stage == "cascade" and not stage_weights(run.folder, "verifier").is_file():
        say("This run has no verifier yet, so that is trained first.")
        run_stage("verifier", run, options, minutes and minutes / 3)
        on_first_rank(lambda: None)  # Only rank 0 knows when the weights are written.
    with exclusive(run.folder / options.stage):
        _fit(cli, run, minutes and started + 60 * minutes)


def _fit(cli: Any, run: Run, deadline: float | None) -> None:
    name, stage, data, trainer = cli.options.stage, cli.model, cli.datamodule, cli.trainer
    folder, result = run.folder / name, stage_weights(run.folder, name)
    checkpoint = folder / "last.ckpt"
    resumed = checkpointed_network(checkpoint)
    steps = recorded_steps(folder, cli.recipe()) if resumed or result.is_file() else None
    if result.is_file():
        print(f"{result} is already trained. {history.describe(folder)}")
        return
    if not resumed and is_first_rank():
        # Left by an attempt that never reached a checkpoint, perhaps with other options.
        shutil.rmtree(folder / "logs", ignore_errors=True)
        (folder / "mined.npy").unlink(missing_ok=True)

    is_cascade = name == "cascade"
    first = (
        stage_weights(run.folder, "verifier") if is_cascade else run.starting_weights(stage.role)
    )
    inherited = start(stage, first, run.record.init == "random", resumed)
    _connect(cli, run)
    if trainer.world_size > 1:
        synchronise_norms(stage.network)
    if is_cascade:
        seconds = deadline and max(1.0, MINING_SHARE * (deadline - time.monotonic()))
        trainer.callbacks.append(Mine(data, folder / "mined.npy", seconds))
    plan = Plan(folder, cli.recipe(), steps, deadline)
    trainer.callbacks += [plan, ValidationPictures(folder), KeepLast(checkpoint)]
    _announce(cli, checkpoint if resumed else None)
    if is_first_rank():
        write_text(folder / "config.yaml", cli.parser.dump(cli.config, skip_none=False))

    _learn(cli, checkpoint if resumed else None)
    if not trainer.is_global_zero:
        return
    print(history.describe(folder))
    if first and is_cascade and not _cascade_helped(folder, len(data.mined)):
        save_weights(result, load_weights(first).network, inherited)
    else:
        save_weights(result, stage.network, [*inherited, *data.catalog.video_names()])
    checkpoint.unlink(missing_ok=True)
    print(f"Wrote {result}")


def _announce(cli: Any, checkpoint: Path | None) -> None:
    name, spec = cli.options.stage, cli.model.network.spec
    network = spec["kind"] + (f" on {spec['backbone']}" if "backbone" in spec else "")
    say(f"{name}: {network}, from {cli.datamodule.catalog.describe()}")
    if name == "cascade" and cli.options.preset != "paper":
        say("For the paper's ResNet50, run: python -m train verifier --cascade --preset paper")
    if checkpoint:
        say(f"{name}: continuing from {checkpoint}")


def _learn(cli: Any, checkpoint: Path | None) -> None:
    stage, trainer = cli.model, cli.trainer
    try:
        trainer.fit(stage, datamodule=cli.datamodule, ckpt_path=checkpoint, weights_only=True)
    except SystemExit:
        # Lightning answers SIGTERM by exiting with status 0, as though the work were done.
        say(f"{cli.options.stage} was stopped; run the same command again to continue")
        raise SystemExit(143 if trainer.received_sigterm else 130) from None
    if trainer.global_step < trainer.max_steps:
        raise InputError(f"training ended at step {trainer.global_step}; run again to continue")
    if stage.validated_at != trainer.global_step:
        trainer.validate(stage, datamodule=cli.datamodule, verbose=False)


def _measure(cli: Any, run: Run) -> None:
    """Run `validate` or `test` on the run's weights, or else on those that it starts from."""
    own = stage_weights(run.folder, cli.options.stage)
    path = own if own.is_file() else find_weights(run.folder, cli.model.role)
    path = path or run.starting_weights(cli.model.role)
    if path is None:
        raise InputError(f"{run.folder} has no trained {cli.model.role}; fit it first")
    say(f"Measuring {path}")
    cli.model.network = load_weights(path).network
    _connect(cli, run)
    measure = getattr(cli.trainer, cli.options.action)
    measure(cli.model, datamodule=cli.datamodule, verbose=False)
    for name, value in cli.trainer.callback_metrics.items() if cli.trainer.is_global_zero else ():
        print(f"{name.removeprefix('val/')}: {value:.3f}")


def _connect(cli: Any, run: Run) -> None:
    stage, data = cli.model, cli.datamodule
    stage.seed = int(cli.config.seed_everything or 0)
    data.use(run.training_parts(), run.held_out_parts(), stage.network, stage.seed)
    if cli.options.stage == "cascade":
        own = find_weights(run.folder, "regressor")
        path = own or stage_weights(SHIPPED, "regressor")
        whose = "this run's" if own else "the shipped"
        say(f"cascade: mining with {whose} regressor")
        data.mining, data.regressor = cli.config_init.mining, load_weights(path).network
        stage.pair_with(data.regressor)


def _cascade_helped(folder: Path, mined: int) -> bool:
    before, after = history.before_and_after(folder).get(CASCADE_METRIC, (None, 1.0))
    if not mined:
        print("No mistakes were found to learn from, so the verifier keeps its weights.")
    elif before is None or after >= before:
        print("The cascade did not cut false accepts, so the verifier keeps its weights.")
    else:
        print(f"The cascade cut false accepts by {1 - after / before:.0%} at equal false rejects.")
        return True
    return False
