"""The fast skimmer: one pass scores every cell of a wide, coarse window."""

import torch
from torch import Tensor, nn

from models.base import Pairs, Skimmer
from models.distributed import mean_over_ranks
from models.fusion import STRIDE, Fusion
from models.layers import box_centres, cell_centres
from models.losses.focal import quality_focal_loss
from skimtrack.crops import CropSpec
from skimtrack.windows import Tiling


class DenseSkimmer(Skimmer):
    def __init__(
        self,
        backbone: str,
        template: CropSpec,
        search: CropSpec,
        overlap: float = 0.125,
        neck: int = 64,
        width: int = 48,
        depth: int = 1,
    ) -> None:
        super().__init__(template, search)
        self.tiling = Tiling(overlap)
        self.fusion = Fusion(backbone, template.size, neck, width, depth)
        self.head = nn.Conv2d(width, 1, 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias, -4.0)

    def embed(self, crop: Tensor, box: Tensor) -> Tensor:
        return self.fusion.embed(crop, box)

    def _logits(self, code: Tensor, window: Tensor) -> Tensor:
        return self.head(self.fusion(code, window))[:, 0].float()

    def forward(self, code: Tensor, window: Tensor) -> Tensor:
        return self._logits(code, window).sigmoid()

    def loss(self, pairs: Pairs) -> Tensor:
        logits = self._logits(self.embed(pairs.template, pairs.template_box), pairs.search)
        centres = cell_centres(logits.shape[-1], STRIDE, self.search.size, logits.device)
        distance = (centres - box_centres(pairs.box)[:, None, None]).norm(dim=-1) / STRIDE
        # 1 for the cell nearest the target's centre, fading to 0 two cells away.
        wanted = torch.clamp((1.75 - distance), 0, 1) * pairs.present[:, None, None]
        return quality_focal_loss(logits, wanted) / mean_over_ranks(wanted.sum())
