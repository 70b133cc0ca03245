"""The report for a terminal."""

import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from clustrd_py.differences import REGISTER, in_order
from parity.comparing.verdicts import WHOLE_CALL, CaseResult, FieldResult, Skipped, Verdict
from parity.reports.data import differences_met
from parity.reports.summary import (
    groups,
    headline,
    in_plain_words,
    number,
    sources,
    tally,
    worst_error,
)

if TYPE_CHECKING:
    from parity.reports.report import Report

_MOST_CASES_LISTED = 40
_MOST_KINDS = 12
_LONGEST_CODE = 52
_MOST_FIELDS_OF_A_PROBLEM = 3
_LENGTH_OF_A_KIND = 50  # messages that begin alike are of one kind


def as_text(report: "Report", *, verbose: bool = False) -> str:
    """One case field by field, a few case by case, and many by group."""
    blocks: list[Iterable[str]]
    if verbose or (len(report.cases) == 1 and not report.script):
        blocks = [_in_full(case) for case in report.cases]
    else:
        listing = _by_case if len(report.cases) <= _MOST_CASES_LISTED else _by_group
        listing = _by_line if report.script else listing
        blocks = [listing(report.cases), _problems(report.cases), _drift(report.cases)]
        if report.script:
            blocks += [_remarks(report.cases), map(str, differences_met(report))]
    blocks.append(_not_compared(report.not_compared))
    words = [in_plain_words(report)] if report.script else []
    ending = [*report.notes, *sources(report), *words, f"{headline(report)}: {tally(report)}"]
    texts = ("\n".join(map(for_console, lines)) for lines in (*blocks, ending))
    return "\n\n".join(text for text in texts if text)


def printable(text: str) -> str:
    """Control characters in a user's names stay visible, and cannot steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def for_console(text: str) -> str:
    """Also escapes the letters that the console's encoding lacks, so that printing cannot fail."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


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
        "Drift": [f"{field.name}: {field.detail}" for field in case.drift],
        "Not compared": [f"{name}: {reason}" for name, reason in case.not_compared.items()],
        "In R": [*(f"# {k}: {v}" for k, v in case.inputs.items()), *case.r_code.splitlines()],
    }
    for title, lines in sections.items():
        if lines:
            yield from (title, *_indented(lines))


def _by_case(cases: Sequence[CaseResult]) -> Iterable[str]:
    rows = [(c.name, c.source, c.verdict, number(c.worst_error)) for c in cases]
    return table(("case", "against", "verdict", "worst error"), rows) if rows else ()


def _by_line(cases: Sequence[CaseResult]) -> Iterable[str]:
    """The calls that a loop makes on one line share a row."""
    rows = []
    for members in groups(cases).values():
        counts = Counter(case.verdict for case in members)
        verdicts = [f"{counts[v]:,} {v}" if members[1:] else v for v in Verdict if counts[v]]
        ids = ", ".join(in_order(id_ for case in members for id_ in case.differences))
        code = textwrap.shorten(members[0].r_code, _LONGEST_CODE, placeholder=" ...")
        said = ", ".join(verdicts) + (f" ({ids})" if ids else "")
        rows.append((members[0].place, code, said, number(worst_error(members))))
    return table(("line", "call", "verdict", "worst error"), rows) if rows else ()


def _remarks(cases: Sequence[CaseResult]) -> Iterable[str]:
    """Those on calls that pass. The others stand with their problem."""
    passing = (case for case in cases if case.verdict.passes)
    places: dict[str, dict[str, None]] = {}
    for case in passing:
        for note in case.notes:
            places.setdefault(note, {})[case.place] = None
    return [f"{_first_of(list(where))}: {note}" for note, where in places.items()]


def _not_compared(skipped: Sequence[Skipped]) -> Iterator[str]:
    if skipped:
        yield "Not compared"
        rows = [
            (x.place, textwrap.shorten(x.code, _LONGEST_CODE, placeholder=" ..."), x.reason)
            for x in skipped
        ]
        yield from _indented(list(table(("", "", ""), rows))[1:])


def _first_of(places: Sequence[str]) -> str:
    return places[0] + (f" and {len(places) - 1} more" if places[1:] else "")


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
    """What drift accounts for is listed there."""
    return _findings(
        (case, case.verdict, [field for field in case.fields if field.verdict is case.verdict])
        for case in cases
        if not case.verdict.passes and not case.drift
    )


def _drift(cases: Sequence[CaseResult]) -> Iterator[str]:
    what = "the installed R departs from the fixture"
    return _findings((case, what, case.drift) for case in cases if case.drift)


def _findings(found: Iterable[tuple[CaseResult, str, Sequence[FieldResult]]]) -> Iterator[str]:
    """The commonest first. Of cases with the same fields at fault, the first stands for all."""
    kinds: dict[tuple[str, ...], list[tuple[CaseResult, Sequence[FieldResult]]]] = {}
    for case, what, fields in found:
        key = (f.detail[:_LENGTH_OF_A_KIND] if f.name == WHOLE_CALL else f.name for f in fields)
        kinds.setdefault((what, *key), []).append((case, fields))
    ranked = sorted(kinds, key=lambda kind: (kind[0] != Verdict.DIFFERENT, -len(kinds[kind])))
    for kind in ranked[:_MOST_KINDS]:
        (case, fields), *others = kinds[kind]
        yield f"{case.name}{f' and {len(others)} like it' if others else ''}: {kind[0]}"
        yield from _indented([*_reasons(fields), *case.notes])
    if unlisted := sum(len(kinds[kind]) for kind in ranked[_MOST_KINDS:]):
        yield f"and {unlisted} more cases. --verbose, --html and --json show all."


def _reasons(fields: Iterable[FieldResult]) -> list[str]:
    names: dict[str, list[str]] = {}
    for field in fields:
        names.setdefault(" ".join(field.detail.split()), []).append(field.name)
    lines = [f"{', '.join(named)}: {detail}" for detail, named in names.items()]
    more = len(lines) - _MOST_FIELDS_OF_A_PROBLEM
    return lines if more < 2 else [*lines[:-more], f"and {more} more"]


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)
