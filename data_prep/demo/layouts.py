"""Saving generated scenes in the layouts that the readers know."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element, ElementTree, SubElement

import cv2
import numpy as np
from tqdm import trange

from data_prep.demo.scene import Sighting, render
from skimtrack.errors import InputError
from skimtrack.video_writer import VideoWriter

FPS = 25
RECIPE_NAME = ".generated"


def write_demo(
    folder: Path,
    *,
    videos: int = 24,
    frames: int = 120,
    size: tuple[int, int] = (480, 270),
    seed: int = 0,
) -> Path:
    """Write `NAME.mp4`, `NAME.txt` and `NAME.masks/` for each scene, unless they are there."""
    if size[0] % 2 or size[1] % 2:
        raise InputError(f"a video's sides must be even, not {size[0]}x{size[1]}")

    def write(draft: Path) -> None:
        for number in trange(videos, desc="generating videos", unit="video", delay=1):
            name = f"reef{seed}-{number:02d}"
            lines = []
            with VideoWriter(draft / f"{name}.mp4", FPS) as video:
                for frame, (image, (target, _)) in enumerate(render(seed, number, frames, size)):
                    video.write(image)
                    _save_image(draft / f"{name}.masks" / f"{frame:05d}.png", target.mask)
                    lines.append(",".join(map(str, target.box or ["nan"] * 4)) + "\n")
            (draft / f"{name}.txt").write_text("".join(lines))

    return _write_once(Path(folder), f"demo {videos} {frames} {tuple(size)} {seed}", write)


def write_ilsvrc(
    root: Path,
    *,
    videos: int = 6,
    frames: int = 30,
    stills: int = 12,
    size: tuple[int, int] = (320, 180),
    seed: int = 0,
) -> Path:
    """Write the same scenes as ImageNet VID and DET. The last quarter of each is `val`."""

    def split(number: int, count: int) -> str:
        return "val" if count > 1 and number >= count - max(1, count // 4) else "train"

    def write(draft: Path) -> None:
        for number in range(videos):
            side = split(number, videos)
            part = "ILSVRC2015_VID_train_0000" if side == "train" else ""
            video = Path("VID", side, part, f"ILSVRC2015_{side}_{number:08d}")
            for frame, shot in enumerate(render(seed, number, frames, size)):
                _save_annotated(draft, video / f"{frame:06d}", *shot)
        for number in range(stills):
            side = split(number, stills)
            part = "ILSVRC2014_train_0000" if side == "train" else ""
            still = Path("DET", side, part, f"ILSVRC2014_{side}_{number:08d}")
            _save_annotated(draft, still, *next(render(seed, videos + number, 1, size)))

    recipe = f"ilsvrc {videos} {frames} {stills} {tuple(size)} {seed}"
    return _write_once(Path(root), recipe, write)


def _write_once(folder: Path, recipe: str, write: Callable[[Path], None]) -> Path:
    """Have `write` fill a draft folder, which takes the place of `folder` when it is whole."""
    note = folder / RECIPE_NAME

    def is_written() -> bool:
        return note.is_file() and note.read_text() == recipe

    if is_written():
        return folder
    if any(folder.glob("*")):
        raise InputError(f"{folder}: already holds other files; choose another folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{folder.name}.partial-", dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        write(draft)
        (draft / RECIPE_NAME).write_text(recipe)
        try:
            draft.replace(folder)
        except OSError:
            # Another process may have written the same scenes meanwhile.
            if not is_written():
                raise
    return folder


def _save_image(path: Path, image: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def _save_annotated(root: Path, stem: Path, image: np.ndarray, sightings: list[Sighting]) -> None:
    def add(parent: Element, tag: str, **fields: object) -> Element:
        element = SubElement(parent, tag)
        for name, value in fields.items():
            SubElement(element, name).text = str(value)
        return element

    _save_image(root / "Data" / stem.with_suffix(".JPEG"), image)
    annotation = Element("annotation")
    add(annotation, "size", width=image.shape[1], height=image.shape[0])
    for number, seen in enumerate(sightings):
        if seen.box:
            x, y, w, h = seen.box
            tracking = {"trackid": number, "occluded": int(seen.is_occluded)}
            fields = tracking if stem.parts[0] == "VID" else {}
            element = add(annotation, "object", name=seen.species, **fields)
            add(element, "bndbox", xmin=x, ymin=y, xmax=x + w - 1, ymax=y + h - 1)
    path = root / "Annotations" / stem.with_suffix(".xml")
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree(annotation).write(path)
