"""The covariance of the coefficients of a principal component regression, by theory."""

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import whole_number
from clustrd_py.errors import ArgumentError, warn
from clustrd_py.fields import Cube
from clustrd_py.pls.algorithms.components import ratio
from clustrd_py.pls.inputs import Whole
from clustrd_py.pls.mvr_fields import MvrFields

_MOST_COVARIANCES = 2**30


def pcr_covariance(model: MvrFields, ncomp: Whole | None) -> "pd.DataFrame | Cube":
    """What ``vcov`` returns."""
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
    check_covariances(len(loadings) ** 2 * len(solution.Ymeans))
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


def check_covariances(cells: int) -> None:
    """Refuse covariance matrices that are too large, before they are allocated."""
    if cells > _MOST_COVARIANCES:
        raise ArgumentError(
            f"That would be {cells:,} covariances; the limit is {_MOST_COVARIANCES:,}. Use "
            "var_jack(fit) for the variances alone."
        )
