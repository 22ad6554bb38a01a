"""Each sequence's overlap and presence over time, as SVG path data."""

from dataclasses import dataclass

import numpy as np

from evaluation.metrics import ratio
from evaluation.outcome import Evaluation
from evaluation.report.tables import number
from evaluation.runs import STARTED, TRACKED

WIDTH = 200
HEIGHT = 50


@dataclass(frozen=True)
class Trace:
    """One tracker's first run: its overlap, and when it reported the target absent."""

    score: str
    overlap: str
    absent: str


@dataclass(frozen=True)
class Timeline:
    name: str
    length: int
    seen: bool
    absent: str
    traces: list[Trace]


def timelines(evaluation: Evaluation) -> tuple[str, list[Timeline]]:
    """Return the heading of the figure shown beside each trace, and the timelines."""
    cards = list(evaluation.cards.values())
    # EAO says little of one sequence, and nothing of a short one.
    figure = next(figure for figure in evaluation.protocol.figures if figure.key != "eao")
    lines = []
    for index, clip in enumerate(evaluation.clips):
        traces = []
        for card in cards:
            case = card.cases[index]
            run, overlaps, counted = next(case.each_run())
            shown = np.where(run.states == STARTED, 1, overlaps)
            traces.append(
                Trace(
                    number(card.by_sequence[clip.name][figure.key], figure.decimals),
                    _curve(shown, counted & case.visible),
                    _spans((run.states == TRACKED) & ~run.present),
                )
            )
        absent = _spans(clip.labelled & np.isnan(clip.truth[:, 0]))
        lines.append(Timeline(clip.name, len(clip), clip.name in evaluation.seen, absent, traces))
    return figure.heading, lines


def stretches(mask: np.ndarray) -> np.ndarray:
    """Return the start and the exclusive end of each run of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _curve(values: np.ndarray, known: np.ndarray) -> str:
    """Average the known values in each column of the chart, and leave gaps where there are none."""
    columns = min(len(values), WIDTH)
    column = np.arange(len(values))[known] * columns // len(values)
    means = ratio(np.bincount(column, values[known], columns), np.bincount(column, None, columns))
    x = (np.arange(columns) + 0.5) * WIDTH / columns
    # `h0` makes a lone point show as a dot.
    return "".join(
        "M" + " ".join(f"{x[i]:.4g},{HEIGHT * (1 - means[i]):.0f}" for i in range(*span)) + "h0"
        for span in stretches(~np.isnan(means))
    )


def _spans(mask: np.ndarray) -> str:
    """Return rectangles of height 1 over the true frames."""
    edges = stretches(mask) * WIDTH / len(mask)
    return "".join(f"M{left:.2f},0H{right:.2f}V1H{left:.2f}z" for left, right in edges)
