"""R's extractors: scores, loadings, explained variance and names."""

from __future__ import annotations

from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import flag
from clustrd_py.differences import in_order
from clustrd_py.errors import ArgumentTypeError
from clustrd_py.pls import prediction
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.detached import with_table
from clustrd_py.pls.inputs import Choices, Data, Wholes
from clustrd_py.pls.labels import INTERCEPT, component_labels, counts
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.mvr_fields import required_validation
from clustrd_py.pls.results import Fit
from clustrd_py.pls.validation.crossval import skip_inner_draws
from clustrd_py.pls.validation.fold_scores import cross_validated_scores, explained, percentages
from clustrd_py.pls.validation.sums import ESTIMATES, chosen_estimates, possible_estimates
from clustrd_py.rbase.formatting import format_numbers
from clustrd_py.rbase.random import RRandom


# fmt: off
@overload
def scores(object: Fit, estimate: Literal["all"] | list[str] | tuple[str, ...],
           newdata: Data | None = None, *, seed: RRandom | None = None, n_jobs: int | None = None,
           data: Data | None = None) -> dict[str, pd.DataFrame] | Any: ...
@overload
def scores(object: Fit, estimate: Choices | None = None, newdata: Data | None = None, *,
           seed: RRandom | None = None, n_jobs: int | None = None,
           data: Data | None = None) -> pd.DataFrame | Any: ...
# fmt: on
def scores(
    object: Fit,
    estimate: Choices | None = None,
    newdata: Data | None = None,
    *,
    seed: RRandom | None = None,
    n_jobs: int | None = None,
    data: Data | None = None,
) -> pd.DataFrame | dict[str, pd.DataFrame]:
    """The X scores: the coordinates of rows on the components.

    Args:
        object: a model, or the result of a ``*_fit`` function.
        estimate: "train", "CV" (each row by the fold that held it out), "test", a list of those,
            or "all". By default the test set if there is one, else the training rows.
        newdata: the test set.
        seed: a stream to advance as R's "CV" scores do. The result does not depend on it.
        n_jobs: how many folds to fit at once; -1 uses all cores. It never changes a result.
        data: for "CV", the training table of a model that was fitted with ``model=False``.

    Returns:
        A table, row x component, from which ``explvar`` can read the percentages explained.
        Several estimates give a dict of such tables.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.scores(fit).loc["Fiat 128"].abs().round(2).to_dict()
        {'Comp 1': 1.77, 'Comp 2': 0.07}
    """
    validated = getattr(object, "validation", None) is not None
    possible = possible_estimates(validated, newdata)
    if estimate is None:
        estimate = "train" if newdata is None else "test"
    wanted = chosen_estimates(estimate, ESTIMATES, possible)
    tables = {}
    if "train" in wanted:
        tables["train"] = _with_shares(_fit(object).scores.copy(), _shares(object))
    if "test" in wanted:
        tables["test"] = _test_scores(fitted_model(object), newdata)
    if "CV" in wanted:
        model = fitted_model(object)
        values, shares = cross_validated_scores(with_table(model, data), n_jobs)
        skip_inner_draws(model, required_validation(model).segments, seed)
        table = model.dimnames.label(values, "row", "component")
        plain = len(model.arrays.Ymeans) == 1 and model.arrays.loading_weights is not None
        differences = ["P33"]
        if not plain or model.method == "cppls":
            differences.append("P29")
        if model.nobj < model.nobjOrig:
            differences.append("P30")
        tables["CV"] = _with_shares(table, shares, *differences)
    return tables if len(tables) > 1 else tables[wanted[0]]


def loadings(object: Fit) -> pd.DataFrame:
    """The X loadings: the slopes of the predictors on the scores.

    Args:
        object: a model, or the result of a ``*_fit`` function.

    Returns:
        A table, predictor x component, from which ``explvar`` can read the percentages explained.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.loadings(fit)["Comp 1"].abs().round(2).to_dict()
        {'wt': 0.6, 'hp': 0.68, 'qsec': 0.46}
    """
    return _with_shares(_fit(object).loadings.copy(), _shares(object))


def loading_weights(object: Fit) -> pd.DataFrame | None:
    """The weights that make each score from what is left of X.

    Args:
        object: a model, or the result of a ``*_fit`` function.

    Returns:
        A table, predictor x component. None for SIMPLS and PCR, which have no such weights.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.loading_weights(fit)["Comp 1"].abs().round(2).to_dict()
        {'wt': 0.7, 'hp': 0.63, 'qsec': 0.34}
    """
    return _fit(object).loading_weights


def Yscores(object: Fit) -> pd.DataFrame | None:
    """The Y scores: the combination of the responses that each component predicts.

    Args:
        object: a model, or the result of a ``*_fit`` function.

    Returns:
        A table, row x component. None for PCR, which has no Y scores.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.Yscores(fit).corrwith(fit.scores).round(2).to_dict()
        {'Comp 1': 0.88, 'Comp 2': 0.48}
    """
    return _fit(object).Yscores


def Yloadings(object: Fit) -> pd.DataFrame:
    """The Y loadings: the slopes of the responses on the scores.

    Args:
        object: a model, or the result of a ``*_fit`` function.

    Returns:
        A table, response x component.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.Yloadings(fit).abs().round(2)
             Comp 1  Comp 2
        mpg     3.8    1.47
    """
    return _fit(object).Yloadings


def explvar(object: Fit | pd.DataFrame) -> pd.Series:
    """The percentage of the sum of squares of X that each component explains.

    Args:
        object: a model, or a table from ``scores`` or ``loadings``.

    Returns:
        A percentage for each component.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.explvar(fit).round(1).to_dict()
        {'Comp 1': 67.3, 'Comp 2': 28.8}
    """
    if not isinstance(object, pd.DataFrame):
        return _fit(object).dimnames.label(_shares(object), "component")
    shares = object.attrs.get("explvar", {})
    if not set(object.columns) <= set(shares):
        raise ArgumentTypeError("explvar needs a model, or a table from scores() or loadings().")
    return labels.vector([shares[name] for name in object.columns], object.columns)


def respnames(object: Fit) -> list[str]:
    """The names of the responses.

    Args:
        object: a model, or the result of a ``*_fit`` function.

    Returns:
        A name for each response, as R gives it.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.respnames(fit)
        ['mpg']
    """
    return list(_fit(object).dimnames.response)


def prednames(object: Fit, intercept: bool = False) -> list[str]:
    """The names of the predictors.

    Args:
        object: a model, or the result of a ``*_fit`` function.
        intercept: put "(Intercept)" first.

    Returns:
        A name for each column of the predictor matrix, as R gives it.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.prednames(fit, intercept=True)
        ['(Intercept)', 'wt', 'hp', 'qsec']
    """
    first = [INTERCEPT] if flag("intercept", intercept) else []
    return [*first, *_fit(object).dimnames.predictor]


def compnames(
    object: Fit | pd.DataFrame, comps: Wholes | None = None, explvar: bool = False
) -> list[str]:
    """The names of the components.

    Args:
        object: a model, or a table from ``scores`` or ``loadings``.
        comps: the components, counted from 1. By default all.
        explvar: add the percentage of X that each explains.

    Returns:
        Names such as "Comp 2", or with ``explvar`` such as "Comp 2 (52 %)".

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.compnames(fit, explvar=True)
        ['Comp 1 (67 %)', 'Comp 2 (29 %)']
    """
    if isinstance(object, pd.DataFrame):
        names = list(object.columns)
    else:
        names = component_labels(range(1, len(_fit(object).arrays.Xvar) + 1))
    numbers = range(1, len(names) + 1) if comps is None else comps
    places = [number - 1 for number in counts("comps", numbers, len(names))]
    if not flag("explvar", explvar):
        return [names[j] for j in places]
    shares = format_numbers(_explvar(object).to_numpy()[places], 2)
    return [f"{names[j]} ({share} %)" for j, share in zip(places, shares, strict=True)]


_explvar = explvar  # compnames has an argument of that name, as in R


def _fit(object: Any) -> Fit:
    return object if isinstance(object, Fit) else fitted_model(object)


def _shares(fit: Fit) -> Array:
    return percentages(fit.arrays.Xvar, fit.arrays.Xtotvar)


def _with_shares(table: pd.DataFrame, shares: Array, *differences: str) -> pd.DataFrame:
    # A dict, as pandas cannot compare attributes that are Series.
    table.attrs["explvar"] = dict(zip(table.columns, shares.tolist(), strict=True))
    if differences:
        table.attrs["differs_from_r"] = in_order(differences)
    return table


def _test_scores(model: Mvr, newdata: Any) -> pd.DataFrame:
    X, rows = prediction.new_rows(model, newdata, "pass")
    values = X @ model.arrays.projection
    whole = ~np.isnan(X).any(axis=1)
    X = X[whole]
    shares = percentages(explained(X, values[whole], model.arrays.loadings), float(np.vdot(X, X)))
    table = labels.table(values, rows, component_labels(range(1, model.ncomp + 1)))
    return _with_shares(table, shares, "P32")
