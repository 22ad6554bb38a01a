"""One progress bar per stage, on standard error, that stays readable in a log file."""

import sys
from typing import Any

from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ProgressBar
from tqdm import tqdm

SECONDS_BETWEEN_LOG_UPDATES = 30


class StepBar(ProgressBar):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name, self.hidden = name, False

    def disable(self) -> None:
        self.hidden = True

    def on_train_start(self, trainer: Trainer, *_: Any) -> None:
        self.bar = tqdm(
            desc=self.name,
            total=trainer.max_steps,
            initial=trainer.global_step,
            unit="step",
            disable=self.hidden,
            mininterval=0.2 if sys.stderr.isatty() else SECONDS_BETWEEN_LOG_UPDATES,
            maxinterval=SECONDS_BETWEEN_LOG_UPDATES,
        )

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        self.bar.set_postfix(
            loss=f"{trainer.progress_bar_metrics['train/loss']:.3f}", refresh=False
        )
        self.bar.update(trainer.global_step - self.bar.n)

    def on_train_end(self, *_: Any) -> None:
        self.bar.close()
