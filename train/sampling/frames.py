"""Whole frames cut into skimming windows, to validate the skimmer as it is used."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from models.base import Skimmer
from skimtrack.boxes import as_box, centre_of
from train.sampling.augment import Augment, Augmenter
from train.sampling.catalog import Catalog
from train.sampling.views import Camera, Jitter

NEAREST = 16  # Windows kept around the target, which bounds the cost of a tiny one.


class SkimmedFrame(NamedTuple):
    template: np.ndarray
    template_box: np.ndarray
    crops: np.ndarray
    windows: np.ndarray
    box: np.ndarray  # In the frame, like the windows.


class FrameSamples:
    def __init__(self, catalog: Catalog, network: Skimmer, max_gap: int) -> None:
        self.catalog, self.max_gap = catalog, max_gap
        self.camera = Camera(catalog, network.template, Jitter())
        self.window, self.tiling = network.search, network.tiling
        self.to_rgb = Augmenter(Augment())

    def __call__(self, rng: Generator) -> SkimmedFrame:
        first, second = self.catalog.draw(rng, self.max_gap)
        template = self.camera.shoot(first, rng, mirror=False)
        frame = second.store.image(second.image)
        side = self.window.region(first.box)[2]
        windows = self.tiling.cover((frame.shape[1], frame.shape[0]), side)
        distances = np.abs(windows[:, :2] + windows[:, 2:] / 2 - centre_of(second.box)).max(1)
        windows = windows[np.sort(distances.argsort()[:NEAREST])]
        crops = [self.window.cut(frame, as_box(window)) for window in windows]
        image, *crops = self.to_rgb([template.image, *crops], rng)
        return SkimmedFrame(
            image,
            np.array(template.box, np.float32),
            np.stack(crops),
            windows,
            np.array(second.box),
        )
