"""The text that R makes of values and of column names."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

_KEYWORD = re.compile(
    "if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA|NA_[a-z]+_"
)


def as_text(value: Any) -> str:
    """A value as R writes it: numbers get up to 15 digits, and an exponent if that is shorter."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if not isinstance(value, float | np.floating):
        return str(value)
    if np.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    number = Decimal(f"{value + 0.0:.15g}").normalize()
    digits, power = f"{number:e}".split("e")
    short = f"{digits}e{int(power):+03d}"
    plain = f"{value:.0f}" if int(power) >= 15 else f"{number:f}"
    return short if len(short) < len(plain) else plain


def syntactic(columns: Iterable[Any]) -> list[str]:
    """The names that R's ``data.frame`` gives these columns."""
    names = []
    for column in map(str, columns):
        name = re.sub(r"[^\w.]", ".", column)
        name = name if re.match(r"[^\W\d_]|\.(?!\d)", column) else f"X{name}"
        names.append(f"{name}." if _KEYWORD.fullmatch(name) else name)
    return [f"{n}.{names[:i].count(n)}" if n in names[:i] else n for i, n in enumerate(names)]


def abbreviated(names: Sequence[str]) -> list[str]:
    """The names cut to three letters, and one more at a time where they would then be alike."""
    lengths, tried = dict.fromkeys(names, 3), 3
    while True:
        short = {name: _cut(name, length) for name, length in lengths.items()}
        alike = [name for name in short if list(short.values()).count(short[name]) > 1]
        if not alike:
            return [short[name] for name in names]
        tried += 1
        lengths |= dict.fromkeys(alike, tried)


def _cut(name: str, length: int) -> str:
    """Drop small vowels, then small letters, then any letters, each from the end backwards."""
    letters = list(name)
    for can_go in (_is_small_vowel, str.islower, bool):
        for at in range(len(letters) - 1, 0, -1):
            if len(letters) > length and can_go(letters[at]):
                del letters[at]
    return "".join(letters)


def _is_small_vowel(letter: str) -> bool:
    return unicodedata.normalize("NFD", letter)[0] in "aeiouø"
