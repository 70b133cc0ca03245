"""The order in which R sorts text: ICU's root collation, which English uses unchanged."""

import string
from collections.abc import Sequence
from functools import cache
from typing import Any

# ICU's order of ASCII, which spares loading it. It ignores the other control characters.
_ASCII = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$" + string.digits + string.ascii_lowercase
_RANKS = {code: _ASCII.find(chr(code).lower()) + 1 or None for code in range(128)}
_CASES = {code: rank and 1 + chr(code).isupper() for code, rank in _RANKS.items()}


def sort_keys(texts: Sequence[str]) -> list[Any]:
    """Keys that order these texts by their letters, then by accents, then lower case first.

    Keys from different calls cannot be compared.
    """
    if all(map(str.isascii, texts)):
        return [(text.translate(_RANKS), text.translate(_CASES)) for text in texts]
    return list(map(_collator().getSortKey, texts))


@cache
def _collator() -> Any:
    import icu

    return icu.Collator.createInstance(icu.Locale.getRoot())
