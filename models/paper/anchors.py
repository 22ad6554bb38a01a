"""SPLT's anchors, and boxes as offsets from them."""

import torch
from torch import Tensor

from models.layers import box_centres, cell_centres

RATIOS = (1, 2, 1 / 2, 3, 1 / 3)
FINE_SIDES, COARSE_SIDES = (0.2176, 0.2333), (0.3299,)  # As shares of the search crop.
SHIFT_GAIN, SIZE_GAIN = 10, 5


def anchor_grid(cells: int, sides: tuple[float, ...], size: int) -> Tensor:
    """Return (cells * cells * shapes, 4) boxes in crop pixels, by row, column, side and ratio."""
    shapes = size * torch.tensor([(s * r**0.5, s / r**0.5) for s in sides for r in RATIOS])
    centres = cell_centres(cells, size / cells, size, shapes.device)[:, :, None]
    return torch.cat([centres - shapes / 2, shapes.expand(cells, cells, -1, -1)], -1).flatten(0, 2)


def encode(boxes: Tensor, anchors: Tensor) -> Tensor:
    """Return offsets in the order x, y, w, h."""
    shift = SHIFT_GAIN * (box_centres(boxes) - box_centres(anchors)) / anchors[..., 2:]
    return torch.cat([shift, SIZE_GAIN * torch.log(boxes[..., 2:] / anchors[..., 2:])], -1)


def decode(offsets: Tensor, anchors: Tensor) -> Tensor:
    centres = box_centres(anchors) + offsets[..., :2] / SHIFT_GAIN * anchors[..., 2:]
    sizes = torch.exp((offsets[..., 2:] / SIZE_GAIN).clamp(max=4)) * anchors[..., 2:]
    return torch.cat([centres - sizes / 2, sizes], -1)
