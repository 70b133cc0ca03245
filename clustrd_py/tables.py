"""Other libraries' tables as pandas, and copies that a later write to the input cannot reach."""

import copy
import sys
from array import array
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.errors import ArgumentTypeError
from clustrd_py.rbase.factors import factor

_NOT_FOREIGN = ("builtins", "numpy", "pandas", "clustrd_py")
# The name of an index that holds R's row numbers, which count from 1.
R_ROW_NUMBERS = "row.names"


def as_pandas(given: Any) -> Any:
    """A polars, Arrow or xarray table or vector as a DataFrame or Series. Others stay as is.

    A list of Series is a table with those rows.
    """
    if _holds_rows(given):
        return pd.DataFrame(list(given))
    library = type(given).__module__.partition(".")[0]
    if library in _NOT_FOREIGN or isinstance(given, pd.DataFrame | pd.Series):
        return given
    if _is_data_array(given):
        return _of_data_array(given)
    if library == "pyarrow" and hasattr(given, "to_pandas"):
        return given.to_pandas()  # which also knows arrays, batches and a stored pandas index
    import narwhals as nw

    found = nw.from_native(given, pass_through=True, allow_series=True)
    if isinstance(found, nw.LazyFrame):
        raise ArgumentTypeError(
            f"This {type(given).__name__} is a query that has not run. Collect its rows first, "
            "as with .collect()."
        )
    if isinstance(found, nw.Series):
        values = _values(found)
        return values if values.ndim > 1 else pd.Series(values, name=found.name or None)
    return _of_columns(found) if isinstance(found, nw.DataFrame) else given


def row_labels(given: Any) -> pd.Index | None:
    """The labels of the rows. Arrays, lists, polars tables and most Arrow tables have none."""
    if isinstance(given, pd.Series | pd.DataFrame):
        return given.index
    if _holds_rows(given) and all(row.name is not None for row in given):
        return pd.Index([row.name for row in given])
    if type(given).__module__.startswith("pyarrow") and hasattr(given, "schema"):
        stored = (given.schema.pandas_metadata or {}).get("index_columns")
        labels = given.to_pandas().index if stored else pd.RangeIndex(0)
        return None if labels.equals(pd.RangeIndex(len(labels))) else labels
    return _coordinate(given, 0) if _is_data_array(given) and given.ndim else None


def with_own_labels(table: Any) -> Any:
    """A Series or DataFrame that shares its values with ``table``, but not its labels."""
    return _with_labels_copied(table.copy(deep=False))


def _with_labels_copied(table: Any) -> Any:
    for axis, labels in zip(("index", "columns"), table.axes, strict=False):
        # A range cannot change, and pandas builds the levels of a MultiIndex itself.
        if not isinstance(labels, pd.RangeIndex | pd.MultiIndex):
            setattr(table, axis, labels.copy(deep=True))
    return table


def independent_copy(value: Any) -> Any:
    """A copy that shares no memory. Copy-on-write does not see writes to an array underneath."""
    if isinstance(value, pd.Series | pd.DataFrame):
        dtypes = value.dtypes.to_numpy() if value.ndim == 2 else [value.dtype]
        copied = _with_labels_copied(value.copy())
        if pd.ArrowDtype in set(map(type, dtypes)):  # pandas never copies these, but take does
            order = np.arange(len(value))[::-1]
            copied = copied.take(order).take(order)
        return copied
    if isinstance(value, np.ndarray):
        return value.copy(order="K")
    if type(value) in (list, tuple):
        return type(value)(item if np.isscalar(item) else independent_copy(item) for item in value)
    if type(value) is dict:
        return {name: independent_copy(item) for name, item in value.items()}
    if isinstance(value, array | memoryview):
        return np.array(value)
    return copy.deepcopy(value) if hasattr(value, "__array__") else value


def _holds_rows(given: Any) -> bool:
    listed = type(given) in (list, tuple) and len(given) > 0
    return listed and all(isinstance(row, pd.Series) for row in given)


def _is_data_array(given: Any) -> bool:
    return isinstance(given, getattr(sys.modules.get("xarray"), "DataArray", ()))


def _coordinate(given: Any, axis: int) -> pd.Index | None:
    labels = given.indexes.get(given.dims[axis])
    return None if labels is None else labels.infer_objects()


def _of_data_array(given: Any) -> Any:
    if given.ndim == 1:
        return pd.Series(given.to_numpy(), _coordinate(given, 0), name=given.name, copy=False)
    if given.ndim == 2:
        labels = _coordinate(given, 0), _coordinate(given, 1)
        return pd.DataFrame(given.to_numpy(), *labels, copy=False)
    return given


def _of_columns(table: Any) -> pd.DataFrame:
    """A narwhals table as pandas. A column of arrays is a matrix, and gives two-level columns."""
    columns = {column.name: _values(column) for column in table.iter_columns()}
    if all(values.ndim == 1 for values in columns.values()):
        return pd.DataFrame(columns)
    blocks = {k: pd.DataFrame({"": v} if v.ndim == 1 else v) for k, v in columns.items()}
    return pd.concat(blocks, axis=1)


def _values(column: Any) -> Any:
    """A narwhals column's values, without ``to_pandas``, for which polars needs pyarrow."""
    import narwhals as nw

    if column.dtype not in (nw.Enum, nw.Categorical):
        return column.to_numpy()
    text = column.cast(nw.String).to_numpy()
    # Only an Enum declares an order of levels.
    levels = column.dtype.categories if column.dtype == nw.Enum else factor(text).levels
    return pd.Categorical(text, list(levels))
