"""Score `benchmark_cases.py` with the official toolkits, and write `references.json`.

The toolkits conflict with our OpenCV, so they need an environment of their own:

    python -m venv /tmp/toolkits
    /tmp/toolkits/bin/pip install -r tests/evaluation/toolkits.txt
    /tmp/toolkits/bin/python tests/evaluation/regenerate_references.py
"""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

from benchmark_cases import CASES
from got10k import datasets, experiments
from toolkits import got10k_experiment, otb_experiment, vot_workspace
from vot.analysis import AnalysisProcessor, longterm, supervised
from vot.region import Polygon, Rectangle, Special
from vot.region.io import write_trajectory

HERE = Path(__file__).parent


def got10k_scores(experiment, keys):
    report = experiment.report(["other"])["other"]
    parts = {"overall": report["overall"], **report["seq_wise"]}
    return {name: {ours: part[key] for ours, key in keys.items()} for name, part in parts.items()}


def otb(root, kind=experiments.ExperimentOTB):
    keys = {"auc": "success_score", "op": "success_rate", "precision": "precision_score"}
    return got10k_scores(otb_experiment(root, kind), keys)


def got10k(root):
    dataset = datasets.GOT10k(str(root / "data"), "val")
    experiment = got10k_experiment(experiments.ExperimentGOT10k, dataset, root)
    return got10k_scores(experiment, {"ao": "ao", "sr50": "sr"})


def analyse(root, experiment, analysis):
    """Return the analysis's one row, or its row for each sequence."""
    workspace, tracker = vot_workspace(root, "other", "unused")
    sequences = list(workspace.dataset)
    with ThreadPoolExecutor(1) as executor, AnalysisProcessor(executor, {}):
        grid = analysis.run(workspace.stack.experiments[experiment], [tracker], sequences)
    names = [sequence.name for sequence in sequences] if len(grid) > 1 else ["overall"]
    return dict(zip(names, grid, strict=True))


def vot(root):
    rows = analyse(root, "baseline", supervised.AverageAccuracyRobustness())
    rows |= analyse(root, "baseline", supervised.AccuracyRobustness())
    scores = {name: {"accuracy": row[0], "robustness": row[1]} for name, row in rows.items()}
    expected_overlap = analyse(root, "baseline", supervised.EAOScore(low=108, high=371))
    scores["overall"]["eao"] = expected_overlap["overall"][0]
    return scores


def vot_long_term(root):
    precision, recall, f = analyse(root, "longterm", longterm.PrecisionRecall())["overall"]
    return {"overall": {"pr": precision, "re": recall, "f": f}}


SCORERS = {
    "otb": otb,
    # got10k's own OTB experiment would count an absent frame as a miss.
    "otb_with_absence": lambda root: otb(root, experiments.ExperimentUAV123),
    "got10k": got10k,
    "vot": vot,
    "vot_short": vot,
    "vot_long_term": vot_long_term,
}


def main():
    references = {"versions": {name: version(name) for name in ("got10k", "vot-toolkit")}}
    for case, write in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder))
            references[case] = SCORERS[case](Path(folder))
    (HERE / "references.json").write_text(json.dumps(references, indent=1, default=float) + "\n")
    regions = [Special(1), Rectangle(1.5, 2, 30, 40), Polygon([(1, 2), (9, 3), (8, 7), (0, 6)])]
    write_trajectory(str(HERE / "trajectory.bin"), regions)


if __name__ == "__main__":
    main()
