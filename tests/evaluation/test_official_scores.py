"""Our figures against those that `regenerate_references.py` took from the official toolkits."""

import json
from pathlib import Path

import pytest
from benchmark_cases import CASES

from data_prep.clips import open_clips
from evaluation.api import evaluate

REFERENCES = json.loads(Path(__file__).with_name("references.json").read_text())


@pytest.mark.parametrize("case", CASES)
def test_the_same_files_get_the_same_scores(tmp_path, case):
    CASES[case](tmp_path)
    clips = open_clips(tmp_path / ("sequences" if case.startswith("vot") else "data"))
    # Its absent frames would make the case with resets pass for a long-term dataset.
    protocol = "vot" if case in ("vot", "vot_short") else None
    results = {"other": tmp_path / "results/other"}
    evaluation = evaluate(clips, [], tmp_path / "out", protocol=protocol, results=results)
    card = evaluation.cards["other"]
    ours = {"overall": card.scores, **card.by_sequence}
    for name, expected in REFERENCES[case].items():
        assert {key: ours[name][key] for key in expected} == pytest.approx(expected, abs=1e-4), name
