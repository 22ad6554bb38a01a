"""One video: who swims where, and how much of each creature the camera sees."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from data_prep.demo.creatures import SIDE, SPECIES, Creature, Look
from data_prep.demo.paint import overlay
from data_prep.demo.reef import backdrop, pillar

CAMERA_TRAVEL = 0.15
FRAMES_FOR_AN_EXIT = 30
# Shares of a creature that must show for it to count as present, and as not occluded.
PRESENT_SHARE = 0.3
UNOCCLUDED_SHARE = 0.85


@dataclass(frozen=True)
class Sighting:
    """The visible part of a creature. `box` is x, y, w, h, or None when it counts as absent."""

    species: str
    mask: np.ndarray
    box: tuple[int, int, int, int] | None
    is_occluded: bool


def render(
    seed: int, number: int, frames: int, size: tuple[int, int]
) -> Iterator[tuple[np.ndarray, list[Sighting]]]:
    """Yield each BGR frame of scene `number`, with its target and a creature of another species.

    Two look-alikes swim there too. In about two scenes of three the target leaves and comes back.
    """
    rng = np.random.default_rng([seed, number])
    width, height = size
    travel = np.array(size) * CAMERA_TRAVEL
    scenery = backdrop(rng, (int(width + 2 * travel[0]) + 1, int(height + 2 * travel[1]) + 1))
    camera = np.column_stack([_wander(rng, frames, 0.03), _wander(rng, frames, 0.02)]) * travel

    look = Look.draw(rng, SPECIES[number % len(SPECIES)])
    looks = [look.relative(rng), look.relative(rng)]
    looks += [Look.draw(rng, SPECIES[(number + 1) % len(SPECIES)]), look]
    creatures = [Creature(rng, each) for each in looks]
    paths = [_path(rng, frames) for _ in creatures]
    if frames >= FRAMES_FOR_AN_EXIT and rng.random() < 2 / 3:
        _leave_and_return(rng, paths[-1])
    extent = min(size) * rng.uniform(0.24, 0.36)
    poses = [_matrices(rng, path * size, extent) for path in paths]

    rock = pillar(rng, (int(extent * 1.1), int(height * 1.1)))
    # The pillar starts away from the target, whose first frame must show it whole.
    rock_x = (paths[-1][0, 0] + (0.4 if paths[-1][0, 0] < 0.5 else -0.4)) * width - extent / 2

    for frame in range(frames):
        pan = np.column_stack([np.eye(2), -travel - camera[frame]])
        image = cv2.warpAffine(scenery, pan, size, borderMode=cv2.BORDER_REFLECT)
        sprites = [creature.pose(frame) for creature in creatures]
        masks = [overlay(image, s, pose[frame]) for s, pose in zip(sprites, poses, strict=True)]
        shift = rock_x - 1.3 * (camera[frame, 0] - camera[0, 0])
        hidden = overlay(image, rock, np.array([[1, 0, shift], [0, 1, -0.05 * height]]))

        sightings = []
        for i in -1, -2:
            area = np.count_nonzero(sprites[i][..., 3] > 127) * np.linalg.det(
                poses[i][frame, :, :2]
            )
            sightings.append(_sighting(creatures[i].species, masks[i] & ~hidden, abs(area)))
            hidden |= masks[i]
        yield image, sightings


def _sighting(species: str, visible: np.ndarray, whole_area: float) -> Sighting:
    share = int(np.count_nonzero(visible)) / whole_area
    mask = visible.astype(np.uint8) * (255 if share >= PRESENT_SHARE else 0)
    box = cv2.boundingRect(mask) if share >= PRESENT_SHARE else None
    return Sighting(species, mask, box, share < UNOCCLUDED_SHARE)


def _wander(rng: np.random.Generator, frames: int, pace: float) -> np.ndarray:
    """Return a smooth curve between -1 and 1; `pace` is in radians a frame."""
    rates = pace * rng.uniform([0.7, 1.8], [1.3, 2.8])
    return np.sin(np.outer(np.arange(frames), rates) + rng.uniform(0, 2 * np.pi, 2)) @ [0.75, 0.25]


def _path(rng: np.random.Generator, frames: int) -> np.ndarray:
    """Return a creature's centres, as shares of the frame's width and height."""
    swing = np.column_stack([_wander(rng, frames, 0.035), _wander(rng, frames, 0.04)])
    return 0.5 + swing * (0.36, 0.3)


def _leave_and_return(rng: np.random.Generator, path: np.ndarray) -> None:
    """Lead a path out through the nearer side, and later back in through the other."""
    time = np.linspace(0, 1, len(path))
    middle = rng.uniform(0.45, 0.6)
    away = np.clip((0.25 - np.abs(time - middle)) / 0.2, 0, 1)
    side = 1 if path[int(middle * len(path)), 0] > 0.5 else -1
    outside = 0.5 + 0.75 * np.where(time < middle, side, -side)
    path[:, 0] += (outside - path[:, 0]) * (1 - np.cos(np.pi * away)) / 2


def _matrices(rng: np.random.Generator, centres: np.ndarray, extent: float) -> np.ndarray:
    """Return a 2x3 map from sprite to frame for each centre, with some roll and zoom."""
    frames = len(centres)
    zoom = extent / SIDE * np.exp(0.25 * _wander(rng, frames, 0.03))
    angle = 0.45 * _wander(rng, frames, 0.05)
    cos, sin = zoom * np.cos(angle), zoom * np.sin(angle)
    facing = 1 if centres[frames // 5, 0] >= centres[0, 0] else -1
    linear = np.array([[facing * cos, -sin], [facing * sin, cos]]).transpose(2, 0, 1)
    return np.dstack([linear, centres - linear.sum(axis=2) * SIDE / 2])
