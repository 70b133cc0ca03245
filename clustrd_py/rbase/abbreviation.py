"""R's ``abbreviate``, for the names of variables."""

import unicodedata
from collections import Counter
from collections.abc import Sequence


def abbreviate(names: Sequence[str], minlength: int = 4) -> list[str]:
    """Shorten each name, but no further than keeps different names apart.

    Each name counts as one word, as it does in an R data frame, where spaces have become dots.
    """
    short: dict[str, str] = {}
    unsettled = set(names)
    while unsettled:
        short |= {name: _shorten(name, minlength) for name in unsettled}
        uses = Counter(short.values())
        unsettled = {name for name in short if uses[short[name]] > 1}
        minlength += 1
    return [short[name] for name in names]


def _shorten(name: str, length: int) -> str:
    """Drop lower-case vowels, then other lower-case letters, then the rest, all from the end."""
    expendable_first = sorted(range(1, len(name)), key=lambda at: (_worth(name[at]), -at))
    dropped = set(expendable_first[: max(len(name) - length, 0)])
    return "".join(letter for at, letter in enumerate(name) if at not in dropped)


def _worth(letter: str) -> int:
    if not letter.islower():
        return 2
    return 0 if unicodedata.normalize("NFD", letter)[0] in "aeiouø" else 1
