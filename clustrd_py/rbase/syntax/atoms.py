"""The leaves of R code, and how R spells them. A constant is the Python value itself."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from clustrd_py.rbase.factors import as_character

NAME_PATTERN = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_NAME = re.compile(NAME_PATTERN)
_RESERVED = frozenset({
    "if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE",
    "NULL", "Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_",
})  # fmt: skip
_CHARACTER_OF_LETTER = dict(zip("abfnrtv\\", "\a\b\f\n\r\t\v\\", strict=True))
_ESCAPES = {code: f"\\{code:03o}" for code in [*range(32), 127]} | {
    ord(character): f"\\{letter}" for letter, character in _CHARACTER_OF_LETTER.items()
}
_ESCAPE = re.compile(r"\\(?:(?P<octal>[01][0-7]{2})|(?P<letter>.))")


@dataclass(frozen=True, repr=False)
class Symbol:
    """A name in R code. ``str`` gives it as R writes it.

    Examples:
        >>> from clustrd_py.rfiles import Symbol
        >>> print(Symbol("NIR"), Symbol("900 nm"))
        NIR `900 nm`
    """

    name: str
    """The name without backticks. It is "" for an argument left empty, as in ``x[, 1]``."""

    def __repr__(self) -> str:
        return self.name and backticked(self.name)


EMPTY = Symbol("")


@dataclass(frozen=True, repr=False)
class TypedNA:
    """A missing value of one type in R code. Plain ``NA`` is ``pd.NA``."""

    name: str
    """One of "NA_real_", "NA_integer_" and "NA_character_"."""

    def __repr__(self) -> str:
        return self.name


class Embedded:
    """An R object that a call may hold, but that has no form as code."""

    def placeholder(self) -> str:
        """What stands for the object in the text of a call."""
        return f"<{type(self).__name__}>"


def is_syntactic(name: str) -> bool:
    """Whether R code can hold the name without backticks."""
    return bool(_NAME.fullmatch(name)) and name not in _RESERVED


def backticked(name: str) -> str:
    """The name, in backticks if it needs them."""
    return name if is_syntactic(name) else _quoted(name, "`")


def atom_text(value: Any) -> str:
    """A name or a constant as R code, and anything else as a placeholder in angle brackets."""
    if isinstance(value, Symbol | TypedNA):
        return repr(value)
    if value is None:
        return "NULL"
    if isinstance(value, str):
        return _quoted(value, '"')
    if isinstance(value, bool | float):
        return as_character(value)
    if isinstance(value, int):
        return f"{value}L"
    if isinstance(value, complex):
        sign = "-" if value.imag < 0 else "+"
        return f"{as_character(value.real)}{sign}{as_character(abs(value.imag))}i"
    if value is pd.NA:
        return "NA"
    return value.placeholder() if isinstance(value, Embedded) else f"<{type(value).__name__}>"


def unquoted(text: str) -> str:
    """What a string or a name in backticks stands for: its quotes and escapes are undone."""
    return _ESCAPE.sub(_escaped_character, text[1:-1])


def _quoted(text: str, quote: str) -> str:
    return quote + text.translate(_ESCAPES).replace(quote, f"\\{quote}") + quote


def _escaped_character(escape: re.Match[str]) -> str:
    if escape["octal"]:
        return chr(int(escape["octal"], 8))
    return _CHARACTER_OF_LETTER.get(escape["letter"], escape["letter"])
