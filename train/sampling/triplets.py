"""Anchor, positive and negative crops for the verifier."""

import numpy as np
from numpy.random import Generator

from skimtrack.boxes import as_box, centre_of, iou
from skimtrack.crops import CropSpec
from train.sampling.augment import Augmenter
from train.sampling.catalog import Catalog
from train.sampling.pairs import Casting, Sampling
from train.sampling.sources import Subject
from train.sampling.views import Camera

WRONG_OVERLAP = 0.3  # A box that overlaps the target less than this is not the target.


class TripletSamples:
    """Negatives are other scenes' objects, or the target's surroundings.

    Neither needs class labels, and data with a single track falls back on its surroundings.
    """

    def __init__(
        self, catalog: Catalog, crop: CropSpec, sampling: Sampling, augment: Augmenter
    ) -> None:
        self.catalog, self.sampling, self.augment = catalog, sampling, augment
        self.anchor = Camera(catalog, crop, sampling.template)
        self.candidate = Camera(catalog, crop, sampling.search)

    def __call__(self, rng: Generator) -> tuple[np.ndarray, int]:
        """Return the three crops, stacked, and the anchor's scene."""
        cast = Casting(self.catalog, self.sampling, rng)
        other = cast.stranger(rng)
        views = (
            self.anchor.shoot(cast.first, rng, cast.mirror, cast.first_backdrop),
            self.candidate.shoot(cast.second, rng, cast.mirror, cast.second_backdrop),
            self.candidate.shoot(
                other or _beside(cast.second, rng), rng, cast.mirror, cast.second_backdrop
            ),
        )
        return np.stack(self.augment([view.image for view in views], rng)), cast.first.scene


def _beside(subject: Subject, rng: Generator) -> Subject:
    size = np.array(subject.box[2:])
    sizes = size * np.exp(rng.normal(0, 0.3, (8, 1)))
    centres = centre_of(subject.box) + rng.normal(0, 0.6, (8, 2)) * size.sum()
    centres = np.clip(centres, 0, subject.store.image_size[subject.image])
    boxes = np.hstack([centres - sizes / 2, sizes])
    # The first that is wrong enough, or else the most wrong.
    overlap = np.maximum(iou(boxes, subject.box), WRONG_OVERLAP / 2)
    return subject._replace(box=as_box(boxes[overlap.argmin()]), outline=None)
