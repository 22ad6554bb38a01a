"""What the stages share: a network, its schedule, and validation by plain metrics."""

from typing import Any, ClassVar

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor

from models.backbone import Backbone
from models.base import Network, Pairs
from models.registry import build
from skimtrack.errors import InputError
from train.pictures import SHOWN, tile
from train.schedule import Schedule


class Stage(LightningModule):
    role: ClassVar[str]
    network: Any

    def __init__(
        self, network: dict[str, Any], schedule: Schedule, stand_in: str | None = None
    ) -> None:
        """Train one network.

        Args:
            network: Its `kind` (a class in `models.registry`) and that class's options.
            schedule: The optimiser and its rates.
            stand_in: The backbone to use, with a warning, if the named one cannot be downloaded.
        """
        super().__init__()
        built: Network = build(network)
        if built.role != self.role:
            raise InputError(f"{network['kind']} is a {built.role} network, not a {self.role}")
        self.network, self.schedule, self.stand_in = built, schedule, stand_in
        self.seed = 0
        self.rate_share = 1.0
        self.validated_at: int | None = None
        self._outcomes: list[dict[str, np.ndarray]] = []

    @property
    def backbones(self) -> list[Backbone]:
        return [module for module in self.network.modules() if isinstance(module, Backbone)]

    def loss(self, batch: Any) -> Tensor:
        return self.network.loss(Pairs(*batch))

    def judge(self, batch: Any) -> dict[str, np.ndarray]:
        """Return per-sample outcomes on a validation batch."""
        raise NotImplementedError

    def illustrate(self, batch: Any) -> list[list[np.ndarray]]:
        """Return a column of `train.pictures` tiles for a few samples of a validation batch."""
        raise NotImplementedError

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["network"] = self.network.spec

    def summarise(self, outcomes: dict[str, np.ndarray]) -> dict[str, float]:
        return {name: float(values.mean()) for name, values in outcomes.items() if len(values)}

    def configure_optimizers(self) -> torch.optim.Optimizer:
        pretrained = {id(p) for backbone in self.backbones for p in backbone.parameters()}
        return self.schedule.optimise(self.network.parameters(), pretrained)

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        # Rates and dropout follow from the step alone, so a resumed run repeats an unbroken one.
        step = self.global_step
        torch.manual_seed(hash((self.seed, step, self.global_rank)))
        rate = self.rate_share * self.schedule.rate_at(step, self.trainer.max_steps)
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = rate * group["share"]
        self.log("train/rate", rate)

    def training_step(self, batch: Any, batch_idx: int) -> Tensor:
        loss = self.loss(batch)
        # Judged over all ranks, or one would stop alone and leave the others waiting.
        if not torch.isfinite(overall := self.trainer.strategy.reduce(loss.detach().clone())):
            raise InputError(
                f"the loss is {overall.item()} at step {self.global_step}. The last good "
                "checkpoint is kept; try a lower --model.schedule.rate in a new run"
            )
        self.log("train/loss", overall, prog_bar=True)
        return loss

    def validation_step(self, batch: Any, batch_idx: int) -> None:
        self._outcomes.append(self.judge(batch))

    def on_validation_epoch_end(self) -> None:
        parts, self._outcomes = self._outcomes, []
        outcomes = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        metrics = {f"val/{name}": value for name, value in self.summarise(outcomes).items()}
        self.validated_at = self.global_step
        # Logged directly, because Lightning drops what the pass before training logs.
        for logger in self.loggers:
            logger.log_metrics(metrics, self.global_step)
            logger.save()
        self.log_dict(metrics, logger=False, rank_zero_only=True)

    def test_step(self, batch: Any, batch_idx: int) -> None:
        self.validation_step(batch, batch_idx)

    def on_test_epoch_end(self) -> None:
        self.on_validation_epoch_end()


def illustrate_pairs(pairs: Pairs, **marks: np.ndarray) -> list[list[np.ndarray]]:
    """Show each template above its search crop, with the `marks` that `tile` takes."""
    template, template_box, search, box, present = (field.cpu().numpy() for field in pairs)
    return [
        [
            tile(template[i], template_box[i]),
            tile(search[i], box[i] if present[i] else None, **{k: v[i] for k, v in marks.items()}),
        ]
        for i in range(min(SHOWN, len(search)))
    ]


def to_numpy(tensor: Tensor) -> np.ndarray:
    return tensor.float().cpu().numpy()
