"""The orthogonal scores and wide kernel methods: power iterations, with R's starts and stops.

Every iterate is a mix c of the responses, with w = X'Yc and t = Xw, and a step multiplies c by
Y'XX'Y. So the iterates are known in closed form, and many are tested at once. With one
response there is nothing to iterate, and both are the kernel method.
"""

from collections.abc import Callable

import numpy as np

from clustrd_py.errors import ArgumentError
from clustrd_py.parallel import stop_if_abandoned
from clustrd_py.pls.algorithms.components import Components, ratio, unit
from clustrd_py.pls.algorithms.deflation import Deflation, DeflationStep
from clustrd_py.pls.algorithms.direct import kernelpls
from clustrd_py.pls.algorithms.problem import EPS, Array, Problem, Rows

_TOL = EPS**0.5
_MAXIT = 100
_STEPS_AT_ONCE = 24
_MOST_RESPONSES = 10_000  # each component decomposes a matrix with a row and a column for each


def oscorespls(problem: Problem, ncomp: int, tol: float = _TOL, maxit: int = _MAXIT) -> Components:
    """NIPALS for complete data (Martens and Naes 1989), from the response with most left."""
    if problem.Y.shape[1] == 1:
        found = kernelpls(problem, ncomp)
        found.Yweights = np.sign(found.Yloadings)
        return found

    def choose(state: Deflation) -> DeflationStep:
        S, Y = state.covariances, state.Y.values
        start = np.eye(len(S))[np.vecdot(Y.T, Y.T).argmax()]
        powers = _Powers(state, start)

        def scores_at(steps: Rows) -> Array:
            return powers.mixes(steps - 1) @ powers.scores

        count, converged = _steps_to_converge(scores_at, np.zeros(len(Y)), tol, maxit)
        w = powers.mixes(np.array([count - 1]))[0] @ S
        reached = DeflationStep(w, converged)
        step = state.finish(reached, tol <= _TOL and (converged or maxit >= _MAXIT))
        if step is not reached or not converged:
            return step
        # R's Y scores are those of the step before the last.
        if count == 1:
            return DeflationStep(w, Yweights=start)
        before = powers.mixes(np.array([count - 2]))[0]
        q = S @ (before @ S) / np.square(before @ powers.scores).sum()
        return DeflationStep(w, Yweights=q / (q @ q))

    return _deflated(problem, ncomp, choose)


def widekernelpls(
    problem: Problem, ncomp: int, tol: float = _TOL, maxit: int = _MAXIT
) -> Components:
    """The method of Rannar et al. (1994): powers of (XX'YY')^2, from the first response."""
    counts = np.zeros(ncomp, np.intp)

    def choose(state: Deflation) -> DeflationStep:
        S, Y, start = state.covariances, state.Y.values, problem.Y[:, 0]
        powers = _Powers(state, start @ Y)

        def scores_at(steps: Rows) -> Array:
            scores = powers.mixes(2 * steps - 1) @ powers.scores
            return ratio(scores, np.linalg.norm(scores, axis=1, keepdims=True))

        counts[state.count], converged = _steps_to_converge(scores_at, start, tol, maxit)
        t = scores_at(counts[state.count, None])[0]
        mix = t @ Y
        w = unit(mix @ S)
        must_converge = tol <= _TOL and (converged or maxit >= _MAXIT)
        # Once settled, t is Xw but for rounding error, which a tiny component would magnify.
        own_scores = None if must_converge else t * ratio(w @ (mix @ S), mix @ mix)
        return state.finish(DeflationStep(w, converged, scores=own_scores), must_converge)

    if problem.Y.shape[1] == 1:
        found = kernelpls(problem, ncomp)
        counts[:] = min(2, maxit)  # one step to arrive, and one to see that it has
    else:
        found = _deflated(problem, ncomp, choose)
    found.fields["nits"] = counts * (found.sizes > 0)
    return found


def _deflated(
    problem: Problem, ncomp: int, choose: Callable[[Deflation], DeflationStep]
) -> Components:
    if (m := problem.Y.shape[1]) > _MOST_RESPONSES:
        raise ArgumentError(
            f"oscorespls and widekernelpls take at most {_MOST_RESPONSES:,} responses, not {m:,}. "
            "Use method='kernelpls', which fits the same model."
        )
    return Deflation(problem, ncomp).run(choose)


class _Powers:
    """The mixes that powers of Y'XX'Y make of ``start``, for what is left of X and Y."""

    def __init__(self, state: Deflation, start: Array) -> None:
        S = state.covariances
        self.scores = S @ state.X.values.T  # of each response on its own
        values, self._vectors = np.linalg.eigh(S @ S.T)
        self._values, self._start = np.maximum(values, 0.0), unit(start) @ self._vectors

    def mixes(self, exponents: Rows) -> Array:
        """A row for each exponent, scaled so that its w has length 1."""
        along = self._start * (self._values / self._values[-1]) ** exponents[:, None]
        return ratio(along, np.sqrt(along**2 @ self._values)[:, None]) @ self._vectors.T


@np.errstate(all="ignore")
def _steps_to_converge(
    scores_at: Callable[[Rows], Array], previous: Array, tol: float, maxit: int
) -> tuple[int, bool]:
    """The step, from 1, at which the relative changes first sum to less than ``tol``."""
    for first in range(1, maxit + 1, _STEPS_AT_ONCE):
        stop_if_abandoned()
        steps = np.arange(first, min(first + _STEPS_AT_ONCE, maxit + 1))
        scores = scores_at(steps)
        changes = np.abs((scores - np.vstack([previous, scores[:-1]])) / scores)
        # A score of exactly zero changes by NaN, or from a rounding error by infinity.
        settled = np.where(scores == 0, 0.0, changes).sum(axis=1) < tol
        if settled.any():
            return int(steps[settled.argmax()]), True
        previous = scores[-1]
    return maxit, False
