"""R's ``abbreviate``, for the names of variables."""

import unicodedata
from collections import Counter
from collections.abc import Sequence


def abbreviate(names: Sequence[str], minlength: int = 4) -> list[str]:
    """Shorten each name, but no further than keeps different names apart.

    Each name counts as one word, as it does in an R data frame, where spaces have become dots.
    """
    short: dict[str, str] = {}
    ambiguous = set(names)
    while ambiguous:
        short |= {name: _shorten(name, minlength) for name in ambiguous}
        uses = Counter(short.values())
        ambiguous = {name for name in short if uses[short[name]] > 1}
        minlength += 1
    return [short[name] for name in names]


def _shorten(name: str, length: int) -> str:
    """Drop lower-case vowels, then other lower-case letters, then the rest, all from the end."""
    candidates = sorted(range(1, len(name)), key=lambda at: (_order_of_dropping(name[at]), -at))
    dropped = set(candidates[: max(len(name) - length, 0)])
    return "".join(letter for at, letter in enumerate(name) if at not in dropped)


def _order_of_dropping(letter: str) -> int:
    if not letter.islower():
        return 2
    return 0 if unicodedata.normalize("NFD", letter)[0] in "aeiouø" else 1
