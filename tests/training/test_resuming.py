import errno
import signal
import subprocess
import sys

import pytest
from pytorch_lightning import Trainer

from checkpoints.weights import load_weights
from train.stages.base import Stage

STEPS = 14


def checksum(run):
    return load_weights(run / "verifier.safetensors").checksum


@pytest.fixture
def unbroken(train, tmp_path):
    assert train("verifier", out=tmp_path / "unbroken", steps=STEPS) == 0
    return checksum(tmp_path / "unbroken")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_ends_with_the_weights_of_an_unbroken_one(
    train, arguments, unbroken, tmp_path, how
):
    # The process signals itself, so that it is stopped mid-run on any machine.
    script = (
        "import os, sys; from train.cli import main; from train.stages.base import Stage\n"
        f"stop = lambda: os.kill(os.getpid(), {how:d})\n"
        "Stage.on_after_backward = lambda stage: stage.global_step == 7 and stop()\n"
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "sys.exit(main())"
    )
    command = [sys.executable, "-c", script, *arguments("verifier", steps=STEPS)]
    stopped = subprocess.run(command, capture_output=True, text=True)
    assert stopped.returncode in (128 + how, -signal.SIGKILL) and "Traceback" not in stopped.stderr
    assert (tmp_path / "run" / "verifier" / "last.ckpt").exists()
    assert train("verifier", "--data.workers=2", steps=STEPS) == 0
    assert checksum(tmp_path / "run") == unbroken


def test_a_full_disk_keeps_the_last_whole_checkpoint(
    train, unbroken, tmp_path, monkeypatch, capsys
):
    save, steps_taken = Trainer.save_checkpoint, []

    def fill_up(trainer, path):
        if trainer.global_step < 10:
            return save(trainer, path)
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "save_checkpoint", fill_up)
        assert train("verifier", steps=STEPS) == 2
    assert "No space left" in capsys.readouterr().err
    monkeypatch.setattr(Stage, "on_after_backward", lambda s: steps_taken.append(s.global_step))
    assert train("verifier", steps=STEPS) == 0
    assert steps_taken == list(range(5, STEPS)) and checksum(tmp_path / "run") == unbroken


def test_a_damaged_checkpoint_is_named(train, tmp_path, capsys):
    (tmp_path / "run" / "verifier").mkdir(parents=True)
    (tmp_path / "run" / "verifier" / "last.ckpt").write_bytes(b"PK half")
    assert train("verifier") == 2
    assert "last.ckpt is damaged" in capsys.readouterr().err
