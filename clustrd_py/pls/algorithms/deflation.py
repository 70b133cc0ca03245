"""The loop of the methods that deflate X itself. They differ in how they choose a weight."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clustrd_py.parallel import stop_if_abandoned
from clustrd_py.pls.algorithms.bounds import LEAST_SHARE, PROMISED
from clustrd_py.pls.algorithms.components import Components, ratio, strongest_direction, unit
from clustrd_py.pls.algorithms.problem import Array, Mask, Problem
from clustrd_py.pls.algorithms.stable import project_off

# An iteration that settles this far below the largest eigenvalue has found a lesser one, or is
# held up beside it. One that has arrived falls short by about the square of its tolerance.
NEARLY_ALL = 1 - 1e-9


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

    def squares(self) -> Array:
        return np.asarray(np.einsum("ij,ij->j", self.values, self.values))

    def remove(self, scores: Array, loadings: Array) -> None:
        self.values -= scores[:, None] * loadings
        if self._seen is not None:
            self.values *= self._seen


@dataclass(frozen=True)
class DeflationStep:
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
        # The weights so far, made orthonormal in units in which each column has length 1.
        self._basis = np.zeros((ncomp, p))
        self._lengths = np.sqrt(np.where(problem.x_squares > 0, problem.x_squares, 1.0))
        self._unexplained = np.sqrt(problem.y_squares)
        self._smallest = problem.x_squares.min(initial=np.inf, where=problem.x_squares > 0)

    def run(
        self, choose: Callable[["Deflation"], DeflationStep], *, supervised: bool = True
    ) -> Components:
        """Extract components until there are enough, or nothing is left to fit."""
        problem = self.problem
        while self.count < len(self.weights):
            stop_if_abandoned()
            if supervised and not self.responses_left().any():
                break
            if not supervised and not (self.X.squares() > problem.limits.noise).any():
                break
            if not self._take(choose(self), supervised):
                break
            self._clean()
            if supervised:
                self._unexplained = problem.unexplained(self.Y.values.T)
                self.covariances = self.Y.values.T @ self.X.values
        if supervised:
            self.found.drop_negligible(problem.y_squares)
            for rows in (self.weights, self.scores, self.Yscores, self.Xvar):
                rows[self.found.sizes == 0] = 0.0
            self.count = int(np.count_nonzero(self.found.sizes))
        self.found.fields.update(scores=self.scores.T, Xvar=self.Xvar)
        if supervised:
            self.found.weights = self.weights
            self.found.fields["Yscores"] = self.Yscores.T
        return self.found

    def scores_of(self, weights: Array) -> Array:
        """What is left of X times the weights, made orthogonal to the earlier scores afresh."""
        return self.off_scores(self.X.values @ weights)

    def off_scores(self, values: Array) -> Array:
        T = self.scores[: self.count]
        return np.asarray(values - T.T @ ((T @ values).T / self.found.sizes[: self.count]).T)

    def new_direction(self, w: Array, t: Array | None = None) -> tuple[Array, Array, Array] | None:
        """What is new in a weight, its r and its scores, unless those are rounding error."""
        a, found, lengths = self.count, self.found, self._lengths
        if self.problem.has_gaps:
            new, t = w, self.X.row_slopes(w)
        else:  # the rest of w adds nothing to the scores but rounding error
            new = project_off(w * lengths, self._basis[:a]) / lengths
            t = self.scores_of(new) if t is None else t
        r = new - (found.loadings[:a] @ new) @ found.projection[:a]
        varies = self.problem.limits.has_variance(t @ t, np.abs(r) + np.abs(new))
        return (new, r, t) if varies else None

    def responses_left(self) -> Mask:
        """Those with more covariance left than rounding gives."""
        real = self.problem.without_noise(self.covariances, self._unexplained)
        return np.asarray(real.any(axis=1))

    def finish(self, step: DeflationStep, must_converge: bool) -> DeflationStep:
        """An iteration's step, or the direction of most covariance if it has missed that.

        It ``must_converge`` unless the user has loosened its tolerance or cut its steps.
        """
        w, S = step.weights, self.covariances
        if w.any() and (not must_converge or (len(S) == 1 and step.converged)):
            return step
        best = strongest_direction(S)[0]
        if w.any() and not step.converged:
            return self.exact_instead(w, unit(best))
        if np.square(S @ w).sum() >= NEARLY_ALL * (best @ best):
            return step
        self.found.differences.add("P15")
        loadings = S @ best
        return DeflationStep(unit(best) * np.sign(loadings[np.abs(loadings).argmax()]))

    def exact_instead(self, unfinished: Array, exact: Array) -> DeflationStep:
        """The step that an iteration would have reached, had it not run out of steps."""
        exact = -exact if exact @ unfinished < 0 else exact
        if np.linalg.norm(exact - unfinished) > PROMISED / 1e4:
            self.found.differences.add("P62")
        return DeflationStep(exact)

    def _clean(self) -> None:
        """Once X's rounding error could pass for data, take it off the directions used up."""
        a, X, total = self.count, self.X.values, self.problem.x_squares.sum()
        smallest = min(total - self.Xvar.sum(), self._smallest)
        if self.problem.has_gaps or smallest > LEAST_SHARE * total or a == len(self.weights):
            return
        # A column below an eighth of its rounding level is used up.
        X[:, self.X.squares() <= self.problem.limits.noise / 64] = 0.0
        self.X.values = (
            self.off_scores(project_off(X / self._lengths, self._basis[:a])) * self._lengths
        )
        self.Y.values = self.off_scores(self.Y.values)

    def _take(self, step: DeflationStep, supervised: bool) -> bool:
        a, found, problem, w = self.count, self.found, self.problem, step.weights
        if (direction := self.new_direction(w, step.scores)) is None:
            return False
        new, r, t = direction
        if supervised and not problem.explains(t @ self.Y.values, r, self._unexplained):
            return False
        self._basis[a] = unit(new * self._lengths)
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
