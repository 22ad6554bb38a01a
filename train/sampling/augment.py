"""Photometric augmentation. The only module that touches albumentations."""

import os
import random
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from skimtrack.errors import InputError

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # Or importing it asks PyPI for a newer version.
import albumentations


@dataclass
class Augment:
    """Albumentations transforms by name, each with its options; null turns one off.

    Args:
        shared: Applied alike to all crops of a sample, like a property of the video.
        each: Drawn afresh for each crop, like a change between frames.
        still_template: Also applied to the template of a pair made from one photo.
        still_search: Also applied to the search crop of such a pair.
    """

    shared: dict[str, Any] = field(default_factory=dict)
    each: dict[str, Any] = field(default_factory=dict)
    still_template: dict[str, Any] = field(default_factory=dict)
    still_search: dict[str, Any] = field(default_factory=dict)


class Augmenter:
    def __init__(self, settings: Augment) -> None:
        self._shared, self._each = _build(settings.shared), _build(settings.each)
        self._still = _build(settings.still_template), _build(settings.still_search)

    def __call__(
        self, crops: Sequence[np.ndarray], rng: np.random.Generator, still_pair: bool = False
    ) -> list[np.ndarray]:
        """Take a sample's BGR crops, and return them augmented and RGB."""
        images = [cv2.cvtColor(crop, cv2.COLOR_BGR2RGB) for crop in crops]
        for transform, probability in self._shared:
            if rng.random() < probability:
                seed = int(rng.integers(2**32))
                images = [_apply(transform, image, seed) for image in images]
        for transform, probability in self._each:
            for i in np.flatnonzero(rng.random(len(images)) < probability).tolist():
                images[i] = _apply(transform, images[i], int(rng.integers(2**32)))
        for i, transforms in enumerate(self._still if still_pair else ()):
            for transform, probability in transforms:
                if rng.random() < probability:
                    images[i] = _apply(transform, images[i], int(rng.integers(2**32)))
        return images


def _apply(transform: Any, image: np.ndarray, seed: int) -> np.ndarray:
    # Left alone, a transform repeats its draws in every worker and after every restart.
    transform.set_random_state(np.random.default_rng(seed), random.Random(seed))
    return np.ascontiguousarray(transform(image=image, force_apply=True)["image"])


def _build(settings: dict[str, Any]) -> list[tuple[Any, float]]:
    transforms = []
    for name, options in settings.items():
        if options is None:
            continue
        kind = getattr(albumentations, name, None)
        if not (isinstance(kind, type) and issubclass(kind, _PIXEL_TRANSFORMS)):
            raise InputError(f"{name} is not a photometric transform of albumentations")
        try:
            with warnings.catch_warnings(action="error"):  # A misspelt option only warns.
                transform = kind(**options)
        except (ValueError, TypeError, UserWarning) as error:
            raise InputError(f"augmentation {name}: {error}") from error
        transforms.append((transform, transform.p))
    return transforms


_PIXEL_TRANSFORMS = (albumentations.ImageOnlyTransform, albumentations.Erasing)
