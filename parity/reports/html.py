"""The report as one HTML page that needs no other file."""

from functools import cache
from typing import TYPE_CHECKING, Any

from parity.comparing.verdicts import Verdict
from parity.reports import summary
from parity.reports.data import differences_met, tolerances_used

if TYPE_CHECKING:
    from parity.reports.report import Report


@cache
def templates() -> Any:
    """The Jinja environment. It escapes every value, so users' names stay text."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("parity.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = summary.number
    return environment


def as_html(report: "Report", *, whole_page: bool = True) -> str:
    used = tolerances_used(report)
    passed = [f for case in report.cases for f in case.fields if f.verdict in _HELD]
    seen = {
        row.name: max((f.error or 0.0 for f in passed if f.tolerance == row.name), default=None)
        for row in used
    }
    return (
        templates()
        .get_template("report.html")
        .render(
            layout="page.html" if whole_page else "fragment.html",
            title=report.title,
            report=report,
            summary=summary,
            verdicts=list(Verdict),
            differences=differences_met(report),
            tolerances=used,
            seen=seen,
        )
    )


_HELD = (Verdict.EQUAL, Verdict.ALIGNED)
