"""The weights of each method but CPPLS. Those that iterate start and stop as R's do."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from parity.references.pls.arithmetic import (
    EPS,
    floats,
    leading,
    length,
    lengths,
    orthogonal_part,
    unit,
)
from parity.references.pls.deflation import Choice, DenseDeflation, ExtractedComponents
from parity.references.pls.results import Array, ratio

SCORE_TOL, SCORE_STEPS = EPS**0.5, 100
_WEIGHT_TOL, _WEIGHT_STEPS = 1e-6, 500
# An iteration that ends this far below the strongest direction has found another.
_SHORTFALL = 1e-9


def kernelpls(state: DenseDeflation, ncomp: int) -> ExtractedComponents:
    return state.run(lambda _: Choice(leading(state.new_part(state.covariances))), ncomp)


def simpls(state: DenseDeflation, ncomp: int, orthScores: bool = False) -> ExtractedComponents:
    """The weights of most covariance among those orthogonal to the earlier loadings."""
    basis: list[Array] = []

    def choose(state: DenseDeflation) -> Choice:
        if state.count:
            basis.append(unit(orthogonal_part(state.parts["P"][-1], basis)))
        return Choice(leading(orthogonal_part(state.covariances, basis)))

    found = state.run(choose, ncomp)
    sizes = lengths(found.scores)
    Q = found.Yloadings * sizes
    return replace(
        found,
        scores=ratio(found.scores, sizes),
        projection=ratio(found.projection, sizes),
        loadings=found.loadings * sizes,
        Yloadings=Q,
        Yscores=ratio(found.Yscores, sizes) * np.square(Q).sum(axis=0),
    )


def oscorespls(
    state: DenseDeflation, ncomp: int, tol: float = SCORE_TOL, maxit: int = SCORE_STEPS
) -> ExtractedComponents:
    def choose(state: DenseDeflation) -> Choice:
        X, Y, S = state.X.values, state.Y.values, state.new_part(state.covariances)
        if Y.shape[1] == 1:
            return Choice(unit(S[:, 0]), Yscores=Y[:, 0])
        mix = state.like(np.eye(Y.shape[1])[lengths(Y).argmax()])
        before, converged = X[:, 0] * 0, False
        for _ in range(int(maxit)):
            w = unit(S @ mix)
            t = X @ w
            if converged := relative_change(t, before) < tol:
                break
            q = ratio(w @ S, t @ t)
            mix, before = ratio(q, q @ q), t
        must_converge = tol <= SCORE_TOL and (converged or maxit >= SCORE_STEPS)
        return _corrected_choice(state, S, w, converged, must_converge) or Choice(
            w, Yscores=Y @ mix
        )

    return state.run(choose, ncomp)


def widekernelpls(
    state: DenseDeflation, ncomp: int, tol: float = SCORE_TOL, maxit: int = SCORE_STEPS
) -> ExtractedComponents:
    steps, all_finished = np.zeros(ncomp), True

    def choose(state: DenseDeflation) -> Choice:
        nonlocal all_finished
        X, Y, S = state.X.values, state.Y.values, state.covariances
        S = state.new_part(S) if all_finished else S
        if Y.shape[1] == 1:
            steps[state.count] = min(2, maxit)  # one to arrive, and one to see that it has
            return Choice(unit(S[:, 0]))
        t, converged = state.Y0[:, 0], False
        while not converged and steps[state.count] < maxit:
            t, before = unit(X @ (S @ ((S @ (t @ Y)) @ S))), t
            steps[state.count] += 1
            converged = relative_change(t, before) < tol
        mix = t @ Y
        w, size = unit(S @ mix), ratio(length(S @ mix), mix @ mix)
        must_converge = tol <= SCORE_TOL and (converged or maxit >= SCORE_STEPS)
        all_finished &= (
            must_converge  # the scores of an unfinished step are not X times its weights
        )
        return _corrected_choice(state, S, w, converged, must_converge) or Choice(
            w, None if must_converge else t * size
        )

    found = state.run(choose, ncomp)
    found.extras["nits"] = steps * (np.arange(ncomp) < found.count)
    return found


def nipalspls(
    state: DenseDeflation,
    ncomp: int,
    maxiter: int = _WEIGHT_STEPS,
    tol: float = _WEIGHT_TOL,
    as_r: bool = False,
) -> ExtractedComponents:
    X, Y = state.X, state.Y

    def Yweights(w: Array) -> Array:
        return unit(Y.column_slopes(X.row_slopes(w)))

    def choose(state: DenseDeflation) -> Choice:
        first = int(state.live_responses().argmax())
        if first:
            state.note("P15")  # R starts from the first response, of which nothing is left
        start, S = X.column_slopes(Y.values[:, first]), state.covariances
        if state.has_gaps:
            w, converged = _iterate(
                lambda w: X.column_slopes(Y.row_slopes(Yweights(w))), start, maxiter, tol
            )
            if not (converged or as_r) and Y.seen is not None:  # sums are steadier than slopes
                w, _ = _iterate(
                    lambda w: X.column_slopes(Y.values @ Yweights(w)), start, maxiter, tol
                )
        else:
            S = state.new_part(S)
            w, converged = _iterate(lambda w: S @ (w @ S), S[:, first], maxiter, tol)
            must_converge = tol <= _WEIGHT_TOL and (converged or maxiter >= _WEIGHT_STEPS)
            w = (_corrected_choice(state, S, w, converged, must_converge) or Choice(w)).weights
        y = Y.values[:, first]
        if min(length(v) for v in (y, unit(y) @ X.values, w @ S)) ** 2 <= EPS:
            state.note("P10")  # R does not normalise so short a vector
        q = Y.column_slopes(X.row_slopes(w))
        return Choice(w, Yscores=Y.row_slopes(q) * (q @ q))

    found = state.run(choose, ncomp)
    if as_r and X.seen is not None:  # R inverts P'W whole, which mixes the components (P6)
        W, P = found.weights[:, : found.count], found.loadings[:, : found.count]
        found.projection[:, : found.count] = W @ np.linalg.inv(P.T @ W)
    return found


def svdpc(state: DenseDeflation, ncomp: int) -> ExtractedComponents:
    """The axes of most variance."""
    if state.X0.dtype == object:
        return state.run(lambda _: Choice(leading(state.X.values.T)), ncomp, supervised=False)
    axes = np.linalg.svd(state.X0, full_matrices=False).Vh * state.X0.any(axis=0)
    return state.run(lambda _: Choice(axes[state.count]), ncomp, supervised=False)


def nipalspc(
    state: DenseDeflation,
    ncomp: int,
    maxiter: int = _WEIGHT_STEPS,
    tol: float = _WEIGHT_TOL,
    as_r: bool = False,
) -> ExtractedComponents:
    X = state.X
    strict = must_converge = X.seen is None and tol <= _WEIGHT_TOL and not state.plain

    def choose(state: DenseDeflation) -> Choice:
        nonlocal must_converge
        values, first = X.values, int(state.live_predictors().argmax())
        if first:
            state.note("P9")  # R starts from the first predictor, of which nothing is left
        if length(values[:, first] @ values) ** 2 <= EPS:
            state.note("P10")  # R does not normalise so short a vector
        gram = values.T @ values if X.seen is None and values.shape[1] < len(values) else None
        w, converged = _iterate(
            lambda w: X.column_slopes(X.row_slopes(w)) if gram is None else gram @ w,
            X.column_slopes(values[:, first]),
            maxiter,
            tol,
        )
        must_converge = must_converge and (converged or maxiter >= _WEIGHT_STEPS)
        return _corrected_choice(state, values.T, w, converged, must_converge, of_x=True) or Choice(
            w
        )

    found = state.run(choose, ncomp, supervised=False)
    X0, T, sizes = floats(state.X0), found.scores, np.square(found.scores).sum(axis=0)
    # The method takes its loadings for exact axes. That will not do if they miss their scores
    # by a hundred tolerances, or if a component is below six digits of the first.
    missed = lengths(X0 @ found.loadings - T) > max(100 * tol, 5e-8) * np.sqrt(sizes)
    if strict and (missed | (EPS * sizes[0] > 1e-6 * sizes))[: found.count].any():
        found.arises["P53"] = 0
    elif as_r or state.plain or not state.has_gaps:
        Q = ratio(floats(state.Y0).T @ T, sizes)
        return replace(found, projection=found.loadings, Yloadings=Q, Xvar=sizes)
    return found


def relative_change(scores: Array, before: Any) -> float:
    return float(np.abs(ratio(floats(scores - before), floats(scores))).sum())


def _iterate(
    advance: Callable[[Array], Array], start: Array, most: int, tol: float
) -> tuple[Array, bool]:
    w = unit(start)
    for _ in range(int(most)):
        w, before = unit(advance(w)), w
        if length(w - before) < tol:
            return w, True
    return w, False


def _corrected_choice(
    state: DenseDeflation,
    matrix: Array,
    w: Array,
    converged: bool,
    must_converge: bool,
    of_x: bool = False,
) -> Choice | None:
    """The first singular vector of ``matrix``, if an iteration that must converge has missed it.

    An iteration need not converge if the caller has loosened its tolerance or lowered its steps.
    ``matrix`` is X'Y or, with ``of_x``, X'.
    """
    if state.plain or (w.any() and not must_converge):
        return None
    if w.any() and not converged:
        state.note("P62")  # R returns the unfinished component
        best = leading(matrix)
        return Choice(-best if best @ w < 0 else best)
    reached = float(length(w @ matrix)) ** 2
    if reached >= (1 - _SHORTFALL) * np.linalg.norm(floats(matrix), 2) ** 2:
        return None
    state.note("P9" if of_x else "P15")  # R settles on a weaker direction
    best = leading(matrix)
    signed = floats(best if of_x else best @ matrix)
    return Choice(-best if signed[np.abs(signed).argmax()] < 0 else best)
