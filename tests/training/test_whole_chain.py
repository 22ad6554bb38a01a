"""From a tree in ImageNet VID's layout to tracked boxes."""

import csv
import json
import shutil

import numpy as np
import pytest
import torch

import skimtrack
from checkpoints import SHIPPED as CHECKPOINTS
from checkpoints.weights import load_weights, save_weights
from export.calibration import choose_loop, fit_thresholds
from export.cli import main as export
from export.validation import shortened
from skimtrack.boxes import iou
from skimtrack.bundle import SHIPPED, Bundle
from skimtrack.cli import main as command
from train import pipeline
from train.cli import main


def test_train_all_continues_after_an_interruption_and_its_bundle_tracks(
    train, ilsvrc, ilsvrc_store, tmp_path, monkeypatch, capfd
):
    run, launch, launched = tmp_path / "run", pipeline.run_stage, []

    def interrupt_the_third(stage, *args):
        launched.append(stage)
        if len(launched) == 3:
            raise KeyboardInterrupt
        launch(stage, *args)

    monkeypatch.setattr(pipeline, "run_stage", interrupt_the_third)
    assert train("all", "--mining.pairs=8", data=ilsvrc) == 130
    assert train("all", "--mining.pairs=8", data=ilsvrc) == 0
    assert launched == ["siamfc", "verifier", "skimmer", "skimmer", "regressor", "cascade"]
    assert "ILSVRC-det" in capfd.readouterr().err
    assert "splt (before)" in (run / "report.html").read_text()
    assert set(Bundle().trained_on) < set(Bundle(run / "trained-bundle").trained_on)

    clip = ilsvrc_store.clips("val")[0]
    (frames,) = (ilsvrc / "Data" / "VID" / "val").iterdir()
    for tracker in ("splt", "rct"):
        box, out = ",".join(map(str, clip.truth[0])), tmp_path / f"{tracker}.csv"
        options = [f"--box={box}", f"--tracker={tracker}", f"--weights={run / 'bundle'}"]
        assert command(["track", str(frames), *options, f"--out={out}"]) == 0
        with out.open() as file:
            boxes = [[float(row[key]) for key in "xywh"] for row in csv.DictReader(file)]
        assert iou(boxes[:4], clip.truth[:4]).min() > 0.4


def test_training_that_hurts_leaves_the_starting_weights_in_the_bundle(train, store, tmp_path):
    run = tmp_path / "run"
    assert train("siamfc") == 0
    for stage in ("verifier", "skimmer", "regressor", "cascade"):
        role = stage.replace("cascade", "verifier")
        network = load_weights(CHECKPOINTS / f"{role}.safetensors").network
        for parameter in network.parameters():
            torch.nn.init.normal_(parameter, std=0.1)
        save_weights(run / f"{stage}.safetensors", network, [])
    assert main(["all", f"--out={run}"]) == 0
    assert Bundle(run / "bundle").fingerprint == Bundle().fingerprint
    assert "keeps the starting weights" in (run / "report.html").read_text()


def test_the_shipped_bundle_is_the_export_of_the_shipped_checkpoints(store, tmp_path):
    assert export([str(CHECKPOINTS), f"--out={tmp_path / 'bundle'}"]) == 0
    ours, shipped = (
        json.loads((b / "manifest.json").read_text()) for b in (tmp_path / "bundle", SHIPPED)
    )
    assert ours.pop("checksums").keys() == shipped.pop("checksums").keys()
    assert ours == shipped
    clip = store.clips()[0]
    first, *rest = list(clip.frames())[:4]
    for name, options in (("siamfc", {}), ("splt", {}), ("splt", {"variant": "S+R"})):
        answers = []
        for weights in (tmp_path / "bundle", None):
            tracker = skimtrack.create(name, weights, **options)
            tracker.init(first, clip.truth[0])
            answers.append([(*result.box, result.score) for result in map(tracker.update, rest)])
        np.testing.assert_allclose(*answers, atol=0.02)


def test_export_takes_the_last_run_and_overwrites_only_when_asked(train, tmp_path, capsys):
    assert train("siamfc") == 0
    run, out = tmp_path / "run", tmp_path / "bundle"
    assert export([str(run), f"--out={out}"]) == 0
    assert list(Bundle(out).networks) == ["siamfc"]
    (out / "notes.txt").write_text("mine")
    assert export([str(CHECKPOINTS), str(run), f"--out={out}"]) == 2
    assert export([str(CHECKPOINTS), str(run), f"--out={out}", "--overwrite"]) == 0
    own = load_weights(run / "siamfc.safetensors").checksum
    assert Bundle(out).sources == Bundle().sources | {"siamfc": own}
    assert (out / "notes.txt").read_text() == "mine"
    assert export([str(run), f"--out={run}", "--overwrite"]) == 2
    assert export([str(tmp_path / "nothing"), f"--out={tmp_path / 'other'}"]) == 2
    assert "nothing is not a run folder" in capsys.readouterr().err


def test_weights_under_another_networks_name_are_refused(tmp_path, capsys):
    shutil.copy(CHECKPOINTS / "skimmer.safetensors", tmp_path / "regressor.safetensors")
    assert export([str(tmp_path), f"--out={tmp_path / 'bundle'}"]) == 2
    assert "holds a skimmer" in capsys.readouterr().err


def test_calibration_finds_the_equal_error_point_and_the_true_confidence():
    rng = np.random.default_rng(0)
    right = np.arange(400) < 100  # Unequal classes must not shift the answer.
    clips = [
        np.column_stack([rng.random(400), rng.normal(np.where(right, 0.7, 0.3), 0.2), right])
        for _ in range(300)
    ]
    found = fit_thresholds(clips, np.array([3.0, 6.0, -6.0]))
    # Two normals with these means and deviation have log odds of 10 * (cosine - 0.5).
    expected = {"threshold": 0.5, "score_weight": 0, "cosine_weight": 10, "bias": 0}
    assert found == pytest.approx(expected, rel=0.04, abs=0.06)
    assert fit_thresholds([clips[0][:100]], np.zeros(3)) == {}


def test_the_loop_changes_only_for_a_gain_that_holds_across_videos():
    usual = np.array([0.5, 0.6, 0.4, 0.5])
    assert choose_loop({"usual": usual, "lucky": np.array([0.95, 0.55, 0.4, 0.5])}) == "usual"
    assert choose_loop({"usual": usual, "better": np.array([0.6, 0.65, 0.5, 0.6])}) == "better"


def test_validation_clips_are_cut_to_a_total(store):
    clips = store.clips()[:3]
    assert [len(clip) for clip in shortened(clips, 30)] == [10, 10, 10]
    assert [len(clip) for clip in shortened(clips, 1000)] == [len(clip) for clip in clips]
