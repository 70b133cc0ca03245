"""R's calls and formulas as data: they can be walked and written as text, but never run."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clustrd_py.rbase.factors import as_character
from clustrd_py.rfiles.limits import Steps, descend
from clustrd_py.rfiles.objects import Environment, Opaque, attributes

# R's operators from the loosest to the tightest, as in ?Syntax. "%%" stands for every %name%.
_ORDER = (
    "=", "<- <<-", "~", "| ||", "& &&", "!", "== != < > <= >=", "+ -", "* /", "%%", ":", "sign",
    "^", "$ @", ":: :::",
)  # fmt: skip
_RANK = {name: rank for rank, names in enumerate(_ORDER, 1) for name in names.split()}
_AWAITING_ELSE_RANK, _KEYWORD_RANK, _ATOM_RANK = -1, 0, len(_ORDER) + 1
_PREFIX_RANK = {"-": _RANK["sign"], "+": _RANK["sign"], "!": _RANK["!"], "~": _RANK["~"]}
_GROUPED_FROM_RIGHT = {"=", "<-", "<<-", "^"}
_UNSPACED = {"/", "^", ":", "%%", "%/%", "$", "@", "::", ":::"}
_KEYWORD_FORMS = {
    ("if", 2): "if ({}) {}",
    ("if", 3): "if ({}) {} else {}",
    ("for", 3): "for ({} in {}) {}",
    ("while", 2): "while ({}) {}",
    ("repeat", 1): "repeat {}",
}
_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN"
    r"|NA(_(integer|real|character|complex)_)?"
)
_PLAIN_NAME = re.compile(r"([^\W\d_]|\.(?!\d))[\w.]*")
_ESCAPES = {code: f"\\{code:03o}" for code in [*range(32), 127]} | {
    ord(character): f"\\{letter}"
    for character, letter in zip("\a\b\f\n\r\t\v\\", "abfnrtv\\", strict=True)
}


@dataclass(frozen=True, repr=False)
class Symbol:
    """A name in R code. An argument left empty, as in ``x[, 1]``, has the name ""."""

    name: str

    def __repr__(self) -> str:
        return _name(self.name)


@dataclass(frozen=True, repr=False)
class TypedNA:
    """``NA_real_``, ``NA_integer_`` or ``NA_character_`` in R code. Plain ``NA`` is ``pd.NA``."""

    name: str

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False, repr=False)
class Call:
    """A call, formula or terms object. ``str`` gives it as R code.

    ``y ~ x`` is a call of ``Symbol("~")`` with two arguments. ``names`` has "" for each
    argument that was given by position.
    """

    function: Any
    arguments: tuple[Any, ...]
    names: tuple[str, ...]

    @property
    def keywords(self) -> dict[str, Any]:
        """The arguments that have names."""
        return {name: x for name, x in zip(self.names, self.arguments, strict=True) if name}

    def walk(self) -> Iterator[Any]:
        """This call and all that is in it, in prefix order, however deep it is."""
        pending: list[Any] = [self]
        while pending:
            part = pending.pop()
            yield part
            if isinstance(part, Call):
                pending += [*reversed(part.arguments), part.function]

    def __repr__(self) -> str:
        return descend(_code(self)).text

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, as pickle would otherwise recurse once for each term of a formula.
        parts = [
            (part.names, None) if isinstance(part, Call) else (None, part) for part in self.walk()
        ]
        return _from_prefix_order, (parts,), {"_r_attributes": attributes(self)}


def _from_prefix_order(parts: list[tuple[tuple[str, ...] | None, Any]]) -> Call:
    built: list[Any] = []
    for names, part in reversed(parts):
        if names is not None:
            part = Call(built.pop(), tuple(built.pop() for _ in names), names)
        built.append(part)
    return built.pop()


def _quoted(text: str, quote: str) -> str:
    return quote + text.translate(_ESCAPES).replace(quote, f"\\{quote}") + quote


def _name(name: str) -> str:
    plain = not name or (_PLAIN_NAME.fullmatch(name) and not _RESERVED.fullmatch(name))
    return name if plain else _quoted(name, "`")


def _constant(value: Any) -> str:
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
    if isinstance(value, Symbol | TypedNA | Opaque):
        return repr(value)
    return f"<{type(value).__name__}>"


class _Code(NamedTuple):
    """Text, with how tightly it holds together against an operator before it and one after it."""

    text: str
    before: int = _ATOM_RANK
    after: int = _ATOM_RANK

    def bracketed(self, needed: bool) -> "_Code":
        return _Code(f"({self.text})") if needed else self


def _code(value: Any) -> Steps:
    if isinstance(value, Call):
        return (yield from _call(value))
    if isinstance(value, pd.Series) and value.dtype.kind in "bifO" and len(value):
        unnamed = isinstance(value.index, pd.RangeIndex)
        items = [pd.NA if pd.isna(item) else item for item in value.tolist()]
        if unnamed and value.dtype == np.int64 and len(value) > 1 and (np.diff(items) == 1).all():
            return _Code(f"{items[0]}:{items[-1]}", _RANK[":"], _RANK[":"])
        return _Code(f"c({(yield from _arguments(items, value.index))})")
    if isinstance(value, list):
        return _Code(f"list({(yield from _arguments(value, range(len(value))))})")
    if isinstance(value, dict) and not isinstance(value, Environment):
        return _Code(f"list({(yield from _arguments(value.values(), value))})")
    text = _constant(value)
    if isinstance(value, complex):
        return _Code(text, _RANK["+"], _RANK["+"])
    return _Code(text, after=_RANK["sign"] if text.startswith("-") else _ATOM_RANK)


def _arguments(values: Iterable[Any], names: Iterable[Any]) -> Steps:
    texts = []
    for value, name in zip(values, names, strict=True):
        code = yield _code(value)
        # Bare, an assignment with = would turn into a named argument.
        text = code.bracketed(code.before == _RANK["="]).text
        texts.append(f"{_name(name)} = {text}" if name and isinstance(name, str) else text)
    return ", ".join(texts)


def _call(call: Call) -> Steps:
    name = call.function.name if isinstance(call.function, Symbol) else ""
    head, arguments, names, opening, closing = call.function, call.arguments, call.names, "(", ")"
    if name in ("[", "[[") and arguments:
        head, arguments, names = arguments[0], arguments[1:], names[1:]
        opening, closing = name, "]" * len(name)
    elif not any(names):
        special = (yield from _operator(name, arguments)) or (yield from _keyword(name, arguments))
        if special:
            return special
    target = yield _code(head)
    inside = yield from _arguments(arguments, names)
    return _Code(f"{target.bracketed(target.after < _RANK['$']).text}{opening}{inside}{closing}")


def _operator(name: str, operands: tuple[Any, ...]) -> Steps:
    if len(operands) == 1 and name in _PREFIX_RANK:
        rank, operand = _PREFIX_RANK[name], (yield _code(operands[0]))
        operand = operand.bracketed(operand.before <= rank)
        return _Code(name + operand.text, after=min(rank, operand.after))
    key = "%%" if re.fullmatch(r"%[^%\n]*%", name) else name
    if len(operands) != 2 or key not in _RANK or key in ("!", "sign"):
        return None
    rank, from_right = _RANK[key], name in _GROUPED_FROM_RIGHT
    left, right = (yield _code(operands[0])), (yield _code(operands[1]))
    # Comparisons group from neither side.
    left = left.bracketed(left.after < rank + (from_right or rank == _RANK["=="]))
    right = right.bracketed(right.before < rank + (not from_right))
    space = "" if name in _UNSPACED else " "
    return _Code(space.join([left.text, name, right.text]), rank, min(rank, right.after))


def _keyword(name: str, parts: tuple[Any, ...]) -> Steps:
    if name == "function" and len(parts) >= 2 and isinstance(parts[0], dict | None):
        formals = []
        for formal, default in (parts[0] or {}).items():
            text = (yield _code(default)).text
            formals.append(_name(str(formal)) + (text and f" = {text}"))
        body = yield _code(parts[1])
        text = f"function({', '.join(formals)}) {body.text}"
        return _Code(text, after=min(_KEYWORD_RANK, body.after))
    if name in ("break", "next") and not parts:
        return _Code(name)
    if name != "{" and (name, len(parts)) not in (("(", 1), *_KEYWORD_FORMS):
        return None
    codes = []
    for part in parts:
        codes.append((yield _code(part)))
    if name == "(":
        return codes[0].bracketed(True)
    if name == "{":
        return _Code(f"{{{'; '.join(code.text for code in codes)}}}")
    if (name, len(parts)) == ("if", 3):
        codes[1] = codes[1].bracketed(codes[1].after == _AWAITING_ELSE_RANK)
    rank = _AWAITING_ELSE_RANK if (name, len(parts)) == ("if", 2) else _KEYWORD_RANK
    text = _KEYWORD_FORMS[name, len(parts)].format(*(code.text for code in codes))
    return _Code(text, after=min(rank, codes[-1].after))
