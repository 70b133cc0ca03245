"""R's values, and Python's values as R would hold them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py import DataError
from clustrd_py.columns import as_numbers, kind_of
from clustrd_py.rbase.factors import Factor, as_character, factor
from clustrd_py.tables import as_pandas
from parity.errors import UsageError

Type = Literal["double", "integer", "logical", "character", "factor"]
Names = tuple[str, ...] | None

_LARGEST_INTEGER = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Array:
    """A vector, matrix or array.

    Numbers and logicals are floats with NaN for NA. Text and factors are objects with None.
    ``names`` has an entry for each axis.
    """

    type: Type
    values: NDArray[Any]
    names: tuple[Names, ...]
    levels: Names = None
    ordered: bool = False
    attributes: Mapping[str, "Value"] = field(default_factory=dict)

    @property
    def is_text(self) -> bool:
        return self.type in ("character", "factor")

    def with_values(self, values: Any) -> "Array":
        """Other values of the same shape under the same names."""
        return replace(self, values=np.asarray(values))

    def reshaped(self, *shape: int) -> "Array":
        """The values in another shape, in R's order and without names."""
        values = self.values.reshape(shape, order="F")
        return replace(self, values=values, names=(None,) * values.ndim)


@dataclass(frozen=True, eq=False)
class List:
    """A list or, if it has ``rows``, a data frame, whose columns may be matrices."""

    items: tuple["Value", ...]
    names: Names = None
    rows: int | None = None
    row_names: Names = None
    attributes: Mapping[str, "Value"] = field(default_factory=dict)


Value = Array | List | None


def to_value(x: Any) -> Value:
    """A DataFrame is a data frame, or within a dict a matrix. A list of scalars is a vector."""
    if x is None or isinstance(x, Array | List):
        return x
    x = as_table(x)
    if isinstance(x, pd.DataFrame):
        return _frame(x)
    if isinstance(x, Mapping):
        values = map(as_table, x.values())
        items = (to_array(v) if isinstance(v, pd.DataFrame) else to_value(v) for v in values)
        return List(tuple(items), tuple(map(as_character, x)))
    if isinstance(x, list | tuple) and not all(map(pd.api.types.is_scalar, x)):
        return List(tuple(map(to_value, x)))
    return to_array(x)


def to_array(x: Any) -> Array:
    """A scalar, vector, table or array as an Array. A DataFrame becomes a matrix."""
    if isinstance(x, Array):
        return x
    if type(x) is np.ndarray and x.dtype == np.float64 and x.ndim:  # most fields, and no pandas
        return Array("double", x.copy(), (None,) * x.ndim)
    x = as_table(x)
    if isinstance(x, Factor):
        labels = np.array([*x.levels, None], object)[x.codes]
        return Array("factor", labels, (None,), x.levels, x.ordered)
    if isinstance(x, pd.Series):
        return replace(_vector(x), names=(labels_of(x.index),))
    if isinstance(x, pd.DataFrame):
        return replace(to_array(x.to_numpy()), names=(labels_of(x.index), labels_of(x.columns)))
    if hasattr(x, "dims") and hasattr(x, "indexes") and x.ndim:  # xarray, without importing it
        names = tuple(labels_of(x.indexes[d]) if d in x.indexes else None for d in x.dims)
        return replace(to_array(x.to_numpy()), names=names)
    if isinstance(x, int) and not isinstance(x, bool):
        return to_array(float(x))  # as 3 typed in R is a double
    if isinstance(x, list | tuple) and not all(map(pd.api.types.is_scalar, x)):
        x = np.asarray(x)
    if isinstance(x, list | tuple | range | pd.Index | pd.api.extensions.ExtensionArray):
        return _vector(pd.Series(x))
    if isinstance(x, float):
        return to_array(np.array([x]))
    if pd.api.types.is_scalar(x):
        return _vector(pd.Series([x]))
    if hasattr(x, "__array__"):
        array = np.atleast_1d(x)
        return _vector(pd.Series(array.ravel(order="F"))).reshaped(*array.shape)
    raise UsageError(
        f"A value of type {type(x).__name__} has no counterpart in R. Pass arrays or tables, and "
        "in place of a fit the call that makes it: parity.call(plsr, ...)."
    )


def as_table(x: Any) -> Any:
    """polars and Arrow as pandas. xarray stays an array."""
    return as_pandas(x) if type(x).__module__.startswith(("polars", "pyarrow")) else x


def labels_of(index: pd.Index) -> Names:
    """Labels as text. Positions from 0, which pandas supplies by itself, are no labels."""
    if index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index))):
        return None
    return tuple(map(as_character, index.tolist()))


def _vector(column: pd.Series) -> Array:
    if column.dtype == np.float64:
        return to_array(column.to_numpy())
    try:
        kind = kind_of(str(column.name), column)
    except DataError:  # dates and the like, in a column that the call may well not use
        kind, column = "text", column.map(str, na_action="ignore")
    if kind == "categorical":
        return to_array(factor(column))
    if kind == "text":
        text = [None if pd.isna(value) else as_character(value) for value in column]
        return Array("character", np.array(text, object), (None,))
    numbers = np.array(as_numbers(column))
    if kind == "logical":
        return Array("logical", numbers, (None,))
    whole = column.dtype.kind in "iu" and not (np.abs(numbers) > _LARGEST_INTEGER).any()
    return Array("integer" if whole else "double", numbers, (None,))


def _frame(table: pd.DataFrame) -> List:
    rows = labels_of(table.index)
    if table.columns.nlevels == 1:
        keys = list(table.columns)
        columns = [_vector(column) for _, column in table.items()]
    else:
        tops = table.columns.get_level_values(0)
        keys = list(tops.unique())
        columns = [_column(table.loc[:, tops == key].droplevel(0, axis=1)) for key in keys]
    return List(tuple(columns), tuple(map(as_character, keys)), len(table), rows)


def _column(block: pd.DataFrame) -> Array:
    """What lies under one top-level key: a plain column, or a matrix."""
    if list(block.columns) == [""]:
        return _vector(block.iloc[:, 0])
    return replace(
        to_array(block.to_numpy()), names=(None, labels_of(block.columns.infer_objects()))
    )
