"""Let got10k drive `rct` and the VOT toolkit drive `splt`, and compare with our own runs.

Run it in the environment that `regenerate_references.py` describes:

    /tmp/toolkits/bin/python tests/evaluation/drive_toolkits.py OUR_PYTHON OTB_FOLDER VOT_FOLDER
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from regenerate_references import vot, vot_long_term
from toolkits import otb_experiment, vot_workspace
from vot.experiment import run_experiment

REPOSITORY = Path(__file__).parents[2]


def compare(python, dataset, protocol, tracker, root, theirs):
    """Print the toolkit's scores, ours of its files, and ours of our own run."""
    out, results = root / f"ours-{protocol}", f"driven={root / 'results/other'}"
    options = ["--protocol", protocol, "--tracker", tracker, "--results", results, "--out", out]
    subprocess.check_output([python, "-m", "evaluation", dataset, *options])
    ours = json.loads((out / "scores.json").read_text())["trackers"]
    for key, value in theirs.items():
        stored, own = (ours[name]["scores_with_seen"][key] for name in ("driven", tracker))
        print(f"{tracker} {protocol} {key}: toolkit {value}, its files {stored}, our run {own}")
        assert abs(stored - value) < 1e-4 if stored is not None else value != value


def drive_got10k(python, dataset, root):
    sys.path.append(str(REPOSITORY / "tracker"))
    documented = {}
    page = (REPOSITORY / "docs/evaluation.md").read_text(encoding="utf-8")
    exec(re.search(r"### got10k\s+```python(.*?)```", page, re.DOTALL)[1], documented)
    tracker = documented["Skimtrack"]("rct")
    tracker.name = "other"
    (root / "data").symlink_to(dataset)
    experiment = otb_experiment(root)
    experiment.run(tracker)
    auc = experiment.report(["other"])["other"]["overall"]["success_score"]
    compare(python, dataset, "ope", "rct", root, {"auc": auc})


def drive_vot(python, dataset, root):
    (root / "sequences").mkdir()
    names = [path.parent.name for path in sorted(dataset.glob("*/groundtruth.txt"))]
    for name in names:
        folder = shutil.copytree(dataset / name, root / "sequences" / name)
        # Without this file, the toolkit looks for frames only beside the labels.
        if (folder / "color").is_dir() and not (folder / "sequence").exists():
            folder.chmod(0o755)
            (folder / "sequence").write_text("channels.color=color/%08d.jpg\n")
    (root / "sequences/list.txt").write_text("\n".join(names))
    command = shlex.join([python, "-m", "evaluation.trax_server", "splt", "--threads", "1"])
    workspace, tracker = vot_workspace(root, "other", command)
    experiments = [("longterm", "vot-lt", vot_long_term), ("baseline", "vot", vot)]
    if version("vot-toolkit") == "0.9.0":
        print("Skipping resets: this release cannot start a TraX tracker for them; 0.7.4 can.")
        experiments.pop()
    for name, protocol, analyse in experiments:
        run_experiment(workspace.stack.experiments[name], tracker, list(workspace.dataset))
        compare(python, dataset, protocol, "splt", root, analyse(root)["overall"])


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    our_python, otb_folder, vot_folder = (Path(word).absolute() for word in sys.argv[1:])
    for drive, folder in ((drive_got10k, otb_folder), (drive_vot, vot_folder)):
        with tempfile.TemporaryDirectory() as scratch:
            drive(str(our_python), folder, Path(scratch))
