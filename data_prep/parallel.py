"""Running jobs in worker processes, with progress."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor

import cv2
from tqdm import tqdm


def available_cores() -> int:
    return os.process_cpu_count() or 1


def run_jobs[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job], workers: int, label: str
) -> list[Result]:
    """Return the jobs' results in order."""

    def collect(results: Iterable[Result]) -> list[Result]:
        return list(tqdm(results, label, len(jobs), delay=1, mininterval=1))

    if min(workers, len(jobs)) <= 1:
        return collect(map(work, jobs))
    # The caller may have torch's threads running, which a fork would leave deadlocked.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(min(workers, len(jobs)), context, _start_worker)
    try:
        return collect(pool.map(work, jobs))
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    cv2.setNumThreads(1)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's workers would otherwise wait for ever once their parent is killed."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
