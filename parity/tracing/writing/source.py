"""Python's source text, laid out as ruff does. All text of a trace enters a script through here."""

import keyword
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

WIDTH = 88  # ruff's default
_INDENT = "    "


@dataclass(frozen=True)
class Bracketed:
    """A call, a list or a dict. ``opening`` is all that comes before the first item."""

    opening: str
    items: Sequence["Code"]
    closing: str = ")"

    def __str__(self) -> str:
        return f"{self.opening}{', '.join(map(str, self.items))}{self.closing}"


Code = str | Bracketed


def called(function: str, *arguments: Code) -> Bracketed:
    return Bracketed(f"{function}(", arguments)


def prefixed(prefix: str, code: Code) -> Code:
    return prefix + code if isinstance(code, str) else replace(code, opening=prefix + code.opening)


def named(name: str, code: Code) -> Code:
    """A keyword argument."""
    if name.isidentifier() and not keyword.iskeyword(name):
        return prefixed(f"{name}=", code)
    return Bracketed("**{", [prefixed(f"{literal(name)}: ", code)], "}")


def lines_of(code: Code, indent: str = "", end: str = "") -> list[str]:
    """On one line, or else with a call's arguments on the next, or else with an item to a line."""
    whole = f"{indent}{code}{end}"
    if isinstance(code, str) or not code.items or len(whole) <= WIDTH:
        return [whole]
    inner, is_call = indent + _INDENT, code.closing.startswith(")")
    body = [inner + ", ".join(map(str, code.items))]
    if not is_call or len(body[0]) > WIDTH:
        comma = "" if is_call and len(code.items) == 1 else ","
        body = [line for item in code.items for line in lines_of(item, inner, comma)]
    return [indent + code.opening, *body, indent + code.closing + end]


def literal(value: Any, *, ranges: bool = False) -> Code:
    """Plain values, and lists and dicts of them. With ``ranges``, a long run is a ``range``."""
    if ranges and _is_run(value):
        return called("range", *([str(value[0])] if value[0] else []), str(value[-1] + 1))
    if isinstance(value, list):
        return Bracketed("[", [literal(item, ranges=ranges) for item in value], "]")
    if isinstance(value, dict):
        items = [prefixed(f"{literal(key)}: ", literal(item)) for key, item in value.items()]
        return Bracketed("{", items, "}")
    if isinstance(value, str):
        quote = "'" if value.count('"') > value.count("'") else '"'
        return quote + _in_quotes(value, quote) + quote
    if isinstance(value, float):
        return repr(float(value)).replace("+", "") if math.isfinite(value) else f'float("{value}")'
    if value is None or isinstance(value, int):
        return repr(value)
    raise TypeError(f"An argument holds a value of type {type(value).__name__}.")


def comment(text: str, *, hanging: bool = False) -> list[str]:
    words, indent = _visible(" ".join(text.split())), _INDENT if hanging else ""
    lines = textwrap.wrap(words, WIDTH - 2, subsequent_indent=indent, break_on_hyphens=False)
    # Tools such as uv install the packages that a comment names after "# /// script".
    return [f"#  {line}" if line.startswith("///") else f"# {line}" for line in lines]


def docstring(*paragraphs: str) -> list[str]:
    wrapped = (textwrap.wrap(_visible(text), WIDTH, break_on_hyphens=False) for text in paragraphs)
    first, *others = (_in_quotes(line, '"') for lines in wrapped for line in (*lines, ""))
    return [f'"""{first}', *others[:-1], '"""']


def _is_run(value: Any) -> bool:
    if not (isinstance(value, list) and len(value) > 3 and all(type(x) is int for x in value)):
        return False
    return value == list(range(value[0], value[0] + len(value)))


def _in_quotes(text: str, quote: str) -> str:
    return _visible(text.replace("\\", "\\\\").replace(quote, "\\" + quote))


def _visible(text: str) -> str:
    """With escapes for line ends, NUL, and the characters that turn the direction of writing."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
