"""Coefficients and predictions of a model."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.algorithms.problem import Array, fill_gaps
from clustrd_py.pls.formula.frame import new_rows
from clustrd_py.pls.formula.table import as_table
from clustrd_py.pls.labels import component_labels
from clustrd_py.pls.newdata import finished_rows, is_bare, raw_rows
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
    solution = model.arrays
    centred = (X if solution.scale is None else X / solution.scale) - solution.Xmeans
    return fill_gaps(centred) if METHODS[model.method].allows_gaps else centred


def training_rows(model: "Mvr") -> Array:
    return standardised(model, model._raw_predictors())


def test_rows(model: "Mvr", newdata: Any) -> tuple[Array, Array]:
    """Standardised X, and Y, of the complete rows of a test set."""
    if model._frame is None or is_bare(newdata):
        raise ArgumentError("newdata must be a table with the formula's response and predictors.")
    table = as_table(newdata, "newdata")
    X, Y, _ = new_rows(model._frame.design, table, "omit", with_response=True)
    if Y is None or Y.shape[1] != model._Y.shape[1]:
        raise DataError(f"newdata must have {model._Y.shape[1]} response(s), as in fitting.")
    return standardised(model, X), Y


def unseen_rows(model: "Mvr", newdata: Any, gap_policy: str) -> tuple[Array, pd.Index]:
    X, rows = raw_rows(model, newdata, gap_policy)
    return standardised(model, X), rows


def given_rows(
    model: "Mvr", newdata: Any, predictors: Any, gap_policy: str
) -> tuple[Array, pd.Index] | None:
    """The standardised rows that ``predict`` was given in either form, and their labels."""
    if predictors is None:
        return None if newdata is None else unseen_rows(model, newdata, gap_policy)
    if newdata is not None:
        raise ArgumentError("Give newdata or predictors, not both.")
    X, rows = finished_rows(model, "predictors", predictors, gap_policy)
    return standardised(model, X), rows


def predicted(
    model: "Mvr", new: tuple[Array, pd.Index] | None, ncomp: Any, comps: Any, wants_scores: bool
) -> Any:
    """What ``predict`` returns, for ``new`` rows or else for the training rows."""
    solution, numbers = model.arrays, model._sizes(ncomp, comps, least=int(wants_scores))
    columns = np.subtract(numbers, 1)
    if new is not None:
        X, rows = new
        if wants_scores:
            values = X @ solution.projection[:, columns]
        else:
            values = responses(solution, X, numbers, comps is None)
    elif wants_scores:
        values, rows = model._padded(solution.scores[:, columns])
    elif comps is None:
        fitted = solution.fitted_values[:, :, columns]
        values, rows = model._padded(np.where(columns < 0, solution.Ymeans[:, None], fitted))
    else:
        values, rows = model._padded(responses(solution, training_rows(model), numbers, False))
    if wants_scores:
        return labels.table(values, rows, component_labels(numbers))
    if comps is not None:
        return labels.table(values[:, :, 0], rows, model.dimnames.response)
    return model._by_model(values, rows, numbers)
