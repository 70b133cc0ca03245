"""The orthogonal scores and wide kernel methods: power iterations, with R's starts and stops.

Every iterate is a mix c of the responses, with w = X'Yc and t = Xw, so a step costs n x m
and not n x p. With one response there is nothing to iterate, and both are the kernel method.
"""

import numpy as np

from clustrd_py.pls.algorithms.components import Components, ratio
from clustrd_py.pls.algorithms.deflation import Deflation, Step, unit
from clustrd_py.pls.algorithms.direct import kernelpls
from clustrd_py.pls.algorithms.problem import EPS, Array, Problem

_TOL = EPS**0.5


def oscorespls(problem: Problem, ncomp: int, tol: float = _TOL, maxit: int = 100) -> Components:
    """NIPALS for complete data (Martens and Naes 1989), from the response with most left."""
    if problem.Y.shape[1] == 1:
        found = kernelpls(problem, ncomp)
        found.Yweights = np.sign(found.Yloadings)
        return found

    def choose(state: Deflation) -> Step:
        S, Y = state.covariances, state.Y.values
        scores, products = state.X.values @ S.T, S @ S.T
        mix = np.eye(len(S))[np.square(Y).sum(axis=0).argmax()]
        previous = np.zeros(len(Y))
        for _ in range(maxit):
            w = unit(mix @ S)
            t = ratio(scores @ mix, w @ (mix @ S))
            if converged := _change(t, previous) < tol:
                break
            q = ratio(products @ mix, (w @ (mix @ S)) * (t @ t))
            mix, previous = ratio(q, q @ q), t
        better = state.strongest_if_missed(w, converged and tol <= _TOL)
        return Step(w, converged, Yweights=mix) if better is None else Step(better)

    return Deflation(problem, ncomp).run(choose)


def widekernelpls(problem: Problem, ncomp: int, tol: float = _TOL, maxit: int = 100) -> Components:
    """The method of Rannar et al. (1994): powers of (XX'YY')^2, from the first response."""
    counts = np.zeros(ncomp, np.intp)

    def choose(state: Deflation) -> Step:
        S, Y = state.covariances, state.Y.values
        scores, products = state.X.values @ S.T, S @ S.T
        t = problem.Y[:, 0]
        for _ in range(maxit):
            counts[state.count] += 1
            t, previous = unit(scores @ unit(products @ unit(t @ Y))), t
            if converged := _change(t, previous) < tol:
                break
        mix = t @ Y
        w = unit(mix @ S)
        better = state.strongest_if_missed(w, converged and tol <= _TOL)
        if better is not None:
            return Step(better)
        return Step(w, converged, scores=t * ratio(w @ (mix @ S), mix @ mix))

    if problem.Y.shape[1] == 1:
        found = kernelpls(problem, ncomp)
        counts[:] = min(2, maxit)  # one step to arrive, and one to see that it has
    else:
        found = Deflation(problem, ncomp).run(choose)
    found.fields["nits"] = counts * (found.sizes > 0)
    return found


@np.errstate(all="ignore")
def _change(scores: Array, previous: Array) -> float:
    """R's measure: the sum of the relative changes."""
    return float(np.nansum(np.abs((scores - previous) / scores))) if scores.any() else 0.0
