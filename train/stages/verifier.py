from typing import Any

import numpy as np
from torch import Tensor

from models.distributed import whole_batch
from models.losses.triplet import batch_triplet_loss, triplet_loss
from train.pictures import SHOWN, tile
from train.sampling.augment import Augmenter
from train.sampling.catalog import Catalog
from train.sampling.pairs import Sampling
from train.sampling.stream import Sampler
from train.sampling.triplets import TripletSamples
from train.schedule import Schedule
from train.stages.base import Stage, to_numpy
from train.stages.data import StageData

FIXED_REJECT_RATE = 0.1


class VerifierStage(Stage):
    role = "verifier"

    def __init__(
        self,
        network: dict[str, Any],
        schedule: Schedule,
        stand_in: str | None = None,
        margin: float = 0.2,
        across_batch: bool = False,
        threshold: float = 0.65,
    ) -> None:
        """Train the verifier with the triplet loss.

        Args:
            network: Its `kind` (a class in `models.registry`) and that class's options.
            schedule: The optimiser and its rates.
            stand_in: The backbone to use, with a warning, if the named one cannot be downloaded.
            margin: How much farther than the positive a negative must be, in squared distance.
            across_batch: Compare each triplet with the whole batch, which learns faster.
            threshold: The cosine at which validation counts false accepts and rejects.
        """
        super().__init__(network, schedule, stand_in)
        self.margin, self.across_batch, self.threshold = margin, across_batch, threshold

    def _embed(self, triplets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.network(triplets.flatten(0, 1)).unflatten(0, (-1, 3)).unbind(1)

    def loss(self, batch: Any) -> Tensor:
        triplets, scenes = batch
        if self.across_batch:
            anchor, positive, negative = map(whole_batch, self._embed(triplets))
            return batch_triplet_loss(anchor, positive, negative, whole_batch(scenes), self.margin)
        return triplet_loss(*self._embed(triplets), self.margin)

    def judge(self, batch: Any) -> dict[str, np.ndarray]:
        anchor, positive, negative = self._embed(batch[0])
        return {
            "right": to_numpy((anchor * positive).sum(1)),
            "wrong": to_numpy((anchor * negative).sum(1)),
        }

    def illustrate(self, batch: Any) -> list[list[np.ndarray]]:
        return [list(map(tile, triplet)) for triplet in batch[0][:SHOWN].cpu().numpy()]

    def summarise(self, outcomes: dict[str, np.ndarray]) -> dict[str, float]:
        """Turn the cosines of right and of wrong crops into error rates."""
        right, wrong = outcomes.pop("right"), outcomes.pop("wrong")
        if len(right):
            outcomes["false_accepts"] = wrong > self.threshold
            outcomes["false_rejects"] = right <= self.threshold
            outcomes["false_accepts_at_10pct_rejects"] = wrong >= np.quantile(
                right, FIXED_REJECT_RATE
            )
        return super().summarise(outcomes)


class VerifierData(StageData):
    def sampler(self, catalog: Catalog, sampling: Sampling, augment: Augmenter) -> Sampler:
        return TripletSamples(catalog, self.network.crop, sampling, augment)
