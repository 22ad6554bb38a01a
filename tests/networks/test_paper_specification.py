"""The published sizes, labels and schedules, against values worked by hand."""

import math
from importlib.resources import files

import pytest
import torch
import yaml

from models.base import Pairs
from models.paper.anchors import decode, encode
from models.registry import build
from train.schedule import Schedule

PAPER = files("configs") / "paper"


def blank(size):
    return torch.zeros(1, size, size, 3, dtype=torch.uint8)


def model_config(name):
    return yaml.safe_load((PAPER / f"{name}.yaml").read_text())["model"]


def test_siamfc_sizes(network_of):
    network = network_of("paper", "siamfc").eval()
    code = network.embed(blank(127), None)
    assert code.shape == (1, 256, 6, 6)
    assert network.features(blank(255)).shape == (1, 256, 22, 22)
    assert network(code, blank(255)).shape == (1, 17, 17)
    assert network(code, blank(network.training_search.size)).shape == (1, 15, 15)
    kernels = 96 * 3 * 121 + 256 * 48 * 25 + 384 * 256 * 9 + 384 * 192 * 9 + 256 * 192 * 9
    assert sum(p.numel() for p in network.parameters() if p.ndim == 4) == kernels


def test_siamfc_labels_thirteen_cells_whatever_the_small_shift(network_of):
    network = network_of("paper", "siamfc")
    logits = torch.zeros(1, 15, 15, requires_grad=True)
    network.predict = lambda pairs: logits
    box = torch.tensor([[119.5 - 30 + 3.5, 119.5 - 30 - 2, 60, 60]])
    loss = network.loss(Pairs(blank(127), box, blank(239), box, torch.tensor([True])))
    loss.backward()
    assert loss.item() == pytest.approx(math.log(2))
    assert (logits.grad[0] < 0).sum(1).tolist() == [0] * 5 + [1, 3, 5, 3, 1] + [0] * 5
    assert logits.grad[0, 7, 7] == pytest.approx(-0.5 * 0.5 / 13)


def test_regressor_anchors(network_of):
    network = network_of("paper", "regressor").eval()
    anchors = network.anchors
    assert len(anchors) == 19 * 19 * 10 + 10 * 10 * 5 == 4110
    side = 0.2176 * 300
    assert anchors[0].tolist() == pytest.approx([150 / 19 - side / 2] * 2 + [side] * 2, abs=1e-3)
    width, height = 0.3299 * 300 / 3**0.5, 0.3299 * 300 * 3**0.5
    last = [285 - width / 2, 285 - height / 2, width, height]
    assert anchors[-1].tolist() == pytest.approx(last, abs=1e-3)
    code = network.embed(blank(128), None)
    boxes, scores = network(code, blank(300))
    assert (code.shape, boxes.shape, scores.shape) == ((1, 512, 1, 1), (1, 4110, 4), (1, 4110))
    assert boxes.min() >= 0 and (boxes[..., :2] + boxes[..., 2:]).max() <= 300.001


def test_box_offsets():
    anchor, box = torch.tensor([0.0, 0, 20, 40]), torch.tensor([0.0, 10, 40, 40])
    assert encode(box, anchor).tolist() == pytest.approx([5, 2.5, 5 * math.log(2), 0])
    torch.testing.assert_close(decode(encode(box, anchor), anchor), box)


def test_verifier_and_skimmer_sizes(network_of):
    verifier, skimmer = (network_of("paper", role).eval() for role in ("verifier", "skimmer"))
    assert verifier.head[-1].weight.shape == (128, 3584)
    assert verifier(blank(128)).norm().item() == pytest.approx(1, abs=1e-3)
    assert skimmer.head[-1].weight.shape == (1, 2048)
    assert skimmer(skimmer.embed(blank(140), None), blank(256)).shape == (1, 1, 1)


@pytest.mark.parametrize("name", ["mobilenet", "vgg16", "resnet50", "resnet101"])
def test_the_papers_other_verifiers_build(name):
    spec = model_config("verifier")["network"] | model_config(f"verifiers/{name}")["network"]
    assert build(spec).eval()(blank(128)).shape == (1, 128)


@pytest.mark.parametrize(
    ("stage", "steps", "rates"),
    [
        ("siamfc", 5000, {0: 1e-2, 99: 1e-2, 100: 1e-2 * 1e-3 ** (1 / 49), 4999: 1e-5}),
        ("regressor", 500_000, {0: 1e-3, 299_999: 1e-3, 300_000: 1e-4}),
        ("verifier", 65_625, {0: 1e-2, 18_750: 1e-3, 37_500: 1e-4}),
        ("skimmer", 37_500, {0: 1e-3, 37_499: 1e-3}),
    ],
)
def test_learning_rates(stage, steps, rates):
    schedule = Schedule(**model_config(stage)["schedule"])
    assert {step: schedule.rate_at(step, steps) for step in rates} == pytest.approx(rates, 1e-3)
