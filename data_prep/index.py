"""The store's index: the label arrays of all shards, joined, and the split."""

import json
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from data_prep.digests import digest
from data_prep.shards import COLUMNS, FORMAT_VERSION
from skimtrack.errors import InputError
from skimtrack.files import atomic_path

INDEX_NAME = "index.h5"
SHARD_FOLDER = "shards"


@dataclass(frozen=True)
class IndexedShard:
    """A shard's file, the number of its dataset, and the sequences in it that validate."""

    path: Path
    dataset: int
    is_video: bool
    validation: set[str]


def write_index(store: Path, shards: Sequence[IndexedShard], header: dict[str, Any]) -> None:
    """Write the index. `header` describes the datasets, and is kept as JSON."""
    parts: dict[str, list[np.ndarray]] = defaultdict(list)
    names: dict[str, list[str]] = defaultdict(list)
    contents = []
    totals = {"track_sequence": 0, "box_image": 0, "mask_box": 0}
    for number, shard in enumerate(shards):
        arrays, own_names, content = _read_shard(shard.path)
        contents.append(content)

        # These three refer to rows of other arrays, which the earlier shards push along.
        count = len(arrays["sequence_length"])
        rows = count, len(arrays["image_frame"]), len(arrays["boxes"])
        for name, added in zip(totals, rows, strict=True):
            arrays[name] += totals[name]
            totals[name] += added

        arrays["sequence_dataset"] = np.full(count, shard.dataset, np.int32)
        arrays["sequence_is_video"] = np.full(count, shard.is_video)
        arrays["sequence_is_val"] = np.array(
            [n in shard.validation for n in own_names["sequences"]]
        )
        arrays["image_shard"] = np.full(len(arrays["image_frame"]), number, np.int32)
        for name, array in arrays.items():
            parts[name].append(array)
        for kind, values in own_names.items():
            names[kind] += values

    index = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
    index["sequence_start"] = starts(index.pop("sequence_length"))
    index["track_start"] = starts(index.pop("track_length"))
    index["box_has_mask"] = np.zeros(len(index["boxes"]), bool)
    index["box_has_mask"][index["mask_box"]] = True
    index["shard_bytes"] = np.array([shard.path.stat().st_size for shard in shards])
    classes = sorted(set(names["classes"]))
    numbers = {name: number for number, name in enumerate(classes)}
    index["track_class"] = np.array([numbers[name] for name in names["classes"]], np.int32)
    header = header | {
        "classes": classes,
        "shards": [shard.path.name for shard in shards],
        "fingerprint": digest(contents, index["sequence_is_val"], index["sequence_dataset"]),
    }
    texts = {"header": header, "sequence_names": names["sequences"], "track_names": names["tracks"]}
    for name, value in texts.items():
        index[name] = np.frombuffer(json.dumps(value).encode(), np.uint8)

    with (
        atomic_path(store / INDEX_NAME) as partial,
        h5py.File(partial, "w", locking=False, alignment_interval=8) as file,
    ):
        file.attrs["version"], file.attrs["checksum"] = FORMAT_VERSION, checksum(index)
        for name, array in index.items():
            file[name] = array


def _read_shard(path: Path) -> tuple[dict[str, np.ndarray], dict[str, list[str]], str]:
    """Return a shard's arrays, with spans counted from the start of the file, names and digest."""
    try:
        with h5py.File(path, locking=False) as file:
            arrays = {name: file[name][()] for name in COLUMNS}
            for spans in arrays["image_span"], arrays["mask_span"]:
                spans[:, 0] += file["bytes"].id.get_offset()
            return arrays, json.loads(file.attrs["names"]), file.attrs["content"]
    except (OSError, KeyError) as error:
        raise damaged(path) from error


def checksum(arrays: Mapping[str, np.ndarray]) -> int:
    crc = 0
    for name in sorted(arrays):
        crc = zlib.crc32(np.ascontiguousarray(arrays[name]).data, crc)
    return crc


def damaged(path: Path) -> InputError:
    return InputError(f"{path}: is damaged; delete it and prepare the store again")


def starts(lengths: np.ndarray) -> np.ndarray:
    """Return where each of a run of ranges starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths)])
