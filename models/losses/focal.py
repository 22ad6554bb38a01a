from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits


def quality_focal_loss(logits: Tensor, quality: Tensor) -> Tensor:
    """Summed cross-entropy toward soft targets, weighted by the squared error (Li et al., 2020)."""
    entropy = binary_cross_entropy_with_logits(logits, quality, reduction="none")
    return (entropy * (logits.sigmoid() - quality) ** 2).sum()
