"""Time the scoring of stored results of LaSOT's size, here and in the got10k toolkit.

    python benchmarks/scoring.py /tmp/toolkits/bin/python

The argument is a Python with got10k, whose OpenCV conflicts with ours. Both sides start with the
labels in memory, read the boxes and times of 280 sequences, compute success and precision for
each and for all, and write JSON. Neither draws a chart. We add bootstrap intervals.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

SEQUENCES = 280
FRAMES = 690_000
REPEATS = 5


def make_labels() -> dict[str, np.ndarray]:
    rng = np.random.RandomState(0)
    lengths = 1000 + rng.multinomial(FRAMES - 1000 * SEQUENCES, rng.dirichlet([1] * SEQUENCES))
    return {
        f"thing-{number}": rng.uniform((0, 0, 20, 20), (1100, 600, 200, 200), (length, 4)).round()
        for number, length in enumerate(lengths)
    }


def write_results(folder: Path) -> None:
    """Write as got10k does."""
    rng = np.random.RandomState(1)
    (folder / "times").mkdir(parents=True)
    for name, truth in make_labels().items():
        np.savetxt(folder / f"{name}.txt", truth + rng.uniform(-15, 15, truth.shape), "%.3f", ",")
        np.savetxt(folder / f"times/{name}_time.txt", rng.uniform(0.004, 0.02, len(truth)), "%.8f")


def ours(root: Path):
    from data_prep.clips import Clip
    from data_prep.footage import ImageFiles
    from evaluation.api import evaluate

    clips = [
        Clip(name, ImageFiles([root] * len(truth)), truth, np.ones(len(truth), bool), "otb")
        for name, truth in make_labels().items()
    ]
    results = {"other": root / "results/other"}
    return lambda: evaluate(clips, [], root / "out", results=results).scores["other"]["auc"]


def got10k(root: Path):
    sys.path.append(str(Path(__file__).parents[1] / "tests/evaluation"))
    from got10k.experiments import ExperimentOTB
    from toolkits import got10k_experiment

    class Dataset(list):
        seq_names = list(make_labels())  # noqa: RUF012

    dataset = Dataset((None, truth) for truth in make_labels().values())
    experiment = got10k_experiment(ExperimentOTB, dataset, root)
    return lambda: experiment.report(["other"])["other"]["overall"]["success_score"]


def measure(side: str, root: Path) -> None:
    score, seconds = {"ours": ours, "got10k": got10k}[side](root), []
    for _ in range(REPEATS):
        began = time.process_time()
        auc = score()
        seconds.append(time.process_time() - began)
    print(json.dumps([min(seconds), auc]))


def compare(their_python: str) -> None:
    seconds = []
    with tempfile.TemporaryDirectory() as root:
        write_results(Path(root, "results/other"))
        for side, python in (("got10k", their_python), ("ours", sys.executable)):
            output = subprocess.check_output([python, __file__, side, root], text=True)
            best, auc = json.loads(output.splitlines()[-1])
            print(f"{side:8}{best:.3f} CPU s   AUC {auc:.6f}")
            seconds.append(best)
    print(f"{seconds[0] / seconds[1]:.2f} times as fast")


if __name__ == "__main__":
    match sys.argv[1:]:
        case [side, root]:
            measure(side, Path(root))
        case [python] if not python.startswith("-"):
            compare(python)
        case _:
            sys.exit(__doc__)
