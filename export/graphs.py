"""Turns a network into ONNX graphs, and proves that they compute what PyTorch does."""

import io
import warnings
from collections.abc import Callable

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from models.base import Network, Siamese
from skimtrack.bundle import Graph
from skimtrack.errors import InputError

OPSET = 18
TRACED_BATCH, CHECKED_BATCHES = 2, (1, 3)
TOLERANCE = 1e-3  # Of the largest value in an output.

Inputs = Callable[[int], dict[str, Tensor]]


class _Embed(nn.Module):
    def __init__(self, network: Siamese) -> None:
        super().__init__()
        self.network = network

    def forward(self, crop: Tensor, box: Tensor) -> Tensor:
        # Touching the box keeps it an input of networks that ignore it.
        return self.network.embed(crop, box) + 0 * box.sum()


@torch.no_grad()
def export_graphs(network: Network) -> dict[str, bytes]:
    """Return each graph by file name. Templates get their own, as they are embedded only once."""
    rng = np.random.default_rng(0)
    if not isinstance(network, Siamese):
        size = network.geometry()["crop"].size
        graphs = {network.role: (network, lambda n: {"crop": _crops(n, size, rng)}, ("embedding",))}
        return {f"{name}.onnx": _export(name, *graph) for name, graph in graphs.items()}

    def template_inputs(count: int) -> dict[str, Tensor]:
        sides = rng.uniform(0.25, 0.7, (count, 2))
        boxes = np.hstack([(1 - sides) / 2, sides]) * network.template.size
        crops = _crops(count, network.template.size, rng)
        return {"crop": crops, "box": torch.from_numpy(boxes).float()}

    def search_inputs(count: int) -> dict[str, Tensor]:
        code = network.embed(*template_inputs(count).values())
        return {"code": code, "crop": _crops(count, network.search.size, rng)}

    template = f"{network.role}_template"
    return {
        f"{template}.onnx": _export(template, _Embed(network), template_inputs, ("code",)),
        f"{network.role}.onnx": _export(network.role, network, search_inputs, network.outputs),
    }


def _export(name: str, module: nn.Module, inputs: Inputs, outputs: tuple[str, ...]) -> bytes:
    example, file = inputs(TRACED_BATCH), io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(example.values()),
            file,  # type: ignore[arg-type]
            input_names=list(example),
            output_names=list(outputs),
            dynamic_axes={key: {0: "batch"} for key in (*example, *outputs)},
            opset_version=OPSET,
            dynamo=False,
        )
    check_parity(name, file.getvalue(), module, inputs)
    return file.getvalue()


def check_parity(name: str, model: bytes, module: nn.Module, inputs: Inputs) -> None:
    graph = Graph(model, threads=1)
    for batch in CHECKED_BATCHES:
        given = list(inputs(batch).values())
        wanted = module(*given)
        actual = graph(*(tensor.contiguous().numpy() for tensor in given))
        for ours, theirs in zip(
            actual, wanted if isinstance(wanted, tuple) else [wanted], strict=True
        ):
            expected = theirs.numpy()
            error = np.abs(ours - expected).max() if ours.shape == expected.shape else np.inf
            if not error <= TOLERANCE * max(1.0, np.abs(expected).max()):
                raise InputError(
                    f"the exported {name} differs from PyTorch by {error:.3g} at batch {batch}, "
                    "so nothing was exported"
                )


def _crops(count: int, size: int, rng: np.random.Generator) -> Tensor:
    """Smooth blobs: they excite a network more like photos than white noise does."""
    coarse = rng.integers(0, 256, (count, size // 8, size // 8, 3), np.uint8)
    return torch.from_numpy(np.stack([cv2.resize(one, (size, size)) for one in coarse]))
