"""An endless, repeatable stream of samples, and its division into batches and ranks."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from torch.utils.data import Dataset

Sampler = Callable[[np.random.Generator], Any]


class Stream(Dataset):
    """Sample `position` depends on nothing but the seed, so any worker or restart repeats it."""

    def __init__(self, sampler: Sampler, seed: int, purpose: str) -> None:
        self.sampler = sampler
        self.key = (seed, *purpose.encode())

    def __getitem__(self, position: int) -> Any:
        return self.sampler(np.random.default_rng((*self.key, position)))


class Batches:
    """One rank's positions in each of `count` global batches, from batch `first()` on."""

    def __init__(
        self,
        size: int,
        count: int,
        first: Callable[[], int] = int,
        rank: int = 0,
        ranks: int = 1,
    ) -> None:
        self.size, self.count, self.first, self.rank, self.ranks = size, count, first, rank, ranks

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[list[int]]:
        for batch in range(self.first(), self.count):
            yield list(range(batch * self.size + self.rank, (batch + 1) * self.size, self.ranks))
