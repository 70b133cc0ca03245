"""Variances of the coefficients: by the jackknife, and by theory for PCR."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from clustrd_py import labels
from clustrd_py.arguments import flag, whole_number
from clustrd_py.display import Printable, Summary
from clustrd_py.errors import ArgumentError, warn
from clustrd_py.pls.algorithms.components import ratio
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.labels import model_labels
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.text import STAR_LEGEND, Block, coefficient_table

if TYPE_CHECKING:
    from xarray import DataArray

_MOST_COVARIANCES = 2**30


@dataclass(frozen=True, eq=False, repr=False)
class JackTest(Printable):
    """Each array is predictor x response x model."""

    coefficients: "DataArray"
    sd: "DataArray"
    tvalues: "DataArray"
    df: int
    pvalues: "DataArray"
    differs_from_r: tuple[str, ...]

    def print(self, P_values: bool = True) -> None:
        """R's ``print``, which can leave out the p-values."""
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
            blocks += ["\n" * bool(blocks) + f"Response {responses[j]} ({models[a]}):", table]
            blocks += [STAR_LEGEND] * ("" in table)
        return Summary(tuple(blocks))


def var_jack(
    object: Mvr, ncomp: Any = None, covariance: bool = False, use_mean: bool = True
) -> "DataArray":
    """Jackknife variances of the coefficients, for a model fitted with ``jackknife=True``.

    ``use_mean`` measures from the mean of the folds, and not from the model's own coefficients.
    ``covariance`` gives a matrix for each model size, with predictors running fastest.
    """
    model = fitted_model(object)
    deviations, sizes = _deviations(model, ncomp, use_mean)
    if not flag("covariance", covariance):
        return _by_coefficient(model, np.vecdot(deviations, deviations), sizes)
    p, m, count, k = deviations.shape
    _check_size(count * (p * m) ** 2)
    flat = deviations.transpose(2, 1, 0, 3).reshape(count, m * p, k)
    predictors, responses = model.dimnames.predictor, model.dimnames.response
    names = [f"{y}:{x}" for y in responses for x in predictors]
    names = list(predictors) if m == 1 else list(responses) if p == 1 else names
    models = model_labels(sizes)
    return labels.cube((flat @ flat.mT).T, coefficient=names, other=names, model=models)


def jack_test(object: Mvr, ncomp: Any = None, use_mean: bool = True) -> JackTest:
    """Approximate t tests of the coefficients, from their jackknife variances.

    The distribution of these statistics is not known, so read the p-values as a guide only.
    """
    from scipy.special import stdtr

    model = fitted_model(object)
    deviations, sizes = _deviations(model, ncomp, use_mean)
    B = model.arrays.coefficients[:, :, np.subtract(sizes, 1)]
    sd, df = np.sqrt(np.vecdot(deviations, deviations)), deviations.shape[-1] - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        t = B / sd
    B, sd, t, p = (_by_coefficient(model, x, sizes) for x in (B, sd, t, 2 * stdtr(df, -np.abs(t))))
    return JackTest(B, sd, t, df, p, model.differs_from_r)


def vcov(model: Mvr, ncomp: int | None) -> Any:
    if model.method != "svdpc":
        raise ArgumentError(
            f"vcov is defined for pcr's svdpc only, not for {model.method}. Use "
            "var_jack(fit, covariance=True)."
        )
    if ncomp is None:
        warn(f"vcov was given no ncomp, and uses all {model.ncomp} components.")
    ncomp = model.ncomp if ncomp is None else whole_number("ncomp", ncomp, 1, model.ncomp)
    solution, names = model.arrays, model.dimnames
    loadings, sizes = solution.loadings[:, :ncomp], solution.Xvar[:ncomp]
    _check_size(len(loadings) ** 2 * len(solution.Ymeans))
    df = model.nobj - np.count_nonzero(sizes) - model.center
    if df < 1:
        raise ArgumentError(f"{ncomp} components leave no residual degrees of freedom. Use fewer.")
    variances = np.square(solution.residuals[:, :, ncomp - 1]).sum(axis=0) / df
    values = (ratio(loadings, sizes) @ loadings.T)[:, :, None] * variances
    if len(variances) == 1:
        return labels.table(values[:, :, 0], names.predictor, names.predictor)
    each = labels.cube(
        values, predictor=names.predictor, other=names.predictor, response=names.response
    )
    return each.assign_attrs(differs_from_r=("P36",))


def _deviations(model: Mvr, ncomp: Any, use_mean: bool) -> tuple[Array, list[int]]:
    """Of each fold's coefficients, scaled so that their sum of squares is the variance."""
    validation = model.validation
    if validation is None or validation.arrays.coefficients is None:
        raise ArgumentError(
            "The model has no jackknife replicates. Fit it with jackknife=True and "
            "validation='LOO' or 'CV'."
        )
    sizes = model._sizes(model.ncomp if ncomp is None else ncomp)
    if len(set(map(len, validation.segments))) > 1:
        warn("The segments differ in length, which the jackknife estimate ignores.")
    columns, k = np.subtract(sizes, 1), len(validation.segments)
    replicates = validation.arrays.coefficients[:, :, columns]
    if flag("use_mean", use_mean):
        centre = replicates.mean(axis=-1)
    else:
        centre = model.arrays.coefficients[:, :, columns]
    return (replicates - centre[..., None]) * np.sqrt((k - 1) / k), sizes


def _by_coefficient(model: Mvr, values: Array, sizes: list[int]) -> Any:
    names, models = model.dimnames, model_labels(sizes)
    return labels.cube(values, predictor=names.predictor, response=names.response, model=models)


def _check_size(cells: int) -> None:
    if cells > _MOST_COVARIANCES:
        raise ArgumentError(
            f"That would be {cells:,} covariances; the limit is {_MOST_COVARIANCES:,}. Use "
            "var_jack(fit) for the variances alone."
        )
