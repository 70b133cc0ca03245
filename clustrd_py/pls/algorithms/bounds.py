"""Error bounds, worked out after a quick fit, that say whether it can be kept.

The quick routes round X'X, XX' or X'Y by about EPS times the norm of the whole. To first order
a step of the fit magnifies that by trace(X'X) |r|^2 / t't, relative to the response, both in the
fitted values and in each coefficient times its column's length. That supposes orthogonal scores,
so their cosines are measured and added.
"""

import numpy as np

from clustrd_py.pls.algorithms.components import Components, coefficients, ratio
from clustrd_py.pls.algorithms.problem import EPS, ROUNDING, Array, Mask, Problem

PROMISED = 1e-6  # the relative error that every fit keeps within
# The bounds leave out small constants and terms of second order, and this leaves room for them.
ALLOWED = PROMISED / 20
# A sum of squares found by subtraction keeps ten digits down to this share of the whole.
LEAST_SHARE = 1e-6


def within_bound(
    magnifications: Array, products: Array, Yloadings: Array, y_squares: Array
) -> Mask:
    """For each fold. ``products`` is T'T, with zeros for the components that are empty."""
    inverses = ratio(1.0, np.sqrt(products.diagonal(axis1=-2, axis2=-1)))
    cosines = np.abs(np.tril(products, -1)) @ inverses[..., None]
    errors = np.where(inverses == 0, 0.0, EPS * magnifications) + cosines[..., 0] * inverses
    if len(y_squares) > 1:
        # The rounding error of a large response counts for more in the fit of a small one.
        shares = ratio(np.square(Yloadings), np.vecdot(Yloadings, Yloadings)[..., None])
        errors = errors * np.sqrt(shares @ ratio(y_squares.sum(), y_squares))
    return np.asarray(errors.sum(axis=-1) <= ALLOWED)


@np.errstate(all="ignore")
def is_accurate(found: Components, covariances: Array, squares: Array, problem: Problem) -> Mask:
    """For a fit from Y'X, or for each of a stack. X'X came from the sums in ``squares``."""
    R, Q, sizes = found.projection, found.Yloadings, found.sizes
    lengths = np.vecdot(R, R)
    if found.weights is not None:
        lengths = np.maximum(lengths, 1.0)  # r is what is left of a weight of length 1
    trace = squares.sum(axis=-1)
    products = (R @ found.loadings.mT) * sizes[..., None, :]
    accurate = within_bound(ratio(trace * lengths, sizes), products, Q, problem.y_squares)
    stopped = sizes[..., -1] == 0
    if not stopped.any():
        return accurate
    # A stop is right if no response has covariance left. In a nearly perfect fit, though, the
    # covariance of a real component can lie below the rounding error of X'Y.
    explained = (Q * sizes[..., None]).mT
    left = covariances - explained @ found.loadings
    noise = 4 * ROUNDING * np.sqrt(problem.y_squares[:, None] * squares)
    imperfect = np.vecdot(explained, Q.mT) <= (1 - LEAST_SHARE) * problem.y_squares
    finished = (np.abs(left) <= noise).all(axis=(-2, -1)) & imperfect.all(axis=-1)
    return np.asarray(accurate & (finished | ~stopped))


@np.errstate(all="ignore")
def loses_late_weights(found: Components, problem: Problem) -> bool:
    """Whether a fit is so nearly perfect that its last weights are lost in the rounding of X'Y.

    The coefficients do not show it. Only covariances formed anew from the residuals keep them.
    """
    explained = found.sizes * np.vecdot(found.Yloadings, found.Yloadings)
    total = problem.y_squares.sum()
    if explained.sum() <= (1 - LEAST_SHARE) * total:
        return False
    squares = explained * found.sizes / np.vecdot(found.projection, found.projection)
    return bool((EPS**2 * problem.x_squares.sum() * total > ALLOWED**2 * squares).any())


def drifts_in_r(found: Components) -> bool:
    """Whether R's SIMPLS and wide kernel method miss the promised digits.

    They lose about the ratio of the largest squared covariance to the smallest, at times a
    hundredth of that.
    """
    real = found.sizes > 0
    x_sizes, y_sizes = (
        (found.sizes * np.vecdot(rows, rows))[real] for rows in (found.loadings, found.Yloadings)
    )
    squares = x_sizes * y_sizes
    return bool(real.any() and EPS * squares.max() > 100 * PROMISED * squares.min())


@np.errstate(all="ignore")
def misses(rough: Components, accurate: Components, problem: Problem) -> bool:
    """Whether a coefficient of ``rough``, times its column's length, breaks the promise."""
    count = np.count_nonzero(accurate.sizes)
    if not count:
        return False
    found, right = (
        coefficients(fit.projection[:count], fit.Yloadings[:count]) * np.sqrt(problem.x_squares)
        for fit in (rough, accurate)
    )
    return not (np.abs(found - right).max(axis=-1) <= PROMISED * np.abs(right).max(axis=-1)).all()
