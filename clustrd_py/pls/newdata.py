"""The predictors of new rows: raw data through the formula, or a matrix that is finished."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import column_names, column_positions
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.formula.design import FormulaDesign
from clustrd_py.pls.formula.frame import new_rows
from clustrd_py.pls.formula.rows import rows_to_drop
from clustrd_py.pls.formula.table import Variables, as_table
from clustrd_py.pls.formula.terms import computed_predictors
from clustrd_py.pls.matrices import as_matrix, gaps_in
from clustrd_py.tables import as_pandas


@dataclass(frozen=True, eq=False, repr=False)
class RowCoder:
    """Turns new rows into a model's predictors, in their own units."""

    _design: FormulaDesign | None  # None if the model was restored without its rows
    _formula: str | None
    _names: ModelDimnames
    _width: int  # the number of predictors

    def design(self) -> FormulaDesign | None:
        """The formula as it was fitted. None if the model was restored without its rows."""
        return self._design

    def variables(self, newdata: Any) -> Variables | None:
        """``newdata`` as the formula's variables. None if it is a matrix of predictors."""
        design, newdata = self._design, _as_rows(newdata)
        if design is None or _is_bare(newdata):
            return None
        table = as_table(newdata, "newdata")
        absent = design.inputs - set(table.names)
        # Columns that have the predictors' own names may be finished, and not raw.
        finished = (
            absent and design.memory.transforms and set(self._names.predictor) <= set(table.names)
        )
        if not finished and all(design.memory.flat_columns(name, table) for name in absent):
            return table
        return None if self._is_matrix(newdata, _names_of(newdata)) else table

    def raw_rows(self, newdata: Any, gap_policy: str) -> tuple[Array, pd.Index]:
        """The predictors and row labels of ``newdata``.

        R takes a bare matrix as finished, and so can skip a transform. Here that is refused [P59].
        """
        design = self._design
        if design is not None and (table := self.variables(newdata)) is not None:
            X, _, rows = new_rows(design, table, gap_policy)
            return X, rows
        given = newdata = _as_rows(newdata)
        names = _names_of(newdata)
        computed = [] if self._formula is None else computed_predictors(self._formula)
        if computed or self._has_factors_or_interactions():
            # Names such as "log(X)1" say that the work is done, and those of raw columns do not.
            predictors = list(map(str, self._names.predictor))
            shown = all(any(label in name for name in predictors) for label in computed)
            if not (shown and names and set(predictors) <= set(names)):
                raise self._ambiguous(computed)
        if design is None and names and not all(map(pd.api.types.is_numeric_dtype, newdata.dtypes)):
            predictors = list(map(str, self._names.predictor))
            if not set(predictors) <= set(names):
                raise self._ambiguous(computed)
            given = newdata.iloc[:, [names.index(name) for name in predictors]]
        return self.finished_rows("newdata", given, gap_policy)

    def finished_rows(self, name: str, given: Any, gap_policy: str) -> tuple[Array, pd.Index]:
        """A predictor matrix, or one row of it, and its row labels."""
        given, p = as_pandas(given), self._width
        if isinstance(given, pd.Series) and p > 1:
            given = given.to_frame().T
        matrix = as_matrix(name, given)
        X, rows = matrix.values, matrix.rows
        if matrix.columns is not None and np.ndim(given) == 2:
            places = column_positions(name, matrix.columns, self._labels_to_match(matrix.columns))
            X = X if places is None else X[:, places]
        elif np.ndim(given) == 1 and p > 1:
            X, rows = X.T, pd.RangeIndex(1)
        if X.shape[1] != p:
            raise DataError(f"{name} has {X.shape[1]} columns, but the model has {p} predictors.")
        gaps = gaps_in(name, X, rows) if len(X) else None
        dropped = rows_to_drop({} if gaps is None else {name: gaps}, rows, gap_policy)
        return (X, rows) if dropped is None else (X[~dropped], rows[~dropped])

    def responses(self, newdata: Any) -> tuple[Array, pd.Index]:
        """The responses and row labels of ``newdata``, gaps included."""
        if self._design is None:
            raise restored_without_data()
        table, m = as_table(_as_rows(newdata), "newdata"), len(self._names.response)
        _, Y, rows = new_rows(self._design, table, "pass", with_response=True)
        if Y is None or Y.shape[1] != m:
            raise DataError(f"newdata must have the model's {m} response(s).")
        return Y, rows

    def test_rows(self, newdata: Any) -> tuple[Array, Array]:
        """The predictors and responses of the complete rows of a test set."""
        if self._design is None or _is_bare(newdata):
            raise ArgumentError(
                "newdata must be a table with the formula's response and predictors."
            )
        table, m = as_table(newdata, "newdata"), len(self._names.response)
        X, Y, _ = new_rows(self._design, table, "omit", with_response=True)
        if Y is None or Y.shape[1] != m:
            raise DataError(f"newdata must have {m} response(s), as in fitting.")
        return X, Y

    def _labels_to_match(self, given: pd.Index) -> pd.Index:
        """A lone matrix whose columns are numbered in another order is matched by those numbers."""
        codings = () if self._design is None else self._design.codings
        own = codings[0].columns if len(codings) == 1 else None
        numbered = isinstance(own, pd.Index) and own.dtype.kind in "iu" and given.dtype.kind in "iu"
        return own if numbered else self._names.predictor

    def _is_matrix(self, newdata: Any, names: list[str] | None) -> bool:
        """Is this table one matrix, such as data["NIR"] or ``model_matrix()``, not variables?"""
        if not isinstance(newdata, pd.DataFrame) or newdata.columns.nlevels > 1:
            return False
        if names is None:
            return newdata.shape[1] == self._width
        matrices = self._design.memory.matrices.values() if self._design else ()
        known = [self._names.predictor, *(column_names(columns) for _, columns in matrices)]
        return any(labels is not None and set(labels) <= set(names) for labels in known)

    def _has_factors_or_interactions(self) -> bool:
        if (design := self._design) is None:
            return False
        factors = any(coding.levels not in (None, ("FALSE", "TRUE")) for coding in design.codings)
        return factors or any(len(term) > 1 for term in design.plan.terms)

    def _ambiguous(self, computed: list[str]) -> ArgumentError:
        work = computed[0] if computed else "the coding of factors and interactions"
        raw = "This model was restored without its rows, so it cannot transform raw data."
        if self._design is not None:
            names = sorted(self._design.inputs)
            listed = ", ".join(f"{name!r}: ..." for name in names[:3])
            more = ", ..." if len(names) > 3 else ""
            raw = f"Pass raw data under the formula's names, as newdata={{{listed}{more}}}."
        return ArgumentError(
            f"newdata is a bare matrix, which would skip {work}. {raw} Pass a finished predictor "
            "matrix as predict(predictors=...)."
        )


def restored_without_data() -> ArgumentError:
    return ArgumentError("This needs the model's data, and the model was restored without them.")


def _as_rows(newdata: Any) -> Any:
    """A Series is one row of a table."""
    newdata = as_pandas(newdata)
    return newdata.to_frame().T.infer_objects() if isinstance(newdata, pd.Series) else newdata


def _names_of(newdata: Any) -> list[str] | None:
    return column_names(newdata.columns) if isinstance(newdata, pd.DataFrame) else None


def _is_bare(newdata: Any) -> bool:
    """Is this an array or a list, whose columns have no names?"""
    if isinstance(newdata, np.ndarray):
        return newdata.dtype.names is None
    return isinstance(newdata, list | tuple)
