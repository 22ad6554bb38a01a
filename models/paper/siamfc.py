"""SiamFC as published (Bertinetto et al., 2016): an unpadded AlexNet, trained from scratch."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from models.base import Matcher, Pairs
from models.layers import box_centres, correlate
from models.siamfc import match_loss
from skimtrack.crops import CropSpec

GAIN, RADIUS = 0.001, 16
# Channels, kernel, stride, groups, and whether a max pool follows.
LAYERS = (
    (96, 11, 2, 1, True),
    (256, 5, 1, 2, True),
    (384, 3, 1, 1, False),
    (384, 3, 1, 2, False),
    (256, 3, 1, 2, False),
)


class AlexSiamFC(Matcher):
    stride = 8

    def __init__(self, template: CropSpec, search: CropSpec) -> None:
        super().__init__(template, search)
        layers: list[nn.Module] = []
        inputs = 3
        for outputs, kernel, stride, groups, pooled in LAYERS:
            convolution = nn.Conv2d(inputs, outputs, kernel, stride, groups=groups)
            nn.init.kaiming_normal_(convolution.weight, mode="fan_out")
            layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
            layers += [nn.MaxPool2d(3, 2)] * pooled
            inputs = outputs
        self.body = nn.Sequential(*layers[:-2])  # The last convolution stays linear.
        self.bias = nn.Parameter(torch.zeros(()))

    @property
    def training_search(self) -> CropSpec:
        """One cell less on each side, at the same zoom."""
        size = self.search.size - 2 * self.stride
        return replace(self.search, size=size, scale=self.search.scale * size / self.search.size)

    def features(self, crop: Tensor) -> Tensor:
        return self.body(crop.permute(0, 3, 1, 2).float())

    def embed(self, crop: Tensor, box: Tensor) -> Tensor:
        return self.features(crop)

    def forward(self, code: Tensor, crop: Tensor) -> Tensor:
        return GAIN * correlate(code, self.features(crop)) + self.bias

    def loss(self, pairs: Pairs) -> Tensor:
        # The paper's label is one fixed disc of 13 cells, so it moves by whole cells only.
        offset = box_centres(pairs.box) - pairs.search.shape[1] / 2
        snap = torch.round(offset / self.stride) * self.stride - offset
        box = pairs.box + nn.functional.pad(snap, (0, 2))
        return match_loss(self, pairs._replace(box=box), RADIUS + 0.01)
