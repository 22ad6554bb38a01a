"""Time the scoring of stored results of LaSOT's size, here and in the got10k toolkit.

    python benchmarks/scoring.py /tmp/toolkits/bin/python

The argument is a Python with got10k, whose OpenCV conflicts with ours. Both sides read the boxes
and times of 280 sequences, compute success and precision for each and for all, and write JSON.
Neither draws a chart. Opening the dataset, which lists its frames and reads its labels, is timed
apart.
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


def write_files(root: Path) -> None:
    """Write a dataset in OTB's layout, with empty frames, and results as got10k writes them."""
    rng = np.random.default_rng(0)
    lengths = 1000 + rng.multinomial(FRAMES - 1000 * SEQUENCES, rng.dirichlet([1] * SEQUENCES))
    results = root / "results/other"
    (results / "times").mkdir(parents=True)
    for number, length in enumerate(lengths):
        name = f"thing-{number}"
        frames = root / "data" / name / "img"
        frames.mkdir(parents=True)
        (frames / "00000001.jpg").touch()
        for frame in range(2, length + 1):
            (frames / f"{frame:08d}.jpg").hardlink_to(frames / "00000001.jpg")
        truth = rng.integers((0, 0, 20, 20), (1100, 600, 200, 200), (length, 4))
        np.savetxt(frames.with_name("groundtruth_rect.txt"), truth, "%d", ",")
        np.savetxt(results / f"{name}.txt", truth + rng.uniform(-15, 15, truth.shape), "%.3f", ",")
        np.savetxt(results / f"times/{name}_time.txt", rng.uniform(0.004, 0.02, length), "%.8f")


def ours(root: Path):
    from data_prep.clips import open_clips
    from evaluation.api import evaluate

    def score(clips):
        results = {"other": root / "results/other"}
        return evaluate(clips, [], root / "out", results=results).scores["other"]["auc"]

    return lambda: open_clips(root / "data"), score


def got10k(root: Path):
    sys.path.append(str(Path(__file__).parents[1] / "tests/evaluation"))
    from got10k.datasets import OTB
    from got10k.experiments import ExperimentOTB
    from toolkits import got10k_experiment

    class Loaded(list):
        pass

    def open_dataset():
        dataset = object.__new__(OTB)  # Its constructor knows only the published names.
        dataset.seq_dirs = sorted((root / "data").iterdir())
        dataset.seq_names = [folder.name for folder in dataset.seq_dirs]
        dataset.anno_files = [folder / "groundtruth_rect.txt" for folder in dataset.seq_dirs]
        loaded = Loaded(dataset)
        loaded.seq_names = dataset.seq_names
        return loaded

    def score(dataset):
        report = got10k_experiment(ExperimentOTB, dataset, root).report(["other"])
        return report["other"]["overall"]["success_score"]

    return open_dataset, score


def timed(work, *arguments):
    began = time.process_time()
    result = work(*arguments)
    return time.process_time() - began, result


def measure(side: str, root: Path) -> None:
    open_dataset, score = {"ours": ours, "got10k": got10k}[side](root)
    opening, dataset = timed(open_dataset)
    print(json.dumps([opening, *min(timed(score, dataset) for _ in range(REPEATS))]))


def compare(their_python: str) -> None:
    seconds = []
    with tempfile.TemporaryDirectory() as root:
        write_files(Path(root))
        for side, python in (("got10k", their_python), ("ours", sys.executable)):
            output = subprocess.check_output([python, __file__, side, root], text=True)
            opening, scoring, auc = json.loads(output.splitlines()[-1])
            print(f"{side:8}opening {opening:.2f}, scoring {scoring:.3f} CPU s; AUC {auc:.6f}")
            seconds.append([opening, scoring, opening + scoring])
    print("speed-up: opening {:.2f}, scoring {:.2f}, both {:.2f}".format(*np.divide(*seconds)))


if __name__ == "__main__":
    match sys.argv[1:]:
        case [side, root]:
            measure(side, Path(root))
        case [python] if not python.startswith("-"):
            compare(python)
        case _:
            sys.exit(__doc__)
