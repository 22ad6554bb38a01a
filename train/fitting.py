"""One stage from start to finish: starting weights, Lightning's loop, and the saved result."""

import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from pytorch_lightning.utilities import rank_zero_only

from checkpoints import SHIPPED
from checkpoints.run_folder import find_weights, stage_weights
from checkpoints.weights import load_weights, save_weights
from skimtrack.errors import InputError
from skimtrack.files import write_text
from train import history
from train.budget import Plan, recorded_steps
from train.children import run_stage
from train.hardware import keep_freed_memory, share_cores
from train.lightning_cli import StageCLI
from train.options import Options
from train.resuming import KeepLast, checkpoint_in
from train.runs import Run, exclusive, open_run, say
from train.stages.cascade import Mine

DEMO_MINUTES = 1.0
MINING_SHARE = 0.4
CASCADE_METRIC = "false_accepts_at_10pct_rejects"


def run_one_stage(options: Options, started: float) -> None:
    """`started` is the `time.monotonic` at which the command, and so its budget, began."""
    cli = StageCLI(options)
    run = open_run(options)
    minutes = run.budget(options, DEMO_MINUTES)
    keep_freed_memory()
    share_cores(cli.datamodule.workers, cli.trainer.num_devices)
    if options.action != "fit":
        _measure(cli, run)
        return
    if options.stage == "cascade" and not stage_weights(run.folder, "verifier").is_file():
        say("This run has no verifier yet, so that is trained first.")
        run_stage("verifier", run, options, minutes and minutes / 2)
    with exclusive(run.folder / options.stage) if rank_zero_only.rank == 0 else nullcontext():
        _fit(cli, run, minutes and started + 60 * minutes)


def _fit(cli: Any, run: Run, deadline: float | None) -> None:
    name, stage, trainer = cli.options.stage, cli.model, cli.trainer
    folder, result = run.folder / name, stage_weights(run.folder, name)
    checkpoint = checkpoint_in(folder)
    steps = recorded_steps(folder, cli.recipe()) if checkpoint or result.is_file() else None
    if result.is_file():
        print(f"{result} is already trained. {history.describe(folder)}")
        return

    start = stage_weights(run.folder, "verifier") if name == "cascade" else None
    inherited = _start_from(start or run.starting_weights(stage.role), stage, run, bool(checkpoint))
    _connect(cli, run)
    data = cli.datamodule
    if name == "cascade":
        seconds = deadline and max(1.0, MINING_SHARE * (deadline - time.monotonic()))
        trainer.callbacks.append(Mine(data, folder / "mined.npy", seconds))
    trainer.callbacks += [Plan(folder, cli.recipe(), steps, deadline), KeepLast(folder)]
    if trainer.is_global_zero:
        backbone = stage.network.spec.get("backbone", "its own layers")
        say(f"{name}: {stage.network.spec['kind']} on {backbone}, from {data.catalog.describe()}")
        if checkpoint:
            say(f"{name}: continuing from {checkpoint}")
        write_text(folder / "config.yaml", cli.parser.dump(cli.config, skip_none=False))

    trainer.fit(stage, datamodule=data, ckpt_path=checkpoint, weights_only=True)
    if trainer.global_step < trainer.max_steps:
        raise InputError(f"{name} stopped at step {trainer.global_step}; run again to continue")
    if stage.validated_at != trainer.global_step:
        trainer.validate(stage, datamodule=data, verbose=False)
    if not trainer.is_global_zero:
        return
    print(history.describe(folder))
    if start is not None and not _cascade_helped(folder, len(data.mined)):
        save_weights(result, load_weights(start).network, inherited)
    else:
        save_weights(result, stage.network, [*inherited, *data.catalog.video_names()])
    (folder / "last.ckpt").unlink(missing_ok=True)
    print(f"Wrote {result}")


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
    getattr(cli.trainer, cli.options.action)(cli.model, datamodule=cli.datamodule)


def _connect(cli: Any, run: Run) -> None:
    stage, data = cli.model, cli.datamodule
    stage.seed = int(cli.config.seed_everything or 0)
    data.use(run.training_parts(), run.held_out_parts(), stage.network, stage.seed)
    if cli.options.stage == "cascade":
        own = find_weights(run.folder, "regressor")
        path = own or stage_weights(SHIPPED, "regressor")
        say(
            f"cascade: mining with {'the regressor of this run' if own else 'the shipped regressor'}"
        )
        data.mining, data.regressor = cli.config_init.mining, load_weights(path).network
        stage.pair_with(data.regressor)


def _start_from(path: Path | None, stage: Any, run: Run, resuming: bool) -> list[str]:
    """Load the starting weights, freeze what stays fixed, and return the videos that they saw."""
    inherited: list[str] = []
    if path is not None:
        weights = load_weights(path)
        try:
            stage.network.load_state_dict(weights.network.state_dict())
        except RuntimeError as error:
            raise InputError(
                f"{path} holds another network than the one configured ({weights.network.spec}); "
                "add --init imagenet to start afresh"
            ) from error
        inherited, stage.rate_share = weights.trained_on, stage.schedule.finetune
    for backbone in stage.backbones if run.record.init != "random" else []:
        if path is None and not resuming:
            _download(backbone)
        backbone.freeze(stage.schedule.frozen_convs, stage.schedule.frozen_norms)
    return inherited


def _download(backbone: Any) -> None:
    try:
        backbone.load_imagenet()
    except Exception as error:  # The hub client's failures share no narrower base class.
        raise InputError(
            f"could not get the ImageNet weights of {backbone.name}: {error}\nCheck the network, "
            "choose another --model.network.backbone, or use --init random"
        ) from error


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
