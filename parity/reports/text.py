"""The report for a terminal."""

import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from clustrd_py.differences import REGISTER, Difference, in_order
from clustrd_py.remedies import in_python
from parity.comparing.verdicts import WHOLE_CALL, CaseResult, FieldResult, Skipped, Verdict
from parity.reports.data import differences_met
from parity.reports.summary import (
    groups,
    headline,
    in_plain_words,
    number,
    source_in_words,
    sources,
    tally,
    worst_error,
)

if TYPE_CHECKING:
    from parity.reports.report import Report

MOST_CASES_LISTED = 40
_WIDTH = 100
_MOST_KINDS = 12
_LONGEST_CODE = 52
_MOST_FIELDS_OF_A_PROBLEM = 3
_LENGTH_OF_A_KIND = 50  # messages that begin alike are of one kind


def as_text(report: "Report", *, verbose: bool = False) -> str:
    """One case field by field, a few case by case, and many by group."""
    blocks: list[Iterable[str]]
    if verbose or (len(report.cases) == 1 and not report.script):
        blocks = [in_full(case) for case in report.cases]
    else:
        listing = _by_case if len(report.cases) <= MOST_CASES_LISTED else by_group
        listing = _by_line if report.script else listing
        blocks = [listing(report.cases), problems(report.cases), drift(report.cases)]
        if report.script:
            blocks += [_remarks(report.cases), known_faults(report)]
    blocks.append(_not_compared(report.not_compared))
    words = textwrap.wrap(in_plain_words(report), _WIDTH) if report.script else []
    ending = [*report.notes, *sources(report), *words, f"{headline(report)}: {tally(report)}"]
    return joined([*blocks, ending])


def joined(blocks: Iterable[Iterable[str]]) -> str:
    texts = ("\n".join(map(for_console, lines)) for lines in blocks)
    return "\n\n".join(text for text in texts if text)


def hanging(paragraph: str) -> list[str]:
    return textwrap.TextWrapper(_WIDTH, "  ", "    ", break_on_hyphens=False).wrap(paragraph)


def described(entry: Difference) -> list[str]:
    return hanging(f"{entry.id}: {entry.r_does} In the port: {entry.we_do}")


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


def in_full(case: CaseResult) -> Iterator[str]:
    yield f"{case.name}: {case.verdict}"
    rows = [(f.name, f.verdict, number(f.error), number(f.limit), f.detail) for f in case.fields]
    yield from _indented(table(("field", "verdict", "error", "limit", ""), rows))
    sections = {
        "Notes": case.notes,
        "Known faults of R": [
            line[2:] for id_ in case.differences for line in described(REGISTER[id_])
        ],
        "Where the installed R departs from the recorded answer": [
            f"{field.name}: {field.detail}" for field in case.drift
        ],
        "Not compared": [f"{name}: {reason}" for name, reason in case.not_compared.items()],
        "In R": [*(f"# {k}: {v}" for k, v in case.inputs.items()), *case.r_code.splitlines()],
    }
    for title, lines in sections.items():
        if lines:
            yield from (title, *_indented(lines))


def _by_case(cases: Sequence[CaseResult]) -> Iterable[str]:
    rows = [(c.name, source_in_words(c.source), c.verdict, number(c.worst_error)) for c in cases]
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


def known_faults(report: "Report") -> list[str]:
    lines = [line for entry in differences_met(report) for line in described(entry)]
    return ["Known faults of R", *lines] if lines else []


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


def by_group(cases: Sequence[CaseResult]) -> Iterable[str]:
    rows = []
    for name, members in groups(cases).items():
        counts = Counter(case.verdict for case in members)
        against = ", ".join(dict.fromkeys(source_in_words(c.source) for c in members if c.source))
        cells = (counts[verdict] or "." for verdict in Verdict)
        rows.append((name, against, *cells, number(worst_error(members))))
    header = ("equal", "aligned", "known", "ill-det.", "unchecked", "different")
    return table(("cases", "against", *header, "worst error"), rows)


def problems(cases: Sequence[CaseResult], most: int | None = _MOST_KINDS) -> Iterator[str]:
    """What drift accounts for is listed there."""
    found = (
        (case, case.verdict, [field for field in case.fields if field.verdict is case.verdict])
        for case in cases
        if not case.verdict.passes and not case.drift
    )
    return _findings(found, most)


def drift(cases: Sequence[CaseResult], most: int | None = _MOST_KINDS) -> Iterator[str]:
    what = "the installed R departs from the recorded answer"
    return _findings(((case, what, case.drift) for case in cases if case.drift), most)


def _findings(
    found: Iterable[tuple[CaseResult, str, Sequence[FieldResult]]], most: int | None
) -> Iterator[str]:
    """The commonest first. Of cases with the same fields at fault, the first stands for all."""
    kinds: dict[tuple[str, ...], list[tuple[CaseResult, Sequence[FieldResult]]]] = {}
    for case, what, fields in found:
        key = (f.detail[:_LENGTH_OF_A_KIND] if f.name == WHOLE_CALL else f.name for f in fields)
        kinds.setdefault((what, *key), []).append((case, fields))
    ranked = sorted(kinds, key=lambda kind: (kind[0] != Verdict.DIFFERENT, -len(kinds[kind])))
    for kind in ranked[:most]:
        (case, fields), *others = kinds[kind]
        yield f"{case.name}{f' and {len(others)} like it' if others else ''}: {kind[0]}"
        yield from _indented([*_reasons(fields), *case.notes])
    if most and (unlisted := sum(len(kinds[kind]) for kind in ranked[most:])):
        yield f"and {unlisted} more cases, which {in_python('.cases', '-v')} lists."


def _reasons(fields: Iterable[FieldResult]) -> list[str]:
    names: dict[str, list[str]] = {}
    for field in fields:
        names.setdefault(" ".join(field.detail.split()), []).append(field.name)
    lines = [f"{', '.join(named)}: {detail}" for detail, named in names.items()]
    more = len(lines) - _MOST_FIELDS_OF_A_PROBLEM
    return lines if more < 2 else [*lines[:-more], f"and {more} more"]


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)
