"""The checkpoint that a stopped stage continues from."""

import pickle
import zipfile
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import Checkpoint

from skimtrack.errors import InputError
from skimtrack.files import atomic_path

CHECKPOINTS_PER_STAGE, MOST_STEPS_BETWEEN = 50, 500


def checkpointed_network(path: Path) -> dict[str, Any] | None:
    """Return the spec of a checkpoint's network, if the file exists, after checking it is whole."""
    if not path.is_file():
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            if member := archive.testzip():
                raise zipfile.BadZipFile(f"bad checksum in {member}")
        return torch.load(path, "cpu", weights_only=True)["network"]
    except (zipfile.BadZipFile, RuntimeError, KeyError, pickle.UnpicklingError) as error:
        raise InputError(f"{path} is damaged; delete it to start this stage again") from error


class KeepLast(Checkpoint):
    """Replaces one checkpoint by renaming, so that a kill at any moment leaves a whole one."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def on_train_start(self, trainer: Trainer, *_: Any) -> None:
        for left_by_a_kill in self.path.parent.glob(f".{self.path.stem}.partial-*"):
            left_by_a_kill.unlink(missing_ok=True)

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        interval = min(MOST_STEPS_BETWEEN, max(5, trainer.max_steps // CHECKPOINTS_PER_STAGE))
        if trainer.global_step % interval or trainer.fit_loop._should_accumulate():
            return
        if not trainer.is_global_zero:
            trainer.save_checkpoint(self.path)  # Writes nothing, but every rank must call it.
            return
        with atomic_path(self.path) as partial:
            trainer.save_checkpoint(partial)
