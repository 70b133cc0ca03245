"""A user's vector or matrix as floats, with its labels, for the functions that take no formula."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import as_names
from clustrd_py.arguments import short_range
from clustrd_py.columns import as_factor, as_numbers, kind_of, name_rows, refuse_row_names
from clustrd_py.errors import ArgumentTypeError, DataError
from clustrd_py.pls.algorithms.problem import Array, Mask
from clustrd_py.tables import as_pandas


@dataclass(frozen=True)
class Matrix:
    values: Array  # may share the user's memory
    rows: pd.Index
    columns: pd.Index | None


def as_matrix(name: str, given: Any) -> Matrix:
    """A vector becomes one column."""
    given = as_pandas(given)
    if isinstance(given, pd.Series | pd.Categorical):
        given = pd.DataFrame(given)
    if isinstance(given, pd.DataFrame):
        columns = given.columns
        if isinstance(columns, pd.MultiIndex):
            columns = pd.Index(as_names(columns.tolist()))
        labels = given.index.copy(deep=True), columns.copy(deep=True)
        return Matrix(table_values(name, given), *labels)
    array = as_array(name, given)
    values = array[:, None] if array.ndim == 1 else array
    if values.dtype.kind not in "fiub":
        values = table_values(name, pd.DataFrame(values))
    return Matrix(values.astype(np.float64, copy=False), pd.RangeIndex(len(values)), None)


def as_array(name: str, given: Any) -> Any:
    """A NumPy array of one or two dimensions, in which a masked cell is a gap."""
    short_range(name, given, _LONGEST_RANGE)
    if isinstance(given, np.ma.MaskedArray) and given.dtype.kind in "fiub":
        given = np.ma.filled(given.astype(np.float64), np.nan)
    try:
        array = np.asarray(given)
    except ValueError:
        raise DataError(f"{name} has rows of different lengths.") from None
    if array.ndim not in (1, 2):
        what = f"{array.ndim} dimensions" if array.ndim else f"a {type(given).__name__}"
        raise ArgumentTypeError(f"{name} must be a dense vector or matrix of numbers, not {what}.")
    return array


def table_values(name: str, frame: pd.DataFrame) -> Array:
    """All the columns of a table, which must be numbers."""
    values = frame.to_numpy()
    if values.dtype.kind in "fiub" and not (len(frame.columns) == 1 and _is_categorical(frame)):
        return np.asarray(values, np.float64)
    values = np.empty(frame.shape, order="F")
    for j, (label, column) in enumerate(frame.items()):
        place = f"{name}[{label}]"
        if kind_of(place, column) not in ("numeric", "logical"):
            refuse_row_names(name, [label])
            as_factor(place, column)  # explains numbers that arrived as text
            remedy = "Drop it, or give it a term of its own in a formula."
            raise DataError(
                f"{name} must hold numbers, but its column {label!r} holds categories. "
                + ("To classify, use plsda." if name == "Y" else remedy)
            )
        values[:, j] = as_numbers(column)
    return values


def gaps_in(name: str, values: Array, rows: pd.Index, columns: Any = None) -> Mask | None:
    """The rows with NaN, or None if there are none. Infinities are refused."""
    # Not by BLAS, whose threads would then spin, and take the cores from those of the fit.
    axes = list(range(values.ndim))
    if np.isfinite(np.einsum(values, axes, values, axes, [])):
        return None
    cells = values.reshape(len(values), -1)
    huge = np.abs(cells) > _LARGEST
    if huge.any():
        column = int(huge.any(axis=0).argmax())
        label = column if columns is None else columns[column]
        where = f"{name} (column {label!r})" if cells.shape[1] > 1 else name
        if np.isinf(cells[:, column]).any():
            bad = name_rows(rows, np.isinf(cells[:, column]))
            raise DataError(f"{where} is infinite in {bad}. Correct those rows, or drop them.")
        raise DataError(f"{where} is too large to square. Use larger units.")
    return np.asarray(np.isnan(cells).any(axis=1))


_LARGEST = 1e140
_LONGEST_RANGE = 10**7


def _is_categorical(frame: pd.DataFrame) -> bool:
    return isinstance(frame.dtypes.iloc[0], pd.CategoricalDtype)
