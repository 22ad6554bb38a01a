"""An evaluation, and the training before it, as one HTML page or as text."""

from evaluation.report.page import write_report
from evaluation.report.tables import Training
from evaluation.report.terminal import format_summary

__all__ = ["Training", "format_summary", "write_report"]
