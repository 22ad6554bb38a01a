"""Offline access to got10k and vot-toolkit, for the scripts that run in their environment."""

import configparser

import yaml
from got10k import datasets, experiments
from vot.workspace import Workspace

EXPERIMENTS = {
    "baseline": {"type": "supervised", "repetitions": 15, "skip_initialize": 5},
    "longterm": {"type": "unsupervised", "repetitions": 1},
}


def got10k_experiment(kind, dataset, root):
    """Build an experiment around `dataset`, since the constructors would download their own."""
    experiment = object.__new__(kind)
    experiment.dataset, experiment.subset, experiment.repetitions = dataset, "val", 3
    experiment.result_dir, experiment.report_dir = str(root / "results"), str(root / "reports")
    experiment.nbins_iou, experiment.nbins_ce = 21, 51
    experiment.plot_curves = lambda *_: None
    return experiment


def otb_experiment(root, kind=experiments.ExperimentOTB):
    return got10k_experiment(kind, datasets.OTB(str(root / "data"), download=False), root)


def vot_workspace(root, tracker_name, command):
    """Return a workspace over `root/sequences`, and its one tracker."""
    stack = {"title": "local", "experiments": EXPERIMENTS}
    (root / "config.yaml").write_text(yaml.dump({"registry": ["./trackers.ini"], "stack": stack}))
    registry = configparser.ConfigParser()
    registry[tracker_name] = {"label": tracker_name, "protocol": "trax", "command": command}
    with (root / "trackers.ini").open("w") as file:
        registry.write(file)
    workspace = Workspace.load(str(root))
    (tracker,) = workspace.registry.resolve(tracker_name)
    return workspace, tracker
