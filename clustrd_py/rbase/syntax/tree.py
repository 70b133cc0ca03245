"""Calls, of which R builds all code: ``a + b``, ``(a)`` and ``x[1]`` are calls too.

A sum nests one level for each term, so nothing here recurses.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeGuard

from clustrd_py.rbase.syntax.atoms import Symbol, TypedNA
from clustrd_py.rbase.syntax.deparser import call_text
from clustrd_py.rbase.syntax.operators import infix_rank


@dataclass(frozen=True, eq=False, repr=False)
class Call:
    """A call, formula or terms object. ``str`` gives it as R code on one line.

    Calls are equal if they are the same code. A vector or table inside one equals only itself.

    Examples:
        >>> from clustrd_py.rfiles import Call, Symbol
        >>> call = Call(Symbol("log"), (Symbol("x"), 2.0), ("", "base"))
        >>> print(call, call.keywords)
        log(x, base = 2) {'base': 2.0}
    """

    function: Any
    """What is called, mostly a ``Symbol``: ``y ~ x`` calls ``Symbol("~")``."""
    arguments: tuple[Any, ...]
    """The arguments in order: calls, symbols and values."""
    names: tuple[str, ...]
    """The name of each argument, and "" for one that was given by position."""

    @property
    def keywords(self) -> dict[str, Any]:
        """The arguments that have names."""
        return {name: x for name, x in zip(self.names, self.arguments, strict=True) if name}

    @property
    def function_name(self) -> str:
        """The function's name without its package: "msc" for ``pls::msc(x)``. "" if it has none."""
        function = self.function
        if is_call_of(function, "::", ":::") and function.arguments:
            function = function.arguments[-1]
        return function.name if isinstance(function, Symbol) else ""

    @property
    def operands(self) -> tuple[Any, ...]:
        """``arguments``, but with a run of one operator laid flat: a, b and c for ``a + b + c``."""
        if not (_is_pair(self) and infix_rank(name := self.function.name)):
            return self.arguments
        first: Any = self
        later = []
        while _is_pair(first) and first.function.name == name:
            first, last = first.arguments
            later.append(last)
        return (first, *reversed(later))

    def walk(self) -> Iterator[Any]:
        """Go through the code, however deep it is.

        Returns:
            An iterator over this call and all that is in it: each call, then its function, and
            then its arguments.

        Examples:
            >>> from clustrd_py.rfiles import Call, Symbol
            >>> list(Call(Symbol("~"), (Symbol("y"), Symbol("x")), ("", "")).walk())
            [y ~ x, `~`, y, x]
        """
        pending: list[Any] = [self]
        while pending:
            part = pending.pop()
            yield part
            if isinstance(part, Call):
                pending += [*reversed(part.arguments), part.function]

    # A model asks for the text and the hash of its terms at every fit and prediction.

    @cached_property
    def _text(self) -> str:
        return call_text(self)

    @cached_property
    def _key(self) -> tuple[Hashable, ...]:
        return tuple(map(_key_of_part, self.walk()))

    def __repr__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        return self._key == other._key if isinstance(other, Call) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key)

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, as pickle would otherwise recurse once for each term of a formula.
        parts = [
            (part.names, None) if isinstance(part, Call) else (None, part) for part in self.walk()
        ]
        own = ("function", "arguments", "names", "_text", "_key")
        r_attributes = {name: value for name, value in vars(self).items() if name not in own}
        return _from_prefix_order, (parts,), r_attributes


# What the parser gives. Code from a file may also hold other values.
Expression = Call | Symbol | float | bool | str | None


def operation(operator: str, operands: Sequence[Any]) -> Call:
    """An operator on one operand, or on several from the left: ``(a + b) + c``."""
    function, first_two = Symbol(operator), tuple(operands[:2])
    call = Call(function, first_two, ("",) * len(first_two))
    for operand in operands[2:]:
        call = Call(function, (call, operand), ("", ""))
    return call


def is_call_of(code: Any, *names: str) -> TypeGuard[Call]:
    """Whether ``code`` calls one of these functions or operators by its bare name."""
    return (
        isinstance(code, Call) and isinstance(code.function, Symbol) and code.function.name in names
    )


def names_in(code: Any) -> set[str]:
    """The names of the variables in ``code``, as R's ``all.vars`` gives them."""
    names, pending = set(), [code]
    while pending:
        part = pending.pop()
        if isinstance(part, Call):
            pending += part.arguments
        elif isinstance(part, Symbol) and part.name:
            names.add(part.name)
    return names


def _is_pair(code: Any) -> bool:
    return isinstance(code, Call) and code.names == ("", "") and isinstance(code.function, Symbol)


def _key_of_part(part: Any) -> Hashable:
    if isinstance(part, Call):
        return Call, part.names
    if isinstance(part, Symbol | TypedNA):
        return part
    if isinstance(part, str | int | float | complex):
        return repr(part)  # which keeps TRUE, 1L and 1 apart, and makes NaN equal to itself
    return id(part)


def _from_prefix_order(parts: list[tuple[tuple[str, ...] | None, Any]]) -> Call:
    built: list[Any] = []
    for names, part in reversed(parts):
        if names is not None:
            part = Call(built.pop(), tuple(built.pop() for _ in names), names)
        built.append(part)
    return built.pop()
