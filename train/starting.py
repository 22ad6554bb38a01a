"""Gives a stage's network its starting weights."""

from pathlib import Path
from typing import Any

from checkpoints.weights import load_weights
from models.registry import build
from skimtrack.errors import InputError
from train.runs import say
from train.stages.base import Stage


def start(
    stage: Stage, weights: Path | None, random: bool, resumed: dict[str, Any] | None
) -> list[str]:
    """Load and freeze, and return the videos that the starting weights have seen.

    `resumed` is the spec of the network in a checkpoint that is about to be restored.
    """
    inherited: list[str] = []
    if weights is not None:
        inherited = _take_trained(stage, weights)
        stage.rate_share = stage.schedule.finetune
    elif resumed is not None:
        stage.network = build(resumed)  # It may hold the stand-in.
    elif not random:
        _take_imagenet(stage)
    if not random:
        for backbone in stage.backbones:
            backbone.freeze(stage.schedule.frozen_convs, stage.schedule.frozen_norms)
    return inherited


def _take_trained(stage: Stage, path: Path) -> list[str]:
    trained = load_weights(path)
    if stage.stand_in and trained.network.spec.get("backbone") == stage.stand_in:
        _use_stand_in(stage)
    try:
        stage.network.load_state_dict(trained.network.state_dict())
    except RuntimeError as error:
        raise InputError(
            f"{path} holds another network than the one configured: {trained.network.spec}. "
            "Configure that one, or start afresh with --init imagenet"
        ) from error
    return trained.trained_on


def _take_imagenet(stage: Stage) -> None:
    for backbone in stage.backbones:
        try:
            backbone.load_imagenet()
        except Exception as error:  # The hub client's failures share no narrower base class.
            problem = f"could not get the ImageNet weights of {backbone.name}"
            if stage.stand_in in (None, backbone.name):
                raise InputError(
                    f"{problem}: {error}\nCheck the network, choose another "
                    "--model.network.backbone, or use --init random"
                ) from error
            say(f"WARNING: {problem}, so the pretrained {stage.stand_in} takes its place.")
            _use_stand_in(stage)
            _take_imagenet(stage)
            return


def _use_stand_in(stage: Stage) -> None:
    stage.network = build({**stage.network.spec, "backbone": stage.stand_in})
