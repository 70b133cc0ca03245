"""Cross-validation that shares its work: many folds advance together, one product a component.

The data are centred once, and each fold takes its own rows out of X'X, or masks them in XX'.
That loses digits where the held-out rows carry nearly all of a sum of squares, or where a
component is tiny beside the data. Such folds are marked, and the caller fits them afresh.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustrd_py.parallel import one_blas_thread
from clustrd_py.pls.algorithms import bounds, dual
from clustrd_py.pls.algorithms.components import coefficients, times
from clustrd_py.pls.algorithms.methods import Recipe, Training
from clustrd_py.pls.algorithms.passes import StoredProblem, TallProblem
from clustrd_py.pls.algorithms.problem import Array, Problem, Rows
from clustrd_py.pls.validation.equations import Equations, by_size
from clustrd_py.pls.validation.folds import FoldFits, Replicates
from clustrd_py.pls.validation.held_out import HeldOut, HeldOutShares, scaled
from clustrd_py.pls.validation.stacks import (
    batch_size,
    diagonalised,
    enough_left,
    moments,
    rotated,
    scaling,
    stacked_components,
    stacked_method,
)

_FEWEST_COLUMNS_TO_TURN = 50


def shared_folds(
    recipe: Recipe, rows: Training, problem: Problem, jackknife: bool, folds: int
) -> "SharedFolds | None":
    """The shared way to fit these folds, if there is one."""
    (n, p), m = problem.shape, len(problem.Ymeans)
    if (method := stacked_method(recipe, rows, problem)) is None:
        return None
    # Turning to the principal axes costs about as much as 10 p products with X'X, and saves all.
    turns = method == "kernelpls" and p >= _FEWEST_COLUMNS_TO_TURN and folds * recipe.ncomp > 20 * p
    if p <= n and turns and not (recipe.scale or _with_shares(problem)):
        with one_blas_thread():
            return _InPredictorSpace(recipe, problem, jackknife, method, *diagonalised(problem))
    if p <= n:
        return _InPredictorSpace(recipe, problem, jackknife, method, problem, None)
    if method == "kernelpls":
        return _InRowSpace(recipe, problem, jackknife, recipe.folds_take_kernel(n, m, folds))
    return _InPredictorSpace(recipe, problem, jackknife, method, *rotated(problem))


@dataclass(frozen=True)
class SharedFolds:
    """Called with a batch of segments, it fits their folds."""

    recipe: Recipe
    problem: Problem
    jackknife: bool

    def __call__(self, segments: Sequence[Rows]) -> FoldFits:
        raise NotImplementedError

    def batches(self, segments: Sequence[Rows]) -> list[Sequence[Rows]]:
        raise NotImplementedError

    def _split(self, segments: Sequence[Rows], cells_per_fold: int) -> list[Sequence[Rows]]:
        size = batch_size(cells_per_fold)
        return [segments[start : start + size] for start in range(0, len(segments), size)]

    def _replicates(
        self,
        projection: Array,
        Yloadings: Array,
        shifts: tuple[Array, Array],
        factors: Array | None,
    ) -> Replicates:
        problem, (x_shift, y_shift) = self.problem, shifts
        means = scaled(problem.Xmeans + x_shift, factors)
        explained = np.cumsum((projection @ means.mT) * Yloadings, axis=1)
        scales = None if factors is None or problem.scale is None else problem.scale / factors[:, 0]
        intercepts = problem.Ymeans + y_shift - explained
        return Replicates(coefficients(projection, Yloadings), intercepts, scales)


@dataclass(frozen=True)
class _InRowSpace(SharedFolds):
    forms_kernel: bool

    def batches(self, segments: Sequence[Rows]) -> list[Sequence[Rows]]:
        (n, p), m = self.problem.shape, self.problem.Y.shape[1]
        if self.forms_kernel and not self.recipe.scale:
            _ = self.problem.kernel  # once, before the batches go to their workers
        wide_arrays = self.recipe.scale or self.jackknife or not self.forms_kernel
        return self._split(segments, n * (self.recipe.ncomp + 4 * m) + 3 * p * m * wide_arrays)

    @cached_property
    def _squared(self) -> Array:
        return np.square(self.problem.X)

    @np.errstate(all="ignore")
    def __call__(self, segments: Sequence[Rows]) -> FoldFits:
        recipe, problem = self.recipe, self.problem
        Y = problem.Y
        rows = np.concatenate(segments)
        folds = np.repeat(np.arange(len(segments)), [len(segment) for segment in segments])
        training = np.ones((len(segments), 1, len(Y)))
        training[folds, 0, rows] = 0.0
        counts = training.sum(axis=-1, keepdims=True)
        y_sums = times(training, Y)
        y_shift, y_spreads = moments(recipe, y_sums, times(training, Y * Y), counts)
        accurate = enough_left(y_spreads, problem.y_squares)
        factors = x_shift = None
        if recipe.scale:
            x_sums, x_squares = times(training, problem.X), times(training, self._squared)
            x_shift, spreads = moments(recipe, x_sums, x_squares, counts)
            factors, scalable = scaling(problem, spreads, counts)
            accurate &= scalable
        squared_factors = None if factors is None else factors * factors

        def times_kernel(u: Array) -> Array:
            if self.forms_kernel and factors is None:
                return times(u, problem.kernel)
            return times(scaled(times(u, problem.X), squared_factors), problem.X.T)

        fit = dual.pls(
            Y.T - y_shift.mT,
            training,
            times_kernel,
            recipe.ncomp,
            center=recipe.center,
            trace=scaled(problem.x_squares, squared_factors).sum(axis=-1),
            directions=self.jackknife,
        )
        accurate &= fit.accurate
        scores, levels = fit.scores[folds, :, rows][:, :, None], y_shift + problem.Ymeans
        held_out = by_size(scores, fit.Yloadings[folds], levels[folds])[:, 0]
        result = FoldFits(held_out, fit.errors, accurate)
        if self.jackknife:
            if x_shift is None:
                x_shift = times(training, problem.X) / counts * recipe.center
            projection = scaled(times(fit.projection, problem.X), factors)
            shifts = x_shift, y_shift
            result.replicates = self._replicates(projection, fit.Yloadings, shifts, factors)
        return _noting_empty_components(result, fit.sizes)


@dataclass(frozen=True)
class _InPredictorSpace(SharedFolds):
    method: str
    work: Problem  # the problem, or the problem in the columns of ``basis``
    basis: Array | None

    def batches(self, segments: Sequence[Rows]) -> list[Sequence[Rows]]:
        if _with_shares(self.work):
            return [segments]
        p, longest = self.work.shape[1], max(map(len, segments))
        _ = self.work.gram, self.work.covariances, self.work.x_sums, self.work.limits
        ncomp, m = self.recipe.ncomp, self.work.Y.shape[1]
        matrices = 3 * p * (self.method == "svdpc" or longest >= p)
        return self._split(segments, p * (3 * ncomp + 2 * m + longest + matrices))

    @np.errstate(all="ignore")  # a fold that goes wrong is marked and fitted afresh
    def __call__(self, segments: Sequence[Rows]) -> FoldFits:
        recipe, problem, work = self.recipe, self.problem, self.work
        tall = _with_shares(work)
        held = HeldOutShares(tall) if tall else HeldOut(work, segments)
        counts, y_total = held.counts_left, work.y_squares
        x_shift, x_spreads = moments(recipe, *held.x_moments_left(), counts)
        y_sums, y_squares = held.y_moments_left()
        y_shift, y_spreads = moments(recipe, y_sums, y_squares, counts)
        covariances = held.covariances_left() - (counts * y_shift.mT) * x_shift
        accurate = enough_left(y_spreads, y_total)
        factors = None
        if recipe.scale:
            factors, scalable = scaling(problem, x_spreads, counts)
            covariances *= factors
        else:
            scalable = enough_left(x_spreads.sum(axis=-1, keepdims=True), work.x_squares.sum())
        found, sound = stacked_components(
            self.method, work, recipe.ncomp, held, covariances, (x_shift, y_shift), factors
        )
        Q = found.Yloadings
        directions = scaled(found.projection, factors)
        explained = np.cumsum(found.sizes[..., None] * Q * Q, axis=1)
        unexplained = y_squares - y_sums * y_shift - explained
        sound &= (unexplained[:, -1] >= bounds.LEAST_SHARE * y_total).all(axis=-1)
        result = FoldFits(None, unexplained, accurate & scalable & sound)
        if isinstance(held, HeldOut):
            scores = directions @ held.X.mT
            scores -= directions @ x_shift.mT
            fitted = by_size(scores, Q, y_shift + work.Ymeans)
            whole = held.real.all()
            result.predictions = fitted.reshape(-1, *Q.shape[:0:-1]) if whole else fitted[held.real]
        elif tall:
            if not isinstance(tall, StoredProblem):
                result.predictions = np.empty((tall.shape[0], *Q.shape[:0:-1]))
            equations = Equations.of(tall, directions, Q, (x_shift, y_shift))
            result.misses = equations.errors(tall.rows, tall.segments, result.predictions)
        if self.jackknife:
            projection = found.projection
            if self.basis is not None:
                projection, x_shift = (times(rows, self.basis.T) for rows in (projection, x_shift))
            result.replicates = self._replicates(projection, Q, (x_shift, y_shift), factors)
        return _noting_empty_components(result, found.sizes)


def _with_shares(problem: Problem) -> TallProblem | None:
    return problem if isinstance(problem, TallProblem) and problem.segments else None


def _noting_empty_components(result: FoldFits, sizes: Array) -> FoldFits:
    if (result.accurate & (sizes[:, -1] == 0)).any():
        result.differences.add("P14")
    return result
