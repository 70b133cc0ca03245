"""The weights of each method but CPPLS. Those that iterate start and stop as R's do."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from parity.references.pls.arithmetic import EPS, floats, leading, length, lengths, off, unit
from parity.references.pls.deflation import Choice, Components, Deflation
from parity.references.pls.results import Array, ratio

SCORE_TOL, SCORE_STEPS = EPS**0.5, 100
_WEIGHT_TOL, _WEIGHT_STEPS = 1e-6, 500
# An iteration that ends this far below the strongest direction has found another.
_SHORTFALL = 1e-9


def kernelpls(state: Deflation, ncomp: int) -> Components:
    return state.run(lambda _: Choice(leading(state.new_part(state.covariances))), ncomp)


def simpls(state: Deflation, ncomp: int, orthScores: bool = False) -> Components:
    """The weights of most covariance among those orthogonal to the earlier loadings."""
    basis: list[Array] = []

    def choose(state: Deflation) -> Choice:
        if state.count:
            basis.append(unit(off(state.parts["P"][-1], basis)))
        return Choice(leading(off(state.covariances, basis)))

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
    state: Deflation, ncomp: int, tol: float = SCORE_TOL, maxit: int = SCORE_STEPS
) -> Components:
    def choose(state: Deflation) -> Choice:
        X, Y, S = state.X.values, state.Y.values, state.new_part(state.covariances)
        if Y.shape[1] == 1:
            return Choice(unit(S[:, 0]), Yscores=Y[:, 0])
        mix = state.like(np.eye(Y.shape[1])[lengths(Y).argmax()])
        before, settled = X[:, 0] * 0, False
        for _ in range(maxit):
            w = unit(S @ mix)
            t = X @ w
            if settled := relative_change(t, before) < tol:
                break
            q = ratio(w @ S, t @ t)
            mix, before = ratio(q, q @ q), t
        patient = tol <= SCORE_TOL and (settled or maxit >= SCORE_STEPS)
        return _mended(state, S, w, settled, patient) or Choice(w, Yscores=Y @ mix)

    return state.run(choose, ncomp)


def widekernelpls(
    state: Deflation, ncomp: int, tol: float = SCORE_TOL, maxit: int = SCORE_STEPS
) -> Components:
    steps, all_finished = np.zeros(ncomp), True

    def choose(state: Deflation) -> Choice:
        nonlocal all_finished
        X, Y, S = state.X.values, state.Y.values, state.covariances
        S = state.new_part(S) if all_finished else S
        if Y.shape[1] == 1:
            steps[state.count] = min(2, maxit)  # one to arrive, and one to see that it has
            return Choice(unit(S[:, 0]))
        t, settled = state.Y0[:, 0], False
        while not settled and steps[state.count] < maxit:
            t, before = unit(X @ (S @ ((S @ (t @ Y)) @ S))), t
            steps[state.count] += 1
            settled = relative_change(t, before) < tol
        mix = t @ Y
        w, size = unit(S @ mix), ratio(length(S @ mix), mix @ mix)
        patient = tol <= SCORE_TOL and (settled or maxit >= SCORE_STEPS)
        all_finished &= patient  # the scores of an unfinished step are not X times its weights
        return _mended(state, S, w, settled, patient) or Choice(w, None if patient else t * size)

    found = state.run(choose, ncomp)
    found.extras["nits"] = steps * (np.arange(ncomp) < found.count)
    return found


def nipalspls(
    state: Deflation,
    ncomp: int,
    maxiter: int = _WEIGHT_STEPS,
    tol: float = _WEIGHT_TOL,
    as_r: bool = False,
) -> Components:
    X, Y = state.X, state.Y

    def Yweights(w: Array) -> Array:
        return unit(Y.column_slopes(X.row_slopes(w)))

    def choose(state: Deflation) -> Choice:
        first = int(state.live_responses().argmax())
        if first:
            state.note("P15")
        start, S = X.column_slopes(Y.values[:, first]), state.covariances
        if state.has_gaps:
            w, settled = _iterate(
                lambda w: X.column_slopes(Y.row_slopes(Yweights(w))), start, maxiter, tol
            )
            if not (settled or as_r) and Y.seen is not None:  # sums are steadier than slopes
                w, _ = _iterate(
                    lambda w: X.column_slopes(Y.values @ Yweights(w)), start, maxiter, tol
                )
        else:
            S = state.new_part(S)
            w, settled = _iterate(lambda w: S @ (w @ S), S[:, first], maxiter, tol)
            patient = tol <= _WEIGHT_TOL and (settled or maxiter >= _WEIGHT_STEPS)
            w = (_mended(state, S, w, settled, patient) or Choice(w)).weights
        y = Y.values[:, first]
        if min(length(v) for v in (y, unit(y) @ X.values, w @ S)) ** 2 <= EPS:
            state.note("P10")
        q = Y.column_slopes(X.row_slopes(w))
        return Choice(w, Yscores=Y.row_slopes(q) * (q @ q))

    found = state.run(choose, ncomp)
    if as_r and X.seen is not None:  # P6
        W, P = found.weights[:, : found.count], found.loadings[:, : found.count]
        found.projection[:, : found.count] = W @ np.linalg.inv(P.T @ W)
    return found


def svdpc(state: Deflation, ncomp: int) -> Components:
    """The axes of most variance."""
    if state.X0.dtype == object:
        return state.run(lambda _: Choice(leading(state.X.values.T)), ncomp, supervised=False)
    axes = np.linalg.svd(state.X0, full_matrices=False).Vh * state.X0.any(axis=0)
    return state.run(lambda _: Choice(axes[state.count]), ncomp, supervised=False)


def nipalspc(
    state: Deflation,
    ncomp: int,
    maxiter: int = _WEIGHT_STEPS,
    tol: float = _WEIGHT_TOL,
    as_r: bool = False,
) -> Components:
    X = state.X
    strict = patient = X.seen is None and tol <= _WEIGHT_TOL and not state.plain

    def choose(state: Deflation) -> Choice:
        nonlocal patient
        values, first = X.values, int(state.live_predictors().argmax())
        if first:
            state.note("P9")
        if length(values[:, first] @ values) ** 2 <= EPS:
            state.note("P10")
        gram = values.T @ values if X.seen is None and values.shape[1] < len(values) else None
        w, settled = _iterate(
            lambda w: X.column_slopes(X.row_slopes(w)) if gram is None else gram @ w,
            X.column_slopes(values[:, first]),
            maxiter,
            tol,
        )
        patient = patient and (settled or maxiter >= _WEIGHT_STEPS)
        return _mended(state, values.T, w, settled, patient, "P9") or Choice(w)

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
    for _ in range(most):
        w, before = unit(advance(w)), w
        if length(w - before) < tol:
            return w, True
    return w, False


def _mended(
    state: Deflation, matrix: Array, w: Array, settled: bool, patient: bool, stuck: str = "P15"
) -> Choice | None:
    """The first singular vector of ``matrix``, if an iteration has missed it against its will."""
    if state.plain or (w.any() and not patient):
        return None
    if w.any() and not settled:
        state.note("P62")
        best = leading(matrix)
        return Choice(-best if best @ w < 0 else best)
    reached = float(length(w @ matrix)) ** 2
    if reached >= (1 - _SHORTFALL) * np.linalg.norm(floats(matrix), 2) ** 2:
        return None
    state.note(stuck)
    best = leading(matrix)
    signed = floats(best if stuck == "P9" else best @ matrix)
    return Choice(-best if signed[np.abs(signed).argmax()] < 0 else best)
