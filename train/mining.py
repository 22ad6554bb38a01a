"""Finds the boxes that the regressor proposes and the verifier misjudges."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator

from models.base import Pairs, Regressor
from models.verifier import Verifier
from skimtrack.boxes import as_box, iou
from skimtrack.candidates import shortlist
from skimtrack.crops import CropSpec
from train.sampling.stream import Sampler, Stream
from train.sampling.triplets import WRONG_OVERLAP

GOOD_OVERLAP = 0.7
TRIPLETS_PER_PAIR = 3
UNKNOWN_SCENE = -1
# A mined triplet is a pair's position and two boxes in its search crop: pixels would not fit in
# memory. A pair without the target has no positive box, and its template stands in.
MINED = np.dtype([("position", "i8"), ("positive", "f4", 4), ("negative", "f4", 4)])


@dataclass(frozen=True)
class Inspection:
    """One pair's proposals, followed by the true box if the target is present."""

    boxes: np.ndarray
    overlaps: np.ndarray
    cosines: np.ndarray
    present: bool

    @property
    def good(self) -> np.ndarray:
        return self.overlaps >= GOOD_OVERLAP

    @property
    def wrong(self) -> np.ndarray:
        return self.overlaps < WRONG_OVERLAP

    @property
    def choice(self) -> int:
        """The proposal that the verifier likes best."""
        return int(self.cosines[: len(self.cosines) - self.present].argmax())

    @property
    def picks_target(self) -> bool:
        return bool(self.overlaps[self.choice] >= 0.5)


def inspect_pairs(regressor: Regressor, verifier: Verifier, pairs: Pairs) -> list[Inspection]:
    proposals, scores = (output.float().cpu().numpy() for output in regressor.predict(pairs))
    template, template_box, search, truth, present = (field.cpu().numpy() for field in pairs)
    crops, candidates = [], []
    for i in range(len(search)):
        boxes = proposals[i][shortlist(proposals[i], scores[i])]
        candidates.append(np.vstack([boxes, truth[i]]) if present[i] else boxes)
        crops.append(_tight(verifier.crop, template[i], template_box[i]))
        crops += [_tight(verifier.crop, search[i], box) for box in candidates[i]]
    batch = torch.from_numpy(np.stack(crops)).to(pairs.search.device)
    vectors = torch.cat([verifier(chunk) for chunk in batch.split(128)]).float().cpu().numpy()
    groups = np.split(vectors, np.cumsum([1 + len(boxes) for boxes in candidates])[:-1])
    return [
        Inspection(boxes, iou(boxes, box) * shown, group[1:] @ group[0], bool(shown))
        for boxes, group, box, shown in zip(candidates, groups, truth, present, strict=True)
    ]


def hard_triplets(
    found: Inspection, threshold: float, slack: float = 0.0
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the (positive, negative) boxes of the pair's worst mistakes."""
    good, wrong = np.flatnonzero(found.good), np.flatnonzero(found.wrong)
    if not len(wrong):
        return []
    cosines, boxes = found.cosines, found.boxes
    bar = min(threshold - slack, cosines[good].max() if len(good) else 1)
    truth = boxes[-1] if found.present else np.full(4, np.nan)
    nearest = boxes[wrong[cosines[wrong].argmax()]]
    mistakes = [(cosines[i] - bar, truth, boxes[i]) for i in wrong if cosines[i] > bar]
    mistakes += [
        (threshold - cosines[i], boxes[i], nearest) for i in good if cosines[i] <= threshold
    ]
    mistakes.sort(key=lambda mistake: -mistake[0])
    return [(positive, negative) for _, positive, negative in mistakes[:TRIPLETS_PER_PAIR]]


@dataclass(frozen=True)
class MinedTriplets:
    """Draws a mined triplet with probability `share`, and otherwise an ordinary one."""

    mined: np.ndarray
    pairs: Stream
    crop: CropSpec
    ordinary: Sampler
    share: float

    def __call__(self, rng: Generator) -> tuple[np.ndarray, int]:
        if not len(self.mined) or rng.random() >= self.share:
            return self.ordinary(rng)
        position, positive, negative = self.mined[rng.integers(len(self.mined))]
        template, template_box, search, _, present = self.pairs[int(position)]
        stand_in = template, template_box + rng.normal(0, 0.06, 4) * np.tile(template_box[2:], 2)
        sources = (template, template_box), (search, positive) if present else stand_in
        crops = [_tight(self.crop, *source) for source in (*sources, (search, negative))]
        return np.stack(crops), UNKNOWN_SCENE


def _tight(crop: CropSpec, image: np.ndarray, box: np.ndarray) -> np.ndarray:
    return crop.cut(image, crop.region(as_box(box)))
