"""Fixes a stage's number of steps once, from its config or from a time budget."""

import copy
import json
import time
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, Trainer

from skimtrack.errors import InputError
from skimtrack.files import write_text
from train.sampling.stream import Batches

VALIDATIONS = 5
LEARNING_SHARE = 0.95  # The rest of a budget goes to validation and checkpoints.
PROBE_SHARE, PROBE_SECONDS = 0.05, 20.0


def recorded_steps(folder: Path, recipe: dict[str, Any]) -> int | None:
    """Return the steps planned by an earlier command, which must have had the same recipe."""
    path = folder / "plan.json"
    if not path.is_file():
        return None
    try:
        plan = json.loads(path.read_bytes())
        changed = sorted(
            key for key in recipe if plan["recipe"].get(key, recipe[key]) != recipe[key]
        )
        steps = int(plan["steps"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error}") from error
    if changed:
        raise InputError(
            f"{folder} was trained with another {', '.join(changed)}; "
            "repeat its options or choose another --out"
        )
    return steps


class Plan(Callback):
    def __init__(
        self, folder: Path, recipe: dict[str, Any], steps: int | None, deadline: float | None
    ) -> None:
        """Known `steps` win over the `time.monotonic` deadline, and that over the config."""
        self.folder, self.recipe, self.steps, self.deadline = folder, recipe, steps, deadline

    def on_fit_start(self, trainer: Trainer, pl_module: Any) -> None:
        steps = self.steps or trainer.max_steps
        if self.steps is None and self.deadline is not None:
            steps = trainer.strategy.broadcast(_steps_until(self.deadline, trainer, pl_module))
        if steps < 1:
            raise InputError("give a positive --trainer.max_steps, or --minutes")
        trainer.fit_loop.epoch_loop.max_steps = steps
        if trainer.val_check_interval == 1.0 and isinstance(trainer.val_check_interval, float):
            trainer.val_check_interval = max(steps // VALIDATIONS, min(steps, 100))
        if trainer.is_global_zero:
            plan = {"steps": steps, "recipe": self.recipe}
            write_text(self.folder / "plan.json", json.dumps(plan, indent=2) + "\n")


def _steps_until(deadline: float, trainer: Any, stage: Any) -> int:
    """Time real steps, loading included, and then undo them."""
    data, saved = trainer.datamodule, copy.deepcopy(stage.network.state_dict())
    optimiser = stage.configure_optimizers()
    for group in optimiser.param_groups:
        group["lr"] = 0.0
    stop = time.monotonic() + min(PROBE_SECONDS, PROBE_SHARE * (deadline - time.monotonic()))
    batches = Batches(data.batch_size, 10**6, ranks=trainer.world_size)
    ends = []
    for batch in data.loader(data.training_stream(), batch_sampler=batches):
        with trainer.precision_plugin.forward_context():
            loss = stage.loss(trainer.strategy.batch_to_device(batch))
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        loss.item()  # Waits for a GPU to finish.
        ends.append(time.monotonic())
        if trainer.strategy.broadcast(len(ends) >= 3 and ends[-1] > stop):
            break
    stage.network.load_state_dict(saved)
    warm = ends[len(ends) // 2 :]
    seconds = (warm[-1] - warm[0]) / (len(warm) - 1) * trainer.accumulate_grad_batches
    return max(1, int(LEARNING_SHARE * (deadline - time.monotonic()) / seconds))
