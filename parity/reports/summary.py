"""What the terminal and the page both say about a report."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from parity.comparing.verdicts import CaseResult, Verdict

if TYPE_CHECKING:
    from parity.reports.report import Report


def headline(report: "Report") -> str:
    if report.ok:
        return "OK"
    return "FAILED" if Verdict.DIFFERENT in report.counts else "NOT CONFIRMED"


def tally(report: "Report") -> str:
    if len(report.cases) == 1:
        ids = ", ".join(report.cases[0].differences)
        return f"{report.verdict} ({ids})" if report.verdict is Verdict.KNOWN else report.verdict
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in report.counts.items())
    return f"{len(report.cases):,} cases: {counts}" if counts else "there were no cases"


def groups(cases: Iterable[CaseResult]) -> dict[str, list[CaseResult]]:
    found: dict[str, list[CaseResult]] = {}
    for case in cases:
        found.setdefault(case.group, []).append(case)
    return found


def sources(report: "Report") -> list[str]:
    """A line for each R that answered, and one for Python."""
    found: dict[tuple[str, str | None], dict[str, str]] = {}
    for case in report.cases:
        if case.versions:
            found.setdefault((case.source, case.versions.get("R")), {}).update(case.versions)
    lines = [f"{source}: {_listed(versions)}" for (source, _), versions in found.items()]
    return [*lines, f"port: {_listed(report.versions)}"]


def worst_error(cases: Iterable[CaseResult]) -> float | None:
    return max((c.worst_error for c in cases if c.worst_error is not None), default=None)


def number(value: float | None) -> str:
    return "" if value is None else "0" if value == 0 else f"{value:.1e}".replace(".0e", "e")


def _listed(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items() if version)
