"""Small building blocks shared by the networks."""

import torch
from torch import Tensor, nn


def conv_norm(inputs: int, outputs: int, kernel: int = 1, groups: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class SeparableBlock(nn.Module):
    """A residual block that sees 5x5 cells.

    It stacks two 3x3 depthwise kernels, whose gradients cost a CPU a tenth of one 5x5's.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(channels, channels, 3, padding=1, groups=channels, bias=False),
            conv_norm(channels, channels),
            nn.ReLU(inplace=True),
            nn.Conv2d(channels, channels, 3, padding=1, groups=channels, bias=False),
            conv_norm(channels, channels),
        )

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.body(features))


def unit(features: Tensor) -> Tensor:
    """Scale to length 1 along the channels."""
    return features * torch.rsqrt((features * features).sum(1, keepdim=True) + 1e-6)


def cell_products(template: Tensor, search: Tensor) -> Tensor:
    """Return (N, h * w, H, W): the dot product of each template cell with each search cell."""
    cells = search.permute(0, 2, 3, 1)
    products = cells.flatten(1, 2) @ template.flatten(2)
    return products.unflatten(1, cells.shape[1:3]).permute(0, 3, 1, 2)


def correlate(template: Tensor, search: Tensor) -> Tensor:
    """Slide each square template over its own search map, giving (N, h, w).

    The usual grouped convolution would fix the batch size in an exported graph.
    """
    small, large = template.shape[-1], search.shape[-1]
    inner = torch.arange(small, device=search.device)
    shifts = torch.arange(large - small + 1, device=search.device)
    cell = (inner[:, None] * large + inner).flatten()
    shift = (shifts[:, None] * large + shifts).flatten()
    index = (shift[:, None] + cell) * small**2 + torch.arange(small**2, device=search.device)
    products = cell_products(template, search).permute(0, 2, 3, 1).flatten(1)
    picked = products.index_select(1, index.flatten()).float()
    return picked.unflatten(1, (len(shifts), len(shifts), small**2)).sum(-1)


def cell_centres(cells: int, stride: float, size: int, device: torch.device) -> Tensor:
    """Return (cells, cells, 2): the x and y of a grid centred in a crop of `size` pixels."""
    line = (torch.arange(cells, device=device) - (cells - 1) / 2) * stride + size / 2
    return torch.stack(torch.meshgrid(line, line, indexing="xy"), -1)


def box_centres(boxes: Tensor) -> Tensor:
    return boxes[..., :2] + boxes[..., 2:] / 2
