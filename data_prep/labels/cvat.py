"""CVAT's XML, "for video" and "for images", from a job, a task or a project."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from xml.etree.ElementTree import Element

import numpy as np

from data_prep.labels.marks import Mark
from data_prep.labels.regions import upright
from data_prep.labels.xml_files import XmlFile
from data_prep.loading import Problems
from skimtrack.errors import InputError

MAX_FRAME = 1_000_000
SHAPES = ("box", "polygon")
ABSENT = (np.nan,) * 4


@dataclass
class Task:
    """One video or set of images. Frames are numbered as in its video, whatever its start or step.

    `offset` is what a project adds to those numbers. `images` has the name and size of each frame
    in the image form, where `is_linked` says whether boxes could be joined into tracks.
    """

    name: str
    source: str
    subset: str
    is_video: bool
    size: tuple[int, int] | None
    frames: range
    offset: int = 0
    marks: list[Mark] = field(default_factory=list)
    images: dict[int, tuple[str, tuple[int, int]]] = field(default_factory=dict)
    is_linked: bool = True
    error: InputError | None = None


def read_tasks(file: XmlFile) -> list[Task]:
    """Return the file's tasks. A mistake in one is kept as its `error`, so the rest can be used."""
    root = file.root
    described = root.findall("meta/project/tasks/task") or [
        next((e for e in root.iterfind("meta/*") if e.tag in ("task", "job")), Element("task"))
    ]
    content = defaultdict(list)
    for element in root:
        if element.tag in ("track", "image"):
            content[element.get("task_id") if len(described) > 1 else None].append(element)

    tasks = []
    offsets: Counter[str] = Counter()
    for description in described:
        task = _described(file, description)
        elements = content.pop(file.text(description, "id") if len(described) > 1 else None, [])
        # A project numbers its frames on through the tasks of each subset.
        task.offset = offsets[task.subset]
        offsets[task.subset] += task.frames.start + task.frames.step * len(task.frames)
        try:
            _fill(task, file, elements)
        except InputError as error:
            task.error = error
        tasks.append(task)
    for elements in content.values():
        raise file.error(elements[0], "its task_id is none of the project's tasks")
    return tasks


def _described(file: XmlFile, element: Element) -> Task:
    meta = file.root.find("meta")
    holders = [element] if meta is None else [element, meta]
    sizes = [size for holder in holders for size in holder.findall("original_size")]
    step = re.search(r"step\s*=\s*([1-9]\d{0,8})", file.text(element, "frame_filter", ""))
    stop = min(file.integer(element, "stop_frame", MAX_FRAME), MAX_FRAME) + 1
    start = max(file.integer(element, "start_frame", 0), 0)
    return Task(
        name=file.text(element, "name", ""),
        source=file.text(element, "source", "") or file.text(holders[-1], "source", ""),
        subset=file.text(element, "subset", ""),
        is_video=file.text(element, "mode", "") == "interpolation",
        size=_size(file, sizes[0]) if sizes else None,
        frames=range(start, stop, int(step[1]) if step else 1),
    )


def _size(file: XmlFile, element: Element) -> tuple[int, int]:
    return file.integer(element, "width"), file.integer(element, "height")


def _fill(task: Task, file: XmlFile, elements: list[Element]) -> None:
    tracks = [element for element in elements if element.tag == "track"]
    images = [element for element in elements if element.tag == "image"]
    numbers = [file.integer(image, "id") for image in images]
    numbers += [file.integer(s, "frame") for track in tracks for s in _shapes(track)]
    if min(numbers, default=task.offset) < task.offset:
        task.offset = 0

    def frame_of(element: Element, name: str) -> int:
        frame = file.integer(element, name) - task.offset
        if frame not in task.frames:
            start, stop, step = task.frames.start, task.frames.stop - 1, task.frames.step
            raise file.error(element, f"frame {frame} is not in {start} to {stop}, step {step}")
        return frame

    with Problems() as problems:
        for track in tracks:
            task.is_video = True
            keys = []
            for shape in _shapes(track):
                with problems.collect():
                    mark = _mark(
                        file, shape, track, file.text(track, "id"), frame_of(shape, "frame")
                    )
                    keys.append((mark, file.integer(shape, "outside", 0) == 1))
            task.marks += _interpolated(sorted(keys, key=lambda key: key[0].frame), task.frames)
        for image in images:
            with problems.collect():
                frame = frame_of(image, "id")
                task.images[frame] = file.text(image, "name"), _size(file, image)
                task.marks += [_mark(file, s, s, _identity(file, s), frame) for s in _shapes(image)]
    task.is_linked = not images or len({(m.target, m.frame) for m in task.marks}) == len(task.marks)


def _shapes(parent: Element) -> list[Element]:
    return [child for child in parent if child.tag in SHAPES]


def _identity(file: XmlFile, shape: Element) -> str:
    """The image form has no tracks, so an object is known by its label and any id it was given."""
    given = shape.get("track_id") or shape.findtext("attribute[@name='track_id']") or ""
    return f"{file.text(shape, 'label')}{given.strip()}"


def _mark(file: XmlFile, shape: Element, owner: Element, target: str, frame: int) -> Mark:
    outline = []
    if shape.tag == "polygon":
        points = _points(file, shape)
        box = [*points.min(axis=0), *np.ptp(points, axis=0)]
        outline = points.tolist()
    else:
        left, top, right, bottom = (file.number(shape, n) for n in ("xtl", "ytl", "xbr", "ybr"))
        box = [left, top, right - left, bottom - top]
        if min(box[2:]) < 0:
            raise file.error(shape, "the box's corners are swapped")
        if angle := np.radians(file.number(shape, "rotation", 0)):
            turn = [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
            spokes = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * box[2:] @ turn
            box = upright(((spokes + (left + right, top + bottom)) / 2).ravel().tolist())  # noqa: RUF005
    is_occluded = file.integer(shape, "occluded", 0) == 1
    label = file.text(owner, "label", "object")
    return Mark(file.place(shape), target, frame, box, label, is_occluded, outline)


def _points(file: XmlFile, shape: Element) -> np.ndarray:
    pairs = [pair.split(",") for pair in file.text(shape, "points").split(";")]
    try:
        return np.asarray_chkfinite([(float(x), float(y)) for x, y in pairs])
    except ValueError:
        raise file.error(shape, "points must be numbers, as in x,y;x,y") from None


def _interpolated(keys: list[tuple[Mark, bool]], frames: range) -> Iterator[Mark]:
    """Fill in between (mark, is outside) pairs as CVAT shows it. Outside lasts until the next."""
    for (mark, is_outside), (following, _) in pairwise([*keys, *keys[-1:]]):
        is_last = following is mark
        stop = (
            frames.stop if is_last and is_outside and frames.stop <= MAX_FRAME else following.frame
        )
        yield replace(mark, box=ABSENT, outline=()) if is_outside else mark
        for frame in range(mark.frame + frames.step, stop, frames.step):
            if is_outside:
                box = ABSENT
            else:
                share = (frame - mark.frame) / (following.frame - mark.frame)
                box = tuple(np.average([mark.box, following.box], 0, [1 - share, share]))
            yield replace(mark, frame=frame, box=box, outline=())
