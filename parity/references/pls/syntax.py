"""R's expressions, as far as formulas use them: reading, and writing as R does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from parity.references.expected import NoReference

_TOKEN = re.compile(
    r"""\s*((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?L?|(?:\w+::)?[\w.]+|`[^`]*`|"[^"]*"|'[^']*'"""
    r"""|%[^%]*%|[<>=!]=|\*\*|\S)"""
)
_LEVELS = ("~", "|", "&", "!", "== != < > <= >=", "+ -", "* /", "%% %/% %in%", ":", "sign", "^")
_BINDING = {name: at for at, names in enumerate(_LEVELS, 1) for name in names.split()}
_UNSPACED = ("/", "^", ":", "%%", "%/%")
_RESERVED = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA".split()  # noqa: SIM905
_CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None, "Inf": float("inf")}


@dataclass(frozen=True)
class FormulaNode:
    """A node of an expression's tree.

    ``kind`` is "name", "constant", "operator", "call" or "empty".
    """

    kind: str
    head: str | float | None = None
    parts: tuple["FormulaNode", ...] = ()
    keywords: tuple[str, ...] = ()

    @property
    def function(self) -> str:
        return str(self.head).rpartition("::")[2] if self.kind in ("call", "operator") else ""

    def walk(self) -> Iterator["FormulaNode"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def __str__(self) -> str:
        head, parts = self.head, [str(part) for part in self.parts]
        if self.kind == "name":
            plain = re.fullmatch(r"([^\W\d_]|\.(?!\d))[\w.]*", str(head)) and head not in _RESERVED
            return str(head) if plain else f"`{head}`"
        if self.kind == "constant":
            if isinstance(head, str):
                return f'"{head}"'
            return "NULL" if head is None else number_text(head)
        if self.kind == "operator":
            if len(parts) == 1:
                return f"({parts[0]})" if head == "(" else f"{head}{parts[0]}"
            return (str(head) if head in _UNSPACED else f" {head} ").join(parts)
        parts = [f"{k} = {x}" if k else x for k, x in zip(self.keywords, parts, strict=True)]
        if head == "[":
            return f"{parts[0]}[{', '.join(parts[1:])}]"
        return f"{head}({', '.join(parts)})" if self.kind == "call" else ""


def number_text(value: float) -> str:
    """With up to 15 digits, in the shorter of the two notations."""
    if isinstance(value, bool):
        return str(value).upper()
    return numbers_text([value], 15)[0]


def numbers_text(values: list[float], digits: int) -> list[str]:
    """R's ``format``: one notation for all, and enough decimals to give each its digits."""
    finite = [value + 0.0 for value in values if abs(value) < float("inf")]
    decimals = places = 0
    for value in finite:
        mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
        needed = len(mantissa.replace(".", "").rstrip("0")) - 1
        decimals, places = max(decimals, needed - int(exponent)), max(places, needed)
    layout = min(
        (f".{decimals}f", f".{places}e"),
        key=lambda layout: max((len(format(value, layout)) for value in finite), default=0),
    )
    words = {"nan": "NaN", "inf": "Inf", "-inf": "-Inf"}
    return [words.get(text := format(value + 0.0, layout), text) for value in values]


def parse(text: str) -> FormulaNode:
    tokens = ["", *reversed(_TOKEN.findall(text))]
    node = _expression(tokens, 0)
    _expect(tokens, "")
    return node


def _expect(tokens: list[str], token: str) -> None:
    if tokens.pop() != token:
        raise NoReference("The reference cannot read this formula.")


def _expression(tokens: list[str], binding: int) -> FormulaNode:
    left = _operand(tokens)
    while True:
        operator = "^" if tokens[-1] == "**" else tokens[-1]
        if operator == "[":
            tokens.pop()
            parts, keywords = _arguments(tokens, "]")
            left = FormulaNode("call", "[", (left, *parts), ("", *keywords))
        elif _BINDING.get(operator, 0) > binding:
            tokens.pop()
            right = _expression(tokens, _BINDING[operator] - (operator == "^"))
            left = FormulaNode("operator", operator, (left, right))
        else:
            return left


def _operand(tokens: list[str]) -> FormulaNode:
    token = tokens.pop()
    if token == "(":
        inner = _expression(tokens, 0)
        _expect(tokens, ")")
        return FormulaNode("operator", "(", (inner,))
    if token in ("-", "+", "!"):
        binding = _BINDING["!" if token == "!" else "sign"]
        return FormulaNode("operator", token, (_expression(tokens, binding),))
    if token[0] in "\"'":
        return FormulaNode("constant", token[1:-1])
    if re.match(r"\.?\d", token):
        return FormulaNode("constant", float(token.removesuffix("L")))
    if token in _CONSTANTS:
        return FormulaNode("constant", _CONSTANTS[token])
    if tokens[-1] == "(":
        tokens.pop()
        return FormulaNode("call", token, *_arguments(tokens, ")"))
    return FormulaNode("name", token.strip("`"))


def _arguments(tokens: list[str], end: str) -> tuple[tuple[FormulaNode, ...], tuple[str, ...]]:
    parts, keywords = [], []
    while True:
        keywords.append(tokens[-1].strip("`\"'") if tokens[-2] == "=" else "")
        if keywords[-1]:
            del tokens[-2:]
        parts.append(FormulaNode("empty") if tokens[-1] in (",", end) else _expression(tokens, 0))
        if tokens[-1] == end:
            tokens.pop()
            return tuple(parts), tuple(keywords)
        _expect(tokens, ",")
