"""Small datasets in the benchmarks' layouts, with made-up trackers' result files.

The official toolkits score the same files in `regenerate_references.py`, so this uses nothing of
ours, and the one random generator whose stream NumPy promises to keep.
"""

import cv2
import numpy as np

SIZE = (160, 120)


def save(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))


def as_lines(rows):
    return [",".join(f"{value:.2f}" for value in row) for row in rows]


def save_frames(folder, count, digits=8):
    folder.mkdir(parents=True, exist_ok=True)
    blank = cv2.imencode(".jpg", np.zeros(SIZE[::-1], np.uint8))[1].tobytes()
    for number in range(1, count + 1):
        (folder / f"{number:0{digits}d}.jpg").write_bytes(blank)


def wander(rng, count):
    """Return boxes that change size and now and then cross each edge of the frame."""
    waves = np.sin(np.arange(count)[:, None] / rng.uniform(6, 25, 4) + rng.uniform(-1, 1, 4))
    sizes = (34, 28) + 14 * waves[:, 2:]
    return np.hstack([np.array(SIZE) / 2 * (1 + 0.95 * waves[:, :2]) - sizes / 2, sizes])


def answers(rng, truth):
    """Return noisy boxes, a tenth of them far off."""
    boxes = truth + rng.normal(0, rng.uniform(1, 4), truth.shape)
    boxes[:, :2] += 45 * (rng.rand(len(truth), 1) < 0.1)
    return np.hstack([boxes[:, :2], np.maximum(boxes[:, 2:], 3)])


def gaps(rng, count):
    absent = np.zeros(count, bool)
    for start in rng.randint(5, count - 5, 2):
        absent[start : start + count // 8] = True
    return absent


def corners(rng, boxes):
    """Turn each box by its own angle; a fifth stay upright."""
    angles = rng.uniform(-0.8, 0.8, (len(boxes), 1)) * (rng.rand(len(boxes), 1) > 0.2)
    offsets = boxes[:, 2:3] / 2 * [-1, 1, 1, -1] + 1j * boxes[:, 3:] / 2 * [-1, -1, 1, 1]
    points = offsets * np.exp(1j * angles) + ((boxes[:, :2] + boxes[:, 2:] / 2) @ [[1], [1j]])
    return np.stack([points.real, points.imag], axis=2).reshape(-1, 8)


def write_otb(root, with_absence=False):
    """Whole numbers, as in OTB, put many overlaps and distances exactly on a threshold."""
    rng = np.random.RandomState(1)
    for name, count in (("Bolt", 60), ("Coke", 130), ("Jogging.1", 45), ("Jogging.2", 45)):
        video, _, target = name.partition(".")
        truth = wander(rng, count).round()
        boxes = answers(rng, truth).round(0 if name == "Coke" else 2)
        boxes[3::9] = truth[3::9]
        if with_absence:
            truth[gaps(rng, count)] = np.nan
        save_frames(root / "data" / video / "img", count, digits=4)
        labels = f"groundtruth_rect.{target}.txt" if target else "groundtruth_rect.txt"
        save(root / "data" / video / labels, as_lines(truth))
        save(root / "results/other" / f"{name}.txt", as_lines(boxes))


def write_got10k(root):
    rng = np.random.RandomState(2)
    names = [f"GOT-10k_Val_{number:06d}" for number in (1, 2, 3)]
    save(root / "data/val/list.txt", names)
    for name, count, repetitions in zip(names, (50, 110, 70), (3, 3, 1), strict=True):
        folder, truth, absent = root / "data/val" / name, wander(rng, count), gaps(rng, count)
        save_frames(folder, count)
        save(folder / "groundtruth.txt", as_lines(truth))
        save(folder / "absence.label", (absent & (np.arange(count) % 3 > 0)).astype(int))
        save(folder / "cover.label", np.where(absent, 0, rng.randint(1, 9, count)))
        save(folder / "cut_by_image.label", [0] * count)
        save(folder / "meta_info.ini", ["[METAINFO]", "object_class: fox", f"resolution: {SIZE}"])
        stem = root / "results/other" / name / name
        for number in range(1, repetitions + 1):
            save(stem.with_name(f"{name}_{number:03d}.txt"), as_lines(answers(rng, truth)))
        times = rng.uniform(0.01, 0.03, (count, repetitions))
        save(stem.with_name(f"{name}_time.txt"), as_lines(times))


def save_vot_sequence(root, name, regions):
    folder = root / "sequences" / name
    save_frames(folder / "color", len(regions))
    save(folder / "groundtruth.txt", as_lines(regions))
    save(folder / "sequence", ["channels.color=color/%08d.jpg", "format=default", "fps=30"])
    with (root / "sequences/list.txt").open("a") as listing:
        print(name, file=listing)


def write_vot(root, lengths=(420, 150, 60)):
    """`ants` has polygons, `bag` has both kinds and gets polygons, `crab` has absences."""
    rng = np.random.RandomState(3)
    for index, (name, count) in enumerate(zip(("ants", "bag", "crab"), lengths, strict=True)):
        truth = wander(rng, count)
        labels = corners(rng, truth) if index < 2 else truth.copy()
        if index == 1:
            labels = [*labels[:100], *truth[100:]]
        if index == 2:
            labels[gaps(rng, count)] = np.nan
        save_vot_sequence(root, name, labels)
        for number, failures in enumerate(([], [0.2, 0.7], [0.05, 0.55, 0.99]), 1):
            boxes = answers(rng, truth)
            lines = ["1", *as_lines(corners(rng, boxes) if index == 1 else boxes)[1:]]
            for frame in (int(share * count) for share in failures):
                lines[frame : frame + 6] = "200001"
            save(root / f"results/other/baseline/{name}/{name}_{number:03d}.txt", lines[:count])


def write_vot_long_term(root):
    """Confidences have ties and NaN; on `dog`, the tracker sometimes gives no box at all."""
    rng = np.random.RandomState(4)
    for name, count in (("bike", 260), ("cat", 90), ("dog", 140)):
        truth, absent = wander(rng, count), gaps(rng, count)
        boxes = answers(rng, truth)
        close = (np.abs(boxes - truth).max(axis=1) < 15) & ~absent
        confidences = (0.35 * close + rng.uniform(0, 0.6, count)).round(2)
        confidences[rng.rand(count) < 0.04] = np.nan
        if name == "dog":
            boxes[::5], boxes[1::5] = np.nan, 0
        truth[absent] = np.nan
        save_vot_sequence(root, name, truth)
        folder = root / "results/other/longterm" / name
        save(folder / f"{name}_001.txt", ["1", *as_lines(boxes)[1:]])
        save(folder / f"{name}_001_confidence.value", ["", *confidences[1:]])


CASES = {
    "otb": write_otb,
    "otb_with_absence": lambda root: write_otb(root, with_absence=True),
    "got10k": write_got10k,
    "vot": write_vot,
    "vot_short": lambda root: write_vot(root, (200, 150, 60)),
    "vot_long_term": write_vot_long_term,
}
