"""What makes a batch that is split over processes learn like the same batch in one."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, distributed, nn


def _ranks() -> int:
    split = distributed.is_available() and distributed.is_initialized()
    return distributed.get_world_size() if split else 1


class _SumOverRanks(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, share: Tensor) -> Tensor:
        total = share.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return _SumOverRanks.apply(gradient)


def _summed(share: Tensor) -> Tensor:
    return _SumOverRanks.apply(share) if _ranks() > 1 else share


def mean_over_ranks(count: Tensor) -> Tensor:
    """Return a loss's divisor, at least 1 over the whole batch; DDP averages the gradients."""
    return _summed(count.float()).clamp(min=1) / _ranks()


def whole_batch(share: Tensor) -> Tensor:
    """Concatenate every rank's share, letting gradients flow back to their owners."""
    slots = [torch.zeros_like(share)] * _ranks()
    slots[distributed.get_rank() if _ranks() > 1 else 0] = share
    return _summed(torch.cat(slots))


def synchronise_norms(network: nn.Module) -> None:
    """Make batch norms measure the whole batch.

    Torch's own conversion needs a GPU, and drops the activation that timm keeps in its norms.
    """
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d):
            layer.forward = partial(_normalise, layer)  # type: ignore[method-assign]


def _normalise(layer: Any, features: Tensor) -> Tensor:
    if not layer.training:
        return type(layer).forward(layer, features)
    values = features.float().movedim(1, -1)
    variance, mean = torch.var_mean(values.flatten(0, -2), 0, correction=0)
    moments = torch.stack([mean.double(), variance.double() + mean.double() ** 2])
    mean, square = _summed(moments) / _ranks()
    mean, variance = mean.float(), (square - mean**2).float()
    count = values.numel() // layer.num_features * _ranks()
    layer.running_mean.lerp_(mean.detach(), layer.momentum)
    layer.running_var.lerp_(variance.detach() * count / (count - 1), layer.momentum)
    layer.num_batches_tracked += 1
    scaled = (values - mean) * (layer.weight * torch.rsqrt(variance + layer.eps)) + layer.bias
    result = scaled.movedim(-1, 1).to(features.dtype)
    return layer.act(result) if hasattr(layer, "act") else result
