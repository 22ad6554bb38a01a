"""SPLT's skimming classifier: is the target anywhere in this window?"""

import torch
from torch import Tensor, nn

from models.backbone import Backbone
from models.base import Pairs, Skimmer
from skimtrack.crops import CropSpec
from skimtrack.windows import Tiling


class WindowClassifier(Skimmer):
    tiling = Tiling(overlap=0.5, fitted=True)

    def __init__(
        self, backbone: str, template: CropSpec, search: CropSpec, dropout: float = 0.5
    ) -> None:
        super().__init__(template, search)
        self.template_backbone = Backbone(backbone, (32,))
        self.search_backbone = Backbone(backbone, (32,))
        channels = self.search_backbone.channels[0]
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * channels, 1))

    def embed(self, crop: Tensor, box: Tensor) -> Tensor:
        return self.template_backbone(crop)[0].mean((2, 3))

    def _logits(self, code: Tensor, window: Tensor) -> Tensor:
        pooled = nn.functional.avg_pool2d(self.search_backbone(window)[0], 4, stride=1)
        return self.head(torch.cat([pooled.mean((2, 3)) * code, code], 1)).float()

    def forward(self, code: Tensor, window: Tensor) -> Tensor:
        return self._logits(code, window).sigmoid()[:, None]

    def loss(self, pairs: Pairs) -> Tensor:
        logits = self._logits(self.embed(pairs.template, pairs.template_box), pairs.search)
        return nn.functional.binary_cross_entropy_with_logits(logits[:, 0], pairs.present.float())
