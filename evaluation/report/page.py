"""Filling the report's template."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from evaluation.outcome import Evaluation
from evaluation.report import charts, timelines
from evaluation.report.failures import worst_failures
from evaluation.report.tables import Training, printable, score_tables, training_table
from skimtrack.files import write_text


def write_report(
    path: Path, evaluation: Evaluation | None, training: Training | None = None
) -> None:
    """Write a page that needs no other file, no script and no network."""
    parts: dict[str, Any] = {"evaluation": evaluation, "training": training, "notes": []}
    if training:
        parts["notes"] += training.notes
        parts["training_table"] = training_table(training)
        parts["learning_charts"] = charts.learning_charts(training)
    if evaluation:
        parts["notes"] += evaluation.notes
    if evaluation and evaluation.cards:
        parts["tables"] = score_tables(evaluation)
        parts["pens"] = [(label, charts.pen(n)) for n, label in enumerate(evaluation.cards)]
        parts["score_charts"] = charts.score_charts(evaluation)
        parts["sweep_charts"] = charts.sweep_charts(evaluation)
        parts["failures"] = worst_failures(evaluation)
        parts["timeline_figure"], parts["timelines"] = timelines.timelines(evaluation)
    environment = Environment(
        loader=PackageLoader("evaluation.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("report.html")
    write_text(Path(path), template.render(parts, width=timelines.WIDTH, height=timelines.HEIGHT))
