"""The ``*_fit`` functions that iterate until each component converges."""

from __future__ import annotations

from typing import Literal, overload

from clustrd_py.pls.algorithms.problem import EPS
from clustrd_py.pls.fits.run import fit_matrices
from clustrd_py.pls.inputs import Values, Whole
from clustrd_py.pls.results import Fit, StrippedFit


# fmt: off
@overload
def widekernelpls_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ...,
                      stripped: Literal[False] = ..., tol: float = ...,
                      maxit: int = ...) -> Fit: ...
@overload
def widekernelpls_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ..., stripped: bool = ...,
                      tol: float = ..., maxit: int = ...) -> StrippedFit: ...
# fmt: on
def widekernelpls_fit(
    X: Values,
    Y: Values,
    ncomp: Whole,
    center: bool = True,
    stripped: bool = False,
    tol: float = EPS**0.5,
    maxit: int = 100,
) -> StrippedFit:
    """Partial least squares on matrices, by the wide kernel algorithm.

    Args:
        X: the predictors, with a row for each observation.
        Y: the responses: a vector, or a matrix with a column for each.
        ncomp: the number of components.
        center: subtract the means of X and of Y.
        stripped: give only the coefficients and the means.
        tol: an iteration ends once the relative changes in the scores sum to less than this.
        maxit: the most iterations for one component.

    Returns:
        A ``Fit``, or with ``stripped`` a ``StrippedFit``.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.widekernelpls_fit(cars[["wt", "qsec", "drat"]], cars["mpg"], 2)
        >>> fit.coefficients.sel(model="2 comps").squeeze().to_series().round(2).to_dict()
        {'wt': -4.3, 'qsec': 0.95, 'drat': 1.88}
    """
    return fit_matrices("widekernelpls", X, Y, ncomp, center, stripped, tol=tol, maxit=maxit)


# fmt: off
@overload
def oscorespls_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ...,
                   stripped: Literal[False] = ..., tol: float = ..., maxit: int = ...) -> Fit: ...
@overload
def oscorespls_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ..., stripped: bool = ...,
                   tol: float = ..., maxit: int = ...) -> StrippedFit: ...
# fmt: on
def oscorespls_fit(
    X: Values,
    Y: Values,
    ncomp: Whole,
    center: bool = True,
    stripped: bool = False,
    tol: float = EPS**0.5,
    maxit: int = 100,
) -> StrippedFit:
    """Partial least squares on matrices, by the orthogonal scores algorithm.

    Args:
        X: the predictors, with a row for each observation.
        Y: the responses: a vector, or a matrix with a column for each.
        ncomp: the number of components.
        center: subtract the means of X and of Y.
        stripped: give only the coefficients and the means.
        tol: an iteration ends once the relative changes in the scores sum to less than this.
        maxit: the most iterations for one component.

    Returns:
        A ``Fit``, or with ``stripped`` a ``StrippedFit``.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.oscorespls_fit(cars[["wt", "qsec", "drat"]], cars["mpg"], 2)
        >>> fit.coefficients.sel(model="2 comps").squeeze().to_series().round(2).to_dict()
        {'wt': -4.3, 'qsec': 0.95, 'drat': 1.88}
    """
    return fit_matrices("oscorespls", X, Y, ncomp, center, stripped, tol=tol, maxit=maxit)


# fmt: off
@overload
def nipals_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ...,
               stripped: Literal[False] = ..., maxiter: int = ..., tol: float = ..., *,
               as_r: bool | str = ...) -> Fit: ...
@overload
def nipals_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ..., stripped: bool = ...,
               maxiter: int = ..., tol: float = ..., *,
                 as_r: bool | str = ...) -> StrippedFit: ...
# fmt: on
def nipals_fit(
    X: Values,
    Y: Values,
    ncomp: Whole,
    center: bool = True,
    stripped: bool = False,
    maxiter: int = 500,
    tol: float = 1e-6,
    *,
    as_r: bool | str = False,
) -> StrippedFit:
    """Partial least squares by NIPALS, on matrices that may hold NaN.

    Args:
        X: the predictors, with a row for each observation.
        Y: the responses: a vector, or a matrix with a column for each.
        ncomp: the number of components.
        center: subtract the means of X and of Y.
        stripped: give only the coefficients and the means.
        maxiter: the most iterations for one component.
        tol: an iteration ends once the weights, of length 1, move by less than this.
        as_r: count a gap as its column's mean, as R does, and not as unobserved.

    Returns:
        A ``Fit``, or with ``stripped`` a ``StrippedFit``.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.nipals_fit(cars[["wt", "qsec", "drat"]], cars["mpg"], 2)
        >>> fit.coefficients.sel(model="2 comps").squeeze().to_series().round(2).to_dict()
        {'wt': -4.3, 'qsec': 0.95, 'drat': 1.88}
    """
    return fit_matrices("nipalspls", X, Y, ncomp, center, stripped, as_r, maxiter=maxiter, tol=tol)


# fmt: off
@overload
def nipalspc_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ...,
                 stripped: Literal[False] = ..., maxiter: int = ..., tol: float = ..., *,
                 as_r: bool | str = ...) -> Fit: ...
@overload
def nipalspc_fit(X: Values, Y: Values, ncomp: Whole, center: bool = ..., stripped: bool = ...,
                 maxiter: int = ..., tol: float = ..., *,
                 as_r: bool | str = ...) -> StrippedFit: ...
# fmt: on
def nipalspc_fit(
    X: Values,
    Y: Values,
    ncomp: Whole,
    center: bool = True,
    stripped: bool = False,
    maxiter: int = 500,
    tol: float = 1e-6,
    *,
    as_r: bool | str = False,
) -> StrippedFit:
    """Principal component regression by NIPALS, on matrices that may hold NaN.

    Args:
        X: the predictors, with a row for each observation.
        Y: the responses: a vector, or a matrix with a column for each.
        ncomp: the number of components.
        center: subtract the means of X and of Y.
        stripped: give only the coefficients and the means.
        maxiter: the most iterations for one component.
        tol: an iteration ends once the weights, of length 1, move by less than this.
        as_r: count a gap as its column's mean, as R does, and not as unobserved.

    Returns:
        A ``Fit``, or with ``stripped`` a ``StrippedFit``.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.nipalspc_fit(cars[["wt", "qsec", "drat"]], cars["mpg"], 2)
        >>> fit.coefficients.sel(model="2 comps").squeeze().to_series().round(2).to_dict()
        {'wt': -4.28, 'qsec': 0.95, 'drat': 1.91}
    """
    return fit_matrices("nipalspc", X, Y, ncomp, center, stripped, as_r, maxiter=maxiter, tol=tol)
