import pytest
import torch

from data_prep.demo import write_demo, write_ilsvrc
from data_prep.prepare import prepare
from train.cli import main


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture(scope="session")
def ilsvrc(tmp_path_factory):
    root = tmp_path_factory.mktemp("data") / "ILSVRC"
    return write_ilsvrc(root, videos=5, frames=16, stills=10, size=(240, 160))


@pytest.fixture(scope="session")
def ilsvrc_store(ilsvrc):
    return prepare([ilsvrc], ilsvrc.parent / "store", workers=1)


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """Demo videos, with outlines."""
    folder = tmp_path_factory.mktemp("demo")
    videos = write_demo(folder / "videos", videos=8, frames=24, size=(240, 160))
    return prepare([videos], folder / "store", workers=1)


@pytest.fixture
def arguments(store, tmp_path):
    """Make the arguments of a very short run; later options override these."""

    def make(stage, *options, out=tmp_path / "run", steps=2, data=store.path):
        short = f"--trainer.max_steps={steps} --data.batch_size=4 --data.val_samples=4"
        plain = "--data.workers=0 --trainer.precision=32-true --trainer.accelerator=cpu"
        fixed = [*short.split(), *plain.split(), f"--out={out}", f"--dataset={data}"]
        return [*stage.split(), *fixed, *map(str, options)]

    return make


@pytest.fixture
def train(arguments):
    return lambda *args, **kwargs: main(arguments(*args, **kwargs))
