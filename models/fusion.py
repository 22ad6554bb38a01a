"""The trunk of the fast regressor and skimmer: compare a template with every search cell."""

import torch
from torch import Tensor, nn

from models.backbone import Backbone
from models.layers import SeparableBlock, cell_centres, cell_products, conv_norm, unit

STRIDE = 16


class Fusion(nn.Module):
    def __init__(
        self, backbone: str, template_size: int, neck: int, width: int, depth: int
    ) -> None:
        super().__init__()
        self.backbone = Backbone(backbone, (STRIDE // 2, STRIDE))
        fine, coarse = self.backbone.channels
        # The finer map keeps the edges and colours that tell look-alikes apart.
        self.fine = nn.Conv2d(fine, neck, 2, stride=2, bias=False)
        self.coarse = nn.Conv2d(coarse, neck, 1, bias=False)
        self.norm = nn.BatchNorm2d(neck)
        self.reduce = conv_norm(2 * (template_size // STRIDE) ** 2 + 2 * neck, width)
        self.shape = nn.Conv2d(2, width, 1)
        self.blocks = nn.Sequential(*(SeparableBlock(width) for _ in range(depth)))

    def features(self, crop: Tensor) -> Tensor:
        fine, coarse = self.backbone(crop)
        return self.norm(self.fine(fine) + self.coarse(coarse))

    def embed(self, crop: Tensor, box: Tensor) -> Tensor:
        """Return the template's features, then how much of each cell the box covers, then its size.

        Without the box, a network cannot know whether a face or the whole person is meant.
        """
        features = self.features(crop).float()
        size, cells = crop.shape[1], features.shape[-1]
        centres = cell_centres(cells, STRIDE, size, crop.device)
        low, extent = box[:, None, None, :2], box[:, None, None, 2:]
        covered = torch.minimum(centres + STRIDE / 2, low + extent)
        covered = (covered - torch.maximum(centres - STRIDE / 2, low)).clamp(min=0) / STRIDE
        cover = covered[..., :1] * covered[..., 1:]
        shape = torch.log(2 * extent / size).expand(-1, cells, cells, -1)
        return torch.cat([features, torch.cat([cover, shape], -1).permute(0, 3, 1, 2)], 1)

    def forward(self, code: Tensor, crop: Tensor) -> Tensor:
        search = self.features(crop)
        code = code.to(search.dtype)
        template, cover, shape = code[:, :-3], code[:, -3:-2], code[:, -2:, :1, :1]
        pooled = (template * cover).sum((2, 3), keepdim=True) / (
            cover.sum((2, 3), keepdim=True) + 1e-3
        )
        cells = 3 * unit(template)
        cosines = cell_products(torch.cat([cells, cells * cover], 2), unit(search))
        evidence = torch.cat([cosines, search, search * pooled], 1)
        return self.blocks(torch.relu(self.reduce(evidence) + self.shape(shape)))
