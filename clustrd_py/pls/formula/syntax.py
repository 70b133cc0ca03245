"""R's expression syntax: text to a tree, and a tree back to the text that R would print."""

import re
from dataclasses import dataclass
from functools import lru_cache

from clustrd_py.errors import ArgumentError
from clustrd_py.rbase.factors import as_character


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Constant:
    text: str  # as R prints it; keeps TRUE apart from 1
    value: float | bool | str | None


@dataclass(frozen=True)
class Call:
    """A function or operator. As in R, "(" and "[" are calls too."""

    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[str | None, ...] = ()  # empty for operators


Node = Name | Constant | Call
EMPTY = Constant("", None)  # the missing row index of X[, 1:3]

_SYNTACTIC = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""\s*(?:
    (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?L?)
    |(?P<name>(?:(?:pls|stats|base)::)?{_SYNTACTIC})
    |`(?P<quoted>(?:[^`\\]|\\.)+)`
    |(?P<text>"[^"\\]*"|'[^'\\]*')
    |(?P<symbol>%in%|%%|%/%|\*\*|[<>=!]=|[-+*/^~()\[\],<>=!&|]|:(?!:))
    )""",
    re.VERBOSE,
)
_WORDS = {"TRUE": True, "FALSE": False, "True": True, "False": False, "NULL": None}
_RESERVED = {"TRUE", "FALSE", "NULL", "NA", "NaN", "Inf", "if", "else", "for", "in", "function",
             "while", "repeat", "next", "break"}  # fmt: skip
_BINARY = {
    "~": 1, "|": 2, "&": 3, **dict.fromkeys(["==", "!=", "<", ">", "<=", ">="], 5),
    "+": 6, "-": 6, "*": 7, "/": 7, "%in%": 8, "%%": 8, "%/%": 8, ":": 9, "^": 11,
}  # fmt: skip
_UNARY = {"~": 1, "!": 4, "+": 10, "-": 10}
_UNSPACED = {"/", ":", "^", "%%", "%/%"}
_DEEPEST = 60


_as_syntactic = re.compile(_SYNTACTIC).fullmatch


def is_syntactic(name: str) -> bool:
    return bool(_as_syntactic(name)) and name not in _RESERVED


def backticked(name: str) -> str:
    if is_syntactic(name):
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def deparse(node: Node) -> str:
    if isinstance(node, Name):
        return backticked(node.name)
    if isinstance(node, Constant):
        return node.text
    function, parts = node.function, [deparse(argument) for argument in node.arguments]
    if function == "(":
        return f"({parts[0]})"
    if function == "[":
        return f"{parts[0]}[{', '.join(parts[1:])}]"
    if function in _BINARY or function in _UNARY:
        if len(parts) == 1:
            return function + parts[0]
        return (function if function in _UNSPACED else f" {function} ").join(parts)
    named = (f"{k} = {part}" if k else part for k, part in zip(node.keywords, parts, strict=True))
    return f"{function}({', '.join(named)})"


def names_in(node: Node) -> set[str]:
    if isinstance(node, Call):
        return set().union(*map(names_in, node.arguments))
    return {node.name} if isinstance(node, Name) else set()


@lru_cache(maxsize=256)
def parse(text: str) -> Node:
    return _Parser(text).whole()


class _Parser:
    """Precedence climbing. A run of one operator, such as a + b + c, becomes one flat call."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[tuple[str, str, int]] = []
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

    def whole(self) -> Node:
        node = self._expression(0, 0)
        self._expect("end")
        return node

    def _expression(self, weakest: int, depth: int) -> Node:
        node = self._operand(depth)
        while _BINARY.get(operator := self._peek(), -1) > weakest:
            # Only ^ binds from the right.
            strength, operands = _BINARY[operator] - (operator == "^"), [node]
            while self._accept(operator):
                operands.append(self._expression(strength, depth + 1))
            node = Call(operator, tuple(operands))
            depth = self._deeper(depth)
        return node

    def _operand(self, depth: int) -> Node:
        depth = self._deeper(depth)
        kind, word, position = self._tokens[self._at]
        self._at += 1
        node: Node
        if kind in _UNARY:
            return Call(kind, (self._expression(_UNARY[kind], depth),))
        if kind == "(":
            node = Call("(", (self._expression(0, depth),))
            self._expect(")")
        elif kind == "number":
            value = float(word.rstrip("L"))
            node = Constant(as_character(value), value)
        elif kind == "text":
            node = Constant(f'"{word[1:-1]}"', word[1:-1])
        elif kind == "quoted":
            node = Name(re.sub(r"\\(.)", r"\1", word))
        elif kind != "name":
            raise self._unreadable(position)
        elif self._accept("("):
            node = Call(word, *self._arguments(")", depth))
        elif word in _WORDS:
            node = Constant(word.upper(), _WORDS[word])
        else:
            node = Name(word)
        while self._accept("["):
            depth = self._deeper(depth)
            node = Call("[", (node, *self._arguments("]", depth)[0]))
        return node

    def _arguments(
        self, closing: str, depth: int
    ) -> tuple[tuple[Node, ...], tuple[str | None, ...]]:
        arguments: list[Node] = []
        keywords: list[str | None] = []
        while not self._accept(closing):
            if arguments:
                self._expect(",")
            keyword = None
            if self._peek() in ("name", "quoted") and self._peek(1) == "=":
                keyword = self._tokens[self._at][1]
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
