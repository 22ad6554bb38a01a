"""The fast SiamFC: a pretrained backbone, cross-correlation and the logistic loss."""

import torch
from torch import Tensor, nn

from models.backbone import Backbone
from models.base import Matcher, Pairs
from models.layers import box_centres, cell_centres, correlate, unit
from models.losses.logistic import balanced_logistic_loss
from skimtrack.crops import CropSpec


def match_loss(network: Matcher, pairs: Pairs, radius: float) -> Tensor:
    """The logistic loss, with the cells within `radius` pixels of the target as positives."""
    logits = network.predict(pairs)
    centres = cell_centres(logits.shape[-1], network.stride, pairs.search.shape[1], logits.device)
    distance = (centres - box_centres(pairs.box)[:, None, None]).norm(dim=-1)
    return balanced_logistic_loss(logits, (distance <= radius) & pairs.present[:, None, None])


class FastSiamFC(Matcher):
    stride = 8

    def __init__(
        self,
        backbone: str,
        template: CropSpec,
        search: CropSpec,
        channels: int = 48,
        margin: int = 2,
        radius: float = 10.0,
    ) -> None:
        """`margin` cells, mostly background, are dropped from each side of the template."""
        super().__init__(template, search)
        self.margin, self.radius = margin, radius
        self.backbone = Backbone(backbone, (self.stride, 2 * self.stride))
        fine, coarse = self.backbone.channels
        self.fine = nn.Conv2d(fine, channels, 1, bias=False)
        self.coarse = nn.Sequential(nn.Conv2d(coarse, 4 * channels, 1), nn.PixelShuffle(2))
        self.norm = nn.BatchNorm2d(channels)
        cells = template.size // self.stride - 2 * margin
        self.cell_weights = nn.Parameter(torch.ones(cells, cells))
        self.log_gain = nn.Parameter(torch.tensor(3.0))
        self.bias = nn.Parameter(torch.tensor(-4.0))

    def features(self, crop: Tensor) -> Tensor:
        fine, coarse = self.backbone(crop)
        return unit(self.norm(self.fine(fine) + self.coarse(coarse)))

    def embed(self, crop: Tensor, box: Tensor) -> Tensor:
        inner = slice(self.margin, self.margin + len(self.cell_weights))
        weights = self.cell_weights * (self.log_gain.exp() / self.cell_weights.numel())
        return self.features(crop)[:, :, inner, inner] * weights

    def forward(self, code: Tensor, crop: Tensor) -> Tensor:
        return correlate(code, self.features(crop)) + self.bias

    def loss(self, pairs: Pairs) -> Tensor:
        return match_loss(self, pairs, self.radius)
