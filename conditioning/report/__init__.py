"""Designs, circuits and results as HTML: for a notebook, or as one file to send."""

from conditioning.report.pages import report_html, write_report

__all__ = ["report_html", "write_report"]
