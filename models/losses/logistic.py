from torch import Tensor
from torch.nn.functional import softplus


def balanced_logistic_loss(logits: Tensor, positive: Tensor) -> Tensor:
    """SiamFC's loss on (N, h, w) maps: positives share half of a map's weight, negatives half."""
    negative = ~positive
    hits = (softplus(-logits) * positive).sum((1, 2)) / positive.sum((1, 2)).clamp(min=1)
    misses = (softplus(logits) * negative).sum((1, 2)) / negative.sum((1, 2)).clamp(min=1)
    return ((hits + misses) / 2).mean()
