"""Skipped without a CUDA device."""

import pytest
import torch

from checkpoints.weights import load_weights
from train import history

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
ROLES = ("siamfc", "regressor", "verifier", "skimmer")
GPU = "--trainer.accelerator=gpu"


@pytest.mark.parametrize("stage", [*ROLES, "verifier --cascade"])
def test_mixed_precision_on_a_gpu_computes_the_loss_of_a_cpu(train, tmp_path, stage):
    name = "cascade" if "cascade" in stage else stage
    losses = []
    for options in ([], *([GPU, f"--trainer.precision={p}-mixed"] for p in ("bf16", "16"))):
        out = tmp_path / str(len(losses))
        if name == "cascade":
            train("verifier", out=out, steps=1)
        same = ["--data.batch_size=32", "--trainer.log_every_n_steps=1", "--mining.pairs=32"]
        # Dropout and the choice of mined triplets differ between devices.
        same += ["--model.network.dropout=0", "--mining.share=0"] * ("verifier" in stage)
        assert train(stage, *same, *options, out=out, steps=1) == 0
        weights = load_weights(out / f"{name}.safetensors").network.state_dict()
        assert all(tensor.isfinite().all() for tensor in weights.values())
        losses.append(history.read_curves(out / name)["train/loss"][0][1])
    assert losses[1:] == pytest.approx([losses[0]] * 2, rel=0.1)
