"""The ways in which lines of text divide into labels and cells.

Text alone cannot always say which is meant: two lines of numbers may be a matrix, or counts under
their values. So all are kept, and the labels and the shape of our side choose. Its values never do.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from parity.comparing.printed.cells import PrintedCell, is_number
from parity.comparing.printed.lines import TextLine, unreadable
from parity.comparing.values import Names

_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|(?:[<>≤≥] (?=[\d.]))?[^ ]+')
_INDEX = re.compile(r" *\[(\d+)\] ")
_STARS = re.compile(r"\*{1,3}|\.")
_FILLER = "\0"  # the second column of a wide letter

Lines = Sequence[TextLine]


@dataclass(frozen=True)
class PrintedTable:
    """A vector is one row. ``corner`` heads the row labels, which may then be values instead."""

    cells: tuple[tuple[PrintedCell, ...], ...]
    rows: Names = None
    columns: Names = None
    corner: str = ""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.cells), len(self.cells[0])


def layouts(lines: Lines, *, cut_short: bool = False) -> list[PrintedTable]:
    """All of them, the likeliest first. If there is none, the error names a line."""
    if _INDEX.match(lines[0].text):
        return [_indexed(lines, cut_short)]
    if any("\t" in line.text.strip() for line in lines):
        return _delimited(lines, [line.text.split("\t") for line in lines])
    if all("|" in line.text for line in lines):
        return _markdown(lines)
    found = [*_spaced(lines), *_without_header(lines)]
    first, *others = lines
    if others and len(first.text.split()) == 1 and not is_number(first.text.strip()):
        found += _under_title(first, others)
    if others and (lost := len(_by_width(others[0].text)) - len(_by_width(first.text))) > 0:
        moved = TextLine(first.number, " " * lost + first.text)  # pasting can lose this indent
        found += _wrapped([moved, *others], _aligned)
    if not found:
        raise unreadable(
            _odd_one(lines),
            "does not line up with the others. Paste one table with its spacing as it was "
            "printed, or put tabs between its cells.",
        )
    return list(dict.fromkeys(found))


def _indexed(lines: Lines, cut_short: bool) -> PrintedTable:
    """R's vector without names. It is the whole of it if it starts at 1, and was not cut."""
    cells: list[PrintedCell] = []
    first = 0
    for line in lines:
        if not (index := _INDEX.match(line.text)):
            raise unreadable(line, "is no part of the vector above. Paste one object at a time.")
        first = first or int(index[1])
        if int(index[1]) != first + len(cells):
            raise unreadable(line, f"should begin with [{first + len(cells)}].")
        words = list(_WORD.finditer(line.text, index.end()))
        bare = not all(is_number(word[0]) or word[0].startswith('"') for word in words)
        steps = ({b.span()[at] - a.span()[at] for a, b in pairwise(words)} for at in (0, 1))
        if bare and all(len(step) > 1 for step in steps):
            raise unreadable(line, "has values with spaces. Print them with as.character().")
        cells += [PrintedCell(word[0], line.number) for word in words]
    places = tuple(f"[,{first + at}]" for at in range(len(cells)))
    return PrintedTable((tuple(cells),), None, places if cut_short or first > 1 else None)


def _markdown(lines: Lines) -> list[PrintedTable]:
    ruled = [bool(re.fullmatch(r"[ :|]*-[-:| +]*", line.text)) for line in lines]
    has_header = ruled[1:2] == [True]
    lines = [lines[0], *lines[2:]] if has_header else lines
    inner = (line.text.strip().removeprefix("|").removesuffix("|") for line in lines)
    rows = [[_without_markup(cell) for cell in re.split(r"(?<!\\)\|", text)] for text in inner]
    return _delimited(lines, rows, has_header=has_header)


def _without_markup(cell: str) -> str:
    cell = re.sub(r"^(\*\*|\*|__|`)([^*]+)\1$", r"\2", cell.strip())
    return re.sub(r"\\([|*_<>])", r"\1", cell.replace("&#124;", "|").replace("&lt;", "<"))


def _delimited(
    lines: Lines, rows: list[list[str]], *, has_header: bool = False
) -> list[PrintedTable]:
    rows = [[cell.strip(" ") for cell in row] for row in rows]
    if rows[1:] and len(rows[0]) == len(rows[1]) - 1:  # write.table has nothing over the labels
        rows[0].insert(0, "")
    for line, row in zip(lines, rows, strict=True):
        if len(row) != len(rows[0]):
            raise unreadable(line, f"has {len(row)} cells, and the first has {len(rows[0])}.")
    header, found = tuple(rows[0]), []
    if rows[1:]:
        cells, labels = _cells(lines[1:], rows[1:]), tuple(row[0] for row in rows[1:])
        if header[0] or not header[1:]:
            found.append(PrintedTable(cells, None, header))
        if header[1:]:
            found.append(PrintedTable(tuple(r[1:] for r in cells), labels, header[1:], header[0]))
    if not has_header and all(is_number(cell) for row in rows for cell in row[1:]):
        cells, labels = _cells(lines, rows), tuple(row[0] for row in rows)
        if all(map(is_number, labels)) or not header[1:]:
            found.append(PrintedTable(cells))
        elif all(labels):
            found.append(PrintedTable(tuple(row[1:] for row in cells), labels))
    if not found:
        raise unreadable(lines[0], "has no values under it.")
    return found


def _under_title(title: TextLine, lines: Lines) -> list[PrintedTable]:
    """R's ``table`` names its variables: one above the header, and one over the indented rows."""
    lines = [line for line in lines if line.text.strip() != title.text.strip()]
    if not lines:
        return []
    without_corners = [
        TextLine(at, re.sub(r"^[^ ]+", lambda name: " " * len(_by_width(name[0])), text))
        for at, text in lines
    ]
    two_way = (table for table in _wrapped(without_corners, _aligned) if table.rows)
    return [*(two_way if lines[-1].text.startswith("  ") else ()), *_spaced(lines)]


def _spaced(lines: Lines) -> list[PrintedTable]:
    aligned = list(_wrapped(lines, _aligned))
    # Row labels that stand clear of the header leave no doubt.
    sure = any(table.rows and table.shape[1] > 1 for table in aligned)
    return aligned if sure else [*aligned, *_wrapped(lines, _by_words)]


def _wrapped(
    lines: Lines, read: Callable[[Lines], Iterator[PrintedTable]]
) -> Iterator[PrintedTable]:
    """R breaks a wide table into blocks, each with a header and with the same row labels."""
    for height in (size for size in range(2, len(lines) + 1) if len(lines) % size == 0):
        for table in read(lines[:height]):
            for start in range(height, len(lines), height):
                blocks = read(lines[start : start + height])
                if not (block := next((b for b in blocks if b.rows == table.rows), None)):
                    break
                cells = tuple(a + b for a, b in zip(table.cells, block.cells, strict=True))
                columns = (*(table.columns or ()), *(block.columns or ()))
                table = replace(table, cells=cells, columns=columns)
            else:
                yield table


def _aligned(lines: Lines) -> Iterator[PrintedTable]:
    """Each column ends where its header does, so labels and text may hold spaces."""
    header, *rows = (_by_width(line.text) for line in lines)
    if not all(_STARS.fullmatch(row[len(header) :].strip() or ".") for row in rows):
        return
    if any(row[len(header) : len(header) + 1].strip() for row in rows):
        return
    rows = [row[: len(header)].ljust(len(header) + 1) for row in rows]
    ends = [
        end
        for end in (word.end() for word in re.finditer(r"[^ ]+", header))
        if all(row[end] == " " for row in rows) and any(row[end - 1] != " " for row in rows)
    ]
    if ends[-1:] != [len(header)]:
        return
    start = len(header) - len(header.lstrip())
    gutters = [at for at in range(start) if all(row[at] == " " for row in rows)]
    gutters = [at for at in gutters if not any(row[:at].endswith("<") for row in rows)]
    seen = set()
    for gutter in [*reversed(gutters), 0]:
        labels = tuple(_piece(row, 0, gutter) for row in rows)
        if labels in seen or any(labels) != all(labels):
            continue
        seen.add(labels)
        spans = list(pairwise([gutter, *ends]))
        columns = tuple(_piece(header, *span) for span in spans)
        texts = [[_piece(row, *span) for span in spans] for row in rows]
        ragged = any(row[a:b].strip() and row[b - 1] == " " for row in rows for a, b in spans)
        merged = any(_holds_several(text) for row in texts for text in row)
        if not (ragged or merged or any("  " in column for column in columns)):
            yield PrintedTable(_cells(lines[1:], texts), labels if any(labels) else None, columns)
        if all(is_number(row[0]) or not row[0] for row in texts):
            return


def _holds_several(text: str) -> bool:
    words = _WORD.findall(text)
    return len(words) > 1 and (all(map(is_number, words[-2:])) or "  " in text or text[-1] == '"')


def _by_words(lines: Lines) -> Iterator[PrintedTable]:
    """Where the spacing is lost or uneven, each row must have one word for each column."""
    head, rows = lines[0].text.strip(), [_words(line) for line in lines[1:]]
    for header in dict.fromkeys([tuple(head.split()), tuple(re.split(" {2,}", head))]):
        for corner, columns in (("", header), (header[0], header[1:])):
            table = _last_words(lines[1:], rows, len(columns))
            if table and (table.rows or not corner):
                yield replace(table, columns=columns, corner=corner)


def _without_header(lines: Lines) -> Iterator[PrintedTable]:
    rows = [_words(line) for line in lines]
    count = next((at for at, word in enumerate(rows[0][::-1]) if not is_number(word)), len(rows[0]))
    table = _last_words(lines, rows, count)
    if table and all(is_number(cell.text) for row in table.cells for cell in row):
        yield table


def _last_words(lines: Lines, rows: list[list[str]], count: int) -> PrintedTable | None:
    """The last words of each row are its cells, and the rest its label."""
    if not count or any(len(row) < count for row in rows):
        return None
    labels, texts = [row[:-count] for row in rows], [row[-count:] for row in rows]
    if any(labels) != all(labels):
        return None
    if any(label[1:] for label in labels):
        # A cell too many or too few must not pass for a part of a label.
        ends = {is_number(label[-1]) for label in labels}
        numbers = all(is_number(text) for row in texts for text in row)
        whole = len(set(map(len, labels))) == 1 and all(x[-1].isdecimal() for x in labels)
        if not numbers or (True in ends and not whole):
            return None
    return PrintedTable(_cells(lines, texts), tuple(map(" ".join, labels)) if any(labels) else None)


def _words(line: TextLine) -> list[str]:
    """Without the stars that follow a number."""
    words = _WORD.findall(line.text)
    return [
        word
        for at, word in enumerate(words)
        if not (at and _STARS.fullmatch(word) and is_number(words[at - 1]))
        or (word == "." and words[at + 1 :])
    ]


def _odd_one(lines: Lines) -> TextLine:
    """The first row that has another count of numbers than most."""
    rows = lines[1:] or lines
    counts = [sum(map(is_number, _words(line))) for line in rows]
    usual = max(dict.fromkeys(counts), key=counts.count)
    return next((x for x, count in zip(rows, counts, strict=True) if count != usual), lines[0])


def _cells(lines: Lines, rows: list[list[str]]) -> tuple[tuple[PrintedCell, ...], ...]:
    pairs = zip(lines, rows, strict=True)
    return tuple(tuple(PrintedCell(text, line.number) for text in row) for line, row in pairs)


def _by_width(text: str) -> str:
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFC", text)
    return "".join(c + _FILLER if unicodedata.east_asian_width(c) in "WF" else c for c in letters)


def _piece(text: str, start: int, end: int) -> str:
    return text[start:end].replace(_FILLER, "").strip(" ")
