"""Fine-tunes the verifier on the mistakes that it makes together with the regressor."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pytorch_lightning import Callback, Trainer
from tqdm import tqdm

from models.base import Pairs, Regressor
from skimtrack.files import atomic_path
from train.mining import MINED, Inspection, MinedTriplets, hard_triplets, inspect_pairs
from train.pictures import SHOWN, publish, sheet, tile
from train.sampling.augment import Augment, Augmenter
from train.sampling.pairs import PairSamples, Sampling
from train.sampling.stream import Batches, Sampler, Stream
from train.stages.base import illustrate_pairs
from train.stages.verifier import FIXED_REJECT_RATE, VerifierData, VerifierStage

ABSENT_SHARE = 0.25  # Of the validation pairs.


@dataclass
class Mining:
    """How hard examples are found.

    Args:
        pairs: Template and search pairs to inspect; a time budget may end mining sooner.
        threshold: The cosine that divides accepts from rejects. Null takes the one that rejects
            a tenth of the good boxes.
        slack: A wrong box that comes this near to passing is a mistake too. Training videos are
            easier than new ones, so their near misses stand for the mistakes to come.
        share: Share of mined triplets in fine-tuning; the rest are ordinary.
        sampling: How the pairs are made.
    """

    pairs: int = 60_000
    threshold: float | None = None
    slack: float = 0.0
    share: float = 0.5
    sampling: Sampling = field(default_factory=Sampling)


class CascadeStage(VerifierStage):
    """Validates on the regressor's proposals, which is what a tracker asks the verifier about."""

    def pair_with(self, regressor: Regressor) -> None:
        # In a list, so that it is neither trained nor saved in checkpoints.
        self._regressor = [regressor.eval()]

    @property
    def regressor(self) -> Regressor:
        return self._regressor[0].to(self.device)

    def loss(self, batch: Any) -> torch.Tensor:
        # Hard examples are no fair sample, so the norms keep the statistics that they have.
        for layer in self.network.modules():
            if hasattr(layer, "running_mean"):
                layer.eval()
        return super().loss(batch)

    def judge(self, batch: Any) -> dict[str, np.ndarray]:
        found = inspect_pairs(self.regressor, self.network, Pairs(*batch))
        return {
            "right": np.concatenate([one.cosines[one.good] for one in found]),
            "wrong": np.concatenate([one.cosines[one.wrong] for one in found]),
            "top_candidate_accuracy": np.array([one.picks_target for one in found if one.present]),
        }

    def illustrate(self, batch: Any) -> list[list[np.ndarray]]:
        """Mark the proposal that the verifier would choose."""
        pairs = Pairs(*(field[:SHOWN] for field in batch))
        found = inspect_pairs(self.regressor, self.network, pairs)
        return illustrate_pairs(pairs, answer=np.array([one.boxes[one.choice] for one in found]))


class CascadeData(VerifierData):
    mining: Mining
    regressor: Regressor
    mined: np.ndarray

    def mining_stream(self) -> Stream:
        pairs = PairSamples(self.catalog, self.regressor, self.mining.sampling, self.augment)
        return Stream(pairs, self.seed, "mine")

    def mined_sampler(self) -> MinedTriplets:
        ordinary = super().training_stream().sampler
        return MinedTriplets(
            self.mined, self.mining_stream(), self.network.crop, ordinary, self.mining.share
        )

    def training_stream(self) -> Stream:
        return Stream(self.mined_sampler(), self.seed, "cascade")

    def held_out_sampler(self) -> Sampler:
        sampling = replace(self.mining.sampling.unstaged(), negative=ABSENT_SHARE, nearby=1.0)
        return PairSamples(self.held_out, self.regressor, sampling, Augmenter(Augment()))


class Mine(Callback):
    """Mines once, before the first step, with each rank inspecting its own share of the pairs."""

    def __init__(self, data: CascadeData, path: Path, seconds: float | None) -> None:
        self.data, self.path, self.seconds = data, path, seconds

    def on_fit_start(self, trainer: Trainer, pl_module: Any) -> None:
        if trainer.strategy.broadcast(not self.path.is_file()):
            mined = self._mine(trainer, pl_module)
            if trainer.world_size > 1:
                shares: list[Any] = [None] * trainer.world_size
                torch.distributed.all_gather_object(shares, mined)
                mined = np.concatenate(shares)
            if trainer.is_global_zero:
                with atomic_path(self.path) as partial:
                    np.save(partial, mined)
        self.data.mined = trainer.strategy.broadcast(
            np.load(self.path) if trainer.is_global_zero else np.empty(0, MINED)
        )
        if trainer.is_global_zero:
            print(f"cascade: mined {len(self.data.mined)} hard triplets")
        if len(self.data.mined):
            hard = Stream(replace(self.data.mined_sampler(), share=1.0), 0, "picture")
            columns = [list(map(tile, hard[i][0])) for i in range(SHOWN)]
            publish(trainer, self.path.parent, "mined", sheet(columns))

    def _mine(self, trainer: Trainer, stage: CascadeStage) -> np.ndarray:
        data, deadline = self.data, time.monotonic() + (self.seconds or np.inf)
        count = max(1, data.mining.pairs // data.batch_size)
        batches = Batches(
            data.batch_size, count, rank=trainer.global_rank, ranks=trainer.world_size
        )
        loader = data.loader(data.mining_stream(), batch_sampler=batches)
        progress = tqdm(loader, "Mining", leave=False, disable=not trainer.is_global_zero or None)
        found: dict[int, Inspection] = {}
        stage.eval()
        with torch.no_grad(), trainer.precision_plugin.forward_context():
            for positions, batch in zip(batches, progress, strict=True):
                pairs = Pairs(*trainer.strategy.batch_to_device(batch))
                inspected = inspect_pairs(stage.regressor, stage.network, pairs)
                found.update(zip(positions, inspected, strict=True))
                if time.monotonic() > deadline:
                    break
        stage.train()
        threshold = data.mining.threshold
        if threshold is None:
            right = np.concatenate([one.cosines[one.good] for one in found.values()])
            threshold = float(np.quantile(right, FIXED_REJECT_RATE)) if len(right) else 0.0
        rows = [
            (at, *boxes)
            for at, one in found.items()
            for boxes in hard_triplets(one, threshold, data.mining.slack)
        ]
        return np.array(rows, MINED)
