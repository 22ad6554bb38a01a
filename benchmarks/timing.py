"""What the speed benchmarks share: a comparison with its target, and timing in turns."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Comparison:
    """`ours` and `other` are milliseconds, and the target is `ours <= most * other`."""

    what: str
    ours: float
    against: str
    other: float
    most: float

    def __str__(self) -> str:
        ratio, verdict = self.ours / self.other, self.ours <= self.most * self.other
        if self.most < 1:
            result, target = f"{1 / ratio:.1f} times faster", f"{1 / self.most:.3g}"
        else:
            result, target = f"{ratio:.2f} times as long", f"{self.most:.3g}"
        cells = self.what, f"{self.ours:.2f}", self.against, f"{self.other:.2f}", result, target
        return f"| {' | '.join(cells)} | {'met' if verdict else '**missed**'} |"


HEADING = "| What | ms | Against | ms | Result | Target | |\n|---|---|---|---|---|---|---|"


def cpu_ms(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - start)


def in_turns(works: Iterable[Callable[[], object]], rounds: int) -> list[float]:
    """Return each work's median CPU milliseconds. Taking turns spreads the machine's moods."""
    works = list(works)
    times = [[cpu_ms(work) for work in works] for _ in range(rounds + 1)]
    return np.median(times[1:], axis=0).tolist()
