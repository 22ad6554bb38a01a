"""Builds a stage's module, data and trainer from its preset and the command line."""

import json
import logging
import os
import warnings
from typing import Any

from pytorch_lightning.cli import LightningArgumentParser, LightningCLI
from pytorch_lightning.loggers import CSVLogger, Logger, WandbLogger

from train.cluster import launched_job
from train.hardware import default_precision
from train.options import CONFIGS, Options
from train.progress import StepBar
from train.stages.cascade import CascadeData, CascadeStage, Mining
from train.stages.data import StageData
from train.stages.regressor import RegressorStage
from train.stages.siamfc import SiamFCStage
from train.stages.skimmer import SkimmerData, SkimmerStage
from train.stages.verifier import VerifierData, VerifierStage

STAGES: dict[str, tuple[Any, Any]] = {
    "siamfc": (SiamFCStage, StageData),
    "regressor": (RegressorStage, StageData),
    "verifier": (VerifierStage, VerifierData),
    "cascade": (CascadeStage, CascadeData),
    "skimmer": (SkimmerStage, SkimmerData),
}


class StageCLI(LightningCLI):
    def __init__(self, options: Options) -> None:
        _quieten_lightning()
        self.options, job = options, launched_job()
        # The cascade's config holds only what differs from the verifier's.
        layers = ["verifier", "cascade"] if options.stage == "cascade" else [options.stage]
        presets = [f"--config={CONFIGS / options.preset / layer}.yaml" for layer in layers]
        super().__init__(
            *STAGES[options.stage],
            args=[*presets, *options.lightning],
            run=False,
            seed_everything_default=0,
            save_config_callback=None,
            auto_configure_optimizers=False,
            parser_kwargs={"prog": "python -m train STAGE", "usage": "%(prog)s [options]"},
            trainer_defaults={
                "devices": job.ranks // job.nodes if job else 1,
                "num_nodes": job.nodes if job else 1,
                "precision": default_precision(),
                "max_epochs": 1,  # One pass over a stream as long as the schedule.
                "num_sanity_val_steps": -1,  # Measures the network before training.
                "use_distributed_sampler": False,
                "enable_checkpointing": False,
                "enable_model_summary": False,
                "log_every_n_steps": 10,
            },
        )

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        # Every stage takes it, so that one command line serves all of them.
        parser.add_argument("--mining", type=Mining, default=Mining())

    def _instantiate_trainer(self, config: dict[str, Any], callbacks: list[Any]) -> Any:
        config["sync_batchnorm"] = False  # Always done, by `models.distributed`.
        if config["logger"] is None:
            config["logger"] = self.options.action == "fit" and self._loggers()
        if config["enable_progress_bar"] is not False:
            callbacks = [*callbacks, StepBar(self.options.stage)]
        return super()._instantiate_trainer(config, callbacks)

    def _loggers(self) -> list[Logger]:
        run, stage = self.options.folder, self.options.stage
        loggers: list[Logger] = [CSVLogger(run / stage, "logs")]
        if self.options.wandb:
            os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
            project, name = os.environ.get("WANDB_PROJECT", "skimtrack"), run.resolve().name
            loggers.append(
                WandbLogger(
                    f"{name}/{stage}",
                    run / stage,
                    project=project,
                    group=name,
                    config=self.recipe(),
                )
            )
        return loggers

    def recipe(self) -> dict[str, Any]:
        """Return, by dotted name, the settings that decide what is learnt."""
        deciding: tuple[str, ...] = ("model.", "data.", "seed_everything", "trainer.max_steps")
        if self.options.stage == "cascade":
            deciding += ("mining.",)
        settings = {
            key: value
            for key, value in self.config.items()
            if key.startswith(deciding) and key != "data.workers"
        }
        return json.loads(json.dumps(settings))


def _quieten_lightning() -> None:
    """Drop notices about choices that are deliberate here."""
    for library in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(library).setLevel(logging.WARNING)
    logging.getLogger("timm").setLevel(logging.ERROR)  # It lists the classifier that we drop.
    for notice in (
        "LightningCLI's args parameter",
        ".*does not have many workers",
        ".*smaller than the logging interval",
        ".*resuming from a checkpoint that ended before the epoch ended",
        ".*module.s. in eval mode",
        ".*LeafSpec",
    ):
        warnings.filterwarnings("ignore", notice)
