"""The part of R's syntax that a formula may use, from text to a tree."""

import re
from functools import lru_cache

from clustrd_py.errors import ArgumentError
from clustrd_py.rbase.syntax.atoms import EMPTY, NAME_PATTERN, Symbol, unquoted
from clustrd_py.rbase.syntax.operators import GROUPED_FROM_RIGHT, PREFIX_RANK, infix_rank
from clustrd_py.rbase.syntax.tree import Call, Expression, operation

_ESCAPE = r"""\\(?:[abfnrtv\\"']|[01][0-7]{2})"""
_TOKEN = re.compile(
    rf"""\s*(?:
    (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?L?)
    |(?P<name>(?:(?:pls|stats|base)::)?{NAME_PATTERN})
    |(?P<quoted>`(?:[^`\\]|\\.)+`)
    |(?P<text>"(?:[^"\\]|{_ESCAPE})*"|'(?:[^'\\]|{_ESCAPE})*')
    |(?P<symbol>%in%|%%|%/%|\*\*|[<>=!]=|[-+*/^~()\[\],<>=!&|]|:(?!:))
    )""",
    re.VERBOSE,
)
_CONSTANTS = {"TRUE": True, "FALSE": False, "True": True, "False": False, "NULL": None}
# Whoever walks the tree recurses this deep at most, if it takes a call's operands as one level.
_DEEPEST = 60


@lru_cache(maxsize=256)
def parse(text: str) -> Expression:
    """The tree of one expression. ``2L`` is read as 2, as R's names of terms leave out the L."""
    return _Parser(text).whole()


def _name(word: str) -> Expression:
    if "::" in word:
        return operation("::", [Symbol(name) for name in word.split("::")])
    return Symbol(word)


class _Parser:
    """Precedence climbing. A run of one operator, such as a + b + c, counts as one level."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[tuple[str, str, int]] = []  # kind, text and position
        self._at = 0
        position, end = 0, len(text.rstrip())
        while position < end:
            match = _TOKEN.match(text, position)
            if match is None or match.lastgroup is None:
                raise self._unreadable(position)
            word = match[match.lastgroup]
            kind = word.replace("**", "^") if match.lastgroup == "symbol" else match.lastgroup
            self._tokens.append((kind, word, position))
            position = match.end()
        self._tokens.append(("end", "", end))

    def whole(self) -> Expression:
        node = self._expression(0, 0)
        self._expect("end")
        return node

    def _expression(self, weakest: int, depth: int) -> Expression:
        node = self._operand(depth)
        # In a formula, = only names an argument.
        while (operator := self._peek()) != "=" and (rank := infix_rank(operator) or 0) > weakest:
            strength, operands = rank - 1 if operator in GROUPED_FROM_RIGHT else rank, [node]
            while self._accept(operator):
                operands.append(self._expression(strength, depth + 1))
            node = operation(operator, operands)
            depth = self._deeper(depth)
        return node

    def _operand(self, depth: int) -> Expression:
        depth = self._deeper(depth)
        kind, word, position = self._tokens[self._at]
        self._at += 1
        node: Expression
        if kind in PREFIX_RANK:
            return operation(kind, [self._expression(PREFIX_RANK[kind], depth)])
        if kind == "(":
            node = operation("(", [self._expression(0, depth)])
            self._expect(")")
        elif kind == "number":
            node = float(word.rstrip("L"))
        elif kind == "text":
            node = unquoted(word)
        elif kind == "quoted":
            node = Symbol(unquoted(word))
        elif kind != "name":
            raise self._unreadable(position)
        elif self._accept("("):
            node = Call(_name(word), *self._arguments(")", depth))
        elif word in _CONSTANTS:
            node = _CONSTANTS[word]
        else:
            node = _name(word)
        while self._accept("["):
            depth = self._deeper(depth)
            indexes, names = self._arguments("]", depth)
            if not indexes:  # in R, x[] has one empty index
                indexes, names = (EMPTY,), ("",)
            node = Call(Symbol("["), (node, *indexes), ("", *names))
        return node

    def _arguments(
        self, closing: str, depth: int
    ) -> tuple[tuple[Expression, ...], tuple[str, ...]]:
        arguments: list[Expression] = []
        keywords: list[str] = []
        while not self._accept(closing):
            if arguments:
                self._expect(",")
            keyword = ""
            if self._peek() in ("name", "quoted") and self._peek(1) == "=":
                kind, word, _ = self._tokens[self._at]
                keyword = unquoted(word) if kind == "quoted" else word
                self._at += 2
            blank = closing == "]" and self._peek() in (",", "]")
            arguments.append(EMPTY if blank else self._expression(0, depth))
            keywords.append(keyword)
        return tuple(arguments), tuple(keywords)

    def _deeper(self, depth: int) -> int:
        if depth > _DEEPEST:
            raise ArgumentError(
                "The formula is nested too deeply. Write the terms to add first, then those to "
                "remove, and compute involved terms as columns of the data."
            )
        return depth + 1

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[self._at + ahead][0]

    def _accept(self, kind: str) -> bool:
        found = self._peek() == kind
        self._at += found
        return found

    def _expect(self, kind: str) -> None:
        if not self._accept(kind):
            raise self._unreadable(self._tokens[self._at][2])

    def _unreadable(self, position: int) -> ArgumentError:
        before, rest = self._text[:position][-40:], self._text[position:].strip()[:40]
        if not rest:
            return ArgumentError(f"The formula ends too soon, after {before!r}.")
        return ArgumentError(
            f"Cannot read the formula at {rest!r}, after {before!r}. Name columns of data "
            "directly, and put a name with spaces or symbols in backticks, as in `900 nm`."
        )
