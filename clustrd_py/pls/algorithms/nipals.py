"""NIPALS for PLS and for principal components, on data that may have gaps."""

from collections.abc import Callable

import numpy as np

from clustrd_py.pls.algorithms.components import Components, ratio
from clustrd_py.pls.algorithms.deflation import STUCK, Deflation, Step, unit
from clustrd_py.pls.algorithms.problem import EPS, Array, Problem

_TOL = 1e-6
# Below this share of a score, R's error is that of an iteration stopped early, and is followed.
_LARGEST_MISS = 0.05


def nipalspls(
    problem: Problem, ncomp: int, maxiter: int = 500, tol: float = _TOL, as_r: bool = False
) -> Components:
    def choose(state: Deflation) -> Step:
        X, Y = state.X, state.Y

        def advance(w: Array) -> Array:
            return X.column_slopes(Y.row_slopes(unit(Y.column_slopes(X.row_slopes(w)))))

        def advance_steadily(w: Array) -> Array:
            return X.column_slopes(Y.values @ unit(Y.column_slopes(X.row_slopes(w))))

        # The first response, unless it has no covariance left to start from.
        start = Y.values[:, problem.limits.has_covariance(state.covariances).argmax()]
        w, converged = _iterate(advance, X.column_slopes(start), maxiter, tol)
        if not converged and problem.y_seen is not None and not as_r:
            # A row's Y score explodes if its observed responses have almost no weight, and the
            # iteration then wanders. Adding up the observed cells, undivided, does not.
            w, converged = _iterate(advance_steadily, X.column_slopes(start), maxiter, tol)
        better = state.strongest_if_missed(w, converged and tol <= _TOL and not problem.has_gaps)
        w = w if better is None else better
        _note_small_units(state, unit(start) @ X.values)
        return Step(w, converged, Yweights=Y.column_slopes(X.row_slopes(w)))

    state = Deflation(problem, ncomp, skip_gaps=not as_r)
    found = state.run(choose)
    if problem.x_seen is not None and as_r:
        _invert_whole(found, state.weights[: state.count])
    elif problem.x_seen is not None and ncomp > 1:
        found.differences.add("P6")
    return _with_notes(found, problem, as_r)


def nipalspc(
    problem: Problem, ncomp: int, maxiter: int = 500, tol: float = _TOL, as_r: bool = False
) -> Components:
    complete = problem.x_seen is None
    variances = np.linalg.svdvals(problem.X) ** 2 if complete and tol <= _TOL else None

    def choose(state: Deflation) -> Step:
        X = state.X
        # The first predictor, unless nothing is left of it to start from.
        start = X.values[:, (np.square(X.values).sum(axis=0) > problem.limits.noise).argmax()]
        w, converged = _iterate(
            lambda w: X.column_slopes(X.row_slopes(w)), X.column_slopes(start), maxiter, tol
        )
        _note_small_units(state, start @ X.values)
        t = X.values @ w
        settled = converged and not state.found.unconverged
        if variances is not None and settled and t @ t < STUCK * variances[state.count]:
            state.found.differences.add("P9")
            w = np.linalg.svd(X.values, full_matrices=False).Vh[0] * (problem.x_squares > 0)
            w = w * np.sign(w[np.abs(w).argmax()])
        return Step(w, converged)

    state = Deflation(problem, ncomp, skip_gaps=not as_r)
    found = state.run(choose, supervised=False)
    if variances is not None and _loadings_mislead(state):
        found.differences.add("P53")
    elif not problem.has_gaps or as_r:
        # R takes the loadings to be orthonormal and the scores to be orthogonal.
        found.projection = found.loadings
        found.Yloadings = ratio(state.scores @ problem.Y, found.sizes[:, None])
        found.fields["Xvar"] = found.sizes
    return _with_notes(found, problem, as_r)


def _iterate(
    advance: Callable[[Array], Array], start: Array, maxiter: int, tol: float
) -> tuple[Array, bool]:
    w = unit(start)
    for _ in range(maxiter):
        w, previous = unit(advance(w)), w
        if (w - previous) @ (w - previous) < tol**2:
            return w, True
    return w, False


def _loadings_mislead(state: Deflation) -> bool:
    """X times a loading misses its score by the iteration's error times the larger scores."""
    misses = state.found.loadings @ state.problem.X.T - state.scores
    return bool((np.vecdot(misses, misses) > _LARGEST_MISS**2 * state.found.sizes).any())


def _invert_whole(found: Components, weights: Array) -> None:
    """Replay P6: with gaps P'W is not triangular, so its inverse mixes in later components."""
    count = len(weights)
    found.projection[:count] = np.linalg.solve(weights @ found.loadings[:count].T, weights)


def _note_small_units(state: Deflation, first_weights: Array) -> None:
    """R does not normalise a vector as short as this."""
    if first_weights @ first_weights <= EPS:
        state.found.differences.add("P10")


def _with_notes(found: Components, problem: Problem, as_r: bool) -> Components:
    if problem.has_gaps and not as_r:
        found.differences.add("P4")
    if problem.Y.shape[1] > 1:
        found.differences.add("P1")
    return found
