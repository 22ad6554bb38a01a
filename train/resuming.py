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


def checkpoint_in(folder: Path) -> Path | None:
    """Return the stage's checkpoint, if it has one, after checking that it is whole."""
    path = folder / "last.ckpt"
    if not path.is_file():
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            if member := archive.testzip():
                raise zipfile.BadZipFile(f"bad checksum in {member}")
        torch.load(path, "cpu", weights_only=True)
    except (zipfile.BadZipFile, RuntimeError, pickle.UnpicklingError) as error:
        raise InputError(f"{path} is damaged; delete it to start this stage again") from error
    return path


class KeepLast(Checkpoint):
    """Replaces one checkpoint by renaming, so that a kill at any moment leaves a whole one."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "last.ckpt"

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        interval = min(MOST_STEPS_BETWEEN, max(5, trainer.max_steps // CHECKPOINTS_PER_STAGE))
        if trainer.global_step % interval or trainer.fit_loop._should_accumulate():
            return
        if not trainer.is_global_zero:
            trainer.save_checkpoint(self.path)  # Writes nothing, but every rank must call it.
            return
        with atomic_path(self.path) as partial:
            trainer.save_checkpoint(partial)
