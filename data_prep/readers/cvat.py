"""CVAT's exports, zipped or not, and the videos or images that they label."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath, PureWindowsPath

from data_prep.archives import member_names, open_archive, read_member
from data_prep.digests import digest
from data_prep.footage import Footage, ImageFiles, ZippedImages, numbered_images, open_footage
from data_prep.labels.cvat import Task, read_tasks
from data_prep.labels.marks import Mark, tracks_of
from data_prep.labels.xml_files import XmlFile
from data_prep.loading import failing
from data_prep.readers.folders import children, inside, is_footage, name_of
from data_prep.recordings import Entry, Recording
from skimtrack.errors import InputError
from skimtrack.images import list_images

XML_NAME = "annotations.xml"


@dataclass
class Found:
    videos: list[Entry] = field(default_factory=list)
    stills: list[Entry] = field(default_factory=list)


@dataclass(frozen=True)
class Pictures:
    """Images by their names under `home`, which is a folder or a zip file."""

    home: Path
    names: list[str]

    @cached_property
    def by_stem(self) -> dict[str, list[PurePosixPath]]:
        stems = defaultdict(list)
        for path in map(PurePosixPath, self.names):
            stems[path.stem].append(path)
        return stems

    def footage(self, names: list[str]) -> Footage:
        if self.home.is_dir():
            return ImageFiles([self.home / name for name in names])
        return ZippedImages(self.home, names)

    def files(self, names: list[str]) -> tuple[Path, ...]:
        return tuple(self.home / name for name in names) if self.home.is_dir() else (self.home,)


def find_entries(root: Path) -> Found:
    """Read the export at `root`, or those in it."""
    found = Found()
    for path in [root / XML_NAME] if (root / XML_NAME).is_file() else children(root) or [root]:
        export = path / XML_NAME if path.is_dir() else path
        if export.suffix.lower() in (".xml", ".zip") and export.is_file():
            try:
                _add_export(export, root if root.is_dir() else root.parent, found)
            except InputError as error:
                found.videos.append(failing(_export_name(export), error))
    return found


def _export_name(export: Path) -> str:
    return name_of(export.parent if export.name == XML_NAME else export)


def _add_export(export: Path, folder: Path, found: Found) -> None:
    if export.suffix.lower() == ".zip":
        names = member_names(export)
        members = [name for name in names if PurePosixPath(name).name == XML_NAME]
        if any(name.endswith("gt/gt.txt") for name in names):
            raise InputError(f"{export}: holds MOT labels; unzip it beside its video")
        if not members:
            return
        with open_archive(export) as archive:
            data = read_member(archive, members[0])
        file, pictures = (
            XmlFile(export / members[0], data),
            Pictures(export, numbered_images(names)),
        )
    else:
        file, home = XmlFile.read(export), export.parent / "images"
        names = [path.relative_to(home).as_posix() for path in home.rglob("[!.]*")]
        pictures = Pictures(home, numbered_images(names))
    if file.root.tag != "annotations":
        return

    tasks = read_tasks(file)
    for task in tasks:
        beside = _footage_beside(task, export, folder, len(tasks) == 1, bool(pictures.names))
        name = _export_name(export)
        if beside:
            name = name_of(beside)
        elif len(tasks) > 1:
            name = task.name or f"{name}-{task.offset}"
        try:
            _add_task(name, task, export, beside, pictures, found)
        except InputError as error:
            found.videos.append(failing(name, error))


def _footage_beside(
    task: Task, export: Path, folder: Path, is_only_task: bool, has_images: bool
) -> Path | None:
    """Find a task's video, or folder of frames, beside the export or the export's folder."""
    near = [path for place in sorted({export.parent, folder}) for path in children(place)]
    near = [path for path in near if path.name != "images"]
    above = children(export.resolve().parent.parent) if export.name == XML_NAME else []
    # Names from the file are only compared with those that are here, so they cannot lead elsewhere.
    wanted = [PureWindowsPath(task.source).stem, task.name, PureWindowsPath(task.name).stem]
    for name in [_export_name(export), *wanted] if is_only_task else wanted:
        for paths in near, above:
            if matches := [p for p in paths if name in (p.stem, p.name) and is_footage(p)]:
                return min(matches, key=Path.is_dir)
    candidates = list(filter(is_footage, near)) if is_only_task and not has_images else []
    return candidates[0] if len(candidates) == 1 else None


def _add_task(
    name: str, task: Task, export: Path, beside: Path | None, pictures: Pictures, found: Found
) -> None:
    if task.error:
        raise task.error
    is_video = task.is_video or beside is not None
    if beside and beside.is_dir() and task.images and not task.is_video:
        # Images go by name, since CVAT may have sorted them in another order.
        pictures = Pictures(beside, [path.name for path in list_images(beside)])
        beside, is_video = None, task.is_linked
    if not beside and not pictures.names:
        raise InputError(
            f"{export}: found no frames for {task.source or task.name or name}; put that video "
            "beside the export, or export with images"
        )
    if is_video:
        found.videos.append(_video_entry(name, task, export, beside, pictures))
    else:
        found.stills += _still_entries(name, task, export, pictures)


def _video_entry(
    name: str, task: Task, export: Path, video: Path | None, pictures: Pictures
) -> Entry:
    if not task.is_linked:
        raise InputError(
            f"{export}: {name} has several boxes of one label in a frame, and this form does not "
            'say which is which; export it as "CVAT for video"'
        )
    size = task.size or next((size for _, size in task.images.values()), None)
    marks = task.marks
    source: Path | Footage
    files: tuple[Path, ...]
    if video:
        source, files = video, (video,)
    else:
        names = _frame_names(task, export, pictures)
        positions = {frame: position for position, frame in enumerate(names)}
        marks = [replace(m, frame=positions[m.frame]) for m in marks if m.frame in positions]
        source, files = pictures.footage(list(names.values())), pictures.files(list(names.values()))
    # In the image form, a frame without any box may not have been looked at.
    reviewed = sorted({mark.frame for mark in marks}) if task.images else []
    load = partial(_load, name, source, marks, reviewed, size)
    return Entry(name, load, files, _split(task), _digest(marks, size, bool(task.images)))


def _frame_names(task: Task, export: Path, pictures: Pictures) -> dict[int, str]:
    """Match a task's frames to the images in its export."""
    if task.images:
        frame_of = {
            _picture(task, name, export, pictures): frame
            for frame, (name, _) in task.images.items()
        }
        return {frame_of[name]: name for name in numbered_images(frame_of)}
    names = [n for n in pictures.names if task.subset in PurePosixPath(n).parts] or pictures.names
    matches = [re.fullmatch(r"frame_(\d+)", PurePosixPath(name).stem) for name in names]
    if all(matches):
        numbered = {int(m[1]) - task.offset: n for m, n in zip(matches, names, strict=True) if m}
        frames = {frame: name for frame, name in numbered.items() if frame in task.frames}
    elif len(names) == len(task.frames):
        frames = dict(zip(task.frames, names, strict=True))
    else:
        raise InputError(f"{export}: {len(names)} images for a task of {len(task.frames)} frames")
    if not frames:
        raise InputError(f"{export}: has no images of task {task.name}")
    return frames


def _picture(task: Task, name: str, export: Path, pictures: Pictures) -> str:
    """Find an image, whose name in the XML may lack its suffix and the subset's folder."""
    relative = inside(pictures.home, name, export).relative_to(pictures.home)
    matches = pictures.by_stem.get(relative.name, []) + pictures.by_stem.get(relative.stem, [])
    if not matches:
        raise InputError(f"{export}: the image {name} is missing")

    def fit(path: PurePosixPath) -> tuple[bool, ...]:
        in_folder = path.with_name(relative.name).parts[-len(relative.parts) :] == relative.parts
        return in_folder, task.subset in path.parts, path.name == relative.name

    return str(max(matches, key=fit))


def _still_entries(prefix: str, task: Task, export: Path, pictures: Pictures) -> list[Entry]:
    boxes: dict[int, list[Mark]] = {frame: [] for frame in task.images}
    for mark in task.marks:
        boxes[mark.frame].append(replace(mark, frame=0, target=str(len(boxes[mark.frame]))))
    entries = []
    for frame, (image, size) in task.images.items():
        name, names = f"{prefix}/{image}", [_picture(task, image, export, pictures)]
        load = partial(_load, name, pictures.footage(names), boxes[frame], [0], size)
        content = _digest(boxes[frame], size)
        entries.append(Entry(name, load, pictures.files(names), _split(task), content))
    return entries


def _split(task: Task) -> str | None:
    return next((split for split in ("val", "test") if task.subset.lower().startswith(split)), None)


def _digest(marks: list[Mark], *more: object) -> str:
    """Leave out line numbers, so that a change to one task of a project redoes only that one."""
    return digest(more, *(replace(mark, place="") for mark in marks))


def _load(
    name: str,
    source: Path | Footage,
    marks: list[Mark],
    reviewed: list[int],
    size: tuple[int, int] | None,
) -> Recording:
    footage = open_footage(source) if isinstance(source, Path) else source
    return Recording(name, footage, tracks_of(name, marks, len(footage), reviewed), size)
