"""R's extractors: scores, loadings, explained variance and names."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import flag
from clustrd_py.differences import in_order
from clustrd_py.errors import ArgumentTypeError
from clustrd_py.pls import prediction
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.fits import Fit
from clustrd_py.pls.fitting import given_its_data
from clustrd_py.pls.labels import INTERCEPT, component_labels, counts
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.validation.crossval import skip_inner_draws
from clustrd_py.pls.validation.fold_scores import cross_validated_scores, explained, percentages
from clustrd_py.pls.validation.statistics import chosen_estimates
from clustrd_py.rbase.formatting import format_numbers
from clustrd_py.rbase.random import RRandom


def scores(
    object: Fit,
    estimate: Any = None,
    newdata: Any = None,
    *,
    seed: RRandom | None = None,
    n_jobs: int | None = None,
    data: Any = None,
) -> Any:
    """The scores of the "train" rows, of the "test" rows in ``newdata``, or from "CV".

    Several estimates, or "all", give a dict. ``explvar`` reads each table's percentages.
    The result needs no ``seed``; pass a stream to advance it as R's "CV" scores do.
    "CV" needs the training table as ``data`` if the model was fitted with ``model=False``.
    """
    validated = getattr(object, "validation", None) is not None
    possible = ["train", *["CV"] * validated, *["test"] * (newdata is not None)]
    if estimate is None:
        estimate = "train" if newdata is None else "test"
    wanted = chosen_estimates(estimate, ("train", "CV", "test"), possible)
    tables = {}
    if "train" in wanted:
        tables["train"] = _with_shares(_fit(object).scores.copy(), _shares(object))
    if "test" in wanted:
        tables["test"] = _test_scores(fitted_model(object), newdata)
    if "CV" in wanted:
        model = fitted_model(object)
        values, shares = cross_validated_scores(given_its_data(model, data), n_jobs)
        skip_inner_draws(model, model._needs_validation().segments, seed)
        table = model.dimnames.label(values, "row", "component")
        plain = model._Y.shape[1] == 1 and model.loading_weights is not None
        ids = ["P33", *["P29"] * (not plain or model.method == "cppls")]
        ids += ["P30"] * (model.nobj < model.nobjOrig)
        tables["CV"] = _with_shares(table, shares, *ids)
    return tables if len(tables) > 1 else tables[wanted[0]]


def loadings(object: Fit) -> pd.DataFrame:
    """The X loadings, from which ``explvar`` can read the percentages explained."""
    return _with_shares(_fit(object).loadings.copy(), _shares(object))


def loading_weights(object: Fit) -> pd.DataFrame | None:
    """None for SIMPLS and PCR, which have none."""
    return _fit(object).loading_weights


def Yscores(object: Fit) -> pd.DataFrame | None:
    """None for PCR, which has none."""
    return _fit(object).Yscores


def Yloadings(object: Fit) -> pd.DataFrame:
    """The loadings of the responses, with a column for each component."""
    return _fit(object).Yloadings


def explvar(object: Fit | pd.DataFrame) -> pd.Series:
    """The percentage of X's sum of squares that each component explains.

    ``object`` is a model, or a table from ``scores`` or ``loadings``.
    """
    if not isinstance(object, pd.DataFrame):
        return _fit(object).dimnames.label(_shares(object), "component")
    shares = object.attrs.get("explvar", {})
    if not set(object.columns) <= set(shares):
        raise ArgumentTypeError("explvar needs a model, or a table from scores() or loadings().")
    return labels.vector([shares[name] for name in object.columns], object.columns)


def respnames(object: Fit) -> list[str]:
    """The names of the responses."""
    return list(_fit(object).dimnames.response)


def prednames(object: Fit, intercept: bool = False) -> list[str]:
    """The names of the predictors, after that of the intercept if asked for."""
    return [INTERCEPT] * flag("intercept", intercept) + list(_fit(object).dimnames.predictor)


def compnames(object: Fit | pd.DataFrame, comps: Any = None, explvar: bool = False) -> list[str]:
    """Names such as "Comp 2", or with ``explvar`` such as "Comp 2 (52 %)"."""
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
    X, rows = prediction.unseen_rows(model, newdata, "pass")
    values = X @ model.arrays.projection
    whole = ~np.isnan(X).any(axis=1)
    X = X[whole]
    shares = percentages(explained(X, values[whole], model.arrays.loadings), float(np.vdot(X, X)))
    table = labels.table(values, rows, component_labels(range(1, model.ncomp + 1)))
    return _with_shares(table, shares, "P32")
