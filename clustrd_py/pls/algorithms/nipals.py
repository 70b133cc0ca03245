"""NIPALS for PLS and for principal components, on data that may have gaps."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from clustrd_py.parallel import stop_if_abandoned
from clustrd_py.pls.algorithms.bounds import ALLOWED, PROMISED
from clustrd_py.pls.algorithms.components import Components, ratio, unit
from clustrd_py.pls.algorithms.deflation import NEARLY_ALL, Deflation, DeflationStep
from clustrd_py.pls.algorithms.problem import EPS, Array, Problem
from clustrd_py.rbase.jacobi import jacobi_svd

_TOL = 1e-6
_MAXITER = 500
# A score that is missed by up to so many tolerances has the error of an iteration stopped early.
_TOLERANCES_MISSED = 100


def nipalspls(
    problem: Problem, ncomp: int, maxiter: int = _MAXITER, tol: float = _TOL, as_r: bool = False
) -> Components:
    def choose(state: Deflation) -> DeflationStep:
        X, Y = state.X, state.Y

        def advance(w: Array) -> Array:
            return X.column_slopes(Y.row_slopes(unit(Y.column_slopes(X.row_slopes(w)))))

        def advance_steadily(w: Array) -> Array:
            return X.column_slopes(Y.values @ unit(Y.column_slopes(X.row_slopes(w))))

        # The first response, unless it has no covariance left to start from.
        start = Y.values[:, state.responses_left().argmax()]
        w, converged = _iterate(advance, X.column_slopes(start), maxiter, tol)
        if not converged and problem.y_seen is not None and not as_r:
            # A row's Y score explodes if its observed responses have almost no weight, and the
            # iteration then wanders. Adding up the observed cells, undivided, does not.
            w, converged = _iterate(advance_steadily, X.column_slopes(start), maxiter, tol)
        must_converge = tol <= _TOL and (converged or maxiter >= _MAXITER) and not problem.has_gaps
        step = state.finish(DeflationStep(w, converged), must_converge)
        _note_small_units(state, unit(start) @ X.values)
        return replace(step, Yweights=Y.column_slopes(X.row_slopes(step.weights)))

    state = Deflation(problem, ncomp, skip_gaps=not as_r)
    found = state.run(choose)
    if problem.x_seen is not None and as_r:
        _invert_whole(found, state.weights[: state.count])
    elif problem.x_seen is not None and ncomp > 1:
        found.differences.add("P6")
    return _with_differences(found, problem, as_r)


def nipalspc(
    problem: Problem, ncomp: int, maxiter: int = _MAXITER, tol: float = _TOL, as_r: bool = False
) -> Components:
    complete = problem.x_seen is None
    variances = _variances(problem.X, ncomp) if complete and tol <= _TOL else None

    def first_axis(state: Deflation) -> Array:
        axis = np.linalg.svd(state.X.values, full_matrices=False).Vh[0]
        return np.asarray(axis * (problem.x_squares > 0))

    def choose(state: Deflation) -> DeflationStep:
        X = state.X
        # The first predictor, unless nothing is left of it to start from.
        start = X.values[:, (X.squares() > problem.limits.noise).argmax()]
        w, converged = _iterate(
            lambda w: X.column_slopes(X.row_slopes(w)), X.column_slopes(start), maxiter, tol
        )
        _note_small_units(state, start @ X.values)
        t = X.values @ w
        if variances is None or state.found.unconverged:
            return DeflationStep(w, converged)
        if not converged and maxiter >= _MAXITER:
            return state.exact_instead(w, first_axis(state))
        if converged and t @ t < NEARLY_ALL * variances[state.count]:
            axis = first_axis(state)
            if t @ t < NEARLY_ALL * np.square(X.values @ axis).sum():
                state.found.differences.add("P9")
                w = axis * np.sign(axis[np.abs(axis).argmax()])
        return DeflationStep(w, converged)

    state = Deflation(problem, ncomp, skip_gaps=not as_r)
    found = state.run(choose, supervised=False)
    if variances is not None and _loadings_miss_scores(state, tol):
        found.differences.add("P53")
    elif not problem.has_gaps or as_r:
        # R takes the loadings to be orthonormal and the scores to be orthogonal.
        found.projection = found.loadings
        found.Yloadings = ratio(state.scores @ problem.Y, found.sizes[:, None])
        found.fields["Xvar"] = found.sizes
    return _with_differences(found, problem, as_r)


def _iterate(
    advance: Callable[[Array], Array], start: Array, maxiter: int, tol: float
) -> tuple[Array, bool]:
    w = unit(start)
    for _ in range(maxiter):
        stop_if_abandoned()
        w, previous = unit(advance(w)), w
        if (w - previous) @ (w - previous) < tol**2:
            return w, True
    return w, False


def _variances(X: Array, count: int) -> Array:
    """The principal components' sums of squares, each to within ``NEARLY_ALL``."""
    lengths = np.linalg.svdvals(X)
    if EPS * lengths[0] > (1 - NEARLY_ALL) * lengths[count - 1]:
        lengths = jacobi_svd(X)[1]
    return np.asarray(lengths**2)


def _loadings_miss_scores(state: Deflation, tol: float) -> bool:
    """X times a loading misses its score by the iteration's error times the larger scores."""
    sizes = state.found.sizes[: state.count]
    if (EPS * sizes[:1] > PROMISED * sizes).any():  # and R's, by the rounding of the largest
        return True
    misses = state.found.loadings @ state.problem.X.T - state.scores
    largest = max(_TOLERANCES_MISSED * tol, ALLOWED)
    return bool((np.vecdot(misses, misses) > largest**2 * state.found.sizes).any())


def _invert_whole(found: Components, weights: Array) -> None:
    """As R does [P6]. With gaps P'W is not triangular, so its inverse mixes in later components."""
    count = len(weights)
    found.projection[:count] = np.linalg.solve(weights @ found.loadings[:count].T, weights)


def _note_small_units(state: Deflation, first_weights: Array) -> None:
    """R does not normalise a vector as short as this."""
    if first_weights @ first_weights <= EPS:
        state.found.differences.add("P10")


def _with_differences(found: Components, problem: Problem, as_r: bool) -> Components:
    if problem.has_gaps and not as_r:
        found.differences.add("P4")
    if problem.Y.shape[1] > 1:
        found.differences.add("P1")
    return found
