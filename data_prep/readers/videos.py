"""Own videos or folders of frames, with labels in text, MOT's form or CVAT's."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from data_prep.footage import open_footage
from data_prep.labels.own import MOT_CLASSES_NAME, MOT_NAME, read_own
from data_prep.labels.tables import Table
from data_prep.loading import NothingLabelled, failing
from data_prep.outlines import mask_file
from data_prep.readers import cvat
from data_prep.readers.folders import children, holding, is_footage, is_video, name_of
from data_prep.recordings import Dataset, Entry, Recording
from skimtrack.errors import InputError
from skimtrack.images import list_images

LABEL_SUFFIXES = (".txt", ".csv", ".tsv")


def find(root: Path) -> list[Dataset]:
    """`root` is a folder of labelled videos, or one of them, or its labels."""
    exported = cvat.find_entries(root)
    entries = exported.videos + _mot_entries(root)
    taken = {entry.name for entry in entries} | {name_of(p) for e in entries for p in e.files[:1]}
    if root.is_dir() and not (is_footage(root) and _is_labelled(root)):
        entries += _text_entries(children(root), taken, has_others=bool(entries))
    elif not entries and not exported.stills:
        entries = _entries_named_as(root)
    name = name_of(root)
    stills = Dataset(f"{name}-stills", "cvat", exported.stills, is_video=False)
    return [Dataset(name, "videos", sorted(entries, key=lambda entry: entry.name)), stills]


def _namesakes(path: Path) -> list[Path]:
    name = name_of(path)
    folder = path.resolve().parent if path.name in ("", "..") else path.parent
    return [other for other in children(folder) if name_of(other) == name]


def _is_labelled(footage: Path) -> bool:
    return any(path.suffix.lower() in (*LABEL_SUFFIXES, ".xml") for path in _namesakes(footage))


def _entries_named_as(path: Path) -> list[Entry]:
    """The file that was named settles which of several videos or label files is meant."""
    namesakes = _namesakes(path)
    if path.is_file():
        is_labels = path.suffix.lower() in LABEL_SUFFIXES
        namesakes = [p for p in namesakes if (p.suffix.lower() in LABEL_SUFFIXES) != is_labels]
        namesakes.append(path)
    exported = [entry for other in namesakes for entry in cvat.find_entries(other).videos]
    return _text_entries(namesakes, set(), has_others=False) or exported


def _text_entries(paths: list[Path], taken: set[str], has_others: bool) -> list[Entry]:
    """Pair footage with text labels by name. Leftovers are reported only if some pair is found."""
    footage, labels = defaultdict(list), defaultdict(list)
    for path in paths:
        if path.suffix.lower() in LABEL_SUFFIXES and path.is_file():
            labels[path.stem].append(path)
        elif is_footage(path):
            footage[name_of(path)].append(path)
    if not has_others and not footage.keys() & labels.keys():
        return []

    entries = []
    for name in sorted(footage.keys() | labels.keys()):
        sources, files = footage[name], labels[name]
        if sources and files:
            if len(sources) > 1 or len(files) > 1:
                rivals = " and ".join(map(str, sources if len(sources) > 1 else files))
                entries.append(failing(name, InputError(f"{rivals}: keep one, or rename one")))
            else:
                entries.append(_entry(name, sources[0], files[0]))
        elif name in taken or name in ("images", "img1", "gt"):
            continue
        elif sources:
            entries.append(failing(name, NothingLabelled("no label file of the same name")))
        elif _holds_numbers(files[0]):
            entries.append(failing(name, InputError(f"{files[0]}: there is no video {name}")))
    return entries


def _holds_numbers(path: Path) -> bool:
    """Tell labels from notes."""
    try:
        return any(row.is_numeric and len(row.cells) >= 4 for row in Table(path).rows[:5])
    except InputError:
        return False


def _mot_entries(root: Path) -> list[Entry]:
    folders = holding(root, f"gt/{MOT_NAME}", depth=2) or holding(root, MOT_NAME)
    entries = []
    for folder in folders:
        labels = folder / MOT_NAME if (folder / MOT_NAME).is_file() else folder / "gt" / MOT_NAME
        sources = [folder / "img1"] if is_footage(folder / "img1") else []
        sources = sources or [path for path in children(folder) if is_video(path)]
        sources = sources or [path for path in _namesakes(folder) if is_footage(path)]
        name = name_of(folder)
        if len(sources) != 1:
            cause = f"{labels}: needs img1/ or one video in {folder}, and found {len(sources)}"
            entries.append(failing(name, InputError(cause)))
            continue
        split = next((s for s in ("val", "test") if s == folder.parent.name != root.name), None)
        entries.append(_entry(name, sources[0], labels, split))
    return entries


def _entry(name: str, source: Path, labels: Path, split: str | None = None) -> Entry:
    files = source, labels, labels.with_name(f"{name}.masks")
    class_list = [labels.with_name(MOT_CLASSES_NAME)] if labels.name == MOT_NAME else []
    return Entry(name, partial(_load, name, *files), (*files, *class_list), split)


def _load(name: str, source: Path, labels: Path, masks: Path) -> Recording:
    footage = open_footage(source)
    tracks = read_own(labels, name, len(footage))
    if masks.is_dir():
        paths = list_images(masks)
        if len(paths) != len(footage):
            raise InputError(f"{masks}: {name} has {len(footage)} frames but {len(paths)} masks")
        if len(tracks) != 1:
            raise InputError(f"{masks}: masks outline one object, but {name} has {len(tracks)}")
        tracks[0].outlines = {frame: partial(mask_file, path) for frame, path in enumerate(paths)}
    return Recording(name, footage, tracks)
