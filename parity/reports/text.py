"""The report for a terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from clustrd_py.differences import REGISTER
from parity.reports.summary import groups, headline, number, sources, tally, worst_error
from parity.verdicts import CaseResult, FieldResult, Verdict

if TYPE_CHECKING:
    from parity.report import Report

_MOST_CASES_LISTED = 40
_MOST_FIELDS_OF_A_PROBLEM = 4


def as_text(report: "Report", *, verbose: bool = False) -> str:
    """One case field by field, a few case by case, and many by group."""
    blocks: list[Iterable[str]]
    if verbose or len(report.cases) == 1:
        blocks = [_in_full(case) for case in report.cases]
    else:
        listing = _by_case if len(report.cases) <= _MOST_CASES_LISTED else _by_group
        blocks = [listing(report.cases), _problems(report.cases)]
    ending = [*report.notes, *sources(report), f"{headline(report)}: {tally(report)}"]
    texts = ("\n".join(map(printable, lines)) for lines in (*blocks, _drift(report.cases), ending))
    return "\n\n".join(text for text in texts if text)


def printable(text: str) -> str:
    """Control characters in a user's names stay visible, and cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    cells = [list(header), *([" ".join(str(cell).split()) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _in_full(case: CaseResult) -> Iterator[str]:
    yield f"{case.name}: {case.verdict}"
    rows = [(f.name, f.verdict, number(f.error), number(f.limit), f.detail) for f in case.fields]
    yield from _indented(table(("field", "verdict", "error", "limit", ""), rows))
    sections = {
        "Notes": case.notes,
        "Differences from R": [str(REGISTER[id_]) for id_ in case.differences],
        "Not compared": [f"{name}: {reason}" for name, reason in case.not_compared.items()],
        "In R": [*(f"# {k}: {v}" for k, v in case.inputs.items()), *case.r_code.splitlines()],
    }
    for title, lines in sections.items():
        if lines:
            yield from (title, *_indented(lines))


def _by_case(cases: Sequence[CaseResult]) -> Iterable[str]:
    rows = [(c.name, c.source, c.verdict, number(c.worst_error)) for c in cases]
    return table(("case", "against", "verdict", "worst error"), rows) if rows else ()


def _by_group(cases: Sequence[CaseResult]) -> Iterable[str]:
    rows = []
    for name, members in groups(cases).items():
        counts = Counter(case.verdict for case in members)
        against = ", ".join(dict.fromkeys(case.source for case in members if case.source))
        cells = (counts[verdict] or "." for verdict in Verdict)
        rows.append((name, against, *cells, number(worst_error(members))))
    header = ("equal", "aligned", "known", "ill-det.", "unchecked", "different")
    return table(("cases", "against", *header, "worst error"), rows)


def _problems(cases: Sequence[CaseResult]) -> Iterator[str]:
    """Cases with the same thing to say are named together."""
    found: dict[tuple[str, ...], list[CaseResult]] = {}
    for case in cases:
        if not case.verdict.passes:
            fields = [field for field in case.fields if field.verdict is case.verdict]
            found.setdefault((case.verdict, *_reasons(fields), *case.notes), []).append(case)
    for (verdict, *reasons), members in found.items():
        yield f"{_first_of(members)}: {verdict}"
        yield from _indented(reasons)


def _drift(cases: Sequence[CaseResult]) -> Iterator[str]:
    found: dict[tuple[str, ...], list[CaseResult]] = {}
    for case in cases:
        if case.drift:
            found.setdefault(tuple(_reasons(case.drift)), []).append(case)
    for reasons, members in found.items():
        yield f"{_first_of(members)}: the installed R departs from the fixture"
        yield from _indented(reasons)


def _first_of(cases: Sequence[CaseResult]) -> str:
    return cases[0].name + (f" and {len(cases) - 1} more" if len(cases) > 1 else "")


def _reasons(fields: Iterable[FieldResult]) -> list[str]:
    names: dict[str, list[str]] = {}
    for field in fields:
        names.setdefault(" ".join(field.detail.split()), []).append(field.name)
    lines = [f"{', '.join(named)}: {detail}" for detail, named in names.items()]
    more = len(lines) - _MOST_FIELDS_OF_A_PROBLEM
    return lines if more < 2 else [*lines[:-more], f"and {more} more"]


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)
