import csv
import json
import subprocess
import sys

import pytest
import yaml
from filelock import FileLock

from checkpoints.weights import load_weights
from data_prep.demo import write_demo
from models.backbone import Backbone
from train import history
from train.cli import main


@pytest.mark.parametrize(
    ("stage", "metric", "factor"),
    [
        ("siamfc", "centre_error", 0.6),
        ("regressor", "iou", 3),
        ("verifier", "false_accepts_at_10pct_rejects", 0.7),
        ("skimmer", "recall_top3", 1.3),
    ],
)
def test_each_network_learns_from_random_weights(train, tmp_path, stage, metric, factor):
    bigger = "--data.batch_size=8", "--data.val_samples=48"
    assert train(stage, "--init=random", *bigger, steps=90) == 0
    before, after = history.before_and_after(tmp_path / "run" / stage)[metric]
    assert after > before * factor if factor > 1 else after < before * factor
    assert len(list((tmp_path / "run" / stage / "pictures").glob("validation-*.png"))) == 2


def test_the_cascade_trains_a_missing_verifier_and_keeps_only_an_improvement(
    train, tmp_path, capfd
):
    assert train("verifier --cascade", "--mining.pairs=16", "--data.val_samples=16") == 0
    run, (out, err) = tmp_path / "run", capfd.readouterr()
    assert "the shipped regressor" in err and "--preset paper" in err and "mobilenetv4" in err
    before, after = history.before_and_after(run / "cascade")["false_accepts_at_10pct_rejects"]
    assert f"{before:.3f} before, {after:.3f} after" in out
    plain, tuned = (load_weights(run / f"{name}.safetensors") for name in ("verifier", "cascade"))
    assert (plain.checksum != tuned.checksum) == (after < before)
    assert list((run / "cascade" / "pictures").glob("mined-*.png"))


def test_a_single_short_video_trains(train, tmp_path, capsys):
    lone = write_demo(tmp_path / "lone", videos=1, frames=20, size=(240, 160))
    assert [train(stage, data=lone) for stage in ("verifier", "regressor")] == [0, 0]
    assert "stretch" in capsys.readouterr().err


def test_a_run_records_what_it_did_and_validates_without_repeating_it(train, tmp_path, capsys):
    assert train("siamfc", "--seed_everything=7") == 0
    run = tmp_path / "run"
    record = json.loads((run / "run.json").read_text())
    assert (record["format"], record["init"]) == (1, "shipped") and "torch" in record["versions"]
    assert yaml.safe_load((run / "siamfc" / "config.yaml").read_text())["seed_everything"] == 7
    assert "reef0-00" in load_weights(run / "siamfc.safetensors").trained_on
    for action in ("validate", "test"):
        capsys.readouterr()
        assert main(["siamfc", action, f"--out={run}", "--data.val_samples=4"]) == 0
        out, err = capsys.readouterr()
        assert "centre_error" in out and "siamfc.safetensors" in err and "recorded" in err


def test_a_printed_config_runs_with_overrides(train, tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["verifier", "--model.network.backbone=resnet18", "--print_config"])
    text = capsys.readouterr().out.replace("\n", "\r\n")
    (tmp_path / "mine.yaml").write_bytes(text.encode("utf-8-sig"))
    short = "--trainer.max_steps=1", "--data.batch_size=4", "--data.val_samples=4"
    assert train("verifier", "--init=random", "--config", tmp_path / "mine.yaml", *short) == 0
    spec = load_weights(tmp_path / "run" / "verifier.safetensors").network.spec
    assert (spec["backbone"], spec["kind"]) == ("resnet18", "Verifier")


def test_minutes_fix_the_steps_once(train, tmp_path):
    assert train("siamfc", "--minutes=0.02", steps=10**6) == 0
    steps = json.loads((tmp_path / "run" / "siamfc" / "plan.json").read_text())["steps"]
    curves = history.read_curves(tmp_path / "run" / "siamfc")
    assert curves["val/centre_error"][-1][0] == steps < 10**6


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--dataset=nowhere"], "nowhere does not exist"),
        (["--init=imagnet"], "imagnet"),
        (["--init=imagenet"], "could not get the ImageNet weights"),
        (["--model.network.channels=8"], "another network"),
        (["--data.mix.weights={nope: 2}"], "nope"),
        (["--model.schedule.rate=1e30", "--trainer.max_steps=20"], "at step"),
    ],
)
def test_bad_input_is_named(train, tmp_path, capsys, monkeypatch, options, named):
    monkeypatch.setattr(Backbone, "load_imagenet", lambda self: open(tmp_path / "hub"))  # noqa
    assert train("siamfc", *options) == 2
    assert named in capsys.readouterr().err
    assert not (tmp_path / "run" / "siamfc.safetensors").exists()


def test_a_malformed_label_is_named_before_any_training(train, tmp_path, capsys):
    videos = write_demo(tmp_path / "videos", videos=2, frames=8, size=(240, 160))
    labels = (videos / "reef0-01.txt").read_text().splitlines()
    labels[2] = "4,5,six,7"
    (videos / "reef0-01.txt").write_text("\n".join(labels))
    assert train("all", data=videos) == 2
    assert "reef0-01.txt:3" in capsys.readouterr().err
    assert train("siamfc", "--skip-bad", data=videos) == 0


def test_a_backbone_that_cannot_be_had_is_replaced_loudly(train, tmp_path, capsys, monkeypatch):
    def only_resnet(backbone):
        if backbone.name != "resnet18":
            raise OSError("not on the hub")

    monkeypatch.setattr(Backbone, "load_imagenet", only_resnet)
    assert train("verifier", "--init=imagenet", "--model.stand_in=resnet18") == 0
    assert "WARNING" in capsys.readouterr().err
    spec = load_weights(tmp_path / "run" / "verifier.safetensors").network.spec
    assert spec["backbone"] == "resnet18"


def test_a_trained_run_refuses_other_settings_or_data(train, tmp_path, ilsvrc_store, capsys):
    assert train("siamfc") == 0
    weights = (tmp_path / "run" / "siamfc.safetensors").read_bytes()
    assert train("siamfc") == 0
    assert train("siamfc", "--model.schedule.rate=0.5") == 2
    assert "model.schedule.rate" in capsys.readouterr().err
    assert train("siamfc", "--init=random") == 2
    assert train("regressor", data=ilsvrc_store.path) == 2
    assert "data differs" in capsys.readouterr().err
    assert (tmp_path / "run" / "siamfc.safetensors").read_bytes() == weights


def test_a_second_command_on_a_busy_stage_is_refused(train, tmp_path, capsys):
    (tmp_path / "run" / "siamfc").mkdir(parents=True)
    with FileLock(tmp_path / "run" / "siamfc" / ".lock"):
        assert train("siamfc") == 2
    assert "another command" in capsys.readouterr().err


def test_wandb_gets_metrics_and_pictures_beside_the_csv(arguments, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "offline")
    for variable in ("WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / "wandb-home"))
    subprocess.run([sys.executable, "-m", "train", *arguments("regressor", "--wandb")], check=True)
    stage = tmp_path / "run" / "regressor"
    (offline,) = stage.glob("wandb/offline-run-*")
    assert b"val/iou" in next(offline.glob("*.wandb")).read_bytes()
    assert list(offline.glob("files/media/images/validation*.png"))
    with (stage / "logs" / "version_0" / "metrics.csv").open() as file:
        assert "val/iou" in next(csv.reader(file))
