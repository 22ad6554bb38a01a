"""A bundle's four networks, taking BGR frames and giving results in frame coordinates."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import cv2
import numpy as np

from skimtrack.boxes import Box, as_box
from skimtrack.bundle import MANIFEST, Bundle, Graph
from skimtrack.crops import CropSpec
from skimtrack.errors import InputError
from skimtrack.windows import Tiling

BATCH = 8  # Bounds memory when a whole frame is searched.


class _Network:
    role: ClassVar[str]

    def __init__(self, bundle: Bundle) -> None:
        geometry = bundle.geometry(self.role)
        self._bundle, self._graph = bundle, bundle.graph(self.role)
        try:
            self._configure(geometry)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{bundle.path / MANIFEST} is damaged: {self.role} has a bad entry: {error}"
            ) from error

    def _configure(self, geometry: dict[str, Any]) -> None:
        raise NotImplementedError

    def _run(
        self, spec: CropSpec, frame: np.ndarray, regions: Sequence[Box], *shared: np.ndarray
    ) -> list[np.ndarray]:
        """Run the graph on a crop of each region; every crop gets the same `shared` inputs."""
        parts = []
        for start in range(0, len(regions), BATCH):
            crops = _rgb_crops(spec, frame, regions[start : start + BATCH])
            parts.append(self._graph(*(one.repeat(len(crops), 0) for one in shared), crops))
        return [np.concatenate(output) for output in zip(*parts, strict=True)]


class _Siamese(_Network):
    def _configure(self, geometry: dict[str, Any]) -> None:
        self._embed = self._bundle.graph(f"{self.role}_template")
        self.template = _crop_spec(geometry["template"], self._embed)
        self.search = _crop_spec(geometry["search"], self._graph)

    def embed(self, frame: np.ndarray, box: Box) -> np.ndarray:
        """Return the template by which the network finds this target again."""
        region = self.template.region(box)
        in_crop = self.template.to_crop(np.array([box]), region).astype(np.float32)
        return self._embed(_rgb_crops(self.template, frame, [region]), in_crop)[0]


class Matcher(_Siamese):
    role = "siamfc"

    def _configure(self, geometry: dict[str, Any]) -> None:
        super()._configure(geometry)
        self.stride = int(geometry["stride"])

    def respond(
        self, frame: np.ndarray, template: np.ndarray, regions: Sequence[Box]
    ) -> np.ndarray:
        """Return (N, h, w) logits, `stride` crop pixels apart and centred on each region."""
        return self._run(self.search, frame, regions, template)[0]


class Regressor(_Siamese):
    role = "regressor"

    def propose(
        self, frame: np.ndarray, template: np.ndarray, around: Box
    ) -> tuple[np.ndarray, np.ndarray]:
        """Search around a box; return (A, 4) boxes and their (A,) scores."""
        region = self.search.region(around)
        boxes, scores = self._run(self.search, frame, [region], template)
        return self.search.to_frame(boxes[0], region), scores[0]


class Skimmer(_Siamese):
    role = "skimmer"

    def _configure(self, geometry: dict[str, Any]) -> None:
        super()._configure(geometry)
        self.tiling = Tiling(**geometry["tiling"])

    def score(self, frame: np.ndarray, template: np.ndarray, windows: np.ndarray) -> np.ndarray:
        """Return (N, g, g) scores, one for each equal part of each window."""
        return self._run(self.search, frame, [as_box(w) for w in windows], template)[0]


class Verifier(_Network):
    role = "verifier"

    def _configure(self, geometry: dict[str, Any]) -> None:
        self.crop = _crop_spec(geometry["crop"], self._graph)

    def embed(self, frame: np.ndarray, boxes: Iterable[Box] | np.ndarray) -> np.ndarray:
        """Return (N, D) unit vectors, whose dot products are cosines."""
        return self._run(self.crop, frame, [self.crop.region(as_box(box)) for box in boxes])[0]


def _crop_spec(entry: dict[str, Any], graph: Graph) -> CropSpec:
    spec = CropSpec(**entry)
    if spec.size != graph.shapes["crop"][0]:
        raise ValueError(f"size {spec.size} is not the graph's, {graph.shapes['crop'][0]}")
    return spec


def _rgb_crops(spec: CropSpec, frame: np.ndarray, regions: Sequence[Box]) -> np.ndarray:
    crops = np.empty((len(regions), spec.size, spec.size, 3), np.uint8)
    for out, region in zip(crops, regions, strict=True):
        cv2.cvtColor(spec.cut(frame, region), cv2.COLOR_BGR2RGB, out)
    return crops
