"""SPLT's SiameseRPN (Yan et al., 2019): two backbones, two feature levels and 4,110 anchors."""

import math

import torch
from torch import Tensor, nn

from models.backbone import Backbone
from models.base import Pairs, Regressor
from models.layers import conv_norm, unit
from models.losses.anchor import anchor_loss, match_anchors
from models.losses.overlap import overlaps
from models.paper.anchors import COARSE_SIDES, FINE_SIDES, RATIOS, anchor_grid, decode, encode
from skimtrack.crops import CropSpec

FUSION_GAIN = 10


class SiameseRPN(Regressor):
    anchors: Tensor

    def __init__(
        self,
        backbone: str,
        template: CropSpec,
        search: CropSpec,
        neck: int = 512,
        hidden: int = 256,
        dropout: float = 0.4,
    ) -> None:
        super().__init__(template, search)
        self.template_backbone = Backbone(backbone, (32,))
        self.search_backbone = Backbone(backbone, (16, 32))
        fine, coarse = self.search_backbone.channels

        def layer(inputs: int, kernel: int) -> nn.Module:
            return nn.Sequential(conv_norm(inputs, neck, kernel), nn.ReLU(inplace=True))

        self.template_neck, self.coarse_neck = layer(coarse, 3), layer(coarse, 3)
        self.upward, self.lateral = layer(neck, 3), layer(fine, 1)

        def heads(values: int) -> nn.ModuleList:
            levels = ((1, 3, 3), FINE_SIDES), ((1, 1, 1), COARSE_SIDES)
            return nn.ModuleList(
                _head(
                    (2 * neck, hidden, hidden, values * len(RATIOS) * len(sides)), kernels, dropout
                )
                for kernels, sides in levels
            )

        self.box_heads, self.class_heads = heads(4), heads(2)
        size = search.size
        grids = [
            anchor_grid(math.ceil(size / stride), sides, size)
            for stride, sides in ((16, FINE_SIDES), (32, COARSE_SIDES))
        ]
        self.register_buffer("anchors", torch.cat(grids), persistent=False)

    def embed(self, crop: Tensor, box: Tensor) -> Tensor:
        return self.template_neck(self.template_backbone(crop)[0]).mean((2, 3), keepdim=True)

    def _raw(self, code: Tensor, crop: Tensor) -> tuple[Tensor, Tensor]:
        """Return each anchor's four offsets, and its logits for background and target."""
        fine, coarse = self.search_backbone(crop)
        coarse = self.coarse_neck(coarse)
        raised = nn.functional.interpolate(coarse, fine.shape[2:])
        fine = self.upward(raised) + self.lateral(fine)
        fused = [
            FUSION_GAIN * torch.cat([unit(level * code), unit(code).expand_as(level)], 1)
            for level in (fine, coarse)
        ]

        def per_anchor(heads: nn.ModuleList, values: int) -> Tensor:
            maps = [head(level) for head, level in zip(heads, fused, strict=True)]
            flat = torch.cat([one.permute(0, 2, 3, 1).flatten(1) for one in maps], 1)
            return flat.unflatten(1, (len(self.anchors), values)).float()

        return per_anchor(self.box_heads, 4), per_anchor(self.class_heads, 2)

    def forward(self, code: Tensor, crop: Tensor) -> tuple[Tensor, Tensor]:
        offsets, logits = self._raw(code, crop)
        boxes, size = decode(offsets, self.anchors), self.search.size
        low = boxes[..., :2].clamp(0, size - 1)
        high = torch.maximum((boxes[..., :2] + boxes[..., 2:]).clamp(max=size), low + 1)
        return torch.cat([low, high - low], -1), logits[..., 1].sigmoid()

    def loss(self, pairs: Pairs) -> Tensor:
        offsets, logits = self._raw(self.embed(pairs.template, pairs.template_box), pairs.search)
        truth = pairs.box[:, None]
        matched = match_anchors(overlaps(self.anchors, truth)[0])
        return anchor_loss(logits, offsets, encode(truth, self.anchors), matched, pairs.present)


def _head(channels: tuple[int, ...], kernels: tuple[int, ...], dropout: float) -> nn.Module:
    layers: list[nn.Module] = []
    for inputs, outputs, kernel in zip(channels, channels[1:], kernels, strict=False):
        convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2)
        nn.init.trunc_normal_(convolution.weight, std=0.03, a=-0.06, b=0.06)
        layers += [nn.Dropout(dropout), convolution, nn.ReLU()]
    return nn.Sequential(*layers[:-1])
