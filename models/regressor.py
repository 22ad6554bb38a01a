"""The fast regressor: every cell proposes a box, and scores it by the overlap it expects."""

import torch
from torch import Tensor, nn

from models.base import Pairs, Regressor
from models.distributed import mean_over_ranks
from models.fusion import STRIDE, Fusion
from models.layers import SeparableBlock, box_centres, cell_centres
from models.losses.focal import quality_focal_loss
from models.losses.overlap import overlaps
from skimtrack.crops import CropSpec

BOX_LOSS_WEIGHT = 2.0


class AnchorFreeRegressor(Regressor):
    def __init__(
        self,
        backbone: str,
        template: CropSpec,
        search: CropSpec,
        neck: int = 64,
        width: int = 96,
        depth: int = 2,
    ) -> None:
        super().__init__(template, search)
        self.fusion = Fusion(backbone, template.size, neck, width, depth)
        boxes, scores = nn.Conv2d(width, 4, 1), nn.Conv2d(width, 1, 1)
        self.box_head = nn.Sequential(SeparableBlock(width), boxes)
        self.score_head = nn.Sequential(SeparableBlock(width), scores)
        nn.init.normal_(boxes.weight, std=0.01)
        nn.init.normal_(scores.weight, std=0.01)
        assert scores.bias is not None
        nn.init.constant_(scores.bias, -4.0)

    def embed(self, crop: Tensor, box: Tensor) -> Tensor:
        return self.fusion.embed(crop, box)

    def _centres(self, device: torch.device) -> Tensor:
        size = self.search.size
        return cell_centres(size // STRIDE, STRIDE, size, device).flatten(0, 1)

    def _propose(self, code: Tensor, crop: Tensor) -> tuple[Tensor, Tensor]:
        features = self.fusion(code, crop)
        raw = self.box_head(features).flatten(2).transpose(1, 2).float()
        # Distances to the left, top, right and bottom sides; a steady target gives raw 0.
        reach = torch.exp(raw.clamp(-4, 2)) * (self.template.size / 4)
        corner = self._centres(crop.device) - reach[..., :2]
        boxes = torch.cat([corner, reach[..., :2] + reach[..., 2:]], -1)
        return boxes, self.score_head(features).flatten(1).float()

    def forward(self, code: Tensor, crop: Tensor) -> tuple[Tensor, Tensor]:
        boxes, logits = self._propose(code, crop)
        return boxes, logits.sigmoid()

    def loss(self, pairs: Pairs) -> Tensor:
        boxes, logits = self._propose(self.embed(pairs.template, pairs.template_box), pairs.search)
        truth = pairs.box[:, None]
        offset = (self._centres(boxes.device) - box_centres(truth)).abs()
        # Cells in the middle of the target answer for it; a thin one still gets the nearest.
        reach = (0.3 * truth[..., 2:]).clamp(min=STRIDE / 2)
        positive = (offset <= reach).all(-1) & pairs.present[:, None]
        overlap, generalised = overlaps(boxes, truth)
        count = mean_over_ranks(positive.sum())
        box_loss = ((1 - generalised) * positive).sum() / count
        score_loss = quality_focal_loss(logits, overlap.detach() * positive) / count
        return BOX_LOSS_WEIGHT * box_loss + score_loss
