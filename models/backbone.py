"""Any convolutional timm model as a feature extractor, with its own input normalisation."""

from collections.abc import Sequence
from typing import Any

import timm
import torch
from torch import Tensor, nn

from skimtrack.errors import InputError


class Backbone(nn.Module):
    """Turns uint8 crops into one feature map for each of `strides`."""

    gain: Tensor
    offset: Tensor

    def __init__(self, name: str, strides: Sequence[int]) -> None:
        super().__init__()
        if not timm.is_model(name):
            raise InputError(f"backbone {name!r} is not a timm model; see timm.list_models()")
        self.name = name
        with torch.device("meta"):
            available = self._create().feature_info.reduction()
        if not set(strides) <= set(available):
            raise InputError(f"backbone {name} has strides {available}, not {list(strides)}")
        self.body = self._create(out_indices=[available.index(stride) for stride in strides])
        self.channels: list[int] = self.body.feature_info.channels()
        if isinstance(getattr(self.body, "blocks", None), nn.Sequential):
            # timm keeps and runs a MobileNet's stages beyond the last one asked for.
            self.body.blocks = self.body.blocks[: self.body.feature_info.get("stage")[-1]]

        mean, std = (torch.tensor(self.body.pretrained_cfg[key]) for key in ("mean", "std"))
        self.register_buffer("gain", 1 / (255 * std))
        self.register_buffer("offset", -mean / std)
        self._frozen: list[nn.Module] = []

    def _create(self, **options: Any) -> Any:
        return timm.create_model(self.name, features_only=True, **options)

    def load_imagenet(self) -> None:
        """Take timm's pretrained weights, which timm downloads on first use."""
        pretrained = timm.create_model(self.name, pretrained=True, features_only=True).state_dict()
        self.body.load_state_dict({key: pretrained[key] for key in self.body.state_dict()})

    def freeze(self, convolutions: int, norms: bool = False) -> None:
        """Stop training the first `convolutions` with their norms, and all norms if `norms`."""
        seen = 0
        for layer in self.body.modules():
            seen += isinstance(layer, nn.Conv2d)
            is_norm = isinstance(layer, nn.BatchNorm2d)
            if (is_norm or isinstance(layer, nn.Conv2d)) and (
                seen <= convolutions or (norms and is_norm)
            ):
                self._frozen.append(layer.requires_grad_(False))
        self.train(self.training)

    def train(self, mode: bool = True) -> Backbone:
        super().train(mode)
        for layer in self._frozen:
            layer.eval()
        return self

    def forward(self, crops: Tensor) -> list[Tensor]:
        # Whole rows at once: broadcasting over three interleaved channels is not vectorised.
        width = crops.shape[2]
        rows = torch.addcmul(
            self.offset.repeat(width), crops.flatten(2).float(), self.gain.repeat(width)
        )
        return self.body(rows.unflatten(2, (width, 3)).permute(0, 3, 1, 2))
