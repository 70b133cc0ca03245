"""What ``clustrd-parity check`` prints: any failures, and then a summary for a newcomer."""

import shlex
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from clustrd_py.columns import plural
from parity.comparing.verdicts import CaseResult, Verdict
from parity.reports import text
from parity.reports.report import Report
from parity.reports.summary import headline, listed, sources

_MEANINGS = {
    (Verdict.EQUAL, Verdict.ALIGNED): "the same answer as R.",
    (Verdict.KNOWN,): "a known fault of R. There R crashes, is wrong, ignores an argument or "
    "depends on the machine, and a separate calculation confirms the answer of clustrd-py.",
    (Verdict.ILL_DETERMINED,): "no single right answer, as rounding decides it, such as at a tie.",
    (Verdict.UNCHECKED,): "no comparison could be made.",
    (Verdict.DIFFERENT,): "a DIFFERENT answer from R's, which no known fault of R explains.",
}
_NO_PACKAGES = ("R", "BLAS", "LAPACK")
_WIDTH = 80


def check_text(report: Report, verbosity: int = 0) -> str:
    """At 1, a table and the register's entries come first. At 2, so does every field."""
    cases, failed = report.cases, [case for case in report.cases if case.failed]
    blocks: list[Iterable[str]]
    if verbosity > 1 or (verbosity and len(cases) <= text.MOST_CASES_LISTED):
        blocks = [*map(text.in_full, cases), sources(report)]
    elif verbosity:
        blocks = [
            text.by_group(cases),
            text.known_faults(report),
            text.problems(cases, most=None),
            text.drift(cases, most=None),
            sources(report),
        ]
    else:
        blocks = [text.problems(failed), text.drift(failed)]
    opening = [line for words in (*_compared(cases), *report.notes) for line in _wrapped(words)]
    blocks += [opening, _counts(report), _next_steps(report, verbosity), [_last_line(report)]]
    return text.joined(blocks)


def _compared(cases: Sequence[CaseResult]) -> Iterator[str]:
    """A sentence for each R that answered."""
    for source, whose in (("live R", "the installed R"), ("fixture", "the recorded answers of R")):
        if mine := [case for case in cases if case.source == source]:
            versions = {name: x for case in mine for name, x in case.versions.items()}
            names = sorted(versions.keys() - set(_NO_PACKAGES), key=str.casefold)
            packages = listed([f"{name}\N{NO-BREAK SPACE}{versions[name]}" for name in names])
            also = f", with its {plural('package', len(names))} {packages}" if names else ""
            yield (
                f"Compared clustrd-py in {_cases(len(mine))} with {whose} "
                f"{versions.get('R', '')}{also}."
            )


def _counts(report: Report) -> Iterator[str]:
    width = len(_cases(len(report.cases)))
    for verdicts, meaning in _MEANINGS.items():
        if count := sum(report.counts.get(verdict, 0) for verdict in verdicts):
            start = f"  {_cases(count):>{width}}: "
            yield from _wrapped(meaning, start)


def _next_steps(report: Report, verbosity: int) -> Iterator[str]:
    steps = []
    if failed := next((case for case in report.cases if case.failed), None):
        flags = [flag for flag in ("--live", "--examples") if flag in report.command.split()]
        command = shlex.join(["clustrd-parity", "check", "-v", *flags, failed.name])
        steps.append(("see a failure in full", command))
    elif not verbosity:
        steps.append(("see the cases", "add -v, or --html report.html"))
    if Verdict.KNOWN in report.counts:
        steps.append(("read about R's faults", "clustrd-parity differences"))
    if report.ok:
        steps.append(("check your own R script", "clustrd-parity trace SCRIPT.R"))
    width = max((len(aim) for aim, _ in steps), default=0)
    return (f"To {aim + ':':<{width + 1}}  {how}" for aim, how in steps)


def _last_line(report: Report) -> str:
    total = _cases(len(report.cases))
    if failed := sum(case.failed for case in report.cases):
        return f"{headline(report)}: {failed:,} of {total} did not pass. The reasons are above."
    if report.ok:
        return f"OK: no unexplained difference from R in {total}."
    return f"{headline(report)}: nothing was confirmed in {total}. Add -v for the reasons."


def _cases(count: int) -> str:
    return f"{count:,} {plural('case', count)}"


def _wrapped(words: str, start: str = "") -> list[str]:
    layout = textwrap.TextWrapper(_WIDTH, start, " " * len(start), break_on_hyphens=False)
    return [line.replace("\N{NO-BREAK SPACE}", " ") for line in layout.wrap(words)]
