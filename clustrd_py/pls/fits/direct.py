"""The ``*_fit`` functions that find each component without a power iteration."""

from __future__ import annotations

from typing import Literal, overload

from clustrd_py.pls.fits.run import fit_matrices
from clustrd_py.pls.inputs import Values, Whole
from clustrd_py.pls.results import Fit, StrippedFit


# fmt: off
@overload
def kernelpls_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ...,
                  stripped: Literal[False] = ...) -> Fit: ...
@overload
def kernelpls_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ...,
                  stripped: bool = ...) -> StrippedFit: ...
# fmt: on
def kernelpls_fit(
    X: Values, Y: Values, ncomp: Whole, center: bool = True, stripped: bool = False
) -> StrippedFit:
    """Partial least squares on matrices, by the kernel algorithm.

    Args:
        X: the predictors, with a row for each observation.
        Y: the responses: a vector, or a matrix with a column for each.
        ncomp: the number of components.
        center: subtract the means of X and of Y.
        stripped: give only the coefficients and the means.

    Returns:
        A ``Fit``, or with ``stripped`` a ``StrippedFit``.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.kernelpls_fit(cars[["wt", "qsec", "drat"]], cars["mpg"], 2)
        >>> fit.coefficients.sel(model="2 comps").squeeze().to_series().round(2).to_dict()
        {'wt': -4.3, 'qsec': 0.95, 'drat': 1.88}
    """
    return fit_matrices("kernelpls", X, Y, ncomp, center, stripped)


# fmt: off
@overload
def simpls_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ..., orthScores: bool = ...,
               stripped: Literal[False] = ...) -> Fit: ...
@overload
def simpls_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ..., orthScores: bool = ...,
               stripped: bool = ...) -> StrippedFit: ...
# fmt: on
def simpls_fit(
    X: Values,
    Y: Values,
    ncomp: Whole,
    center: bool = True,
    orthScores: bool = False,
    stripped: bool = False,
) -> StrippedFit:
    """Partial least squares on matrices, by SIMPLS.

    With several responses its components differ slightly from those of the other algorithms.

    Args:
        X: the predictors, with a row for each observation.
        Y: the responses: a vector, or a matrix with a column for each.
        ncomp: the number of components.
        center: subtract the means of X and of Y.
        orthScores: has no effect, as the scores are orthogonal either way.
        stripped: give only the coefficients and the means.

    Returns:
        A ``Fit``, or with ``stripped`` a ``StrippedFit``.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.simpls_fit(cars[["wt", "qsec", "drat"]], cars["mpg"], 2)
        >>> fit.coefficients.sel(model="2 comps").squeeze().to_series().round(2).to_dict()
        {'wt': -4.3, 'qsec': 0.95, 'drat': 1.88}
    """
    return fit_matrices("simpls", X, Y, ncomp, center, stripped, orthScores=orthScores)


# fmt: off
@overload
def svdpc_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ...,
              stripped: Literal[False] = ...) -> Fit: ...
@overload
def svdpc_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ...,
              stripped: bool = ...) -> StrippedFit: ...
# fmt: on
def svdpc_fit(
    X: Values, Y: Values, ncomp: Whole, center: bool = True, stripped: bool = False
) -> StrippedFit:
    """Principal component regression on matrices, by the singular value decomposition.

    Args:
        X: the predictors, with a row for each observation.
        Y: the responses: a vector, or a matrix with a column for each.
        ncomp: the number of components.
        center: subtract the means of X and of Y.
        stripped: give only the coefficients and the means.

    Returns:
        A ``Fit``, or with ``stripped`` a ``StrippedFit``.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.svdpc_fit(cars[["wt", "qsec", "drat"]], cars["mpg"], 2)
        >>> fit.coefficients.sel(model="2 comps").squeeze().to_series().round(2).to_dict()
        {'wt': -4.28, 'qsec': 0.95, 'drat': 1.91}
    """
    return fit_matrices("svdpc", X, Y, ncomp, center, stripped)


# fmt: off
@overload
def cppls_fit(X: Values, Y: Values, ncomp: Whole, Y_add: Values | None = ..., center: bool = ...,
              stripped: Literal[False] = ..., lower: Values = ..., upper: Values = ...,
              trunc_pow: bool = ..., weights: Values | None = ..., *,
              as_r: bool | str = ...) -> Fit: ...
@overload
def cppls_fit(X: Values, Y: Values, ncomp: Whole, Y_add: Values | None = ..., center: bool = ...,
              stripped: bool = ..., lower: Values = ..., upper: Values = ..., trunc_pow: bool = ...,
              weights: Values | None = ..., *, as_r: bool | str = ...) -> StrippedFit: ...
# fmt: on
def cppls_fit(
    X: Values,
    Y: Values,
    ncomp: Whole,
    Y_add: Values | None = None,
    center: bool = True,
    stripped: bool = False,
    lower: Values = 0.5,
    upper: Values = 0.5,
    trunc_pow: bool = False,
    weights: Values | None = None,
    *,
    as_r: bool | str = False,
) -> StrippedFit:
    """Canonical powered partial least squares on matrices.

    Args:
        X: the predictors, with a row for each observation.
        Y: the responses: a vector, or a matrix with a column for each.
        ncomp: the number of components.
        Y_add: additional responses, which guide the components but are not predicted.
        center: subtract the means of X and of Y.
        stripped: give only the coefficients and the means.
        lower: the lower bound of the power, or one for each of several intervals. A power near 0
            favours predictors with a large spread, one near 1 those with a high correlation,
            and 0.5 is plain PLS.
        upper: the upper bound of the power, or one for each interval.
        trunc_pow: give no weight to predictors near the median, in place of a power above 1.
        weights: a weight for each row.
        as_r: give R's numbers, which apply ``weights`` to some steps only, and R's Y scores.
            The name of a release of pls, such as "2.8-5", gives that release's.

    Returns:
        A ``Fit``, or with ``stripped`` a ``StrippedFit``.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.cppls_fit(cars[["wt", "qsec", "drat"]], cars["mpg"], 2)
        >>> fit.coefficients.sel(model="2 comps").squeeze().to_series().round(2).to_dict()
        {'wt': -4.3, 'qsec': 0.95, 'drat': 1.88}
    """
    powers = {"lower": lower, "upper": upper, "trunc_pow": trunc_pow}
    return fit_matrices("cppls", X, Y, ncomp, center, stripped, as_r, Y_add, weights, **powers)
