"""R's ``deparse``: code as text, on one line.

Brackets are added wherever the text would otherwise be read back as another tree.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

import numpy as np
import pandas as pd

from clustrd_py.rbase.recursion import Steps, descend
from clustrd_py.rbase.syntax.atoms import Embedded, Symbol, atom_text, backticked, is_syntactic
from clustrd_py.rbase.syntax.operators import GROUPED_FROM_RIGHT, PREFIX_RANK, RANK, infix_rank

if TYPE_CHECKING:
    from clustrd_py.rbase.syntax.tree import Call

# Ranks beyond the operators'. An `if` with no `else` would take one that came after it.
_AWAITING_ELSE_RANK, _KEYWORD_RANK, _ATOM_RANK = -1, 0, max(RANK.values()) + 1
_UNSPACED = {"/", "^", ":", "%%", "%/%", "$", "@", "::", ":::"}
_KEYWORD_FORMS = {
    ("if", 2): "if ({}) {}",
    ("if", 3): "if ({}) {} else {}",
    ("for", 3): "for ({} in {}) {}",
    ("while", 2): "while ({}) {}",
    ("repeat", 1): "repeat {}",
}


def deparse(code: Any) -> str:
    """A call, a name or a value as R code."""
    if isinstance(code, Symbol) or _is_call(code):
        return repr(code)  # a call keeps its text
    return str(descend(_code(code)).text)


def call_text(call: "Call") -> str:
    """The text of a call, written afresh."""
    return str(descend(_call(call)).text)


def _is_call(value: Any) -> "TypeGuard[Call]":
    # Not isinstance: a call prints through this module, which therefore cannot import its class.
    return hasattr(type(value), "operands")


class _Code(NamedTuple):
    """Text, with how tightly it holds together against an operator before it and one after it."""

    text: str
    before: int = _ATOM_RANK
    after: int = _ATOM_RANK

    def bracketed(self, needed: bool) -> "_Code":
        return _Code(f"({self.text})") if needed else self


def _code(value: Any) -> Steps:
    if _is_call(value):
        return (yield from _call(value))
    if isinstance(value, pd.Series) and value.dtype.kind in "bifO" and len(value):
        unnamed = isinstance(value.index, pd.RangeIndex)
        items = [pd.NA if pd.isna(item) else item for item in value.tolist()]
        if unnamed and value.dtype == np.int64 and len(value) > 1 and (np.diff(items) == 1).all():
            return _Code(f"{items[0]}:{items[-1]}", RANK[":"], RANK[":"])
        return _Code(f"c({(yield from _arguments(items, value.index))})")
    if isinstance(value, list):
        return _Code(f"list({(yield from _arguments(value, range(len(value))))})")
    if isinstance(value, dict) and not isinstance(value, Embedded):
        return _Code(f"list({(yield from _arguments(value.values(), value))})")
    text = atom_text(value)
    if isinstance(value, complex):
        return _Code(text, RANK["+"], RANK["+"])
    return _Code(text, after=RANK["sign"] if text.startswith("-") else _ATOM_RANK)


def _arguments(values: Iterable[Any], names: Iterable[Any]) -> Steps:
    texts = []
    for value, name in zip(values, names, strict=True):
        code = yield _code(value)
        # Bare, an assignment with = would turn into a named argument.
        text = code.bracketed(code.before == RANK["="]).text
        texts.append(f"{backticked(name)} = {text}" if name and isinstance(name, str) else text)
    return ", ".join(texts)


def _call(call: "Call") -> Steps:
    name = call.function.name if isinstance(call.function, Symbol) else ""
    head, arguments, names, opening, closing = call.function, call.arguments, call.names, "(", ")"
    if name in ("[", "[[") and arguments:
        head, arguments, names = arguments[0], arguments[1:], names[1:]
        opening, closing = name, name.replace("[", "]")
    elif not any(names):
        special = (yield from _operator(name, call)) or (yield from _keyword(name, arguments))
        if special:
            return special
    target = yield _code(head)
    inside = yield from _arguments(arguments, names)
    return _Code(f"{target.bracketed(target.after < RANK['$']).text}{opening}{inside}{closing}")


def _operator(name: str, call: "Call") -> Steps:
    """The code of a prefix or infix operator, or None if the call is of neither."""
    if len(call.arguments) == 1 and name in PREFIX_RANK:
        rank, operand = PREFIX_RANK[name], (yield _code(call.arguments[0]))
        operand = operand.bracketed(operand.before <= rank)
        return _Code(name + operand.text, after=min(rank, operand.after))
    if len(call.arguments) == 2 and (between := infix_rank(name)):
        return (yield from _infix(name, between, call.operands))
    return None


def _infix(name: str, rank: int, operands: tuple[Any, ...]) -> Steps:
    """A whole run, such as a + b + c, so that a long formula costs neither depth nor copying."""
    from_right = name in GROUPED_FROM_RIGHT
    from_left = not from_right and rank != RANK["=="]  # comparisons group from neither side
    least_on_left = rank if from_left else rank + 1
    least_on_right = rank if from_right else rank + 1
    separator = name if name in _UNSPACED else f" {name} "
    first = yield _code(operands[0])
    texts, after = [first.text], first.after
    for operand in operands[1:]:
        if after < least_on_left:
            texts = [f"({separator.join(texts)})"]
        if name in ("$", "@") and isinstance(operand, str) and is_syntactic(operand):
            operand = Symbol(operand)  # R writes a$"b" as a$b
        if isinstance(operand, Symbol):  # most terms of a long formula, so worth a short cut
            texts.append(repr(operand))
            after = rank
            continue
        right = yield _code(operand)
        right = right.bracketed(right.before < least_on_right)
        texts.append(right.text)
        after = min(rank, right.after)
    return _Code(separator.join(texts), rank, after)


def _keyword(name: str, parts: tuple[Any, ...]) -> Steps:
    """The code of a function, a bracket, a condition or a loop, or None for any other call."""
    if name == "function" and len(parts) >= 2 and isinstance(parts[0], dict | None):
        formals = []
        for formal, default in (parts[0] or {}).items():
            text = (yield _code(default)).text
            formals.append(repr(Symbol(str(formal))) + (f" = {text}" if text else ""))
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
