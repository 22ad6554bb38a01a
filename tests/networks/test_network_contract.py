"""What every network of every preset must do."""

import numpy as np
import pytest
import torch

from checkpoints.run_folder import ROLES
from checkpoints.weights import load_weights, save_weights
from export.graphs import check_parity, export_graphs
from models.backbone import Backbone
from models.base import Pairs
from models.losses.triplet import triplet_loss
from models.registry import build
from skimtrack.bundle import Graph
from skimtrack.errors import InputError

every_network = pytest.mark.parametrize(
    ("preset", "role"), [(preset, role) for preset in ("fast", "paper") for role in ROLES]
)


def crops(count, size):
    return torch.randint(0, 256, (count, size, size, 3), dtype=torch.uint8)


def loss_on_noise(network, present):
    if network.role == "verifier":
        return triplet_loss(*network(crops(6, network.crop.size)).split(2), margin=1.0)
    sizes = network.template.size, network.training_search.size
    boxes = [torch.tensor([[0.4, 0.35, 0.2, 0.3]] * 2) * size for size in sizes]
    flags = torch.tensor(present)
    return network.loss(Pairs(crops(2, sizes[0]), boxes[0], crops(2, sizes[1]), boxes[1], flags))


@every_network
def test_every_parameter_learns_and_a_batch_without_targets_is_finite(network_of, preset, role):
    network = network_of(preset, role)
    loss_on_noise(network, [True, False]).backward()
    assert all(torch.isfinite(parameter.grad).all() for parameter in network.parameters())
    assert torch.isfinite(loss_on_noise(network, [False, False]))


@every_network
def test_saved_weights_export_to_graphs_that_match_at_any_batch(network_of, preset, role, tmp_path):
    network = network_of(preset, role).eval()
    save_weights(tmp_path / "net.safetensors", network, ["b", "a", "b"])
    loaded = load_weights(tmp_path / "net.safetensors")
    assert loaded.trained_on == ["a", "b"]
    graph = Graph(export_graphs(loaded.network)[f"{role}.onnx"], threads=1)

    batch = 20 if preset == "fast" else 4
    with torch.no_grad():
        if role == "verifier":
            inputs = [crops(batch, network.crop.size)]
        else:
            box = torch.tensor([[20.0, 20, 40, 40]] * batch)
            code = network.embed(crops(batch, network.template.size), box)
            inputs = [code.contiguous(), crops(batch, network.search.size)]
        wanted = network(*inputs)
    wanted = wanted if isinstance(wanted, tuple) else (wanted,)
    for ours, theirs in zip(graph(*(one.numpy() for one in inputs)), wanted, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3 * max(1, theirs.abs().max()))


def test_a_graph_that_differs_fails_the_export(network_of):
    network, other = (network_of("fast", "verifier").eval() for _ in range(2))
    model = export_graphs(network)["verifier.onnx"]
    with torch.no_grad(), pytest.raises(InputError, match="differs from PyTorch"):
        check_parity("verifier", model, other, lambda count: {"crop": crops(count, 64)})


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:-1] + b"x", lambda b: b"text"])
def test_damaged_weights_are_named(network_of, tmp_path, damage):
    path = tmp_path / "net.safetensors"
    save_weights(path, network_of("fast", "verifier"), [])
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"net\.safetensors is damaged"):
        load_weights(path)


@pytest.mark.parametrize(
    ("spec", "named"),
    [
        ({"kind": "Nope"}, "choose from"),
        ({"kind": "Verifier", "bakbone": "resnet18", "crop": {"size": 64}}, "options are backbone"),
        ({"kind": "Verifier", "backbone": "resnet19", "crop": {"size": 64}}, "not a timm model"),
    ],
)
def test_a_bad_spec_is_explained(spec, named):
    with pytest.raises(InputError, match=named):
        build(spec)


def test_a_backbone_gives_timms_features_of_normalised_pixels():
    backbone = Backbone("resnet18", (8, 16)).eval()
    batch = crops(2, 64)
    mean, std = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
    plain = backbone.body(((batch / 255 - mean) / std).permute(0, 3, 1, 2))
    for ours, theirs in zip(backbone(batch), plain, strict=True):
        torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


def test_the_papers_frozen_layers_are_the_stem_the_first_stage_and_all_norms():
    backbone = Backbone("resnet50", (32,))
    backbone.freeze(11, norms=True)
    body = backbone.train().body
    learning = {name.split(".")[0] for name, p in body.named_parameters() if p.requires_grad}
    assert learning == {"layer2", "layer3", "layer4"}
    assert not any(m.training for m in body.modules() if isinstance(m, torch.nn.BatchNorm2d))
