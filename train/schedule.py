"""Optimisers and learning rates."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import torch


@dataclass
class Schedule:
    """How a network is optimised. Rates follow the share of steps done, so any length works.

    Args:
        optimiser: AdamW, or SGD with momentum 0.9.
        rate: The highest learning rate.
        final: The last rate, as a share of the highest.
        decay: How the rate falls from the highest to the last; a step comes 60% of the way.
        epochs: If set, the rate changes only this many times less one, at equal intervals.
        warmup: Share of the steps over which the rate first rises.
        weight_decay: Applied to kernels and matrices, not to biases and norms.
        backbone: The backbone's rate, as a share of the rest's.
        finetune: Share of all rates that applies when starting from trained weights.
        frozen_convs: How many of a pretrained backbone's first convolutions stay fixed.
        frozen_norms: Whether all of a pretrained backbone's batch norms stay fixed.
    """

    optimiser: Literal["adamw", "sgd"] = "adamw"
    rate: float = 3e-3
    final: float = 0.01
    decay: Literal["cosine", "geometric", "step"] = "cosine"
    epochs: int | None = None
    warmup: float = 0.03
    weight_decay: float = 0.05
    backbone: float = 1.0
    finetune: float = 0.1
    frozen_convs: int = 0
    frozen_norms: bool = False

    def rate_at(self, step: int, steps: int) -> float:
        done = step / max(1, steps - 1)
        if self.epochs:
            done = step * self.epochs // steps / max(1, self.epochs - 1)
        if self.decay == "geometric":
            share = self.final**done
        elif self.decay == "step":
            share = 1.0 if step < 0.6 * steps else self.final
        else:
            share = self.final + (1 - self.final) * (1 + math.cos(math.pi * done)) / 2
        return self.rate * share * min(1.0, (step + 1) / max(1.0, self.warmup * steps))

    def optimise(
        self, parameters: Iterable[torch.nn.Parameter], in_backbone: set[int]
    ) -> torch.optim.Optimizer:
        """Group the parameters; each group's `share` says what part of the rate it gets."""
        grouped: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
        for parameter in parameters:
            if parameter.requires_grad:
                share = self.backbone if id(parameter) in in_backbone else 1.0
                decay = self.weight_decay if parameter.ndim > 1 else 0.0
                grouped.setdefault((share, decay), []).append(parameter)
        groups: list[dict[str, Any]] = [
            {"params": members, "share": share, "weight_decay": decay}
            for (share, decay), members in grouped.items()
        ]
        if self.optimiser == "sgd":
            return torch.optim.SGD(groups, self.rate, momentum=0.9, foreach=True)
        return torch.optim.AdamW(groups, self.rate, foreach=True)
