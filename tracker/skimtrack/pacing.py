"""Decoding on a second thread: ahead of the tracker for a file, in real time for a live source."""

import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from queue import Empty, SimpleQueue

_FRAMES_AHEAD = 2
_THREAD = "skimtrack-decode"


def read_ahead[T](frames: Generator[T]) -> Generator[T]:
    """Yield every frame. An error arrives in its place, after the frames before it."""

    def decode() -> T | None:
        return next(frames, None)

    with closing(frames), ThreadPoolExecutor(1, _THREAD) as decoder:
        pending = deque(decoder.submit(decode) for _ in range(_FRAMES_AHEAD))
        while frame := pending.popleft().result():
            pending.append(decoder.submit(decode))
            yield frame


def newest[T](frames: Generator[T]) -> Generator[T]:
    """Yield the first frame, and then the latest one whenever asked, dropping those between."""
    waiting: SimpleQueue[T | Exception | None] = SimpleQueue()
    stopped = threading.Event()

    def receive() -> None:
        try:
            for frame in frames:
                if stopped.is_set():
                    break
                with suppress(Empty):
                    waiting.get_nowait()
                waiting.put(frame)
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    with closing(frames):
        first = next(frames, None)
        if first is None:
            return
        # A daemon, so that a program which leaves its loop early can still exit.
        receiver = threading.Thread(target=receive, name=_THREAD, daemon=True)
        receiver.start()
        try:
            yield first
            while (item := waiting.get()) is not None:
                if isinstance(item, Exception):
                    raise item
                yield item
        finally:
            stopped.set()
            receiver.join()
