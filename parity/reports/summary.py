"""What the terminal and the page both say about a report."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from clustrd_py.columns import plural
from parity.comparing.verdicts import CaseResult, Verdict

if TYPE_CHECKING:
    from parity.reports.report import Report

_IN_OTHERS = {
    Verdict.DIFFERENT: "In {}, the answers differ.",
    Verdict.UNCHECKED: "In {}, the answers could not be compared.",
    Verdict.KNOWN: "In {}, R has a known fault, and an independent calculation agrees with Python.",
    Verdict.ILL_DETERMINED: "In {}, rounding decides the answer, so neither side is confirmed.",
}
_IN_ONE = _IN_OTHERS | dict.fromkeys(
    (Verdict.EQUAL, Verdict.ALIGNED), "Python gives the same answer as R in {}."
)


def headline(report: "Report") -> str:
    if report.ok:
        return "OK"
    return "FAILED" if Verdict.DIFFERENT in report.counts else "NOT CONFIRMED"


def in_plain_words(report: "Report") -> str:
    """The outcome for a reader who knows neither program, and will read no further."""
    counts, total = report.counts, len(report.cases)
    if not (report.script or any(case.source or case.r_code for case in report.cases)):
        return "The two results agree." if report.ok else "The two results do not agree."
    failed = sum(case.place == report.script for case in report.cases) if report.script else 0
    total -= failed
    noun = "call" if report.script else "comparison"
    where = f" that {report.script} makes to ported functions" if report.script else ""
    same = counts.get(Verdict.EQUAL, 0) + counts.get(Verdict.ALIGNED, 0)
    if total == 0:
        said = [f"Nothing was checked, as there is no {noun}{where}."]
    elif total == 1:
        said = [_IN_ONE[report.cases[0].verdict].format(f"the one {noun}{where}")]
    else:
        share = "all" if same == total else f"{same:,} of the" if same else "none of the"
        said = [f"Python gives the same answer as R in {share} {total:,} {noun}s{where}."]
        others = counts | {Verdict.UNCHECKED: counts.get(Verdict.UNCHECKED, 0) - failed}
        said += [
            words.format(f"{others[verdict]:,} {plural(noun, others[verdict])}")
            for verdict, words in _IN_OTHERS.items()
            if others.get(verdict)
        ]
    if failed:
        said.append(
            "The script stopped early, or could not be watched in full, so calls may be missing."
        )
    return " ".join(said)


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
    lines = [
        f"{source_in_words(source)}: {_with_versions(versions)}"
        for (source, _), versions in found.items()
    ]
    return [*lines, f"port: {_with_versions(report.versions)}"]


def source_in_words(source: str) -> str:
    return "recorded R" if source == "fixture" else source


def worst_error(cases: Iterable[CaseResult]) -> float | None:
    return max((c.worst_error for c in cases if c.worst_error is not None), default=None)


def number(value: float | None) -> str:
    return "" if value is None else "0" if value == 0 else f"{value:.1e}".replace(".0e", "e")


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _with_versions(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items() if version)
