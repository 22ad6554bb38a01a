"""One limit for the libraries that would each start a thread per core."""

import os

import cv2
from threadpoolctl import threadpool_limits

from skimtrack.errors import InputError


def limit_threads(threads: int | None) -> None:
    """Limit OpenCV and BLAS in the whole process; None leaves them as they are.

    onnxruntime keeps its threads per session, so `Bundle` takes the same number.
    """
    if threads is None:
        return
    if threads < 1:
        raise InputError(f"threads must be at least 1, got {threads}")
    cv2.setNumThreads(threads)
    threadpool_limits(threads)
    # Where SciPy is installed, numba loads its copy of OpenBLAS when the first kernel runs.
    os.environ["OPENBLAS_NUM_THREADS"] = str(threads)
