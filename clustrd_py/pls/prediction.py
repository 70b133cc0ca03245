"""Coefficients and predictions of a model."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import flag
from clustrd_py.errors import ArgumentError
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.algorithms.problem import Array, fill_gaps
from clustrd_py.pls.labels import INTERCEPT, chosen_numbers, component_labels, model_labels
from clustrd_py.pls.mvr_fields import MvrFields
from clustrd_py.pls.solution import ModelArrays


def of_sizes(solution: ModelArrays, sizes: Any) -> Array:
    """The coefficients of these model sizes, p x m x len(sizes). Size 0 has only zeros."""
    sizes = np.asarray(sizes)
    return np.asarray(solution.coefficients[:, :, sizes - 1] * (sizes > 0))


def of_components(solution: ModelArrays, comps: list[int]) -> Array:
    """What each of these components adds to the coefficients."""
    return of_sizes(solution, comps) - of_sizes(solution, np.subtract(comps, 1))


def coefficients(
    model: MvrFields, ncomp: Any, comps: Any, intercept: bool, raw: bool, drop: bool = False
) -> Any:
    """What ``coef`` returns."""
    solution, predictors, most = model.arrays, model.dimnames.predictor, model.recipe.ncomp
    if flag("intercept", intercept) and comps is not None:  # R ignores the intercept here [P60]
        raise ArgumentError(
            "A single component has no intercept. Drop intercept=True, or ask for whole "
            "models with ncomp."
        )
    numbers = chosen_numbers(most, most if ncomp is None else ncomp, comps, least=0)
    if comps is None:
        B, models = of_sizes(solution, numbers), model_labels(numbers)
    else:
        B, models = of_components(solution, numbers), component_labels(numbers)
    intercepts, B = equation(solution, B, flag("raw", raw))
    if intercept:
        B, predictors = np.vstack([intercepts[None], B]), [INTERCEPT, *predictors]
    return model.dimnames.shaped(B, "predictor", predictors, models, drop)


def equation(solution: ModelArrays, B: Array, raw: bool) -> tuple[Array, Array]:
    """The intercepts that go with coefficients, and those, for X in its own units if ``raw``."""
    intercepts = solution.Ymeans[:, None] - np.einsum("p,pma->ma", solution.Xmeans, B)
    return intercepts, B / solution.scale[
        :, None, None
    ] if raw and solution.scale is not None else B


def responses(solution: ModelArrays, X: Array, numbers: list[int], cumulative: bool) -> Array:
    """Predictions from standardised rows: for each size, or for one sum of components."""
    if cumulative:
        B = of_sizes(solution, numbers)
    else:
        B = of_components(solution, numbers).sum(axis=2, keepdims=True)
    fitted = (X @ B.reshape(len(B), -1)).reshape(len(X), *B.shape[1:])
    fitted += solution.Ymeans[:, None]
    return fitted


def standardised(model: MvrFields, X: Array) -> Array:
    """Rows in the model's units. For NIPALS, as in fitting, a gap is its column's mean."""
    solution = model.arrays
    centred = (X if solution.scale is None else X / solution.scale) - solution.Xmeans
    return fill_gaps(centred) if METHODS[model.recipe.method].allows_gaps else centred


def training_rows(model: MvrFields) -> Array:
    """The training rows, standardised."""
    return standardised(model, model.training.predictors())


def new_rows(model: MvrFields, newdata: Any, gap_policy: str) -> tuple[Array, pd.Index]:
    """The rows of ``newdata``, standardised, and their labels."""
    X, rows = model.training.coder.raw_rows(newdata, gap_policy)
    return standardised(model, X), rows


def given_predictors(
    model: MvrFields, newdata: Any, predictors: Any, gap_policy: str
) -> tuple[Array, pd.Index] | None:
    """The rows that ``predict`` was given in either form, in their own units, and their labels."""
    if predictors is None:
        return None if newdata is None else model.training.coder.raw_rows(newdata, gap_policy)
    if newdata is not None:
        raise ArgumentError("Give newdata or predictors, not both.")
    return model.training.coder.finished_rows("predictors", predictors, gap_policy)


def given_rows(
    model: MvrFields, newdata: Any, predictors: Any, gap_policy: str
) -> tuple[Array, pd.Index] | None:
    """The same, standardised."""
    new = given_predictors(model, newdata, predictors, gap_policy)
    return None if new is None else (standardised(model, new[0]), new[1])


def predicted(
    model: MvrFields,
    new: tuple[Array, pd.Index] | None,
    ncomp: Any,
    comps: Any,
    wants_scores: bool,
    drop: bool = False,
) -> Any:
    """What ``predict`` returns, for ``new`` rows or else for the training rows."""
    solution, numbers = (
        model.arrays,
        chosen_numbers(model.recipe.ncomp, ncomp, comps, least=int(wants_scores)),
    )
    columns = np.subtract(numbers, 1)
    if new is not None:
        X, rows = new
        if wants_scores:
            values = X @ solution.projection[:, columns]
        else:
            values = responses(solution, X, numbers, comps is None)
    else:
        if wants_scores:
            values = solution.scores[:, columns]
        elif comps is None:
            fitted = solution.fitted_values[:, :, columns]
            values = np.where(columns < 0, solution.Ymeans[:, None], fitted)
        else:
            values = responses(solution, training_rows(model), numbers, False)
        values, rows = model.training.padded(values, model.dimnames.row)
    if wants_scores:
        table = labels.table(values, rows, component_labels(numbers))
    elif comps is not None:
        table = labels.table(values[:, :, 0], rows, model.dimnames.response)
    else:
        return model.dimnames.shaped(values, "row", rows, model_labels(numbers), drop)
    return table.iloc[:, 0] if flag("drop", drop) and table.shape[1] == 1 else table
