"""The verifier: embeds a tight crop so that views of one object lie close together."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from models.backbone import Backbone
from models.base import Network
from models.layers import unit
from skimtrack.crops import CropSpec


class Verifier(Network):
    """`forward(crop)` gives (N, dimensions) unit vectors."""

    role = "verifier"

    def __init__(
        self,
        backbone: str,
        crop: CropSpec,
        strides: Sequence[int] = (8, 16, 32),
        grid: int = 1,
        dimensions: int = 128,
        dropout: float = 0.5,
        standardise: bool = False,
    ) -> None:
        """Each stride's map is averaged to `grid` x `grid` cells; more than 1 keeps the layout.

        `standardise` adds batch norm after the pooling, which a short schedule needs.
        """
        super().__init__()
        self.crop, self.grid = crop, grid
        self.backbone = Backbone(backbone, strides)
        features = sum(self.backbone.channels) * grid**2
        self.head = nn.Sequential(
            nn.BatchNorm1d(features) if standardise else nn.Identity(),
            nn.Dropout(dropout),
            nn.Linear(features, dimensions),
        )

    def geometry(self) -> dict[str, Any]:
        return {"crop": self.crop}

    def forward(self, crop: Tensor) -> Tensor:
        maps = self.backbone(crop)
        pooled = [nn.functional.avg_pool2d(m, m.shape[-1] // self.grid).flatten(1) for m in maps]
        return unit(self.head(torch.cat(pooled, 1)).float())
