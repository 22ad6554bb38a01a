"""What training and export expect of a network. A preset supplies a subclass for each role."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from torch import Tensor, nn

from skimtrack.crops import CropSpec
from skimtrack.windows import Tiling


class Pairs(NamedTuple):
    """A batch of crops with `x, y, w, h` boxes in each crop's own pixels."""

    template: Tensor
    template_box: Tensor
    search: Tensor
    box: Tensor  # Meaningless, but finite, where the target is not present.
    present: Tensor


class Network(nn.Module, ABC):
    role: ClassVar[str]
    spec: dict[str, Any]  # What `models.registry.build` made it from.

    @abstractmethod
    def geometry(self) -> dict[str, Any]:
        """Return what a tracker must know to feed the exported graphs and read their output."""


class Siamese(Network):
    """Finds a template in a search crop. `embed` and `forward` become one graph each."""

    outputs: ClassVar[tuple[str, ...]]

    def __init__(self, template: CropSpec, search: CropSpec) -> None:
        super().__init__()
        self.template = template
        self.search = search

    @property
    def training_search(self) -> CropSpec:
        return self.search

    def geometry(self) -> dict[str, Any]:
        return {"template": self.template, "search": self.search}

    @abstractmethod
    def embed(self, crop: Tensor, box: Tensor) -> Tensor:
        """Return the code that `forward` looks for, given template crops and their boxes."""

    @abstractmethod
    def loss(self, pairs: Pairs) -> Tensor: ...

    def predict(self, pairs: Pairs) -> Any:
        return self(self.embed(pairs.template, pairs.template_box), pairs.search)


class Matcher(Siamese):
    """`forward(code, crop)` gives (N, h, w) logits, `stride` pixels apart, centred on the crop."""

    role = "siamfc"
    outputs = ("response",)
    stride: int

    def geometry(self) -> dict[str, Any]:
        return {**super().geometry(), "stride": self.stride}


class Regressor(Siamese):
    """`forward(code, crop)` gives (N, A, 4) boxes in crop pixels and (N, A) scores in 0 to 1."""

    role = "regressor"
    outputs = ("boxes", "scores")


class Skimmer(Siamese):
    """`forward(code, window)` gives (N, g, g) scores in 0 to 1, one per equal part of a window."""

    role = "skimmer"
    outputs = ("scores",)
    tiling: Tiling

    def geometry(self) -> dict[str, Any]:
        return {**super().geometry(), "tiling": self.tiling}
