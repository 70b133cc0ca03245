"""From the nodes of a file to Python values."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.errors import warn
from clustrd_py.rbase.recursion import Steps
from clustrd_py.rbase.syntax import Call, Symbol, TypedNA
from clustrd_py.rfiles import tables
from clustrd_py.rfiles.limits import SERIES_BYTES, Budget
from clustrd_py.rfiles.nodes import NA_INTEGER, Node
from clustrd_py.rfiles.objects import (
    Environment,
    Opaque,
    RList,
    RNamedList,
    attach,
    attach_to_columns,
)
from clustrd_py.rfiles.vectors import DTYPE_ATTRIBUTES, elements, is_vector

_LABELS = ("names", "row.names", "dim", "dimnames")
_LIST_TYPES = ("list", "expression", "pairlist")
_NA_NAMES = {"double": "NA_real_", "integer": "NA_integer_", "character": "NA_character_"}


class Converter:
    """Converts the nodes of one file. Its methods are run by ``descend``."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        # Environments and pointers are shared by reference, and may contain themselves.
        self._shared: dict[Node, Any] = {}

    def value(self, node: Node) -> Steps:
        if node in self._shared:
            return self._shared[node]
        if node.type == "NULL":
            return None
        if node.type == "symbol":
            return Symbol(node.value)
        if node.type == "raw":
            return node.value
        if is_vector(node):
            if _is_scalar(node):
                return _scalar(node)
            self._budget.spend(SERIES_BYTES)
            return (yield from self._finish(tables.shaped(node, self._budget), node, _LABELS))
        if node.type == "list" and node.inherits("data.frame") and "row.names" in node.attributes:
            frame = yield from self._data_frame(node)
            if frame is not None:
                return (yield from self._finish(frame, node, _LABELS))
        if node.type in _LIST_TYPES:
            return (yield from self._list(node))
        if node.type == "language":
            parts = []
            for part in node.value:
                parts.append(_typed_na(part) or (yield self.value(part)))
            function, *arguments = parts
            call = Call(function, tuple(arguments), tuple((node.tags or ())[1:]))
            return (yield from self._finish(call, node))
        if node.type == "environment":
            return (yield from self._environment(node))
        self._shared[node] = Opaque(node.type, node.value if node.type == "closure" else None)
        return (yield from self._finish(self._shared[node], node))

    def by_name(self, nodes: dict[str, Node]) -> Steps:
        return dict(zip(nodes, (yield from self._values(nodes.values())), strict=True))

    def _values(self, nodes: Any) -> Steps:
        values = []
        for node in nodes:
            values.append((yield self.value(node)))
        return values

    def _finish(self, value: Any, node: Node, used: tuple[str, ...] = ()) -> Steps:
        """The value, with those of the node's attributes that it does not show by itself."""
        others = {name: item for name, item in node.attributes.items() if name not in used}
        attach(value, (yield from self.by_name(others)))
        return value

    def _list(self, node: Node) -> Steps:
        items = yield from self._values(node.value)
        names = node.tags or node.text("names")
        others = node.attributes.keys() - {"names"}
        if not any(names):
            return (yield from self._finish(RList(items), node)) if others else items
        keyed: dict[str | int, Any] = {}
        for position, (name, item) in enumerate(zip(names, items, strict=True)):
            keyed[name if name and name not in keyed else position] = item
        if list(keyed) != names:
            return (yield from self._finish(RNamedList(keyed), node))
        return (yield from self._finish(RNamedList(keyed), node, ("names",))) if others else keyed

    def _environment(self, node: Node) -> Steps:
        environment = self._shared[node] = Environment()
        if isinstance(node.value, str):
            environment.name = node.value
        else:
            parent, variables = node.value
            environment.update((yield from self.by_name(variables)))
            environment.parent = yield self.value(parent)
        return (yield from self._finish(environment, node))

    def _data_frame(self, node: Node) -> Steps:
        """A data frame, or None if one of its columns has no form in pandas."""
        self._budget.spend(SERIES_BYTES * (4 + len(node.value)))
        index = tables.row_index(node)
        names = node.text("names") or [""] * len(node.value)
        columns: list[tables.Column] = []
        column_attributes = {}
        for name, item in zip(names, node.value, strict=True):
            parts = yield from self._columns(name, item)
            if parts is None or any(len(values) != len(index) for _, _, values in parts):
                warn(
                    f"Column {name!r} of a data frame does not hold one value for each row, so "
                    "that data frame was read as a dict of its columns."
                )
                return None
            columns += parts
            if is_vector(item) and (others := _not_shown(item)):
                column_attributes[name] = yield from self.by_name(others)
        frame = tables.data_frame(columns, index)
        attach_to_columns(frame, column_attributes)
        return frame

    def _columns(self, name: str, node: Node) -> Steps:
        dim = node.attributes.get("dim")
        if is_vector(node):
            if dim is None or len(dim.value) == 1:
                return [(name, "", elements(node))]
            return tables.spread(name, tables.as_matrix(node, self._budget), self._budget)
        if node.type == "raw":
            return [(name, "", np.frombuffer(node.value, np.uint8))]
        if node.inherits("data.frame"):
            inner = yield self.value(node)
            is_table = isinstance(inner, pd.DataFrame)
            return tables.spread(name, inner, self._budget) if is_table else None
        # A record is a list of fields, however many rows it has.
        if node.type not in _LIST_TYPES or node.inherits("vctrs_rcrd"):
            return None
        cells = yield from self._values(node.value)
        return [(name, "", np.fromiter(cells, object))]


def _not_shown(column: Node) -> dict[str, Node]:
    """A column's attributes, unless its labels and its dtype say all that they do."""
    others = {name: item for name, item in column.attributes.items() if name not in _LABELS}
    is_typed = any(map(column.inherits, ("factor", "Date", "POSIXt")))
    return {} if is_typed and others.keys() <= DTYPE_ATTRIBUTES else others


def _typed_na(node: Node) -> TypedNA | None:
    if node.type not in _NA_NAMES or not _is_scalar(node):
        return None
    value = node.value[0]
    if node.type == "double":
        # NA is the NaN whose lower half is 1954.
        missing = np.isnan(value) and value.view(np.uint64) % 2**32 == 1954
    else:
        missing = value is None or value == NA_INTEGER
    return TypedNA(_NA_NAMES[node.type]) if missing else None


def _is_scalar(node: Node) -> bool:
    """Whether a vector has one element, and nothing that a Python scalar would lose."""
    if node.type == "list" or len(node.value) != 1:
        return False
    is_time = any(map(node.inherits, ("Date", "POSIXct", "difftime")))
    return not node.attributes or (is_time and node.attributes.keys() <= DTYPE_ATTRIBUTES)


def _scalar(node: Node) -> Any:
    values = elements(node)
    value = (pd.array(values) if values.dtype.kind in "mM" else values).tolist()[0]
    return pd.NA if value is None else value
