import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from models.distributed import mean_over_ranks

MATCH_OVERLAP, NEGATIVES_PER_MATCH = 0.8, 3


def match_anchors(overlap: Tensor) -> Tensor:
    """Mark, in (N, A) overlaps with the target, the close anchors and each row's single best."""
    return (overlap >= MATCH_OVERLAP).scatter(1, overlap.argmax(1, keepdim=True), True)


def anchor_loss(
    logits: Tensor, offsets: Tensor, wanted: Tensor, matched: Tensor, present: Tensor
) -> Tensor:
    """SPLT's loss on (N, A, 2) background and target logits and (N, A, 4) offsets.

    In a negative pair the matched anchors show another object: they learn "background" and no
    box, but still set how many negatives are mined.
    """
    positive = matched & present[:, None]
    labels = torch.stack([~positive, positive], -1).float()
    entropy = binary_cross_entropy_with_logits(logits, labels, reduction="none").sum(-1)
    hardness = entropy.detach().masked_fill(matched, -1)
    rank = hardness.argsort(1, descending=True).argsort(1)
    counted = matched | (rank < NEGATIVES_PER_MATCH * matched.sum(1, keepdim=True))
    misplacement = smooth_l1_loss(offsets[positive], wanted[positive], reduction="sum")
    return (entropy[counted].sum() + misplacement) / mean_over_ranks(matched.sum())
