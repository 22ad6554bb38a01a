"""What a measure is.

A measure reduces each sequence to a tally, and computes its figures from the sum of tallies.
One sequence, one attribute, the headline and a bootstrap resample then differ only in the
weights of that sum.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from data_prep.clips import Clip
from evaluation.runs import Run

Tally = Mapping[str, np.ndarray | float]
Totals = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Case:
    """One tracker's runs on one clip. With a `tag`, only the frames that carry it are scored."""

    clip: Clip
    runs: list[Run]
    overlaps: list[np.ndarray]
    tag: str | None = None

    @property
    def visible(self) -> np.ndarray:
        return ~np.isnan(self.clip.truth[:, 0])

    def each_run(self, skip: int = 0) -> Iterator[tuple[Run, np.ndarray, np.ndarray]]:
        """Yield each run, its overlaps, and which frames count: none of its first `skip` do."""
        for run, overlaps in zip(self.runs, self.overlaps, strict=True):
            counted = self.clip.labelled.copy()
            counted[: run.start + skip] = False
            if self.tag is not None:
                counted &= self.clip.tags[self.tag].astype(bool)
            yield run, overlaps, counted


@dataclass(frozen=True)
class Figure:
    """A column of the score table. `key` names it in JSON and in `Evaluation.scores`."""

    key: str
    heading: str
    meaning: str
    decimals: int = 3
    lower_is_better: bool = False


@dataclass(frozen=True)
class Chart:
    key: str
    title: str
    x_label: str
    y_label: str


Curves = dict[Chart, tuple[np.ndarray, np.ndarray]]


class Measure(ABC):
    figures: ClassVar[tuple[Figure, ...]]

    def fitted(self, cases: Sequence[Case]) -> Self:
        """Return the measure with whatever it must learn from all sequences together."""
        return self

    @abstractmethod
    def tally(self, case: Case) -> Tally: ...

    @abstractmethod
    def summarise(self, totals: Totals) -> tuple[np.ndarray, ...]:
        """Return the values of `figures`. All arrays have a first axis for the weightings."""

    def curves(self, totals: Totals) -> Curves:
        """Return x and y for each chart, from the totals of a single weighting."""
        return {}
