"""The loop of the methods that deflate X itself. They differ in how they choose a weight."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clustrd_py.pls.algorithms.components import Components, ratio, strongest_direction
from clustrd_py.pls.algorithms.problem import Array, Mask, Problem

# An iteration that settles this far below the largest eigenvalue has found a lesser one.
STUCK = 1 - 1e-4


class Block:
    """What is left of X or of Y. Gaps hold zeros, and ``skip_gaps`` leaves them out of slopes."""

    def __init__(self, values: Array, seen: Mask | None, skip_gaps: bool) -> None:
        self.values = np.array(values, order="C")
        self._seen = None if seen is None else seen.astype(np.float64)
        self._counted = self._seen if skip_gaps else None

    def column_slopes(self, scores: Array) -> Array:
        """Regress each column on ``scores``."""
        return ratio(scores @ self.values, self.column_sizes(scores))

    def column_sizes(self, scores: Array) -> Array:
        """The sum of squares of ``scores`` over the rows that count for each column."""
        return np.asarray(scores @ scores if self._counted is None else scores**2 @ self._counted)

    def row_slopes(self, weights: Array) -> Array:
        """Regress each row on ``weights``."""
        sizes = weights @ weights if self._counted is None else self._counted @ weights**2
        return ratio(self.values @ weights, sizes)

    def remove(self, scores: Array, loadings: Array) -> None:
        self.values -= scores[:, None] * loadings
        if self._seen is not None:
            self.values *= self._seen


@dataclass(frozen=True)
class Step:
    """A method's choice for one component."""

    weights: Array  # of length 1
    converged: bool = True
    scores: Array | None = None  # if they are not X times the weights
    Yweights: Array | None = None  # if they are not q / q'q


class Deflation:
    """Takes components out of a problem, one at a time."""

    def __init__(self, problem: Problem, ncomp: int, skip_gaps: bool = True) -> None:
        (n, p), m = problem.X.shape, problem.Y.shape[1]
        self.problem = problem
        self.X = Block(problem.X, problem.x_seen, skip_gaps)
        self.Y = Block(problem.Y, problem.y_seen, skip_gaps)
        self.covariances = problem.covariances
        self.found = Components.zeros(ncomp, p, m)
        self.weights = np.zeros((ncomp, p))
        self.scores, self.Yscores = np.zeros((2, ncomp, n))
        self.Xvar = np.zeros(ncomp)
        self.count = 0

    def run(self, choose: Callable[["Deflation"], Step], *, supervised: bool = True) -> Components:
        """Extract components until there are enough, or nothing is left to fit."""
        limits = self.problem.limits
        while self.count < len(self.weights):
            if supervised and not limits.has_covariance(self.covariances).any():
                break
            if not supervised and not (np.square(self.X.values).sum(axis=0) > limits.noise).any():
                break
            if not self._take(choose(self)):
                break
            if supervised:
                self.covariances = self.Y.values.T @ self.X.values
        self.found.fields.update(scores=self.scores.T, Xvar=self.Xvar)
        if supervised:
            self.found.weights = self.weights
            self.found.fields["Yscores"] = self.Yscores.T
        return self.found

    def strongest_if_missed(self, weights: Array, settled: bool) -> Array | None:
        """The direction of most covariance, if ``weights`` is zero or settled on a lesser one."""
        if len(self.covariances) == 1 or (weights.any() and not settled):
            return None
        best = strongest_direction(self.covariances)[0]
        if np.square(self.covariances @ weights).sum() >= STUCK * (best @ best):
            return None
        self.found.differences.add("P15")
        loadings = self.covariances @ best
        return np.asarray(unit(best) * np.sign(loadings[np.abs(loadings).argmax()]))

    def _take(self, step: Step) -> bool:
        a, found, w = self.count, self.found, step.weights
        t = self.X.row_slopes(w) if step.scores is None else step.scores
        r = w - (found.loadings[:a] @ w) @ found.projection[:a]
        if not self.problem.limits.has_variance(t @ t, np.abs(r) + np.abs(w)):
            return False
        p, q = self.X.column_slopes(t), self.Y.column_slopes(t)
        mix = ratio(q, q @ q) if step.Yweights is None else step.Yweights
        self.Yscores[a] = self.Y.row_slopes(mix) * (mix @ mix)
        self.weights[a], self.scores[a] = w, t
        self.Xvar[a] = (p * p * self.X.column_sizes(t)).sum()
        found.projection[a] = r if step.scores is None else r / (p @ w)
        found.loadings[a], found.Yloadings[a], found.sizes[a] = p, q, t @ t
        if not step.converged:
            found.unconverged.append(a + 1)
        self.X.remove(t, p)
        self.Y.remove(t, q)
        self.count += 1
        return True


def unit(vector: Array) -> Array:
    """The vector at length 1, unless it is zero."""
    return vector / (np.sqrt(vector @ vector) or 1.0)
