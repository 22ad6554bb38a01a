"""One trained network in one safetensors file, with its JSON spec in the header."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from models.base import Network
from models.registry import build
from skimtrack.errors import InputError
from skimtrack.files import atomic_path, check_format

FORMAT = 1


@dataclass(frozen=True)
class Weights:
    network: Network
    trained_on: list[str]  # Videos, including those that the starting weights had seen.
    checksum: str


def _checksum(tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()


def save_weights(path: Path, network: Network, trained_on: Sequence[str]) -> None:
    tensors = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
    header = {
        "format": FORMAT,
        "network": network.spec,
        "trained_on": sorted(set(trained_on)),
        "checksum": _checksum(tensors),
    }
    with atomic_path(path) as partial:
        partial.write_bytes(save(tensors, {"skimtrack": json.dumps(header)}))


def load_weights(path: Path) -> Weights:
    """Rebuild the network, in evaluation mode."""
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})["skimtrack"])
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
        check_format(path, header["format"], FORMAT)
        if _checksum(tensors) != header["checksum"]:
            raise InputError(f"{path} is damaged: its checksum does not match")
        network = build(header["network"])
        network.load_state_dict(tensors)
        return Weights(network.eval(), header["trained_on"], header["checksum"])
    except (SafetensorError, KeyError, json.JSONDecodeError, RuntimeError) as error:
        raise InputError(f"{path} is damaged or is not skimtrack weights: {error}") from error
