"""Jackknife variances of the coefficients, and the tests that follow from them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from clustrd_py import labels
from clustrd_py.arguments import flag
from clustrd_py.display import Printable, Summary
from clustrd_py.errors import ArgumentError, warn
from clustrd_py.fields import Cube
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.covariance import check_covariances
from clustrd_py.pls.inputs import Wholes
from clustrd_py.pls.labels import chosen_numbers, model_labels
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.text import STAR_LEGEND, Block, coefficient_table


@dataclass(frozen=True, eq=False, repr=False)
class JackTest(Printable):
    """Jackknife t tests of the coefficients. Each array is predictor x response x model."""

    coefficients: Cube
    """The coefficients of the model itself."""
    sd: Cube
    """Their jackknife standard errors."""
    tvalues: Cube
    """The coefficients over their standard errors."""
    df: int
    """The degrees of freedom: one less than the number of segments."""
    pvalues: Cube
    """The two-sided p-values."""
    differs_from_r: tuple[str, ...]
    """The differences from R that touch the model."""

    def print(self, P_values: bool = True) -> None:
        """Print the tests as R does.

        Args:
            P_values: False leaves out the p-values.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + qsec", 2, data=cars, validation="LOO", jackknife=True)
            >>> pls.jack_test(fit).print(P_values=False)
            Response mpg (2 comps):
                 Estimate Std. Error Df t value
            wt   -5.04798    0.66113 31 -7.6354
            qsec  0.92920    0.27444 31  3.3858
        """
        print(self._printed(flag("P_values", P_values)))

    def _printed(self, P_values: bool = True) -> Summary:
        B, sd, t, p = (
            x.to_numpy() for x in (self.coefficients, self.sd, self.tvalues, self.pvalues)
        )
        predictors, responses, models = (self.sd[dim].to_numpy() for dim in self.sd.dims)
        blocks: list[Block] = []
        for j, a in np.ndindex(B.shape[1:]):
            at = np.s_[:, j, a]
            shown = p[at] if P_values else None
            table = coefficient_table(B[at], sd[at], self.df, t[at], shown, list(predictors))
            title = f"Response {responses[j]} ({models[a]}):"
            blocks += [f"\n{title}" if blocks else title, table]
            if "" in table:  # the column of stars
                blocks.append(STAR_LEGEND)
        return Summary(tuple(blocks))


def var_jack(
    object: Mvr, ncomp: Wholes | None = None, covariance: bool = False, use_mean: bool = True
) -> Cube:
    """Jackknife variances of the regression coefficients.

    Args:
        object: a model that was validated with ``jackknife=True``.
        ncomp: one or more model sizes. By default the largest.
        covariance: give the covariances too.
        use_mean: measure from the mean of the folds' coefficients, and not from the model's own.

    Returns:
        An array, predictor x response x model. With ``covariance``, a matrix for each model size,
        with a row and a column for each coefficient, and the predictors running fastest.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + qsec", 2, data=cars, validation="LOO", jackknife=True)
        >>> pls.var_jack(fit).squeeze().to_series().round(2).to_dict()
        {'wt': 0.44, 'qsec': 0.08}
    """
    model = fitted_model(object)
    deviations, sizes = _deviations(model, ncomp, use_mean)
    if not flag("covariance", covariance):
        return _by_coefficient(model, np.vecdot(deviations, deviations), sizes)
    p, m, count, k = deviations.shape
    check_covariances(count * (p * m) ** 2)
    flat = deviations.transpose(2, 1, 0, 3).reshape(count, m * p, k)
    predictors, responses = model.dimnames.predictor, model.dimnames.response
    names = [f"{y}:{x}" for y in responses for x in predictors]
    names = list(predictors) if m == 1 else list(responses) if p == 1 else names
    models = model_labels(sizes)
    return labels.cube((flat @ flat.mT).T, coefficient=names, other=names, model=models)


def jack_test(object: Mvr, ncomp: Wholes | None = None, use_mean: bool = True) -> JackTest:
    """Approximate t tests of the coefficients, from their jackknife variances.

    The distribution of these statistics is not known, so read the p-values as a guide only.

    Args:
        object: a model that was validated with ``jackknife=True``.
        ncomp: one or more model sizes. By default the largest.
        use_mean: measure from the mean of the folds' coefficients, and not from the model's own.

    Returns:
        The coefficients with their standard errors, t values and p-values.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + qsec", 2, data=cars, validation="LOO", jackknife=True)
        >>> pls.jack_test(fit).tvalues.squeeze().to_series().round(1).to_dict()
        {'wt': -7.6, 'qsec': 3.4}
    """
    from scipy.special import stdtr

    model = fitted_model(object)
    deviations, sizes = _deviations(model, ncomp, use_mean)
    B = model.arrays.coefficients[:, :, np.subtract(sizes, 1)]
    sd, df = np.sqrt(np.vecdot(deviations, deviations)), deviations.shape[-1] - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        t = B / sd
    label = partial(_by_coefficient, model, sizes=sizes)
    p = 2 * stdtr(df, -np.abs(t))
    return JackTest(label(B), label(sd), label(t), df, label(p), model.differs_from_r)


def _deviations(model: Mvr, ncomp: Any, use_mean: bool) -> tuple[Array, list[int]]:
    """Of each fold's coefficients, scaled so that their sum of squares is the variance."""
    validation = model.validation
    if validation is None or validation.arrays.coefficients is None:
        raise ArgumentError(
            "The model has no jackknife replicates. Fit it with jackknife=True and "
            "validation='LOO' or 'CV'."
        )
    sizes = chosen_numbers(model.ncomp, model.ncomp if ncomp is None else ncomp)
    if len(set(map(len, validation.segments))) > 1:
        warn("The segments differ in length, which the jackknife estimate ignores.")
    columns, k = np.subtract(sizes, 1), len(validation.segments)
    replicates = validation.arrays.coefficients[:, :, columns]
    if flag("use_mean", use_mean):
        centre = replicates.mean(axis=-1)
    else:
        centre = model.arrays.coefficients[:, :, columns]
    return (replicates - centre[..., None]) * np.sqrt((k - 1) / k), sizes


def _by_coefficient(model: Mvr, values: Array, sizes: list[int]) -> Cube:
    names, models = model.dimnames, model_labels(sizes)
    return labels.cube(values, predictor=names.predictor, response=names.response, model=models)
