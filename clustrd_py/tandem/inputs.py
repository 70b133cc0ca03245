"""A user's table, checked and divided into its active and supplementary parts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from clustrd_py.alignment import Positions, Taken, in_row_order
from clustrd_py.cluster.engine.reading import Table, as_frame, read_table
from clustrd_py.columns import as_numbers, kind_of, name_rows, quote_some
from clustrd_py.errors import ArgumentError, DataError, warn
from clustrd_py.rbase.arrays import Floats
from clustrd_py.tables import independent_copy
from clustrd_py.tandem.choices import chosen, weights

_LARGEST, _SMALLEST = 1e140, 1e-125


@dataclass(frozen=True, eq=False)
class AnalysisInputs:
    """The data of a factor analysis. All positions count from 0, in the table as it was given."""

    data: pd.DataFrame
    """An independent copy of all the rows and columns, with its gaps."""
    table: Table
    """The same, checked. Gaps in numbers are filled, and a ``quali_sup`` column is a factor."""
    rows: Positions
    """The active rows."""
    columns: Positions
    """The active columns."""
    sup_rows: Positions
    sup_columns: Mapping[str, Positions]
    """The supplementary columns, by the argument that chose them."""
    row_w: Floats
    """The weights of the active rows, as they were given."""
    coded: tuple[int, ...]
    """The columns of ``quali_sup`` that hold numbers, which are taken for codes."""
    fills_otherwise: bool
    """Whether a gap was filled with another mean than R's."""

    @property
    def taken(self) -> Taken:
        return Taken(self.rows, len(self.data))

    def part(self, columns: Positions, rows: Positions | None = None) -> Table:
        """These columns of the table, by default on the active rows."""
        table, rows = self.table, self.rows if rows is None else rows
        taken = slice(None) if len(rows) == len(table.rows) else rows
        is_number = table.is_number[columns]
        numeric = (np.cumsum(table.is_number) - 1)[columns[is_number]]
        categorical = (np.cumsum(~table.is_number) - 1)[columns[~is_number]]
        whole = np.array_equal(numeric, np.arange(table.numbers.shape[1]))
        return Table(
            table.rows[taken],
            table.columns[columns],
            tuple(table.kinds[at] for at in columns),
            is_number,
            (table.numbers if whole else table.numbers[:, numeric])[taken],
            tuple(
                replace(table.factors[at], codes=table.factors[at].codes[taken])
                for at in categorical
            ),
        )

    def require(self, kind: Literal["numbers", "categories"], columns: Positions, fix: str) -> None:
        """Raise unless these columns are all of this kind."""
        wrong = columns[self.table.is_number[columns] != (kind == "numbers")]
        if len(wrong):
            held = "categories" if kind == "numbers" else "numbers"
            names = quote_some(self.table.columns[wrong])
            raise DataError(f"Column {names} holds {held}, where {kind} are needed. {fix}")

    def refuse_gaps(self, columns: Positions, remedy: str) -> None:
        """Raise if one of these columns is a factor with a missing value."""
        table = self.part(columns, np.arange(len(self.data)))
        for name, factor in zip(table.columns[~table.is_number], table.factors, strict=True):
            if (gaps := factor.codes < 0).any():
                raise DataError(
                    f"Column {name!r} has missing values (NA) in {name_rows(table.rows, gaps)}. "
                    f"{remedy}"
                )

    def refuse_unseen_levels(self) -> None:
        """Raise if an active factor has a level in the supplementary rows alone."""
        if not len(self.sup_rows):
            return
        active, others = self.part(self.columns), self.part(self.columns, self.sup_rows)
        names = active.columns[~active.is_number]
        for name, seen, factor in zip(names, active.factors, others.factors, strict=True):
            unseen = ~np.isin(factor.codes, seen.codes)
            if unseen.any():
                raise DataError(
                    f"Column {name!r} has the level {factor.levels[factor.codes[unseen][0]]!r} in "
                    f"the supplementary {name_rows(others.rows, unseen)}, but in no active row. "
                    "Recode it, or leave those rows out and predict them with unseen_as_gap=True."
                )


def read_inputs(
    given: Any,
    argument: str,
    sup_rows: tuple[str, Any],
    sup_columns: Mapping[str, Any],
    row_w: Any,
    *,
    fills_gaps: bool,
    as_r: bool,
) -> AnalysisInputs:
    """Check the data, and the arguments that divide and weigh them."""
    data = independent_copy(as_frame(given, argument))
    if isinstance(given, np.ndarray) and given.dtype.names is None:
        data.columns = pd.Index([f"V{at + 1}" for at in range(data.shape[1])])
    aside = chosen(*sup_rows, data.index, "row")
    roles = {name: chosen(name, x, data.columns, "column") for name, x in sup_columns.items()}
    uses = np.bincount(np.concatenate(list(roles.values())), minlength=data.shape[1])
    if (uses > 1).any():
        raise ArgumentError(
            f"Column {quote_some(data.columns[uses > 1])} is in more than one of "
            f"{', '.join(roles)}. Give each column one role."
        )
    rows, columns = np.delete(np.arange(len(data)), aside), np.flatnonzero(uses == 0)
    if len(rows) < 2 or not len(columns):
        raise DataError(
            f"{argument} needs at least 2 active rows and 1 active column, but has {len(rows)} "
            f"and {len(columns)}."
        )
    if row_w is not None:
        row_w = pd.Series(row_w) if isinstance(row_w, Mapping) else row_w
        row_w = in_row_order("row_w", row_w, data.index[rows], Taken(rows, len(data)))
    row_w = weights("row_w", row_w, data.index[rows], "row")

    frame = data.copy(deep=False)
    grouping = map(int, roles.get("quali_sup", ()))
    coded = tuple(at for at in grouping if kind_of(data.columns[at], data.iloc[:, at]) == "numeric")
    for at in coded:
        frame.isetitem(at, frame.iloc[:, at].astype("category").array)
    fills_otherwise = _fill_gaps(frame, rows, columns, row_w, fills_gaps, as_r)
    table = read_table(frame, "mixed")
    _refuse_extremes(table)
    table = replace(table, factors=tuple(factor.drop_unused() for factor in table.factors))
    inputs = AnalysisInputs(data, table, rows, columns, aside, roles, row_w, coded, fills_otherwise)
    for name in ("quanti_sup", "col_sup"):
        if name in roles:
            inputs.require("numbers", roles[name], f"Move it from {name} to quali_sup.")
    return inputs


def _fill_gaps(
    frame: pd.DataFrame, rows: Positions, columns: Positions, row_w: Floats, used: bool, as_r: bool
) -> bool:
    """Put each numeric column's mean in its gaps, and say whether R's mean is another.

    The cells where supplementary rows and columns cross are never read, so they are always filled.
    Those that are read are filled if ``used``. Empty rows and columns stay, to be refused.
    """
    gaps = frame.isna().to_numpy()
    with_gaps = np.flatnonzero(gaps.any(axis=0)).tolist()
    if not with_gaps:
        return False
    read = np.zeros(gaps.shape, bool)
    read[rows] = read[:, columns] = True
    gaps = gaps & ~gaps.all(axis=1, keepdims=True) & (used | ~read)
    filled, differs = {}, False
    for at in with_gaps:
        name, column = frame.columns[at], frame.iloc[:, at]
        if kind_of(name, column) != "numeric":
            continue
        values = as_numbers(column)
        known = np.isfinite(values[rows])
        if not known.any():
            raise DataError(f"Column {name!r} is empty in the active rows. Drop it.")
        in_r = values[np.isfinite(values)].mean()
        mean = in_r if as_r else np.average(values[rows][known], weights=row_w[known])
        frame.isetitem(at, np.where(gaps[:, at], mean, values))
        if count := np.count_nonzero(gaps[:, at] & read[:, at]):
            filled[at] = count
            differs |= abs(mean - in_r) > 1e-12 * np.abs(values[rows][known]).max()
    if filled:
        warn(
            f"Missing values in column {quote_some(frame.columns[list(filled)])} "
            f"({sum(filled.values()):,} in all) are replaced by the column's mean, as in R. That "
            "weakens correlations, so with many gaps, impute them first."
        )
    return bool(differs)


def _refuse_extremes(table: Table) -> None:
    sizes = np.maximum(table.numbers.max(axis=0), -table.numbers.min(axis=0))
    if (extreme := (sizes > _LARGEST) | ((sizes > 0) & (sizes < _SMALLEST))).any():
        raise DataError(
            f"Column {quote_some(table.columns[table.is_number][extreme])} is too large or too "
            "small to square. Change its units."
        )
