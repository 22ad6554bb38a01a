import torch
from torch import Tensor


def distance(first: Tensor, second: Tensor) -> Tensor:
    """Squared Euclidean distance, which for unit vectors is 2 - 2 * cosine."""
    return ((first - second) ** 2).sum(-1)


def triplet_loss(anchor: Tensor, positive: Tensor, negative: Tensor, margin: float) -> Tensor:
    return torch.relu(distance(anchor, positive) - distance(anchor, negative) + margin).mean()


def batch_triplet_loss(
    anchor: Tensor, positive: Tensor, negative: Tensor, scene: Tensor, margin: float
) -> Tensor:
    """The triplet loss over a whole batch, with each anchor's nearest wrong crop as its negative.

    Positives of another `scene` count as wrong crops too. Every anchor's positive must beat
    every anchor's negative, so that one threshold on the distance serves all targets.
    """
    others = distance(anchor[:, None], positive[None])
    others = others.masked_fill(scene[:, None] == scene[None], torch.inf).amin(1)
    wrong = torch.cat([distance(anchor, negative), others])
    return torch.relu(distance(anchor, positive)[:, None] - wrong[None] + margin).mean()
