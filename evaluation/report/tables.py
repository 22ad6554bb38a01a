"""The tables that both the page and the terminal show."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evaluation.measures.base import Figure
from evaluation.outcome import Evaluation
from evaluation.scoring import Scores


@dataclass(frozen=True)
class Training:
    """By stage and metric: `curves` of (step, value), and `metrics` of (before, after)."""

    curves: Mapping[str, Mapping[str, Sequence[tuple[int, float]]]] = field(default_factory=dict)
    metrics: Mapping[str, Mapping[str, tuple[float | None, float]]] = field(default_factory=dict)
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""
    best: bool = False


@dataclass(frozen=True)
class Table:
    """Each row is a name and its cells; the first heading stands over the names."""

    title: str
    headings: list[str]
    rows: list[tuple[str, list[Cell]]]


def score_tables(evaluation: Evaluation) -> list[Table]:
    """Return the headline table, then those that apply of the others."""
    cards, figures = evaluation.cards, evaluation.protocol.figures
    total = len(evaluation.clips)
    counted = total - len(evaluation.left_out)
    tables = [
        _figure_table(
            f"Scores on {counted} sequence{'s' * (counted != 1)}",
            figures,
            evaluation.scores,
            {label: card.intervals for label, card in cards.items()},
        )
    ]
    if evaluation.left_out:
        scores = {label: card.with_seen for label, card in cards.items()}
        title = f"Scores on all {total}, including those seen in training"
        tables.append(_figure_table(title, figures, scores, {}))
    if networks := sorted({network for card in cards.values() for network in card.calls}):
        rows = [
            (label, [Cell(f"{card.calls.get(network, 0):.2f}") for network in networks])
            for label, card in cards.items()
            if card.calls
        ]
        tables.append(Table("Network runs per update", ["Tracker", *networks], rows))
    tables += _attribute_tables(evaluation)
    return [table for table in tables if table.rows]


def training_table(training: Training) -> Table:
    rows = [
        (f"{stage}: {metric}", [Cell(number(value, 3)) for value in values])
        for stage, metrics in training.metrics.items()
        for metric, values in metrics.items()
    ]
    return Table("Validation before and after training", ["Metric", "Before", "After"], rows)


def number(value: float | None, decimals: int) -> str:
    return "n/a" if value is None or math.isnan(value) else f"{value:.{decimals}f}"


def printable(text: str) -> str:
    """Spell out control characters and undecodable bytes, which a name may hold."""
    if text.isprintable():  # The page's pictures and paths pass through here too.
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _figure_table(
    title: str,
    figures: Sequence[Figure],
    scores: Mapping[str, Scores],
    intervals: Mapping[str, Mapping[str, tuple[float, float]]],
) -> Table:
    columns = [
        _cells(
            figure,
            [row[figure.key] for row in scores.values()],
            [intervals.get(label, {}).get(figure.key) for label in scores],
        )
        for figure in figures
    ]
    rows = [(label, [column[row] for column in columns]) for row, label in enumerate(scores)]
    return Table(title, ["Tracker", *(figure.heading for figure in figures)], rows)


def _attribute_tables(evaluation: Evaluation) -> list[Table]:
    """Split each measure's main figure; JSON has the others."""
    splits = [card.by_attribute for card in evaluation.cards.values()]
    tables = []
    for figure in (measure.figures[0] for measure in evaluation.protocol.quality):
        rows = []
        for name in splits[0] if splits else ():
            values = [split[name][figure.key] for split in splits]
            if not all(map(math.isnan, values)):
                rows.append((name, _cells(figure, values, [None] * len(values))))
        headings = ["Attribute", *evaluation.cards]
        tables.append(Table(f"{figure.heading} by attribute", headings, rows))
    return tables


def _cells(
    figure: Figure, values: Sequence[float], intervals: Sequence[tuple[float, float] | None]
) -> list[Cell]:
    known = [value for value in values if not math.isnan(value)]
    best = (min if figure.lower_is_better else max)(known) if len(set(known)) > 1 else None
    return [
        Cell(
            number(value, figure.decimals),
            " to ".join(number(end, figure.decimals) for end in interval or ()),
            value == best,
        )
        for value, interval in zip(values, intervals, strict=True)
    ]
