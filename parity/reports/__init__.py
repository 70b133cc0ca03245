"""One report as text, JSON, JUnit XML and HTML."""

from parity.reports.data import as_json
from parity.reports.html import as_html
from parity.reports.junit import as_junit
from parity.reports.text import as_text

__all__ = ["as_html", "as_json", "as_junit", "as_text"]
