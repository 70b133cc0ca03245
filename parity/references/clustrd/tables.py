"""The data of a call, as numbers and factors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.references.clustrd.arrays import Floats, Labels, indicators
from parity.references.clustrd.names import as_text
from parity.references.collation import in_dictionary_order
from parity.references.expected import NoReference, Refusal

MOST_COLUMNS, MOST_CELLS = 2_000, 30_000_000
_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "empty")


@dataclass(frozen=True)
class FactorColumn:
    """A categorical column, as codes from 0 into its levels. A gap has the code -1."""

    codes: Labels
    levels: tuple[str, ...]
    ordered: bool = False

    @classmethod
    def of(cls, column: pd.Series) -> "FactorColumn":
        if _is_dictionary(column):
            column = column.array.__arrow_array__().to_pandas()
        is_factor = isinstance(column.dtype, pd.CategoricalDtype)
        values = (column.cat.categories if is_factor else column.dropna().unique()).tolist()
        if is_factor:
            names = list(map(as_text, values))
        elif any(isinstance(value, str) for value in values):
            names = in_dictionary_order(map(as_text, values))
        else:
            names = list(map(as_text, sorted(values)))
        code_of = {name: code for code, name in enumerate(dict.fromkeys(names))}
        known = {value: code_of[as_text(value)] for value in values}
        codes = np.array([known.get(value, -1) for value in column.tolist()], np.intp)
        return cls(codes, tuple(code_of), is_factor and bool(column.cat.ordered))

    @property
    def indicators(self) -> Floats:
        return indicators(self.codes, len(self.levels))

    def without_unused(self) -> "FactorColumn":
        used = np.unique(self.codes[self.codes >= 0])
        codes = np.where(self.codes < 0, -1, np.searchsorted(used, self.codes))
        return FactorColumn(codes, tuple(self.levels[at] for at in used), self.ordered)


@dataclass(frozen=True)
class DenseTable:
    """A table, split into a matrix of numbers and its factors.

    ``frame`` is the data as given. Its columns under ``is_number`` are in ``numbers``.
    """

    frame: pd.DataFrame
    kinds: tuple[str, ...]
    is_number: Any
    numbers: Floats
    factors: tuple[FactorColumn, ...]

    @classmethod
    def read(cls, data: Any, as_numbers: tuple[str, ...]) -> "DenseTable":
        """Columns of the kinds ``as_numbers`` are numbers, and all others are factors."""
        frame = as_frame(data)
        if len(frame) < 2 or frame.columns.empty:
            raise Refusal("at least 2 rows and 1 column")
        columns = [column for _, column in frame.items()]
        kinds = tuple(map(kind_of, columns))
        is_number = np.array([kind in as_numbers for kind in kinds])
        numbers = [as_floats(c) for c, number in zip(columns, is_number, strict=True) if number]
        factors = [
            FactorColumn.of(c) for c, number in zip(columns, is_number, strict=True) if not number
        ]
        width = len(numbers) + sum(len(factor.levels) for factor in factors)
        if width > MOST_COLUMNS or width * len(frame) > MOST_CELLS:
            raise NoReference(
                f"The reference writes the data out, with up to {MOST_COLUMNS:,} columns and "
                f"categories and {MOST_CELLS:,} cells. These have {width:,} by {len(frame):,}."
            )
        matrix = np.reshape(numbers, (len(numbers), len(frame))).T
        if not np.isfinite(matrix).all():
            raise Refusal("missing values|is infinite|is empty|no values in", "C11")
        if any(factor.codes.max() < 0 for factor in factors):
            raise Refusal("is empty")
        if not numbers and (np.max([factor.codes for factor in factors], axis=0) < 0).any():
            raise Refusal("no values in")
        return cls(frame, kinds, is_number, matrix, tuple(factors))

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def written_out(self) -> Floats:
        """The numbers as they are, and then an indicator for every level."""
        return np.hstack([self.numbers, *(factor.indicators for factor in self.factors)])

    def distinct_rows(self) -> int:
        columns = np.column_stack([self.numbers, *(factor.codes for factor in self.factors)])
        return len(set(map(tuple, columns.tolist())))

    def take(self, rows: Labels) -> "DenseTable":
        """A resample, whose factors keep all their levels."""
        factors = tuple(replace(factor, codes=factor.codes[rows]) for factor in self.factors)
        return replace(self, numbers=self.numbers[rows], factors=factors)


def kind_of(column: pd.Series) -> str:
    """One of "number", "logical", "factor" and "text"."""
    if isinstance(column.dtype, pd.CategoricalDtype) or _is_dictionary(column):
        return "factor"
    content = pd.api.types.infer_dtype(column.dropna().astype(object))
    if content in ("string", "mixed", "mixed-integer"):
        return "text"
    if content not in (*_NUMBERS, "boolean"):
        raise Refusal("holds .* values")
    return "logical" if content == "boolean" else "number"


def as_floats(column: pd.Series) -> Floats:
    return column.to_numpy(float, na_value=np.nan)


def as_frame(data: Any) -> pd.DataFrame:
    data = _as_pandas(data)
    if isinstance(data, pd.Series):
        return data.to_frame("X1" if data.name is None else data.name)
    if isinstance(data, Mapping):
        return _joined({name: _as_pandas(values) for name, values in data.items()})
    if isinstance(data, np.ndarray | list | tuple):
        return _numbered(data, "X")
    if not isinstance(data, pd.DataFrame):
        raise Refusal("must be a DataFrame")
    if data.columns.nlevels > 1:
        names = [".".join(str(part) for part in parts if part != "") for parts in data.columns]
        return data.set_axis(names, axis=1)
    return data


def read_partition(given: Any, rows: pd.Index) -> Labels:
    """The labels of smartStart, from 0. Numbers keep their places: 1, 2, 4 leaves one empty."""
    given = _as_pandas(given)
    if isinstance(given, pd.Series | pd.DataFrame):
        given = _in_order(given, rows)
    if np.size(given) != len(rows):
        raise Refusal("smartStart")
    column = given if isinstance(given, pd.Series) else pd.Series(np.ravel(given))
    codes = FactorColumn.of(column).codes
    if codes.min() < 0:
        raise Refusal("smartStart has no label")
    if kind_of(column) == "number" and np.isin(as_floats(column), np.arange(len(rows)) + 1).all():
        return column.to_numpy(np.intp) - 1
    return codes


def _is_dictionary(column: pd.Series) -> bool:
    return str(column.dtype).startswith("dictionary")


def _numbered(values: Any, prefix: str) -> pd.DataFrame:
    frame = pd.DataFrame(values)
    if isinstance(frame.columns, pd.RangeIndex):
        return frame.set_axis([f"{prefix}{at + 1}" for at in frame.columns], axis=1)
    return frame


def _in_order(labelled: Any, rows: pd.Index) -> Any:
    """Rows are matched by label, where both sides have the same ones."""
    same = rows.is_unique and len(rows) == len(labelled) and rows.isin(labelled.index).all()
    return labelled.loc[rows] if same else labelled


def _joined(variables: dict[Any, Any]) -> pd.DataFrame:
    labelled = [v.index for v in variables.values() if isinstance(v, pd.Series | pd.DataFrame)]
    named = [rows for rows in labelled if not rows.equals(pd.RangeIndex(len(rows)))]
    rows = next(iter(named + labelled), None)
    columns: dict[Any, Any] = {}
    for name, values in variables.items():
        if isinstance(values, pd.Series | pd.DataFrame) and rows is not None:
            values = _in_order(values, rows).reset_index(drop=True)
        if np.ndim(values) == 2:
            columns |= {f"{name}.{part}": v for part, v in _numbered(values, "").items()}
        else:
            columns[name] = values
    try:
        frame = pd.DataFrame(columns)
        return frame if rows is None else frame.set_axis(rows)
    except ValueError:
        raise Refusal("vectors of one length") from None


def _as_pandas(given: Any) -> Any:
    library = type(given).__module__.partition(".")[0]
    if library in ("builtins", "numpy", "pandas") or isinstance(given, pd.DataFrame | pd.Series):
        return given
    if library in ("xarray", "pyarrow"):
        return given.to_pandas()
    import narwhals as nw

    found = nw.from_native(given, pass_through=True, allow_series=True)
    if isinstance(found, nw.DataFrame):
        return _joined({column.name: _values(column) for column in found.iter_columns()})
    if isinstance(found, nw.Series):
        values = _values(found)
        return values if values.ndim > 1 else pd.Series(values, name=found.name or None)
    return given


def _values(column: Any) -> Any:
    import narwhals as nw

    if column.dtype == nw.Enum:
        return pd.Categorical(column.to_list(), column.dtype.categories)
    if column.dtype == nw.Categorical:
        return pd.Categorical(column.to_list(), in_dictionary_order(column.drop_nulls().unique()))
    return column.to_numpy()
