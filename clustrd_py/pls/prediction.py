"""Coefficients and predictions of a model, as plain arrays."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.algorithms.problem import Array, fill_gaps
from clustrd_py.pls.formula.frame import new_rows
from clustrd_py.pls.formula.rows import rows_to_drop
from clustrd_py.pls.formula.table import as_table
from clustrd_py.pls.labels import column_names, match_columns
from clustrd_py.pls.matrices import as_matrix, gaps_in
from clustrd_py.pls.solution import Solution

if TYPE_CHECKING:
    from clustrd_py.pls.model import Mvr


def of_sizes(solution: Solution, sizes: Any) -> Array:
    """The coefficients of these model sizes, p x m x len(sizes). Size 0 has only zeros."""
    sizes = np.asarray(sizes)
    return np.asarray(solution.coefficients[:, :, sizes - 1] * (sizes > 0))


def of_components(solution: Solution, comps: list[int]) -> Array:
    """What each of these components adds to the coefficients."""
    return of_sizes(solution, comps) - of_sizes(solution, np.subtract(comps, 1))


def responses(solution: Solution, X: Array, numbers: list[int], cumulative: bool) -> Array:
    """Predictions from standardised rows: for each size, or for one sum of components."""
    if cumulative:
        B = of_sizes(solution, numbers)
    else:
        B = of_components(solution, numbers).sum(axis=2, keepdims=True)
    fitted = (X @ B.reshape(len(B), -1)).reshape(len(X), *B.shape[1:])
    fitted += solution.Ymeans[:, None]
    return fitted


def standardised(model: "Mvr", X: Array) -> Array:
    """Rows in the model's units. For NIPALS, as in fitting, a gap is its column's mean."""
    solution = model._arrays
    centred = (X if solution.scale is None else X / solution.scale) - solution.Xmeans
    return fill_gaps(centred) if METHODS[model.method].allows_gaps else centred


def training_rows(model: "Mvr") -> Array:
    return standardised(model, model._raw_predictors())


def test_rows(model: "Mvr", newdata: Any) -> tuple[Array, Array]:
    """Standardised X, and Y, of the complete rows of a test set."""
    if model._frame is None or _is_bare(newdata):
        raise ArgumentError("newdata must be a table with the formula's response and predictors.")
    table = as_table(newdata, "newdata")
    X, Y, _ = new_rows(model._frame.design, table, "omit", with_response=True)
    if Y is None or Y.shape[1] != model._Y.shape[1]:
        raise DataError(f"newdata must have {model._Y.shape[1]} response(s), as in fitting.")
    return standardised(model, X), Y


def unseen_rows(model: "Mvr", newdata: Any, gap_policy: str) -> tuple[Array, pd.Index]:
    X, rows = raw_rows(model, newdata, gap_policy)
    return standardised(model, X), rows


def raw_rows(model: "Mvr", newdata: Any, gap_policy: str) -> tuple[Array, pd.Index]:
    """New predictors and their row labels, from a table or from a ready predictor matrix."""
    if isinstance(newdata, pd.Series):  # one row of a table
        newdata = newdata.to_frame().T.infer_objects()
    if not _is_bare(newdata) and model._frame is not None:
        table = as_table(newdata, "newdata")
        variables = model._frame.design.inputs
        if variables <= set(table.names) or not _has_predictors(model, newdata):
            X, _, rows = new_rows(model._frame.design, table, gap_policy)
            return X, rows
    matrix = as_matrix("newdata", newdata)
    X, p = matrix.values, len(model._arrays.Xmeans)
    rows = matrix.rows
    if given := column_names(matrix.columns):
        X = X[:, match_columns("newdata", list(map(str, model._names.predictor)), given)]
    elif np.ndim(newdata) == 1 and p > 1:
        X, rows = X.T, pd.RangeIndex(1)
    if X.shape[1] != p:
        raise DataError(f"newdata has {X.shape[1]} columns, but the model has {p} predictors.")
    gaps = gaps_in("newdata", X, rows) if len(X) else None
    dropped = rows_to_drop({} if gaps is None else {"newdata": gaps}, rows, gap_policy)
    if dropped is not None:
        X, rows = X[~dropped], rows[~dropped]
    return X, rows


def _is_bare(newdata: Any) -> bool:
    if isinstance(newdata, np.ndarray):
        return newdata.dtype.names is None
    return isinstance(newdata, list | tuple)


def _has_predictors(model: "Mvr", newdata: Any) -> bool:
    """Is this table itself the predictor matrix, such as data["NIR"] or ``model_matrix()``?"""
    if not isinstance(newdata, pd.DataFrame) or newdata.columns.nlevels > 1:
        return False
    given = column_names(newdata.columns)
    if given is None:
        return newdata.shape[1] == len(model._arrays.Xmeans)
    return set(model._names.predictor) <= set(given)
