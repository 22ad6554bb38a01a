"""Line charts as SVG images. Names go in the page's own legend, where they stay plain text."""

import base64
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from evaluation.outcome import Evaluation
from evaluation.report.tables import Training

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_DASHES = ((), (4, 2), (1, 1.5))
_MOST_POINTS = 400
_SHORTEST_SWEEP = 3
_MARKED_POINTS = 12


@dataclass(frozen=True)
class Pen:
    """`dashes` are lengths drawn and skipped, in line widths."""

    colour: str
    dashes: tuple[float, ...]


@dataclass(frozen=True)
class Picture:
    title: str
    source: str


def pen(index: int) -> Pen:
    return Pen(_COLOURS[index % len(_COLOURS)], _DASHES[index // len(_COLOURS) % len(_DASHES)])


def data_uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def score_charts(evaluation: Evaluation) -> list[Picture]:
    cards = list(evaluation.cards.values())
    return [
        Picture(
            chart.title,
            _plot([card.curves[chart] for card in cards], chart.x_label, chart.y_label, (0, 1.02)),
        )
        for chart in cards[0].curves
    ]


def sweep_charts(evaluation: Evaluation) -> list[Picture]:
    """Plot the main figure against each numeric setting that several trackers vary alone."""
    figure = evaluation.protocol.figures[0]
    sweeps = defaultdict(list)
    for spec in evaluation.specs:
        for key, value in spec.settings.items():
            others = frozenset((k, str(v)) for k, v in spec.settings.items() if k != key)
            try:
                point = float(value), evaluation.cards[spec.title].scores[figure.key]
            except TypeError, ValueError:
                continue
            sweeps[spec.name, key, spec.weights, others].append(point)
    return [
        Picture(f"{name}: {key}", _plot([np.transpose(sorted(points))], key, figure.heading))
        for (name, key, *_), points in sweeps.items()
        if len(points) >= _SHORTEST_SWEEP
    ]


def learning_charts(training: Training) -> list[Picture]:
    pictures = []
    for stage, metrics in training.curves.items():
        for metric, points in metrics.items():
            if len(points):
                groups = np.array_split(np.array(points, float), min(len(points), _MOST_POINTS))
                curve = np.transpose([group.mean(axis=0) for group in groups])
                pictures.append(Picture(f"{stage}: {metric}", _plot([curve], "Step", "")))
    return pictures


def _plot(
    curves: Sequence[Sequence[ArrayLike] | np.ndarray],
    x_label: str,
    y_label: str,
    y_range: tuple[float, float] | None = None,
) -> str:
    # Imported late: it takes most of a second, which scoring alone should not pay.
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4, 2.9))
    axes = figure.add_axes((0.18, 0.16, 0.78, 0.77), xlabel=x_label, ylabel=y_label)
    for index, (x, y) in enumerate(curves):
        style = pen(index)
        marker = "o" if np.size(x) <= _MARKED_POINTS else ""
        axes.plot(x, y, color=style.colour, dashes=style.dashes, marker=marker, markersize=4)
    if y_range:
        axes.set_ylim(*y_range)
    axes.ticklabel_format(scilimits=(-2, 5))
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    content = io.BytesIO()
    # A fixed salt and no date make the same figures give the same page.
    with rc_context({"svg.hashsalt": "skimtrack"}):
        figure.savefig(content, format="svg", metadata={"Date": None})
    return data_uri("svg+xml", content.getvalue())
