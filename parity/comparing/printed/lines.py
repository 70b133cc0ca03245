"""From pasted text to the lines that hold a table, each with its number in that text."""

import re
import textwrap
from typing import NamedTuple

from parity.errors import UsageError

_PREFIX = re.compile(r" *(##|#>)(?: |$|(?=\t))")
# Around a table: a fence, a rule, the legend of the stars, and what tibbles and factors add.
_NO_VALUES = re.compile(
    r"```.*|[-=_\u2500]{3,}[-=_\u2500 ]*|Signif\. codes:.*|(\d+ )?Levels: .*"
    r"|0 ['\u2018]\*{3}.*|.*['\u2018] ['\u2019] 1"
    r"|# (A tibble|Groups|\u2139|i |\u2026|\.\.\.).*|#   \S.*|(<(?!NA>)[A-Za-z0-9]+> *)+"
)
_OMITTED = re.compile(r"\[ reached .* omitted .*\]")
# Before it: the command at R's prompt, or a caption.
_OPENING = re.compile(r"> *[A-Za-z(].*|[A-Za-z][^|\t]*:|Table( \d+)?[:.] [^|\t]*")
_PADDED_POWER = re.compile(r"(\.\d+e[-+]?|\de[-+]) (?=\d)")  # a tibble's 1.03e- 9
_SLICE = re.compile(r", , (?:.* = )?(.*)")


class TextLine(NamedTuple):
    number: int
    text: str


def unreadable(line: TextLine, why: str) -> UsageError:
    shown = textwrap.shorten(line.text, 60, placeholder=" ...")
    return UsageError(f"Line {line.number} of the printed table, {shown!r}, {why}")


def is_cut_short(text: str) -> bool:
    """Whether R says that it left the end out."""
    return bool(_OMITTED.search(text))


def slices_of(text: str) -> list[tuple[str | None, list[TextLine]]]:
    """The lines of each slice of a three-way array, under its label. A table is one, with none."""
    found: list[tuple[str | None, list[TextLine]]] = []
    headings: list[TextLine] = []
    for line in _lines(text):
        if heading := _SLICE.fullmatch(line.text.strip()):
            if found and not headings:
                raise unreadable(line, "starts a second object. Paste one at a time.")
            found.append((heading[1].strip(), []))
            headings.append(line)
        elif found:
            found[-1][1].append(line)
        else:
            found.append((None, [line]))
    if not found:
        raise UsageError("The text holds no table. Paste what R printed, with its labels.")
    for line, (_, lines) in zip(headings, found, strict=False):
        if not lines:
            raise unreadable(line, "has no table under it.")
    return found


def _lines(text: str) -> list[TextLine]:
    texts = text.removeprefix("\ufeff").replace("\xa0", " ").splitlines()
    lines = [TextLine(at, line) for at, line in enumerate(texts, 1) if line.strip()]
    lines = [TextLine(at, _PADDED_POWER.sub(r"\g<1>0", x)) for at, x in _output(lines) if x.strip()]
    lines = [
        line
        for line in lines
        if not (_NO_VALUES.fullmatch(bare := line.text.strip()) or _OMITTED.fullmatch(bare))
    ]
    while lines[1:] and _OPENING.fullmatch(lines[0].text.strip()):
        del lines[0]
    margin = min((len(x.text) - len(x.text.lstrip(" ")) for x in lines), default=0)
    return [TextLine(at, line[margin:].rstrip(" ")) for at, line in lines]


def _output(lines: list[TextLine]) -> list[TextLine]:
    """knitr and reprex put a mark before R's output, and the code above it."""
    marks = [_PREFIX.match(line.text) for line in lines]
    if not any(marks):
        return lines
    output = []
    for line, mark in zip(lines, marks, strict=True):
        if mark:
            output.append(TextLine(line.number, line.text[mark.end() :]))
        elif output and not line.text.strip().startswith("```"):
            raise unreadable(line, "lacks the mark of those above. Paste one output at a time.")
    return output
