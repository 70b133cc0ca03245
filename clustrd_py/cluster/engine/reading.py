"""A user's data, checked and split into numbers and factors."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.alignment import column_positions, in_common_order
from clustrd_py.columns import (
    Kind,
    as_factor,
    as_numbers,
    kind_of,
    kind_of_dtype,
    name_rows,
    quote_some,
    refuse_row_names,
    refuse_written_numbers,
)
from clustrd_py.errors import ArgumentTypeError, DataError
from clustrd_py.rbase.factors import Factor
from clustrd_py.remedies import in_python
from clustrd_py.tables import as_pandas, with_own_labels

# What a method makes of the columns: all numbers, all factors, or each by its type.
Reading = Literal["numeric", "categorical", "mixed"]


class UnusableRowsError(DataError):
    """Raised for the new rows that ``rows`` marks, so that a batch can go on without them."""

    def __init__(self, message: str, rows: NDArray[np.bool_] | None = None) -> None:
        super().__init__(message)
        self.rows = rows


@dataclass(frozen=True)
class Table:
    """Checked data. The columns that ``is_number`` marks are ``numbers``, the rest ``factors``."""

    rows: pd.Index
    columns: pd.Index
    kinds: tuple[Kind, ...]
    is_number: NDArray[np.bool_]
    numbers: NDArray[np.float64]
    factors: tuple[Factor, ...]

    @property
    def reading(self) -> Reading:
        """The kind of data that its columns make."""
        if not self.factors:
            return "numeric"
        return "mixed" if self.is_number.any() else "categorical"

    def take(self, positions: NDArray[np.intp]) -> "Table":
        """A resample. Factors keep all their levels."""
        factors = tuple(replace(factor, codes=factor.codes[positions]) for factor in self.factors)
        numbers = self.numbers[positions]
        return replace(self, rows=pd.RangeIndex(len(positions)), numbers=numbers, factors=factors)

    def empty_rows(self) -> NDArray[np.bool_]:
        """Whether each row has no value at all."""
        empty = np.asarray(np.isnan(self.numbers).all(axis=1))
        for factor in self.factors:
            empty &= factor.codes < 0
        return empty

    def distinct_rows(self, enough: int) -> int:
        """The number of distinct rows, or ``enough`` if there are more."""
        seen: set[tuple[float, ...]] = set()
        start, size = 0, 4 * enough
        while len(seen) < enough and start < len(self.rows):
            part = slice(start, start + size)
            block = np.column_stack([self.numbers[part], *(f.codes[part] for f in self.factors)])
            seen.update(map(tuple, block.tolist()))
            start, size = start + size, min(2 * size, 2**14)
        return min(len(seen), enough)


def as_frame(data: Any, argument: str = "data") -> pd.DataFrame:
    """Any accepted form of data as a frame with one level of column names."""
    data = as_pandas(data)
    if isinstance(data, pd.Series):
        data = data.to_frame("X1" if data.name is None else data.name)
    elif isinstance(data, Mapping):
        data = _frame_of_mapping(data, argument)
    elif isinstance(data, np.ndarray | list | tuple):
        data = _frame_of_matrix(data, "X", argument)
    if not isinstance(data, pd.DataFrame):
        raise ArgumentTypeError(
            f"{argument} must be a DataFrame, an array or a dict of arrays, "
            f"not {type(data).__name__}."
        )
    if data.columns.nlevels > 1:
        flat = [".".join(str(part) for part in name if part != "") for name in data.columns]
        data = data.set_axis(flat, axis=1)
    return with_own_labels(data)


def _frame_of_matrix(values: Any, prefix: str, argument: str) -> pd.DataFrame:
    try:
        frame = pd.DataFrame(values, copy=False)
    except ValueError as error:
        raise DataError(f"{argument} must have rows and columns: {error}") from None
    if isinstance(frame.columns, pd.RangeIndex):
        frame = frame.copy(deep=False)
        frame.columns = pd.Index([f"{prefix}{number + 1}" for number in frame.columns])
    return frame


def _frame_of_mapping(data: Mapping[Any, Any], argument: str) -> pd.DataFrame:
    columns: dict[Hashable, Any] = {}
    variables, rows = in_common_order(data)
    for name, values in variables.items():
        if np.ndim(values) == 2:
            matrix = _frame_of_matrix(values, "", argument)
            parts: dict[Hashable, Any] = {
                f"{name}.{part}": column.array for part, column in matrix.items()
            }
            if len(parts) < matrix.shape[1] or parts.keys() & columns.keys():
                raise DataError(f"Column names repeat in {argument}[{name!r}]. Make them unique.")
            columns |= parts
        else:
            columns[name] = values.array if isinstance(values, pd.Series) else values
    try:
        frame = pd.DataFrame(columns)
        return frame if rows is None else frame.set_axis(rows)
    except ValueError:
        lengths = [f"{name!r} has {np.size(values)}" for name, values in columns.items()]
        raise DataError(
            f"The values of {argument} must be vectors of one length: {', '.join(lengths[:8])}."
        ) from None


def read_table(frame: pd.DataFrame, reading: Reading) -> Table:
    """Check the data of a fit."""
    if len(frame) < 2 or frame.columns.empty:
        raise DataError(f"data needs at least 2 rows and 1 column, but its shape is {frame.shape}.")
    refuse_row_names("data", frame.columns, frame)
    kinds = _kinds(frame)
    numbers: tuple[Kind, ...] = ("numeric",) if reading == "mixed" else ("numeric", "logical")
    is_number = np.array([reading != "categorical" and kind in numbers for kind in kinds])
    if reading == "numeric":
        _refuse_categories(frame, ~is_number, "Drop it, or use cluspcamix for mixed data.")
    columns = _columns(frame, ~is_number)
    factors = tuple(as_factor(name, column) for name, column in columns)
    table = Table(frame.index, frame.columns, kinds, is_number, _numbers(frame, is_number), factors)
    refuse_gaps(table)
    for (name, column), factor in zip(columns, factors, strict=True):
        if factor.codes.max() < 0:
            raise DataError(f"Column {name!r} is empty. Drop it.")
        if {"Inf", "-Inf"} & set(factor.levels) and kind_of(name, column) == "numeric":
            raise DataError(f"Column {name!r} holds an infinity. Replace it, or drop the row.")
    return table


def read_new_rows(newdata: Any, columns: pd.Index, is_number: NDArray[np.bool_]) -> Table:
    """Check new rows against the columns of a fit, and refuse gaps as a fit does."""
    table = read_new_columns(newdata, columns, is_number)
    refuse_gaps(table)
    return table


def read_new_columns(newdata: Any, columns: pd.Index, is_number: NDArray[np.bool_]) -> Table:
    """Find the columns of a fit: by name, or by position for an array. Rows may have gaps."""
    newdata = as_pandas(newdata)
    if isinstance(newdata, pd.Series) and len(columns) > 1:
        raise DataError(
            f"newdata lacks the column {quote_some(columns)}. For one row, pass a one-row "
            "DataFrame, such as data.iloc[[0]]."
        )
    frame = as_frame(newdata, "newdata")
    bare = isinstance(newdata, np.ndarray | list | tuple) and frame.columns[:1].tolist() == ["X1"]
    if (
        places := column_positions("newdata", None if bare else frame.columns, columns)
    ) is not None:
        frame = frame.iloc[:, places]
    if frame.shape[1] != len(columns):
        raise DataError(
            f"newdata has {frame.shape[1]} columns, and the fit has {len(columns)}. "
            "A single row must be two-dimensional too."
        )
    frame.columns = columns
    kinds = _kinds(frame)
    is_category = np.array([kind in ("text", "categorical") for kind in kinds])
    _refuse_categories(frame, is_number & is_category, "The fit needs numbers there.")
    factors = tuple(
        as_factor(name, column, trusted=True) for name, column in _columns(frame, ~is_number)
    )
    return Table(frame.index, columns, kinds, is_number, _numbers(frame, is_number), factors)


def _columns(frame: pd.DataFrame, wanted: NDArray[np.bool_]) -> list[tuple[Any, pd.Series]]:
    if not wanted.any():
        return []
    return [item for item, keep in zip(frame.items(), wanted, strict=True) if keep]


def _kinds(frame: pd.DataFrame) -> tuple[Kind, ...]:
    # Taking a column out of a frame is slow, and most dtypes settle it.
    return tuple(
        kind_of_dtype(dtype) or kind_of(frame.columns[at], frame.iloc[:, at])
        for at, dtype in enumerate(frame.dtypes.tolist())
    )


def _numbers(frame: pd.DataFrame, is_number: NDArray[np.bool_]) -> NDArray[np.float64]:
    if is_number.all() and all(isinstance(t, np.dtype) and t.kind != "O" for t in frame.dtypes):
        return frame.to_numpy(np.float64)
    columns = [as_numbers(column) for _, column in _columns(frame, is_number)]
    return np.array(columns).reshape(len(columns), len(frame)).T


def _refuse_categories(frame: pd.DataFrame, wrong: NDArray[np.bool_], remedy: str) -> None:
    for name, column in _columns(frame, wrong):
        if kind_of(name, column) == "text":
            refuse_written_numbers(name, as_factor(name, column, trusted=True), column.index)
        examples = quote_some(column.dropna().unique().tolist(), 3)
        raise DataError(f"Column {name!r} holds categories or text ({examples}). {remedy}")


def refuse_gaps(table: Table) -> None:
    """Raise if a row is empty, or has a gap or an infinity among its numbers."""
    finite = np.isfinite(table.numbers)
    if finite.size and finite.all():
        return
    if (empty := table.empty_rows()).any():
        raise DataError(
            f"There are no values in {name_rows(table.rows, empty)}. "
            + in_python('Drop empty rows with .dropna(how="all").', "Remove the empty rows.")
        )
    for at in np.flatnonzero(~finite.all(axis=0)):
        name, gaps = table.columns[table.is_number].tolist()[at], np.isnan(table.numbers[:, at])
        if gaps.all():
            raise DataError(f"Column {name!r} is empty. Drop it.")
        if gaps.any():
            raise DataError(
                f"Column {name!r} has missing values (NA) in {name_rows(table.rows, gaps)}. "
                f"Fill them in, or drop those rows{in_python(' with .dropna()')}."
            )
        raise DataError(
            f"Column {name!r} is infinite in {name_rows(table.rows, ~finite[:, at])}. "
            "Replace those values, or drop the rows."
        )
