"""The ``data`` of a call, as variables that a formula can name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import as_names, in_common_order
from clustrd_py.arguments import did_you_mean
from clustrd_py.columns import as_factor, as_numbers, kind_of, quote_some
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.formula.sharing import holding, private_table
from clustrd_py.pls.matrices import as_array, as_matrix, table_values
from clustrd_py.rbase.factors import Factor, as_character, factor
from clustrd_py.tables import as_pandas, independent_copy, row_labels, with_own_labels


@dataclass(frozen=True)
class Numbers:
    """A vector or a matrix. Logical values are 0, 1 and NaN."""

    values: Array
    columns: Any = None  # a matrix's pd.Index, or a tuple of the names of separate columns
    logical: bool = False


class Text(Factor):
    """Text has no levels of its own, so a model takes them from the rows that it uses."""


Value = Numbers | Factor


class Variables:
    """Variables by name. ``description`` stands for the data when a call is printed."""

    description: str
    names: tuple[str, ...]
    argument: str
    labelled = False  # whether the rows came with labels

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def value(self, name: str, as_categories: bool = False) -> Value:
        """``as_categories`` takes any text for categories, even text that looks like numbers."""
        raise NotImplementedError

    def row_labels(self, count: int) -> pd.Index:
        raise NotImplementedError

    def aligned(self, names: Iterable[str]) -> "Variables":
        """The table in which these variables, which follow the rows, have them in one order."""
        return self

    def entry_labels(self, name: str) -> pd.Index | None:
        """The labels of a vector that does not follow the rows, such as a reference spectrum."""
        return None

    def plain_numbers(self) -> tuple[bool, ...]:
        """For each name: is it a vector of numbers that ``numbers`` can fetch with others?"""
        return (False,) * len(self.names)

    def numbers(self, names: tuple[str, ...]) -> Array:
        columns = [self.value(name) for name in names]
        for name, column in zip(names, columns, strict=True):
            if isinstance(column, Factor) or column.values.size != len(column.values):
                raise DataError(f"{name} must be one column of numbers, as it was in fitting.")
        return np.column_stack([column.values for column in columns])  # type: ignore[union-attr]

    def missing(self, name: str) -> DataError:
        hint = did_you_mean(name, self.names) or f" It has {quote_some(self.names)}."
        if len(self.names) > 20 and self.argument == "data":
            hint += " To join columns into a matrix, use with_matrix."
        return DataError(f"{self.argument} has no column {name!r}.{hint if self.names else ''}")


class AbsentTable(Variables):
    """Stands for the data of a fit with ``model=False``."""

    def __init__(self, description: str) -> None:
        self.description, self.names, self.argument = description, (), "data"

    @staticmethod
    def refusal() -> ArgumentError:
        return ArgumentError(
            "This needs the model's data, which model=False did not keep. crossval, scores and "
            "update take them as data=, and so do diagnostics and selratio. For the rest, use "
            "fit.update(data=..., model=True)."
        )


def as_table(data: Any, argument: str = "data", *, keep: bool = False) -> Variables:
    """``keep`` makes a table that later changes to ``data`` cannot reach."""
    if isinstance(data, AbsentTable):
        raise data.refusal()
    if isinstance(data, Variables):
        return data
    labelled, data = row_labels(data) is not None, as_pandas(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = pd.DataFrame(data)
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        data = pd.DataFrame(data, columns=[f"V{j + 1}" for j in range(data.shape[1])], copy=False)
    if isinstance(data, pd.DataFrame):
        frame, shared = private_table(data) if keep else (with_own_labels(data), False)
        return _FrameTable(frame, argument, labelled, shared)
    if isinstance(data, Mapping):
        return _DictTable({k: _kept(v) if keep else v for k, v in data.items()}, argument)
    raise ArgumentTypeError(
        f"{argument} must be a DataFrame or a dict of arrays, not {type(data).__name__}. "
        f"A formula sees no Python variables: pass {argument}={{'y': y, 'X': X}}."
    )


def _kept(value: Any) -> Any:
    """What has no row labels must not gain pandas' numbering."""
    copied = independent_copy(as_pandas(value))
    if row_labels(value) is None and isinstance(copied, pd.Series | pd.DataFrame):
        return _Unlabelled(copied)
    return copied


@dataclass(frozen=True)
class _Unlabelled:
    """A private copy of a vector or matrix whose rows have no labels."""

    values: pd.Series | pd.DataFrame

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.values.shape)


def _vector(name: str, column: pd.Series, as_categories: bool) -> Value:
    try:
        kind = kind_of(name, column)
    except DataError:
        if not as_categories:
            raise
        return factor(column.map(str, na_action="ignore"))  # dates, say
    if as_categories and column.dtype.kind in "iu" and (column.abs() >= 10**15).any():
        return factor(column)  # as floats, long codes would merge
    if kind in ("numeric", "logical"):
        return Numbers(as_numbers(column), logical=kind == "logical")
    found = factor(column) if as_categories and kind == "text" else as_factor(name, column)
    return Text(found.codes, found.levels) if kind == "text" else found


class _FrameTable(Variables):
    """A DataFrame. With two levels of columns, a key of the first level is a matrix."""

    _shared = False  # whether it shares memory with the user's table, by copy-on-write

    def __init__(self, frame: pd.DataFrame, argument: str, labelled: bool, shared: bool) -> None:
        """``frame`` becomes ours. It loses its column labels, which are slow to slice."""
        self._shared = shared
        self._frame, self.argument, self.labelled = frame, argument, labelled
        self._labels = columns = frame.columns
        frame.columns = pd.RangeIndex(len(columns))
        self.description = f"<DataFrame {len(frame)} x {len(columns)}>"
        if columns.nlevels > 2:
            raise DataError(f"{argument} has {columns.nlevels} levels of columns; use one or two.")
        if columns.nlevels == 2:
            self._keys = columns.codes[0]
            keys = columns.levels[0].tolist()
            self._codes = list(dict.fromkeys(self._keys.tolist()))
            labels = [keys[code] for code in self._codes]
        else:
            labels = columns.tolist()
        self.names = tuple(as_names(labels))

    @cached_property
    def _positions(self) -> dict[str, int]:
        """Each name's position among ``names``, and -1 if there are several."""
        positions = dict(zip(self.names, range(len(self.names)), strict=True))
        if len(positions) < len(self.names):
            positions.update({k: -1 for j, k in enumerate(self.names) if positions[k] != j})
        return positions

    def value(self, name: str, as_categories: bool = False) -> Value:
        position, columns = self._position(name), self._labels
        if columns.nlevels == 2:
            places = np.flatnonzero(self._keys == self._codes[position])
            inner = columns.codes[1][places]
            if len(places) > 1 or (inner[0] >= 0 and columns.levels[1][inner[0]] != ""):
                return self._matrix(name, places, columns.levels[1].take(inner))
            position = int(places[0])
        found = _vector(name, self._frame[position], as_categories)
        return (
            found if isinstance(found, Factor) else replace(found, values=self._own(found.values))
        )

    def row_labels(self, count: int) -> pd.Index:
        return self._frame.index

    def plain_numbers(self) -> tuple[bool, ...]:
        if self._labels.nlevels == 2:
            return super().plain_numbers()
        return tuple([dtype.kind in "fiu" for dtype in self._frame.dtypes.to_numpy()])

    def numbers(self, names: tuple[str, ...]) -> Array:
        if self._labels.nlevels == 1:
            places = np.array([self._positions.get(name, -1) for name in names])
            if places.min() < 0:
                self._position(names[places.argmin()])  # which says what is wrong
            values = self._columns(places).to_numpy()
            if values.dtype.kind in "fiu":
                return self._own(values)
        return super().numbers(names)

    def _position(self, name: str) -> int:
        position = self._positions.get(name)
        if position is None:
            raise self.missing(name)
        if position < 0:
            raise DataError(f"{self.argument} has several columns named {name!r}. Rename them.")
        return position

    def _columns(self, places: Any) -> pd.DataFrame:
        adjacent = (places[1:] - places[:-1] == 1).all()
        return self._frame.iloc(axis=1)[slice(places[0], places[-1] + 1) if adjacent else places]

    def _matrix(self, name: str, places: Any, columns: pd.Index) -> Numbers:
        block = self._columns(places)
        values = block.to_numpy()
        if values.dtype.kind not in "fiub":
            values = table_values(name, block.set_axis(columns, axis=1))
        return Numbers(self._own(values), columns)

    def _own(self, values: Any) -> Array:
        numbers: Array = np.asarray(values, np.float64)
        return holding(numbers, self._frame) if self._shared else numbers


class _DictTable(Variables):
    """A dict of vectors and matrices, which may also hold constants such as a reference."""

    def __init__(
        self, variables: dict[Any, Any], argument: str, rows: pd.Index | None = None
    ) -> None:
        self._rows, self.labelled = rows, rows is not None
        self._variables = {as_character(name): value for name, value in variables.items()}
        self.names, self.argument = tuple(self._variables), argument
        self.description = f"<dict of {len(self.names)}>"

    def value(self, name: str, as_categories: bool = False) -> Value:
        if name not in self._variables:
            raise self.missing(name)
        given = self._variables[name]
        given = given.values if isinstance(given, _Unlabelled) else as_pandas(given)
        if isinstance(given, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
            return _vector(name, pd.Series(given), as_categories)
        if not isinstance(given, pd.DataFrame):
            array = as_array(name, [given] if np.isscalar(given) else given)
            if array.ndim == 1 and array.dtype.kind in ("fb" if as_categories else "fiub"):
                return Numbers(array.astype(np.float64, copy=False), None, array.dtype.kind == "b")
            if array.ndim == 1:  # from the list itself, in which a NaN is not yet text
                items = given if isinstance(given, list | tuple) else array
                return _vector(name, pd.Series(items), as_categories)
        matrix = as_matrix(name, given)
        return Numbers(matrix.values, matrix.columns)

    def row_labels(self, count: int) -> pd.Index:
        rows = self._rows
        return rows if rows is not None and len(rows) == count else pd.RangeIndex(count)

    def aligned(self, names: Iterable[str]) -> Variables:
        wanted = set(names)
        used = {name: value for name, value in self._variables.items() if name in wanted}
        found, rows = in_common_order(used)
        rows = None if rows is None else rows.copy(deep=True)
        return _DictTable(self._variables | found, self.argument, rows)

    def entry_labels(self, name: str) -> pd.Index | None:
        return row_labels(self._variables.get(name))
