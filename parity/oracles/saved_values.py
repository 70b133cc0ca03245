"""The objects in a file that R saved, as the values that live R would send."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clustrd_py.rbase.recursion import descend
from clustrd_py.rfiles.convert import Converter
from clustrd_py.rfiles.limits import Budget
from clustrd_py.rfiles.nodes import NA_INTEGER, Node
from clustrd_py.rfiles.read import read_nodes
from clustrd_py.rfiles.vectors import is_vector
from parity.comparing.values import Array, List, Names, Value

_STRUCTURE = {"names", "dim", "dimnames", "levels", "class", "row.names"}
WORKSPACE = "(workspace)"  # in place of a class


def read_value(path: Path) -> Value:
    """The object of an .rds file."""
    return read_nodes(path, lambda root, *_: value_of(root))


@dataclass(frozen=True)
class SavedObject:
    """An object of a file in two forms: ``value`` as from live R, and ``plain`` as from read_r.

    ``items`` has those of a list that is no table, each with its name or with "".
    """

    r_class: str
    value: Value = None
    plain: Any = None
    items: tuple[tuple[str, "SavedObject"], ...] | None = None


def read_objects(
    path: str | os.PathLike[str], wanted: Callable[[str], bool], **reading: Any
) -> SavedObject:
    """The object of an .rds file. A workspace is a list, in which all but ``wanted`` are empty."""

    def convert(root: Node, is_workspace: bool, budget: Budget) -> SavedObject:
        converter = Converter(budget)

        def whole(node: Node) -> SavedObject:
            return _saved(node, value_of(node), descend(converter.value(node)))

        if not is_workspace:
            return whole(root)
        items = (
            (name, whole(node) if wanted(name) else SavedObject(_class_of(node)))
            for name, node in root.by_tag().items()
        )
        return SavedObject(WORKSPACE, items=tuple(items))

    return read_nodes(path, convert, **reading)


def _saved(node: Node, value: Value, plain: Any) -> SavedObject:
    if isinstance(value, List) and isinstance(plain, dict | list):
        names = node.text("names") or [""] * len(plain)
        parts = plain.values() if isinstance(plain, dict) else plain
        items = map(_saved, node.value, value.items, parts)
        named = tuple((name or "", item) for name, item in zip(names, items, strict=True))
        return SavedObject(_class_of(node), value, items=named)
    has_values = value is not None or is_vector(node)
    return SavedObject(_class_of(node), value, plain if has_values else None)


def _class_of(node: Node) -> str:
    usual = {"closure": "function", "double": "numeric", "language": "call"}.get(node.type)
    if dim := node.attributes.get("dim"):
        usual = "matrix" if len(dim.value) == 2 else "array"
    return str(next(iter(node.text("class")), usual or node.type))


def value_of(node: Node) -> Value:
    """Code, functions and environments are no data, and give None."""
    if node.type not in ("double", "integer", "logical", "character", "list"):
        return None
    attributes = {k: value_of(v) for k, v in node.attributes.items() if k not in _STRUCTURE}
    names = _labels(node.attributes.get("names"))
    if node.type == "list":
        rows = _row_names(node.attributes["row.names"]) if "row.names" in node.attributes else None
        items = tuple(map(value_of, node.value))
        return List(items, names, None if rows is None else len(rows), rows, attributes)
    flat = _vector(node)
    shape = tuple(node.attributes["dim"].value) if "dim" in node.attributes else flat.values.shape
    axes: tuple[Names, ...] = (None if "dim" in node.attributes else names,) * len(shape)
    if "dimnames" in node.attributes:
        axes = tuple(map(_labels, node.attributes["dimnames"].value))
    values = flat.values.reshape(shape, order="F")
    return Array(flat.type, values, axes, flat.levels, flat.ordered, attributes)


def _vector(node: Node) -> Array:
    if node.type == "character":
        return Array("character", np.array(node.value, object), (None,))
    if node.type == "double":  # NA is a signalling NaN
        return Array("double", np.where(np.isnan(node.value), np.nan, node.value), (None,))
    gaps = node.value == NA_INTEGER
    if levels := node.text("levels"):
        labels = np.array([None, *levels], object)[np.where(gaps, 0, node.value)]
        known = _labels(node.attributes["levels"])
        return Array("factor", labels, (None,), known, node.inherits("ordered"))
    numbers = np.where(gaps, np.nan, node.value)
    return Array("logical" if node.type == "logical" else "integer", numbers, (None,))


def _labels(node: Node | None) -> Names:
    if node is None or node.type == "NULL":
        return None
    return tuple("NA" if label is None else str(label) for label in node.value)


def _row_names(node: Node) -> Names:
    if node.type == "integer" and len(node.value) == 2 and node.value[0] == NA_INTEGER:
        return tuple(map(str, range(1, abs(node.value[1]) + 1)))  # R's short form of 1:n
    return _labels(node)
