"""Plain pipelines of the kind that research code uses, written here to be timed against."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

Track = tuple[list[Path], np.ndarray]  # A video's JPEG frames, and a box for each.


def _context_side(box: np.ndarray) -> float:
    margin = box[2:].sum() / 2
    return float(np.sqrt((box[2:] + margin).prod()))


def crop_to_files(track: Track, out: Path) -> None:
    """As pysot prepares data: two mean-padded JPEG files for each box."""
    out.mkdir(parents=True)
    for path, box in zip(*track, strict=True):
        image = cv2.imread(str(path))
        mean, centre = image.mean(axis=(0, 1)), box[:2] + box[2:] / 2
        zoom = 127 / _context_side(box)
        for size in 127, 511:
            matrix = np.column_stack([zoom * np.eye(2), size / 2 - zoom * centre])
            crop = cv2.warpAffine(image, matrix, (size, size), borderValue=mean.tolist())
            cv2.imwrite(str(out / f"{path.stem}.{size}.jpg"), crop)


def load_pair(tracks: list[Track], rng: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    """As siamfc-pytorch loads a pair: from whole frames, through a chain of crops."""
    paths, boxes = tracks[rng.integers(len(tracks))]
    first, second = rng.integers(len(paths), size=2)
    return _view(paths[first], boxes[first], 127, rng), _view(
        paths[second], boxes[second], 239, rng
    )


def _view(path: Path, box: np.ndarray, size: int, rng: np.random.Generator) -> torch.Tensor:
    image = cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)
    side = round(_context_side(box) * 255 / 127)
    low = np.round(box[:2] + (box[2:] - side) / 2).astype(int)
    mean = image.mean(axis=(0, 1)).tolist()
    pad = int(max(0, *-low, *(low + side - image.shape[1::-1])))
    if pad:
        image = cv2.copyMakeBorder(image, pad, pad, pad, pad, cv2.BORDER_CONSTANT, value=mean)
    x, y = low + pad
    crop = cv2.resize(image[y : y + side, x : x + side], (255, 255))
    stretched = round(255 * rng.uniform(0.97, 1.05))
    crop = cv2.resize(crop, (stretched, stretched))
    start = (stretched - 247) // 2
    crop = crop[start : start + 247, start : start + 247]
    x, y = (247 - size) // 2 + rng.integers(-4, 5, 2)
    return torch.from_numpy(crop[y : y + size, x : x + size]).float().permute(2, 0, 1)


class PlainSiamFC:
    """AlexNet in float32 with SGD, and no trainer around it."""

    def __init__(self) -> None:
        nn, layers = torch.nn, []
        shapes = (3, 96, 11, 2, 1), (96, 256, 5, 1, 2), (256, 384, 3, 1, 1), (384, 384, 3, 1, 2)
        for index, (inputs, outputs, kernel, stride, groups) in enumerate(shapes):
            layers += [nn.Conv2d(inputs, outputs, kernel, stride, groups=groups)]
            layers += [nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
            layers += [nn.MaxPool2d(3, 2)] * (index < 2)
        self.network = nn.Sequential(*layers, nn.Conv2d(384, 256, 3, groups=2))
        self.optimiser = torch.optim.SGD(self.network.parameters(), 1e-2, 0.9, weight_decay=5e-4)

    def step(self, pairs: list[tuple[torch.Tensor, torch.Tensor]]) -> None:
        exemplar, search = (self.network(torch.stack(side)) for side in zip(*pairs, strict=True))
        scores = 1e-3 * functional.conv2d(search.flatten(0, 1)[None], exemplar, groups=len(pairs))
        labels = torch.zeros_like(scores)
        labels[..., 6:9, 6:9] = 1
        self.optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(scores, labels).backward()
        self.optimiser.step()
