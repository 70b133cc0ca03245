"""Tables, arrays, lists, plain values and code as the nodes of an R file."""

import datetime
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import is_default
from clustrd_py.errors import ArgumentTypeError, ClustrdError, DataError
from clustrd_py.rbase.recursion import Steps, descend
from clustrd_py.rbase.syntax import Call, Symbol
from clustrd_py.rfiles.nodes import NA_INTEGER, NULL, Node, integers, with_class
from clustrd_py.rfiles.objects import Environment, r_class
from clustrd_py.rfiles.writing import columns
from clustrd_py.tables import R_ROW_NUMBERS, as_pandas

_SCALARS = (
    str, int, float, complex, Decimal, np.generic, datetime.date, datetime.timedelta, type(pd.NaT),
)  # fmt: skip
_FLAT = (pd.Index, pd.api.extensions.ExtensionArray)


class Values:
    """Makes the nodes of one object.

    ``of_result`` gives the node of one of the package's results, and None for any other value.
    With ``renames_rows``, repeated row labels are made unique, and not refused.
    """

    def __init__(self, of_result: Callable[[Any], Node | None], *, renames_rows: bool) -> None:
        self._of_result, self._renames_rows = of_result, renames_rows

    def node(self, value: Any) -> Node:
        if value is None or isinstance(value, Node):
            return value or NULL
        if (result := self._of_result(value)) is not None:
            return result
        if value is pd.NA:
            return Node("logical", np.array([NA_INTEGER], np.int32))
        if isinstance(value, bytes | bytearray):
            return Node("raw", bytes(value))
        if isinstance(value, _SCALARS):
            is_number = isinstance(value, float | complex | np.number)
            return self.vector(np.array([value], None if is_number else object))
        if isinstance(value, Call | Symbol):
            return descend(self._code(value))
        if isinstance(value, range):
            return self.vector(np.array(value, np.int64))
        if isinstance(value, Environment) or (isinstance(value, dict | list) and r_class(value)):
            raise ArgumentTypeError(
                f"R's {next(iter(r_class(value)), 'environment')} object lost parts of its form "
                "in being read, so R could not use it again. Save the values that you need of it."
            )
        if isinstance(value, Mapping):
            node = self._list(list(value.values()), list(value))
            node.attributes["names"] = columns.text(list(columns.label_texts(value)))
            return node
        if isinstance(value, list | tuple):
            return self._list(value, range(len(value)))
        return self._array_like(value)

    def vector(self, values: Any) -> Node:
        return columns.vector(values) or self._list(list(values), range(len(values)))

    def array(self, values: Any, axes: Sequence[Node | None] = ()) -> Node:
        """A vector, a matrix or an array, with these names along its axes."""
        if isinstance(values, np.ma.MaskedArray):
            values = np.where(values.mask, None, values.astype(object))  # type: ignore[call-overload]
        node = self.vector(np.asarray(values).ravel("F"))
        if values.ndim > 1:
            node.attributes["dim"] = integers(values.shape)
        if any(axes) and values.ndim == 1:
            node.attributes["names"] = axes[0] or NULL
        elif any(axes):
            node.attributes["dimnames"] = Node("list", [names or NULL for names in axes])
        return node

    def matrix(self, table: pd.DataFrame) -> Node:
        return self.array(table.to_numpy(), [columns.names(axis) for axis in table.axes])

    def data_frame(self, variables: Sequence[tuple[str, Node]], rows: pd.Index) -> Node:
        names = columns.text([name for name, _ in variables])
        attributes = {"names": names, "row.names": self._row_names(rows)}
        return with_class(Node("list", [node for _, node in variables], attributes), "data.frame")

    def _array_like(self, value: Any) -> Node:
        if type(value).__name__ == "DataArray":
            return self._labelled_array(value)
        value = as_pandas(value)
        if isinstance(value, np.ndarray) and value.dtype.names:
            value = pd.DataFrame(value)
        if isinstance(value, pd.DataFrame):
            return self.data_frame(list(self._variables(value)), value.index)
        if isinstance(value, pd.Series):
            node = self.vector(value)
            if names := columns.names(value.index):
                node.attributes["names"] = names
            return node
        if isinstance(value, _FLAT):
            return self.vector(value)
        if isinstance(value, np.ndarray):
            return self.array(value)
        raise ArgumentTypeError(
            f"R has no form for a {type(value).__name__}. Give tables, arrays, numbers, text, "
            "dates, the results of this package, or lists and dicts of those."
        )

    def _labelled_array(self, array: Any) -> Node:
        axes = [columns.names(array.get_index(dim)) for dim in array.dims]
        node = self.array(array.to_numpy(), axes)
        titles = ["" if dim == f"dim_{at}" else str(dim) for at, dim in enumerate(array.dims)]
        if any(titles) and array.ndim > 1:
            dimnames = node.attributes.setdefault("dimnames", Node("list", [NULL] * array.ndim))
            dimnames.attributes["names"] = columns.text(list(titles))
        return node

    def _list(self, items: Sequence[Any], keys: Sequence[Any]) -> Node:
        nodes = []
        for key, item in zip(keys, items, strict=True):
            with _in(f"item {key!r}"):
                nodes.append(self.node(item))
        return Node("list", nodes)

    def _variables(self, table: pd.DataFrame) -> Iterator[tuple[str, Node]]:
        """A key of the first of two levels is a matrix column, unless it has just the label ""."""
        if table.columns.nlevels > 2:
            raise DataError(f"it has {table.columns.nlevels} levels of columns. Use one or two.")
        for key, places in variables_in(table.columns):
            with _in(f"column {key!r}"):
                name = f"V{key + 1}" if is_default(table.columns) else columns.label_texts([key])[0]
                if isinstance(places, int):
                    yield name, self.vector(table.iloc[:, places])
                else:
                    yield name, self._matrix_column(table.iloc[:, places].droplevel(0, axis=1))

    def _matrix_column(self, block: pd.DataFrame) -> Node:
        block = block.reset_index(drop=True)
        if block.columns.tolist() == list(range(block.shape[1])):
            block.columns = pd.RangeIndex(block.shape[1])
        kinds = {dtype.kind for dtype in block.dtypes}
        if kinds <= set("iuf") or kinds == {"b"}:
            return self.matrix(block)
        return self.node(block)  # a data frame as a column keeps each column's own type

    def _row_names(self, rows: pd.Index) -> Node:
        if is_default(rows) or not len(rows):
            return integers([NA_INTEGER, -len(rows)] if len(rows) else [])
        if rows.name == R_ROW_NUMBERS and rows.dtype.kind == "i" and rows.is_unique:
            return integers(rows)
        texts = columns.label_texts(rows)
        unique = columns.made_unique(texts)
        if unique != texts and not self._renames_rows:
            twice = next(old for old, new in zip(texts, unique, strict=True) if old != new)
            raise DataError(
                f"the row label {twice!r} repeats, which R does not allow in a data frame. Use "
                ".reset_index() to make the labels a column, or .reset_index(drop=True)."
            )
        return columns.text(list(unique))

    def _code(self, code: Any) -> Steps:
        if isinstance(code, Symbol):
            columns.text([code.name])
            return Node("symbol", code.name)
        if not isinstance(code, Call):
            return self.node(code)
        parts = []
        for part in (code.function, *code.arguments):
            parts.append((yield self._code(part)))
        return Node("language", parts, tags=["", *code.names])


def variables_in(labels: pd.Index) -> list[tuple[Any, int | list[int]]]:
    """Each variable of a table: its name, and the position of its column or those of its matrix."""
    if labels.nlevels != 2:
        return [(name, position) for position, name in enumerate(labels)]
    variables: list[tuple[Any, Any]] = []
    matrices: dict[Any, list[int]] = {}
    for position, (key, label) in enumerate(labels):
        if isinstance(label, str) and not label:
            variables.append((key, position))
        elif key in matrices:
            matrices[key].append(position)
        else:
            variables.append((key, matrices.setdefault(key, [position])))
    return variables


@contextmanager
def _in(place: str) -> Iterator[None]:
    try:
        yield
    except ClustrdError as error:
        raise type(error)(f"in {place}, {error}") from None
