"""The names on saved fields, against the data's and each other's.

R leaves names off many fields and respells others, and neither counts against a fit.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from parity.comparing.values import Names, labels_of
from parity.comparing.verdicts import FieldResult, Verdict

NAMES = "(names)"
# Letters beyond ASCII, and the escapes that other locales write for them.
_BEYOND_ASCII = re.compile(
    r"[^\x20-\x7e]|\\(x..|\d{3}|u....)|[<.](U[+.][0-9A-F]{4,8}|[89a-f][0-9a-f])[>.]"
)


def names_on(value: Any) -> list[Names]:
    """For each axis of something that ``read_r`` gave."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return [labels_of(axis) for axis in value.axes]
    indexes = getattr(value, "indexes", {})
    return [labels_of(indexes[d]) if d in indexes else None for d in getattr(value, "dims", ())]


def numbered(count: int, form: str = "{}") -> tuple[str, ...]:
    return tuple(form.format(at + 1) for at in range(count))


def unlike(saved: Names, expected: Sequence[str]) -> str:
    """The first name that is not the one expected, in words, or "" if there is none."""
    if saved is None or len(saved) != len(expected):  # another shape fails with the numbers
        return ""
    pairs = enumerate(zip(saved, expected, strict=True))
    return next((_wrong(at, *pair) for at, pair in pairs if pair[0] != pair[1]), "")


def misnamed(saved: Names, expected: Sequence[str], *, only_if_moved: bool = False) -> str:
    """As ``unlike``, where R may have respelt the names.

    ``only_if_moved`` is for data from elsewhere, which may have other names altogether.
    """
    if saved is None or len(saved) != len(expected) or saved == tuple(expected):
        return ""
    known, counts = set(expected), Counter(saved)
    for at, (name, right) in enumerate(zip(saved, expected, strict=True)):
        moved = name != right and name in known and counts[name] == 1
        if moved or not (only_if_moved or _alike(name, right)):
            return _wrong(at, name, right)
    return ""


def verdicts(faults: Iterable[tuple[str, str]]) -> list[FieldResult]:
    """From each field's name and what is wrong with its names, if anything."""
    wrong = {field: fault for field, fault in faults if fault}
    results = [
        FieldResult(f"names of {field}", Verdict.DIFFERENT, detail=fault)
        for field, fault in wrong.items()
    ]
    agree = "The names on the fields agree with the data and with each other."
    return results or [FieldResult(NAMES, Verdict.EQUAL, detail=agree)]


def _alike(name: str, right: str) -> bool:
    """``make.names`` and ``deparse`` change punctuation, and ``make.unique`` adds a number."""
    if not name:
        return True
    foreign = [bool(_BEYOND_ASCII.search(x)) for x in (name, right)]
    if all(foreign) or (any(foreign) and name[0] == right[:1]):  # ``abbreviate`` may count bytes
        levels = [_letters(x.rpartition(".")[2]) for x in (name, right) if "." in x]
        if len(levels) == 2 and levels[0] == levels[1]:
            return True
    (a, short_a), (b, short_b) = (
        (_letters(x), _letters(re.sub(r"\.\d+$", "", x))) for x in (name, right)
    )
    return b in (a, short_a) or a == short_b


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", _BEYOND_ASCII.sub("", name)).lstrip("X")


def _wrong(at: int, name: str, right: str) -> str:
    return f"name {at + 1:,} is {name!r}, where {right!r} belongs"
