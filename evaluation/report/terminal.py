"""The report's tables as plain text."""

from evaluation.outcome import Evaluation
from evaluation.report.tables import Table, printable, score_tables


def format_summary(evaluation: Evaluation) -> str:
    tables = map(format_table, score_tables(evaluation))
    return "\n\n".join([evaluation.protocol.title, *tables, *map(printable, evaluation.notes)])


def format_table(table: Table) -> str:
    """Align the columns, with each row's intervals on a line below it."""
    lines = [table.headings]
    for name, cells in table.rows:
        lines.append([name, *(cell.text for cell in cells)])
        if any(cell.interval for cell in cells):
            lines.append(
                ["  95% interval", *(cell.interval.replace(" to ", "-") for cell in cells)]
            )
    lines = [list(map(printable, line)) for line in lines]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    aligned = [
        "  ".join([name.ljust(first), *map(str.rjust, rest, widths, strict=True)])
        for name, *rest in lines
    ]
    return "\n".join([table.title, *aligned])
