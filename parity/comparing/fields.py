"""A result of either side as named arrays, so that both are compared in one form.

``validation.PRESS`` is an item of a list, ``segments.2`` an item of an unnamed list,
``odata[Species]`` a column of a mixed table, and ``scores@explvar`` an attribute.
A result that is not a list is called ``value``. Dots in R's names become underscores.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.rbase.factors import Factor
from parity.comparing.codec import digest, encode
from parity.comparing.values import Array, List, to_value

Fields = dict[str, Array]
Patterns = str | Iterable[str]


def matches(name: str, patterns: Patterns) -> bool:
    """Whether a pattern names the field or something that holds it. ``*`` is any text."""
    if isinstance(patterns, str):
        return bool(_regex(patterns).fullmatch(name))
    return any(_regex(pattern).fullmatch(name) for pattern in patterns)


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    return re.compile(".*".join(map(re.escape, pattern.split("*"))) + r"([.\[@].*)?", re.DOTALL)


def flatten(result: Any, skip: Patterns = ()) -> Fields:
    """The fields of an R value or a Python result. None and NULL are no fields."""
    return dict(_walk("", result, skip))


def fingerprint(array: Array) -> Array:
    """A hash of the shape and the exact values, to stand in for a field that repeats the input."""
    bare = Array("character" if array.is_text else "double", array.values, (None,))
    return Array("character", np.array([f"sha256:{digest(encode(bare))}"], object), (None,))


def _walk(path: str, x: Any, skip: Patterns) -> Iterator[tuple[str, Array]]:
    if x is None or callable(x) or (path and matches(path, skip)):
        return
    members = _members(x, path, skip)
    if members is not None:
        for name, member in members:
            yield from _walk(_join(path, name), member, skip)
    else:
        value = to_value(x)
        if isinstance(value, List):
            yield from _table(path or "value", value, skip)
        elif value is not None:
            yield path or "value", replace(value, attributes={})
    attributes = x.attributes if isinstance(x, Array | List) else getattr(x, "attrs", {})
    for name, attribute in attributes.items():
        yield from _walk(f"{path or 'value'}@{name.replace('.', '_')}", attribute, skip)


def _join(path: str, name: Any) -> str:
    own = str(name).replace(".", "_")
    return f"{path}.{own}" if path else own


def _members(x: Any, path: str, skip: Patterns) -> Iterable[tuple[Any, Any]] | None:
    """The named parts of a list or a result object. None for arrays and tables."""
    if isinstance(x, List) and x.rows is None:
        names = x.names or [""] * len(x.items)
        return [(names[i] or i + 1, item) for i, item in enumerate(x.items)]
    if isinstance(x, Mapping):
        return x.items()
    if isinstance(x, tuple) and hasattr(x, "_asdict"):
        return x._asdict().items()
    if isinstance(x, list | tuple):
        return None if x and all(map(pd.api.types.is_scalar, x)) else enumerate(x, 1)
    plain = isinstance(x, Array | List | Factor | range) or pd.api.types.is_scalar(x)
    if plain or hasattr(x, "__array__"):
        return None
    public = (name for name in dir(x) if not name.startswith("_") and name != "attrs")
    return [(name, getattr(x, name)) for name in public if not matches(_join(path, name), skip)]


def _table(path: str, frame: List, skip: Patterns) -> Iterator[tuple[str, Array]]:
    """A DataFrame stands for R's matrix and R's data frame, so a uniform table is a matrix."""
    columns = [c for c in frame.items if isinstance(c, Array) and c.values.ndim == 1]
    types = {column.type.replace("integer", "double") for column in columns}
    if len(columns) == len(frame.items) and len(types) == 1 and types != {"factor"}:
        values = np.column_stack([column.values for column in columns])
        type_ = "double" if types == {"double"} else columns[0].type
        yield path, Array(type_, values, (frame.row_names, frame.names))
        return
    for name, column in zip(frame.names or (), frame.items, strict=False):
        if isinstance(column, Array):
            column = replace(column, names=(frame.row_names, *column.names[1:]))
        yield from _walk(f"{path}[{name}]", column, skip)
