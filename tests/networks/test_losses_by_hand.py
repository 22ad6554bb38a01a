import math

import pytest
import torch
from torch.nn.functional import conv2d
from torchvision.ops import box_convert, box_iou, generalized_box_iou

from models.layers import correlate
from models.losses.anchor import anchor_loss, match_anchors
from models.losses.focal import quality_focal_loss
from models.losses.logistic import balanced_logistic_loss
from models.losses.overlap import overlaps
from models.losses.triplet import batch_triplet_loss, triplet_loss


def softplus(x):
    return math.log1p(math.exp(x))


def test_correlation_equals_a_convolution_per_pair():
    template, search = torch.randn(3, 5, 4, 4), torch.randn(3, 5, 9, 9)
    plain = torch.cat([conv2d(x[None], z[None])[0] for z, x in zip(template, search, strict=True)])
    torch.testing.assert_close(correlate(template, search), plain, atol=1e-4, rtol=1e-4)


def test_overlaps_equal_torchvisions():
    first, second = torch.rand(2, 30, 4) * 10 + 0.1
    corners = [box_convert(boxes, "xywh", "xyxy") for boxes in (first, second)]
    plain, generalised = overlaps(first[:, None], second[None])
    torch.testing.assert_close(plain, box_iou(*corners))
    torch.testing.assert_close(generalised, generalized_box_iou(*corners))


def test_logistic_loss_gives_each_class_half():
    logits = torch.tensor([[[2.0, 1.0], [0.0, -1.0]]])
    expected = softplus(-2) / 2 + (softplus(1) + softplus(0) + softplus(-1)) / 6
    assert balanced_logistic_loss(logits, logits == 2) == pytest.approx(expected)


def test_quality_focal_loss():
    loss = quality_focal_loss(torch.zeros(2), torch.tensor([0.5, 0.9]))
    assert loss == pytest.approx(math.log(2) * 0.4**2)


def test_triplet_losses():
    east, north, west = torch.tensor([[1.0, 0], [0, 1], [-1, 0]])
    anchor, positive, negative = map(torch.stack, ([east, north], [north, north], [east, west]))
    # Distances to positives are 2 and 0, and to negatives 0 and 2.
    assert triplet_loss(anchor, positive, negative, 0.2) == pytest.approx(2.2 / 2)
    # The other scene's positives add wrong crops at 2 and 0; within one scene they add none.
    apart = batch_triplet_loss(anchor, positive, negative, torch.tensor([0, 1]), 0.2)
    assert apart == pytest.approx((2 * 2.2 + 2 * 0.2 + 2 * 0.2) / 8)
    together = batch_triplet_loss(anchor, positive, negative, torch.tensor([0, 0]), 0.2)
    assert together == pytest.approx((2.2 + 0.2 + 0.2) / 8)


def test_the_best_anchor_always_matches():
    overlap = torch.tensor([[0.1, 0.3, 0.2], [0.85, 0.8, 0.79]])
    assert match_anchors(overlap).tolist() == [[False, True, False], [True, True, False]]


@pytest.mark.parametrize("present", [True, False])
def test_anchor_loss_keeps_the_three_hardest_negatives(present):
    target_logits = torch.tensor([[1.0, 3, -5, 2, 0, -4]])
    logits = torch.stack([-target_logits, target_logits], -1)
    wanted = torch.zeros(1, 6, 4)
    wanted[0, 0] = torch.tensor([0.5, -2, 0, 0])
    matched = torch.arange(6)[None] == 0
    negatives = 2 * (softplus(3) + softplus(2) + softplus(0))
    own = 2 * softplus(-1) + 0.125 + 1.5 if present else 2 * softplus(1)
    loss = anchor_loss(logits, torch.zeros(1, 6, 4), wanted, matched, torch.tensor([present]))
    assert loss == pytest.approx(negatives + own)
