"""PLS in the space of the rows, for wide data: one fit, or many folds at once.

Each score is XX'u made orthogonal to the earlier ones. Sums run over the training rows, but
vectors cover all rows, so the rows that a fold holds out are predicted along the way.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clustrd_py.parallel import stop_if_abandoned
from clustrd_py.pls.algorithms.bounds import within_bound
from clustrd_py.pls.algorithms.components import dot, top_eigenvector
from clustrd_py.pls.algorithms.problem import ROUNDING, Array, Mask


@dataclass(frozen=True)
class DualFit:
    """One row for each component, not normalised. Leading axes run over folds."""

    scores: Array  # A x n
    Yloadings: Array  # A x m
    sizes: Array  # A: t't, and 0 once Y is used up
    errors: Array  # A x m: the residual sum of squares of the training rows
    weights: Array  # A x n: X' times these are the loading weights
    projection: Array  # A x n, likewise
    accurate: Mask


@np.errstate(all="ignore")
def pls(
    residuals: Array,
    training: Array,
    times_kernel: Callable[[Array], Array],
    ncomp: int,
    *,
    center: bool,
    trace: Array | float,
    directions: bool,
) -> DualFit:
    """Fit Y' (..., m, n), which is centred with each row counted ``training`` (..., 1, n) times.

    ``errors`` holds only if no row counts more than once.
    ``weights`` and ``projection`` are left empty unless ``directions`` asks for them.
    """
    *folds, m, n = residuals.shape
    # Centring a score is making it orthogonal to a constant, so that is score number 0.
    T, inverses = np.empty((*folds, ncomp + 1, n)), np.zeros((*folds, 1, ncomp + 1))
    T[..., 0, :] = 1.0
    inverses[..., 0] = center / training.sum(axis=-1)
    U, R = np.zeros((2, *folds, ncomp if directions else 0, n))
    Q, errors = np.empty((2, *folds, ncomp, m))
    sizes, u_sizes = np.empty((2, *folds, ncomp, 1))
    left = residuals * training
    y_squares = np.vecdot(left, left).reshape(-1, m).mean(axis=0)
    floor = ROUNDING**2 * y_squares.min(initial=np.inf, where=y_squares > 0)
    for a in range(ncomp):
        stop_if_abandoned()
        row, earlier = np.s_[..., a : a + 1, :], T[..., : a + 1, :]
        u, t = left, times_kernel(left)
        if m > 1:
            mix = top_eigenvector(u @ t.mT)
            u, t = mix @ u, mix @ t
        overlaps = ((t * training) @ earlier.mT) * inverses[..., : a + 1]
        t = np.subtract(t, overlaps @ earlier, out=T[..., a + 1 : a + 2, :])
        trained = t * training
        size = sizes[row] = dot(trained, t)
        u_size = u_sizes[row] = dot(u, u)
        inverse = np.divide(1.0, size, out=inverses[..., a + 1 : a + 2], where=u_size > floor)
        q = np.multiply(t @ left.mT, inverse, out=Q[row])
        if directions:
            U[row] = u
            R[row] = u - overlaps[..., 1:] @ R[..., :a, :]
        left = left - q.mT * trained
        np.vecdot(left, left, out=errors[..., a, :])
    real = (u_sizes > floor)[..., 0]
    scores = T[..., 1:, :]
    products = ((scores * training) @ scores.mT) * real[..., None]
    # XX'u loses as many digits as the score lies below trace(XX') |u|.
    accurate = within_bound(trace * np.sqrt(u_sizes / sizes)[..., 0], products, Q, y_squares)
    accurate &= (np.isfinite(errors + sizes) & (sizes > 0) | ~real[..., None]).all(axis=(-2, -1))
    return DualFit(scores, Q, sizes[..., 0] * real, errors, U, R, accurate)
