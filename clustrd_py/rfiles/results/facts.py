"""Python values as R lists, and back again exactly.

None, a flag, a number and a string are themselves. All else is a list with the attribute "type".
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from clustrd_py.errors import DataError
from clustrd_py.rbase.recursion import descend
from clustrd_py.rbase.syntax import Call, Symbol
from clustrd_py.rfiles.convert import Converter
from clustrd_py.rfiles.limits import Budget
from clustrd_py.rfiles.nodes import NULL, Node, named_list, strings
from clustrd_py.rfiles.results.containers import BUILDERS, described
from clustrd_py.rfiles.results.kinds import kind_named, kind_of
from clustrd_py.rfiles.results.parts import LongVectors, node_at
from clustrd_py.rfiles.vectors import elements
from clustrd_py.rfiles.writing.values import Values

_NUMPY_DTYPE = re.compile(r"bool|u?int\d+|float\d+|complex\d+|(datetime|timedelta)64\[\w+\]|object")


class FactWriter:
    def __init__(self, vectors: LongVectors, values: Values) -> None:
        self._vectors, self._values = vectors, values

    def node(self, value: Any) -> Node:
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            value = value.item()
        if value is None:
            return NULL
        if isinstance(value, str | int | float):
            return self._plain(value)
        if isinstance(value, Call | Symbol):
            return _typed("code", {"code": self._values.node(value)})
        if kind := kind_of(value):
            return self._of(f"kind {kind.name}", kind.facts(value))
        if isinstance(value, list | tuple):
            name = "tuple" if isinstance(value, tuple) else "list"
            if value and set(map(type, value)) == {str}:
                return _typed(name, {"values": self._vector(np.array(value, object))})
            return _typed(name, {"items": Node("list", list(map(self.node, value)))})
        if isinstance(value, np.ndarray):
            return self._array(value)
        return self._of(*described(value))

    def _plain(self, value: Any) -> Node:
        if isinstance(value, int) and abs(value) >= 2**31:
            return self._of("whole number", {"digits": str(value)})
        if isinstance(value, float):
            return Node("double", np.array([value]))
        return self._values.vector(np.array([value], object if isinstance(value, str) else None))

    def _of(self, name: str, parts: Mapping[str, Any]) -> Node:
        return _typed(name, {key: self.node(value) for key, value in parts.items()})

    def _array(self, array: Any) -> Node:
        by_rows = array.ndim > 1 and array.flags.c_contiguous
        form = {"dtype": "object" if array.dtype.kind == "U" else array.dtype.name}
        node = self._of("array", form | {"shape": array.shape, "by_rows": by_rows})
        flat = array.ravel("F")
        if flat.dtype.kind == "O" and set(map(type, flat)) - {str, type(None)}:
            contents = {"items": Node("list", list(map(self.node, flat)))}
        else:
            contents = {"values": self._vector(flat.view(np.int64) if _is_time(flat) else flat)}
        return _typed("array", node.by_name() | contents)

    def _vector(self, flat: Any) -> Node:
        if flat.dtype == np.int64 and flat.min(initial=0) < -(2**53):  # such as a missing time
            return Node("double", flat.view(np.float64), {"class": strings(["integer64"])})
        vector = self._values.vector(flat)
        if not vector.attributes and (path := self._vectors.path_to(vector)):
            return _typed("vector at", {"path": strings(path)})
        return vector


def _typed(name: str, parts: Mapping[str, Node]) -> Node:
    node = named_list(parts)
    node.attributes["type"] = strings([name])
    return node


def _is_time(array: Any) -> bool:
    return bool(array.dtype.kind in "mM")


class FactReader:
    def __init__(self, parts: dict[str, Node], budget: Budget) -> None:
        self._parts, self._budget = parts, budget

    def value(self, node: Node) -> Any:
        if node.type == "NULL":
            return None
        if node.type != "list":
            (value,) = elements(node).tolist()
            return value
        (name,), parts = node.text("type"), node.by_name()
        if name == "code":
            return descend(Converter(self._budget).value(parts["code"]))
        if name in ("list", "tuple"):
            items = self._flat(parts).tolist()
            return items if name == "list" else tuple(items)
        if name == "array":
            return self._array(parts)
        found = {key: self.value(part) for key, part in parts.items()}
        if name.startswith("kind ") and (kind := kind_named(name.removeprefix("kind "))):
            return kind.result_of(found)
        if name not in BUILDERS:
            raise DataError(
                f"it holds a {name.removeprefix('kind ')!r}, which this release does not know. "
                "Upgrade clustrd-py, or pass fits=False to read it as R's list."
            )
        return BUILDERS[name](**found)

    def _flat(self, parts: dict[str, Node]) -> Any:
        if "items" in parts:
            return np.fromiter(map(self.value, parts["items"].value), object)
        vector = parts["values"]
        if vector.text("type") == ["vector at"]:
            found = node_at(self._parts, vector.by_name()["path"].value)
            vector = Node(found.type, found.value)
        return vector.value.view(np.int64) if vector.inherits("integer64") else elements(vector)

    def _array(self, parts: dict[str, Node]) -> Any:
        dtype, shape, by_rows = (self.value(parts[key]) for key in ("dtype", "shape", "by_rows"))
        if not _NUMPY_DTYPE.fullmatch(dtype):
            raise ValueError("an unknown type of array")
        array = self._flat(parts).reshape(shape, order="F")
        return array.astype(dtype, order="C" if by_rows else "F", copy=False)
