"""Defaults that fit the machine: precision, and cores shared between loading and learning."""

import ctypes
import platform

import cv2
import torch

from data_prep.parallel import available_cores


def default_precision() -> str:
    if torch.cuda.is_available():
        return "bf16-mixed" if torch.cuda.is_bf16_supported(False) else "16-mixed"
    return "bf16-mixed" if torch.cpu._is_avx512_bf16_supported() else "32-true"


def default_workers() -> int:
    if gpus := torch.cuda.device_count():
        return min(12, max(1, available_cores() // gpus - 1))
    # Making a sample costs about half as much as learning from it.
    return min(8, (available_cores() + 1) // 3)


def share_cores(workers: int, processes: int) -> None:
    """Leave each loader worker a core, and keep OpenCV from starting threads of its own."""
    torch.set_num_threads(
        max(1, min(torch.get_num_threads(), available_cores() // processes - workers))
    )
    cv2.setNumThreads(1)


def keep_freed_memory() -> None:
    """Stop glibc from returning each step's tensors to the system, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**30)
        libc.mallopt(mmap_threshold, 2**25)
