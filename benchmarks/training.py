"""Preparation, loading, training steps and mining, beside plain baselines, on 720p JPEG frames."""

import itertools
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from baselines import PlainSiamFC, Track, crop_to_files, load_pair
from timing import Comparison, in_turns
from torch.utils.data import default_collate

from checkpoints import SHIPPED
from checkpoints.weights import load_weights
from data_prep.clips import open_clips
from data_prep.prepare import prepare
from data_prep.store import Store
from models.base import Pairs
from train.hardware import keep_freed_memory
from train.lightning_cli import StageCLI
from train.mining import inspect_pairs
from train.options import parse
from train.sampling.sources import Part
from train.starting import start

FRAMES_EACH, SAMPLES = 40, 32
ROLES = ("siamfc", "regressor", "verifier", "skimmer")


def write_jpeg_videos(videos: Path, out: Path) -> list[Track]:
    """Save the start of each 720p video at OpenCV's default quality."""
    tracks = []
    for clip in open_clips(videos):
        boxes = clip.truth[:FRAMES_EACH]
        if clip.size == (1280, 720) and np.isfinite(boxes).all():
            (out / clip.name).mkdir(parents=True)
            paths = [out / clip.name / f"{index:04d}.jpg" for index in range(len(boxes))]
            for path, frame in zip(paths, clip.frames(), strict=False):
                cv2.imwrite(str(path), frame)
            np.savetxt(out / f"{clip.name}.txt", boxes, "%.2f", ",")
            tracks.append((paths, boxes))
    return tracks


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def preparation(tracks: list[Track], scratch: Path) -> Iterator[Comparison]:
    def ours() -> None:
        shutil.rmtree(scratch / "store", ignore_errors=True)
        prepare([scratch / "frames"], scratch / "store", workers=1, quiet=True)

    def theirs() -> None:
        shutil.rmtree(scratch / "crops", ignore_errors=True)
        for number, track in enumerate(tracks):
            crop_to_files(track, scratch / "crops" / str(number))

    mine, other = np.divide(in_turns([ours, theirs], 1), sum(len(paths) for paths, _ in tracks))
    sizes = f"{megabytes(scratch / 'store'):.0f} MB from {megabytes(scratch / 'frames'):.0f} MB"
    yield Comparison(f"`data_prep`, a frame ({sizes})", mine, "pysot-style", other, 1 / 3)


class Stage:
    """A stage's own sampler, network, precision and optimiser, as its preset configures them."""

    def __init__(self, role: str, preset: str, store: Store) -> None:
        self.cli = cli = StageCLI(parse([*role.split(), "--preset", preset]))
        shipped = SHIPPED / f"{cli.model.role}.safetensors" if preset == "fast" else None
        start(cli.model, shipped, shipped is None, None)
        parts = [Part(store, np.ones_like(store.sequence_is_val))]
        cli.datamodule.use(parts, parts, cli.model.network, 0)
        self.size, self.optimiser = cli.datamodule.batch_size, cli.model.configure_optimizers()
        self.precision = cli.trainer.precision_plugin.forward_context
        self.positions = itertools.count()

    def load(self, count: int) -> Any:
        stream = self.cli.datamodule.training_stream()
        return default_collate([stream[next(self.positions)] for _ in range(count)])

    def step(self, batch: Any) -> None:
        with self.precision():
            loss = self.cli.model.loss(batch)
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()


def loading(plain: Callable[[int], list], store: Store) -> Iterator[Comparison]:
    stages = [Stage(role, "fast", store) for role in ROLES]
    works = [partial(load, SAMPLES) for load in (plain, *(stage.load for stage in stages))]
    other, *ours = np.divide(in_turns(works, 7), SAMPLES)
    for role, each in zip(ROLES, ours, strict=True):
        crops = 3 if role == "verifier" else 2
        yield Comparison(
            f"Loading a `{role}` crop", each / crops, "siamfc-pytorch-style", other / 2, 1 / 10
        )


def steps(plain: Callable[[int], list], store: Store) -> Iterator[Comparison]:
    fast, paper = (Stage("siamfc", preset, store) for preset in ("fast", "paper"))
    alexnet, size = PlainSiamFC(), paper.size
    works = [
        partial(fast.step, fast.load(fast.size)),
        partial(alexnet.step, plain(size)),
        lambda: paper.step(paper.load(size)),
        lambda: alexnet.step(plain(size)),
    ]
    ours, other, loop, plain_loop = np.divide(in_turns(works, 4), [fast.size, size, size, size])
    yield Comparison("`fast` SiamFC step, a pair", ours, "AlexNet step", other, 1 / 20)
    yield Comparison("`paper` SiamFC with loading, a pair", loop, "Plain loop", plain_loop, 1 / 1.5)


@torch.no_grad()
def mining(store: Store) -> Iterator[Comparison]:
    cascade = Stage("verifier --cascade", "fast", store)
    data, verifier = cascade.cli.datamodule, cascade.cli.model.network.eval()
    data.mining = cascade.cli.config_init.mining
    data.regressor = regressor = load_weights(SHIPPED / "regressor.safetensors").network
    stream = data.mining_stream()
    pairs, crops = Pairs(*default_collate([stream[i] for i in range(cascade.size)])), []
    with cascade.precision():
        with verifier.register_forward_pre_hook(lambda _, inputs: crops.append(inputs[0])):
            inspect_pairs(regressor, verifier, pairs)
        works = [
            partial(inspect_pairs, regressor, verifier, pairs),
            lambda: (regressor.predict(pairs), [verifier(chunk) for chunk in crops]),
        ]
        ours, networks = np.divide(in_turns(works, 5), cascade.size)
    yield Comparison("Cascade mining, a loaded pair", ours, "Its networks alone", networks, 1.3)


def compare(videos: Path, scratch: Path) -> Iterator[Comparison]:
    torch.set_num_threads(1)
    keep_freed_memory()
    tracks, rng = write_jpeg_videos(videos, scratch / "frames"), np.random.default_rng(0)

    def plain(count: int) -> list:
        return [load_pair(tracks, rng) for _ in range(count)]

    yield from preparation(tracks, scratch)
    store = Store(scratch / "store")
    yield from loading(plain, store)
    yield from steps(plain, store)
    yield from mining(store)
