"""The forms that keep the digits of every column, however small it is beside the others.

As in the stable forms of Bjorck and Indahl (2017), both the weights and the scores are made
orthogonal afresh at each step. X'Y is formed anew from the residuals, and X'X never.
"""

import numpy as np

from clustrd_py.parallel import stop_if_abandoned
from clustrd_py.pls.algorithms.components import Components, strongest_direction, unit
from clustrd_py.pls.algorithms.problem import EPS, Array, Problem

# A pass gains 16 digits, and the columns of a problem differ by fewer than 100.
_MOST_PASSES = 8


def pls(problem: Problem, ncomp: int, simpls: bool = False) -> Components:
    """A weight is orthogonal to the earlier weights or, in SIMPLS, to the earlier loadings."""
    X, residuals = problem.X, problem.Y.T.copy()
    found = Components.zeros(ncomp, X.shape[1], len(residuals))
    basis, T = np.zeros_like(found.loadings), np.zeros((ncomp, len(X)))
    found.weights = None if simpls else basis
    for a in range(ncomp):
        stop_if_abandoned()
        left = problem.unexplained(residuals)
        covariances = project_off(problem.without_noise(residuals @ X, left), basis[:a])
        w = unit(project_off(strongest_direction(covariances)[0], basis[:a]))
        t, r = X @ w, w
        for _ in range(2):
            overlaps = T[:a] @ t / found.sizes[:a]
            t, r = t - overlaps @ T[:a], r - overlaps @ found.projection[:a]
        along, size = residuals @ t, float(t @ t)
        if not (
            problem.limits.has_variance(np.asarray(size), r) and problem.explains(along, r, left)
        ):
            break
        if simpls:
            t, r, along, size = t / size**0.5, r / size**0.5, along / size**0.5, 1.0
        T[a], found.projection[a], found.sizes[a] = t, r, size
        found.loadings[a], found.Yloadings[a] = t @ X / size, along / size
        basis[a] = unit(project_off(found.loadings[a], basis[:a])) if simpls else w
        residuals -= np.outer(found.Yloadings[a], t)
        residuals -= (residuals @ T[: a + 1].T / found.sizes[: a + 1]) @ T[: a + 1]
    found.drop_negligible(problem.y_squares)
    return found


def project_off(rows: Array, basis: Array) -> Array:
    """What is orthogonal to the orthonormal rows of ``basis``, to the digits of each entry."""
    for done in range(_MOST_PASSES):
        along = rows @ basis.T
        rows = rows - along @ basis
        if done and (EPS**0.5 * np.abs(along) @ np.abs(basis) <= np.abs(rows)).all():
            break
    return rows
