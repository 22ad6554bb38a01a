"""What a store holds and what was left out of it, in words."""

import numpy as np

from data_prep.store import Store

HEADINGS = "dataset format videos stills validating frames tracks boxes absent outlines".split()  # noqa: SIM905


def summarise(store: Store) -> str:
    lengths = np.diff(store.sequence_start)
    track_dataset = store.sequence_dataset[store.track_sequence]
    box_dataset = np.repeat(track_dataset, np.diff(store.track_start))
    label_dataset = np.repeat(track_dataset, lengths[store.track_sequence])

    table = [HEADINGS]
    for number, names in enumerate(zip(store.datasets, store.dataset_formats, strict=True)):
        own, boxes = store.sequence_dataset == number, box_dataset == number
        counts = [
            store.sequence_is_video[own].sum(),
            (~store.sequence_is_video[own]).sum(),
            store.sequence_is_val[own].sum(),
            lengths[own].sum(),
            (track_dataset == number).sum(),
            boxes.sum(),
            store.track_labelled[label_dataset == number].sum() - boxes.sum(),
            store.box_has_mask[boxes].sum(),
        ]
        table.append([*names, *(f"{count:,}" for count in counts)])

    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [
        "  ".join(f"{cell:{'<' if i < 2 else '>'}{widths[i]}}" for i, cell in enumerate(row))
        for row in table
    ]
    lines += store.header["notes"]
    lines += [
        f"skipped in {skip['dataset']}: {skip['name']}: " + skip["reason"].replace("\n", "\n  ")
        for skip in store.header["skipped"]
    ]
    # A file name need not be valid Unicode, and must not stop the summary from being printed.
    return "\n".join(lines).encode(errors="backslashreplace").decode()
