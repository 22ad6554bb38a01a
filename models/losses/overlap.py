import torch
from torch import Tensor


def overlaps(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """Return the IoU and the generalised IoU of `x, y, w, h` boxes, which broadcast."""
    lows = first[..., :2], second[..., :2]
    highs = first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:]
    shared = _area((torch.minimum(*highs) - torch.maximum(*lows)).clamp(min=0))
    hull = _area(torch.maximum(*highs) - torch.minimum(*lows))
    union = _area(first[..., 2:]) + _area(second[..., 2:]) - shared
    overlap = shared / union
    return overlap, overlap - (hull - union) / hull


def _area(sides: Tensor) -> Tensor:
    return sides[..., 0] * sides[..., 1]
