"""Tiny datasets in the published layouts.

Every builder returns its root. Frame `n` is the flat grey `shade(n)` with a white patch at
`box(n)`, so that a test can tell whether labels and frames were paired rightly.
"""

import json

import cv2
import numpy as np

from skimtrack.video_writer import VideoWriter

SIZE = 64, 48
FRAMES = 6


def box(n):
    return [4 + n % 20, 6 + n % 7, 20, 12 + n % 3]


def boxes(count=FRAMES, first=0):
    return np.array([box(n) for n in range(first, first + count)], float)


def shade(n):
    return 20 + n % 16 * 10


def picture(n, size=SIZE):
    image = np.full((size[1], size[0], 3), shade(n), np.uint8)
    x, y, w, h = box(n)
    image[y : y + h, x : x + w] = 255
    return image


def frame_numbers(frames):
    """Recover `n`, modulo 16, from each picture."""
    return [round((np.median(frame) - 20) / 10) for frame in frames]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_image(path, image):
    return write(path, cv2.imencode(path.suffix, image)[1].tobytes())


def write_frames(folder, count=FRAMES, pattern="{:08d}.jpg", first=1):
    for n in range(count):
        write_image(folder / pattern.format(n + first), picture(n))
    return folder


def write_video(path, count=FRAMES):
    with VideoWriter(path, 25) as video:
        for n in range(count):
            video.write(picture(n))
    return path


def text(rows, delimiter=","):
    return "".join(delimiter.join(f"{value:g}" for value in row) + "\n" for row in rows)


def one_based(rows):
    return np.add(rows, [1, 1, 0, 0])


def own_videos(root, names=("a", "b", "c"), count=FRAMES):
    for name in names:
        write_frames(root / name, count)
        write(root / f"{name}.txt", text(boxes(count)))
    return root


def otb(root):
    """`Jogging` has two targets, `Human4` an empty first file, `Football1` unlabelled frames."""
    for name, count in {
        "Bolt": FRAMES,
        "Jogging": FRAMES,
        "Human4": FRAMES,
        "Football1": 81,
    }.items():
        write_frames(root / name / "img", count, "{:04d}.jpg")
    write(root / "Bolt/groundtruth_rect.txt", text(one_based(boxes()), "\t"))
    write(root / "Football1/groundtruth_rect.txt", text(one_based(boxes(74)), " "))
    for name, first in ("Jogging", text(one_based(boxes(first=3)))), ("Human4", ""):
        write(root / name / "groundtruth_rect.1.txt", first)
        write(root / name / "groundtruth_rect.2.txt", text(one_based(boxes())))
    return root


def vot(root):
    """`diamond` is a square of side 10 * sqrt(2) around (30, 20), standing on a corner."""
    write(root / "list.txt", "diamond\n")
    write_frames(root / "diamond")
    write(root / "diamond/groundtruth.txt", text([[30, 10, 40, 20, 30, 30, 20, 20]] * FRAMES))
    write(root / "diamond/occlusion.tag", "0\n1\n1\n")
    return root


def vot_lt(root):
    write(root / "list.txt", "gone\n")
    write_frames(root / "gone/color")
    write(root / "gone/sequence", "channels.color=color/%08d.jpg\nformat=default\nfps=30\n")
    write(root / "gone/groundtruth.txt", text([*boxes(2), [np.nan] * 4, *boxes(3, first=3)]))
    return root


def got10k(root):
    """Frame 2 is flagged absent."""
    for split, count in ("train", 2), ("val", 1), ("test", 1):
        names = [f"GOT-10k_{split.title()}_{number + 1:06d}" for number in range(count)]
        write(root / split / "list.txt", "\n".join(names))
        for name in names:
            folder = write_frames(root / split / name)
            write(folder / "groundtruth.txt", text(boxes(1 if split == "test" else FRAMES)))
            if split != "test":
                write(folder / "absence.label", "0\n0\n1\n0\n0\n0\n")
                write(folder / "cover.label", "8\n3\n0\n8\n8\n8\n")
                write(folder / "cut_by_image.label", "0\n" * FRAMES)
                write(folder / "meta_info.ini", "[METAINFO]\nurl: none\nobject_class: sea otter")
    return root


def lasot(root):
    """Frame 2 is occluded and frame 3 out of view. `kite-2` is in the test split."""
    write(root / "testing_set.txt", "kite-2\n")
    for name in "kite-1", "kite-2", "kite-3":
        folder = write_frames(root / "kite" / name / "img").parent
        write(folder / "groundtruth.txt", text(one_based(boxes())))
        write(folder / "full_occlusion.txt", "0,0,1,0,0,0")
        write(folder / "out_of_view.txt", "0,0,0,1,0,0")
        write(folder / "nlp.txt", "a white patch")
    return root


def trackingnet(root):
    for chunk, name in ("TRAIN_0", "x-Y_0"), ("TRAIN_1", "z_0"), ("TEST", "t_0"):
        write_frames(root / chunk / "frames" / name, 12, "{}.jpg", first=0)
        write(root / chunk / "anno" / f"{name}.txt", text(boxes(1 if chunk == "TEST" else 12)))
    return root


def uav123(root):
    """`car1` is labelled whole and in three parts, which share their end frames."""
    for flight in "car1", "car1_s":
        write_frames(root / "data_seq/UAV123" / flight, 10, "{:06d}.jpg")
    parts = {"car1_1": (4, 0), "car1_2": (3, 3), "car1_3": (5, 5), "car1_s": (10, 0)}
    for name, (count, first) in parts.items():
        write(root / f"anno/UAV123/{name}.txt", text(one_based(boxes(count, first))))
    write(root / "anno/UAV123/att/car1_1.txt", "1,0,0,0,0,0,0,0,0,0,0,1")
    write(root / "anno/UAV20L/car1.txt", text(one_based(boxes(9))) + "NaN,NaN,NaN,NaN\n")
    return root


def oxuva(root):
    """Tasks run from frame 1 to 8; the dev one is present in frame 4 and absent in frame 7."""

    def fractions(n):
        x, y, w, h = np.divide(box(n), SIZE * 2)
        return f"{x},{x + w},{y},{y + h}"

    for split, video in ("dev", "vid0000"), ("test", "vid0001"):
        write_frames(root / "images" / split / video, 10, "{:06d}.jpeg", first=0)
        write(root / f"tasks/{split}.csv", f"{video},obj0000,1,8,{fractions(1)}\n")
    rows = [f"1,present,{fractions(1)}", f"4,present,{fractions(4)}", "7,absent,0,0,0,0"]
    lines = [f"vid0000,obj0000,3,bear,false,unknown,{row}\n" for row in rows]
    write(root / "annotations/dev.csv", "".join(lines))
    return root


def coco(root, count=3, split="train2017", **changes):
    """`changes` replace fields of the first annotation."""
    images, annotations = [], []
    for n in range(count):
        write_image(root / split / f"{n}.jpg", picture(n))
        images.append({"id": n + 7, "file_name": f"{n}.jpg", "width": SIZE[0], "height": SIZE[1]})
        annotations.append({"id": n, "image_id": n + 7, "category_id": 5, "bbox": box(n)})
    annotations[0] |= changes
    data = {"images": images, "annotations": annotations, "categories": [{"id": 5, "name": "tile"}]}
    write(root / f"annotations/instances_{split}.json", json.dumps(data))
    return root
