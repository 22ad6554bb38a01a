"""Files that released versions wrote must open, whole. Never regenerate them.

Each folder has a store of three demo videos, a run of one step for tiny networks, and its bundle.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import skimtrack
from checkpoints.weights import load_weights
from data_prep.store import Store
from export.cli import main as export
from skimtrack.bundle import Bundle
from train.cli import main as train


@pytest.fixture(params=sorted(Path(__file__).parent.glob("version-*")), ids=lambda path: path.name)
def old(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "old")


def test_the_store_gives_every_frame_and_its_labels(old):
    clips = Store(old / "run/store").clips()
    assert [np.shape(list(clip.frames())) for clip in clips] == [(6, 64, 96, 3)] * 3
    labels = np.loadtxt(old / f"{clips[0].name}.txt", delimiter=",")
    np.testing.assert_allclose(clips[0].truth, labels, atol=0.01)


def test_training_goes_on_from_the_run(old):
    short = "--trainer.max_steps=1 --data.batch_size=2 --data.val_samples=2 --data.workers=0"
    places = [f"--init={old}/run", f"--dataset={old}/run/store", f"--out={old}/next"]
    network = "--model.network.backbone=test_efficientnet --model.network.channels=4"
    assert train(["siamfc", *places, *short.split(), *network.split()]) == 0
    assert set(Bundle(old / "bundle").trained_on) == set(
        load_weights(old / "next/siamfc.safetensors").trained_on
    )


def test_the_bundle_tracks_as_a_new_export_of_the_run_does(old):
    assert export([str(old / "run"), f"--out={old / 'again'}"]) == 0
    assert Bundle(old / "again").sources == Bundle(old / "bundle").sources
    clip = Store(old / "run/store").clips()[0]
    first, second, *_ = clip.frames()
    for name in skimtrack.TRACKERS:
        trackers = [skimtrack.create(name, old / folder) for folder in ("bundle", "again")]
        for tracker in trackers:
            tracker.init(first, clip.truth[0])
        np.testing.assert_allclose(*(tracker.update(second).box for tracker in trackers), atol=0.1)
