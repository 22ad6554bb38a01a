"""Pictures of what a network sees and answers, saved in the run and sent to any W&B logger."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers import WandbLogger

from skimtrack.files import atomic_path

SHOWN, TILE = 8, 160
TRUTH, ANSWER = (0, 255, 0), (255, 64, 64)


def tile(crop: np.ndarray, truth: Any = None, answer: Any = None, heat: Any = None) -> np.ndarray:
    """Draw on an RGB crop: the true box in green, a network's in red, or a map as brightness."""
    image = cv2.resize(np.ascontiguousarray(crop), (TILE, TILE))
    if heat is not None:
        shade = cv2.resize(heat.astype(np.float32), (TILE, TILE))[..., None]
        image = (image * (0.2 + 0.8 * shade)).astype(np.uint8)
    for box, colour in ((truth, TRUTH), (answer, ANSWER)):
        if box is not None:
            cv2.rectangle(image, np.round(box * TILE / len(crop)).astype(int).tolist(), colour)
    return image


def sheet(columns: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
    return np.hstack([np.vstack(column) for column in columns])


def publish(trainer: Trainer, folder: Path, name: str, picture: np.ndarray) -> None:
    if not trainer.is_global_zero:
        return
    path = folder / "pictures" / f"{name}-{trainer.global_step:07d}.png"
    with atomic_path(path) as partial:
        cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tofile(partial)
    for logger in trainer.loggers:
        if isinstance(logger, WandbLogger):
            logger.log_image(name, [str(path)], trainer.global_step)


class ValidationPictures(Callback):
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def on_validation_batch_end(
        self, trainer: Trainer, stage: Any, outputs: Any, batch: Any, index: int, *_: Any
    ) -> None:
        if index == 0:
            publish(trainer, self.folder, "validation", sheet(stage.illustrate(batch)))
