"""Two CPU ranks, launched each way, against one process."""

import socket
import subprocess
import sys

import numpy as np
import pytest
import torch

from checkpoints import SHIPPED
from checkpoints.weights import load_weights

# Plain steps, since Adam's first one shows only the gradient's sign.
SGD = "--model.schedule.optimiser=sgd", "--model.schedule.rate=0.1", "--model.schedule.finetune=1"
NO_DROPOUT = {"regressor": (), "verifier": ("--model.network.dropout=0",)}


def change(run, stage):
    start, end = (
        load_weights(f / f"{stage}.safetensors").network.state_dict() for f in (SHIPPED, run)
    )
    return torch.cat([(end[k] - start[k]).flatten() for k in end if end[k].is_floating_point()])


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def on_two_nodes(arguments):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--nproc-per-node=1"]
    launcher += ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    nodes = [
        subprocess.Popen([*launcher, f"--node-rank={rank}", "-m", "train", *arguments])
        for rank in (0, 1)
    ]
    try:
        assert [node.wait(600) for node in nodes] == [0, 0]
    finally:
        for node in nodes:
            node.terminate()


def on_two_devices(arguments):
    command = [sys.executable, "-m", "train", *arguments, "--trainer.devices=2"]
    subprocess.run(command, check=True, timeout=600)


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")


@pytest.mark.parametrize(
    ("launch", "stage"), [(on_two_devices, "regressor"), (on_two_nodes, "verifier")]
)
def test_a_step_on_two_ranks_equals_that_step_in_one_process(
    train, arguments, tmp_path, launch, stage
):
    options = (*SGD, *NO_DROPOUT[stage], "--data.batch_size=8")
    assert train(stage, *options, out=tmp_path / "one", steps=1) == 0
    launch(arguments(stage, *options, out=tmp_path / "two", steps=1))
    alone, together = change(tmp_path / "one", stage), change(tmp_path / "two", stage)
    assert (together - alone).norm() < 0.01 * alone.norm()
    assert len(list((tmp_path / "two").glob("**/metrics.csv"))) == 1
    assert len(list((tmp_path / "two").glob("**/*.safetensors"))) == 1


def test_train_all_runs_on_two_nodes_with_shared_mining(arguments, tmp_path):
    on_two_nodes(arguments("all", "--mining.pairs=16", steps=5))
    assert (tmp_path / "run" / "bundle" / "manifest.json").exists()
    assert (tmp_path / "run" / "report.html").exists()
    positions = np.load(tmp_path / "run" / "cascade" / "mined.npy")["position"]
    assert set(positions % 2) == {0, 1}
