"""`evaluate` and its command, with real trackers."""

import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from filelock import FileLock
from sample_clips import make_clip, save_videos

import skimtrack.cli
from data_prep.clips import open_clips
from evaluation.api import evaluate
from evaluation.cli import main
from evaluation.runs import Recorder
from evaluation.selection import SUBSETS, select
from evaluation.specs import TrackerSpec, parse_spec
from evaluation.suites import SUITES
from skimtrack.bundle import MANIFEST, SHIPPED
from skimtrack.errors import InputError

CLIPS = [make_clip("Bolt", 12), make_clip("vidéo 目标", 9, absent=[5, 6])]
KCF = TrackerSpec("kcf")


@pytest.fixture
def starts(monkeypatch):
    """The length of each clip that has been tracked in this process."""
    lengths, init = [], Recorder.init

    def spy(recorder, *arguments):
        lengths.append(len(recorder.run.states))
        init(recorder, *arguments)

    monkeypatch.setattr(Recorder, "init", spy)
    return lengths


@pytest.fixture
def videos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return str(save_videos(tmp_path / "videos", CLIPS))


def bundle_trained_on(folder, names):
    shutil.copytree(SHIPPED, folder, dirs_exist_ok=True)
    manifest = json.loads((folder / MANIFEST).read_text())
    (folder / MANIFEST).write_text(json.dumps({**manifest, "trained_on": names}))
    return folder


def answers_in(out):
    return {path.relative_to(out): path.read_text() for path in out.glob("results/*/*.csv")}


def test_one_worker_and_two_give_identical_results(tmp_path):
    trackers = [KCF, TrackerSpec("siamfc")]
    one, two = (evaluate(CLIPS, trackers, tmp_path / str(n), workers=n) for n in (1, 2))
    assert len(answers_in(tmp_path / "1")) == 4
    assert answers_in(tmp_path / "1") == answers_in(tmp_path / "2")
    assert {**one.scores["kcf"], "ms": 0} == {**two.scores["kcf"], "ms": 0}
    assert one.scores["kcf"]["auc"] > 0.6
    assert two.scores["kcf"]["ms"] > 0


def test_only_what_is_new_is_tracked(tmp_path, starts):
    evaluate(CLIPS[:1], [KCF], tmp_path)
    first = evaluate(CLIPS, [KCF], tmp_path)
    assert evaluate(CLIPS, [KCF], tmp_path).scores == first.scores
    evaluate(CLIPS, [replace(KCF, label="renamed")], tmp_path, protocol="ope")
    assert starts == [12, 9]
    evaluate([replace(CLIPS[0], truth=CLIPS[0].truth + 1)], [KCF], tmp_path)
    evaluate(CLIPS[1:], [KCF], tmp_path, protocol="vot")
    assert starts == [12, 9, 12, 9]


def test_changed_settings_or_weights_are_tracked_again(tmp_path, starts):
    rct = TrackerSpec("rct", bundle_trained_on(tmp_path / "bundle", []), label="same")
    evaluate(CLIPS[1:], [rct], tmp_path / "out")
    evaluate(CLIPS[1:], [replace(rct, settings={"switch": "always"})], tmp_path / "out")
    bundle_trained_on(tmp_path / "bundle", ["something else"])
    evaluate(CLIPS[1:], [rct], tmp_path / "out")
    assert starts == [9, 9, 9]


def test_earlier_outputs_are_moved_aside_only_by_a_different_evaluation(tmp_path):
    evaluate(CLIPS, [KCF], tmp_path)
    first = answers_in(tmp_path)
    evaluate(CLIPS, [KCF], tmp_path)
    assert not (tmp_path / "earlier").exists()
    second = evaluate(CLIPS, [TrackerSpec("staple", label="kcf")], tmp_path)
    assert answers_in(tmp_path / "earlier/1") == first != answers_in(tmp_path)
    assert str(tmp_path / "earlier/1") in second.notes[-1]


def test_a_folder_in_use_or_with_a_damaged_run_is_refused(tmp_path):
    evaluate(CLIPS[:1], [KCF], tmp_path)
    with FileLock(tmp_path / "cache/lock"), pytest.raises(InputError, match="another evaluation"):
        evaluate(CLIPS[:1], [KCF], tmp_path)
    (stored,) = tmp_path.glob("cache/*.npz")
    stored.write_bytes(stored.read_bytes()[:200])
    with pytest.raises(InputError, match=f"{stored.name} is damaged"):
        evaluate(CLIPS[:1], [KCF], tmp_path)


def test_sequences_seen_in_training_leave_every_trackers_headline(tmp_path):
    siamfc = TrackerSpec("siamfc", bundle_trained_on(tmp_path / "bundle", ["bolt"]), label="net")
    evaluation = evaluate(CLIPS, [siamfc, KCF], tmp_path / "out", protocol="ope")
    assert evaluation.seen == {"Bolt": ["net"]}
    for card in evaluation.cards.values():
        assert card.scores == card.by_sequence["vidéo 目标"] != card.with_seen

    all_seen = evaluate(CLIPS[:1], [siamfc], tmp_path / "out", protocol="ope")
    assert all_seen.scores["net"] == all_seen.cards["net"].by_sequence["Bolt"]
    assert "Every sequence was seen in training" in all_seen.notes[0]


def test_withheld_labels_give_files_but_no_scores(tmp_path):
    clip = replace(CLIPS[0], labelled=np.arange(12) == 0, format="got10k")
    evaluation = evaluate([clip], [KCF], tmp_path)
    assert evaluation.scores == {}
    assert "Not scored: 1 of 1" in evaluation.notes[0]
    assert np.loadtxt(tmp_path / "results/kcf/Bolt/Bolt_001.txt", delimiter=",").shape == (12, 4)


def test_terminal_and_json_agree_and_track_csvs_score_alike(videos, tmp_path, capsys):
    for clip in CLIPS:
        arguments = [f"videos/{clip.name}", "--box", "20,30,30,20", "--tracker", "kcf"]
        skimtrack.cli.main(["track", *arguments, "--out", f"csv/{clip.name}.csv"])
    (tmp_path / "kinds.txt").write_text("bolt; fast motion ;\r\nelsewhere,dark\n")
    options = ["--results", "command=csv", "--attributes", "kinds.txt", "--workers", "1"]
    assert main([videos, "--tracker", "kcf", "--out", "out", *options]) == 0

    trackers = json.loads((tmp_path / "out/scores.json").read_text())["trackers"]
    kcf = trackers["kcf"]
    assert trackers["command"]["scores"] == {**kcf["scores"], "ms": None}
    assert kcf["attributes"] == {"fast motion": kcf["sequences"]["Bolt"]}
    printed = capsys.readouterr().out
    row = next(line.split() for line in printed.splitlines() if line.startswith("kcf"))
    assert list(map(float, row[1:-1])) == pytest.approx(list(kcf["scores"].values())[:-1], abs=6e-4)
    assert "fast motion" in printed
    assert row[1] in (tmp_path / "out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", SUITES)
def test_a_suite_runs_and_counts_network_calls(videos, tmp_path, capsys, name):
    assert (
        main([videos, "--suite", name, "--subset", "OTB2013", "--out", "o", "--workers", "1"]) == 0
    )
    content = json.loads((tmp_path / "o/scores.json").read_text())
    assert list(content["trackers"]) == SUITES[name]
    assert "lacks 49 of OTB2013" in content["notes"][0]
    assert "Network runs per update" in capsys.readouterr().out
    assert "Sweeps" in (tmp_path / "o/report.html").read_text(encoding="utf-8")


def test_oxuva_files_number_the_frames_as_its_tasks_do(tmp_path):
    (tmp_path / "images/dev/v").mkdir(parents=True)
    for index, image in enumerate(CLIPS[0].frames()):
        cv2.imwrite(str(tmp_path / f"images/dev/v/{index:06d}.jpeg"), image)
    corners = {n: f"{(20 + n) / 128},{(50 + n) / 128},{30 / 96},{50 / 96}" for n in (3, 6)}
    for name, text in {
        "tasks": f"v,o,3,9,{corners[3]}",
        "annotations": f"v,o,1,cat,false,false,6,present,{corners[6]}",
    }.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "dev.csv").write_text(text)
    evaluation = evaluate(open_clips(tmp_path), [KCF], tmp_path / "out")
    rows = (tmp_path / "out/results/kcf/v_o.csv").read_text().splitlines()
    assert [row[:10] for row in rows] == [f"v,o,{frame},true" for frame in range(4, 10)]
    assert evaluation.scores["kcf"]["tpr"] == 1


@pytest.mark.parametrize(
    ("layout", "figure", "first_line"),
    [("otb", "auc", "205.000,151.000"), ("vot", "accuracy", "1\n")],
)
def test_real_benchmark_sequences(real_data, tmp_path, layout, figure, first_line):
    clips = open_clips(real_data / "layouts" / layout)
    assert evaluate(clips, [TrackerSpec("staple")], tmp_path).scores["staple"][figure] > 0.3
    (results,) = (path for path in tmp_path.rglob("*.txt") if not path.stem.endswith("_time"))
    assert results.read_text().startswith(first_line)


def test_otb_subsets_take_both_targets_of_a_video():
    clips = [make_clip(name) for name in ("Jogging.1", "Jogging.2", "Skating2.1", "Cat")]
    assert [len(SUBSETS[name]) for name in ("otb2013", "otb2015")] == [50, 98]
    assert select(clips, "OTB2013")[0] == clips[:2]
    assert select(clips, "OTB2015")[0] == clips[:3]


def test_the_spelling_of_a_tracker(tmp_path):
    spec = parse_spec("splt@runs/a,variant=S+R,k=2", tmp_path)
    assert (spec.name, str(spec.weights)) == ("splt", "runs/a")
    assert spec.settings == {"variant": "S+R", "k": "2"}
    assert replace(spec, label=None).title == spec.title == "splt@runs/a,variant=S+R,k=2"
    assert parse_spec("splt", tmp_path).weights == tmp_path


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--tracker", "kfc"], "unknown tracker 'kfc'"),
        (["--tracker", "kcf,rate"], "NAME[@BUNDLE][,KEY=VALUE]"),
        (["--tracker", "kcf,name=1"], "no option 'name'"),
        (["--tracker", "kcf@videos"], "videos is not a bundle"),
        (["--results", "kcf=videos"], "2 trackers are named 'kcf'"),
        (["--results", "other=nowhere"], "nowhere: no such folder"),
        (["--subset", "OTB2014"], "'OTB2014' is neither"),
        (["--attributes", "mine/report.html"], "gives no sequence of this dataset an attribute"),
        (["--workers", "0"], "workers must be at least 1"),
        (["--out", "mine"], "report.html: exists, and no evaluation made it"),
    ],
)
def test_bad_input_is_explained_before_any_work(videos, tmp_path, capsys, options, message):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/report.html").write_text("mine")
    assert main([videos, "--tracker", "kcf", "--out", "out", *options]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["mine"]
