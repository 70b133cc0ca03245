"""The user's data, as R's vectors, matrices and factors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.references.collation import in_dictionary_order
from parity.references.expected import NoReference, Refusal
from parity.references.pls.results import Array, Names
from parity.references.pls.syntax import number_text


@dataclass(frozen=True)
class Value:
    """Numbers or, with ``levels``, positions among them from 1. NaN is a gap in both."""

    values: Array
    columns: Names = None
    levels: tuple[str, ...] | None = None
    ordered: bool = False
    logical: bool = False
    text: bool = False  # R gives text its levels only once the rows are chosen

    @property
    def matrix(self) -> Array:
        return self.values[:, None] if self.values.ndim == 1 else self.values

    @property
    def gaps(self) -> Array:
        return np.asarray(np.isnan(self.matrix).any(axis=1))

    @property
    def labels(self) -> list[str | None]:
        found = self.as_factor()
        return [None if c != c else (found.levels or ())[int(c) - 1] for c in found.values]

    def take(self, rows: Any) -> "Value":
        return replace(self, values=self.values[rows])

    def as_factor(self) -> "Value":
        if self.levels is not None:
            return self
        values = self.values.ravel()
        if self.logical:
            return Value(values + 1, levels=("FALSE", "TRUE"))
        distinct = np.unique(values[~np.isnan(values)])
        codes = np.where(np.isnan(values), np.nan, np.searchsorted(distinct, values) + 1)
        return Value(codes, levels=tuple(map(number_text, distinct.tolist())))

    def with_levels(self, levels: Iterable[Any]) -> "Value":
        codes = {level: j for j, level in enumerate(dict.fromkeys(levels), 1)}
        values = np.array([codes.get(label, np.nan) for label in self.labels], float)
        return Value(values, levels=tuple(codes), ordered=self.ordered)

    def without_unused(self) -> "Value":
        present = set(self.labels)
        return self.with_levels(x for x in self.as_factor().levels or () if x in present)

    def in_column_order(self, names: Names) -> "Value":
        """Where both have names, columns are matched by them."""
        if names is None or self.columns is None or list(names) == list(self.columns):
            return self
        if not set(names) <= set(self.columns):
            raise Refusal("column", "P40")
        places = [list(self.columns).index(name) for name in names]
        return replace(self, values=self.values[..., places], columns=names)


def label_text(label: Any) -> str:
    if isinstance(label, float | bool | np.floating | np.bool_):
        return number_text(label.item() if isinstance(label, np.generic) else label)
    return str(label)


def names_of(index: pd.Index) -> Names:
    """The labels as text, or None if they are only the positions from 0."""
    if index.dtype.kind in "iuO" and index.tolist() == list(range(len(index))):
        return None
    return [label_text(label) for label in index]


def as_pandas(given: Any) -> Any:
    if type(given).__module__.startswith(("polars", "pyarrow")):
        import narwhals

        return narwhals.from_native(given, allow_series=True, eager_only=True).to_pandas()
    return given.to_pandas() if hasattr(given, "dims") else given


def value_of(given: Any) -> Value:
    given = as_pandas(given)
    if isinstance(given, pd.DataFrame):
        columns = given.columns.get_level_values(-1)
        return Value(given.to_numpy(float, na_value=np.nan), names_of(columns))
    if np.ndim(given) > 1:
        return Value(np.ma.filled(np.ma.asarray(given, float), np.nan))
    column = pd.Series(given)
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy() + 1.0
        levels = tuple(map(label_text, column.cat.categories))
        return Value(np.where(codes > 0, codes, np.nan), None, levels, bool(column.cat.ordered))
    kind = pd.api.types.infer_dtype(column)
    if kind != "string":
        return Value(column.to_numpy(float, na_value=np.nan), logical=kind == "boolean")
    codes = {text: j for j, text in enumerate(in_dictionary_order(set(column.dropna())), 1)}
    values = np.array([codes.get(text, np.nan) for text in column], float)
    return Value(values, levels=tuple(codes), text=True)


def by_name(given: Any, names: Names) -> Array:
    """A number for each of these columns, matched by name if it has labels."""
    given = as_pandas(given)
    if not isinstance(given, pd.Series) or names is None:
        return np.asarray(given, float).ravel()
    own = names_of(given.index)
    plain = names if own is None or set(names) <= set(own) else [x.strip("`") for x in names]
    return Value(given.to_numpy(float), own).in_column_order(plain).values


class NamedVariables:
    """Variables by name. ``index`` has the labels of the rows, if any variable has some."""

    def __init__(self, data: Any) -> None:
        data = as_pandas(data)
        self.is_list = isinstance(data, Mapping)
        self._data: Any = {k: as_pandas(v) for k, v in data.items()} if self.is_list else data
        keys = self._data if self.is_list else data.columns.unique(0)
        self._keys = {label_text(key): key for key in keys}
        self.names = list(self._keys)
        self.index: pd.Index | None = None if self.is_list else data.index

    def __getitem__(self, name: str) -> Value:
        return self.following(self._data[self._keys[name]])

    def following(self, given: Any) -> Value:
        """A variable with its rows in the table's order."""
        given = as_pandas(given)
        if isinstance(given, pd.Series | pd.DataFrame):
            self.index = given.index if self.index is None else self.index
            if len(given) == len(self.index) and not given.index.equals(self.index):
                if set(given.index) == set(self.index):
                    given = given.loc[self.index]
                elif names_of(given.index) and names_of(self.index):
                    raise NoReference("The variables have different row labels.")
        return value_of(given)

    def row_names(self, count: int) -> list[str]:
        usable = self.index is not None and len(self.index) == count and self.index.is_unique
        names = names_of(self.index) if usable else None
        return list(names or map(str, range(1, count + 1)))
