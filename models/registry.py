"""Builds a network from plain data, so that weights files need no pickled code."""

import inspect
from collections.abc import Mapping
from typing import Any

import torch

from models.base import Network
from models.paper.regressor import SiameseRPN
from models.paper.siamfc import AlexSiamFC
from models.paper.skimmer import WindowClassifier
from models.regressor import AnchorFreeRegressor
from models.siamfc import FastSiamFC
from models.skimmer import DenseSkimmer
from models.verifier import Verifier
from skimtrack.crops import CropSpec
from skimtrack.errors import InputError

_FAST = (FastSiamFC, AnchorFreeRegressor, DenseSkimmer)
_PAPER = (AlexSiamFC, SiameseRPN, WindowClassifier)
KINDS: dict[str, type[Network]] = {kind.__name__: kind for kind in (*_FAST, *_PAPER, Verifier)}


def build(spec: Mapping[str, Any]) -> Network:
    """Return a network with random weights: `spec["kind"]` called with the other entries."""
    options = dict(spec)
    name = options.pop("kind", None)
    if name not in KINDS:
        raise InputError(f"unknown kind of network {name!r}; choose from {', '.join(KINDS)}")
    signature = inspect.signature(KINDS[name])
    try:
        arguments = signature.bind(**options).arguments
        for key, value in arguments.items():
            if signature.parameters[key].annotation is CropSpec:
                arguments[key] = CropSpec(**value)
    except (TypeError, ValueError) as error:
        valid = ", ".join(signature.parameters)
        raise InputError(f"network {name}: {error}; its options are {valid}") from error
    network = KINDS[name](**arguments)
    network.spec = dict(spec)
    return network.to(memory_format=torch.channels_last)
