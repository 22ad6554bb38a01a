"""The Lightning data module that all stages build on."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import cv2
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader

from skimtrack.errors import InputError
from train.hardware import default_workers
from train.sampling.augment import Augment, Augmenter
from train.sampling.catalog import Catalog
from train.sampling.pairs import PairSamples, Sampling
from train.sampling.sources import Mix, Part
from train.sampling.stream import Batches, Sampler, Stream


class StageData(LightningDataModule):
    def __init__(
        self,
        mix: Mix,
        sampling: Sampling,
        augment: Augment,
        batch_size: int = 32,
        val_samples: int = 512,
        workers: int | None = None,
    ) -> None:
        """Feed one stage.

        Args:
            mix: How often each dataset is drawn.
            sampling: How views are made.
            augment: Photometric augmentation.
            batch_size: Samples per step, over all devices together.
            val_samples: Samples per validation pass.
            workers: Loader processes per device; null fits the machine.
        """
        super().__init__()
        if batch_size < 2 or val_samples < 1:
            raise InputError("data.batch_size must be at least 2, and data.val_samples at least 1")
        self.mix, self.sampling, self.augment = mix, sampling, Augmenter(augment)
        self.batch_size, self.val_samples = batch_size, val_samples
        self.workers = default_workers() if workers is None else workers

    def use(
        self, training: Sequence[Part], held_out: Sequence[Part], network: Any, seed: int
    ) -> None:
        self.network, self.seed = network, seed
        known = {name for part in training for name in part.store.datasets}
        if unknown := sorted(self.mix.weights.keys() - known):
            raise InputError(f"data.mix.weights names {unknown}; the datasets are {sorted(known)}")
        self.catalog = Catalog(training, self.mix)
        # Videos say most about tracking, so anything else validates only in their absence.
        has_videos = any((part.chosen & part.store.sequence_is_video).any() for part in held_out)
        others = 0.0 if has_videos else 1.0
        mix = replace(
            self.mix, videos=1.0, stills=others, photos=others / 10, weights={}, max_extent=None
        )
        self.held_out = Catalog(held_out, mix)

    def sampler(self, catalog: Catalog, sampling: Sampling, augment: Augmenter) -> Sampler:
        return PairSamples(catalog, self.network, sampling, augment)

    def training_stream(self) -> Stream:
        return Stream(self.sampler(self.catalog, self.sampling, self.augment), self.seed, "train")

    def train_dataloader(self) -> DataLoader:
        trainer = self.trainer
        assert trainer is not None
        if self.batch_size % trainer.world_size:
            raise InputError(
                f"data.batch_size {self.batch_size} is not a multiple of the "
                f"{trainer.world_size} devices"
            )
        per_step = trainer.accumulate_grad_batches
        batches = Batches(
            self.batch_size,
            trainer.max_steps * per_step,
            lambda: trainer.global_step * per_step,
            trainer.global_rank,
            trainer.world_size,
        )
        return self.loader(self.training_stream(), batch_sampler=batches)

    def held_out_sampler(self) -> Sampler:
        return self.sampler(self.held_out, self.sampling.unstaged(), Augmenter(Augment()))

    def held_out_loader(self, purpose: str) -> DataLoader:
        # A fixed seed, so that runs with different seeds are measured on the same samples.
        size = min(self.batch_size, self.val_samples)
        batches = Batches(size, math.ceil(self.val_samples / size))
        return self.loader(Stream(self.held_out_sampler(), 0, purpose), batch_sampler=batches)

    def val_dataloader(self) -> DataLoader:
        return self.held_out_loader("validate")

    def test_dataloader(self) -> DataLoader:
        return self.held_out_loader("test")

    def loader(self, stream: Stream, **options: Any) -> DataLoader:
        on_gpu = self.trainer is not None and self.trainer.strategy.root_device.type == "cuda"
        return DataLoader(
            stream,
            num_workers=self.workers,
            pin_memory=on_gpu,
            # A forked worker shares the index, and does not spend seconds importing torch again.
            multiprocessing_context="fork" if self.workers and sys.platform == "linux" else None,
            worker_init_fn=_one_thread,
            **options,
        )


def _one_thread(worker: int) -> None:
    cv2.setNumThreads(1)
