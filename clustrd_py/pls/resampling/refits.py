"""Refit a model to many choices of its rows, or to many orders of its responses.

A fit is given by how often each row counts in it. The fits of a batch advance together, one matrix
product a component. One that would lose digits in that way is fitted afresh, and so are all the
fits of a method that has no such form.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from clustrd_py.errors import DataError
from clustrd_py.parallel import one_blas_thread, stop_if_abandoned
from clustrd_py.pls.algorithms import dual
from clustrd_py.pls.algorithms.components import Components, times
from clustrd_py.pls.algorithms.methods import Recipe, Training
from clustrd_py.pls.algorithms.problem import Array, Mask, Rows
from clustrd_py.pls.importance import vip_scores
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.resampling.counted import CountedRows, scores_of
from clustrd_py.pls.validation import stacks
from clustrd_py.pls.validation.held_out import scaled

Integers = NDArray[np.integer[Any]]
Counts = Integers | Mask
Extra = Literal["coefficients", "vip"] | None
_PLAIN_FITS_AT_ONCE = 8


@dataclass
class Refits:
    """The first axis of each array runs over the fits."""

    scores: Array  # A x rows
    Yloadings: Array  # A x m
    Ymeans: Array  # m
    # On request, of the largest size: "vip" (p), or "coefficients" (m x p) for X divided by
    # "scales" (p), and "intercepts" (m).
    extras: dict[str, Array] = field(default_factory=dict)
    unconverged: set[int] = field(default_factory=set)  # components, in any of the fits

    def predictions(self) -> Iterator[Array]:
        """Those of each size in turn, fits x m x rows. All are in the same array."""
        fitted = np.repeat(self.Ymeans[:, :, None], self.scores.shape[-1], axis=-1)
        for a in range(self.scores.shape[1]):
            fitted += self.Yloadings[:, a, :, None] * self.scores[:, a, None]
            yield fitted


def complete_rows(model: Mvr) -> Training:
    """The model's rows, which must all have their responses."""
    rows = model.training.rows()
    if np.isnan(rows.Y).any():
        raise DataError(
            "Resampling needs the responses of all rows, and some are missing. Drop those rows, "
            "or use fit.update(na_action='omit')."
        )
    return rows


class Refitter:
    """Called with counts (fits x rows), it fits them. ``relearn`` gives X as some rows make it."""

    def __init__(
        self,
        recipe: Recipe,
        rows: Training,
        relearn: Callable[[Rows], Array] | None = None,
        extra: Extra = None,
    ) -> None:
        self.recipe, self.rows, self._relearn, self._extra = recipe, rows, relearn, extra
        with one_blas_thread():  # as its rounding must not depend on the workers
            self._problem = self._work = problem = recipe.prepare(rows)
            self._method = None if relearn else stacks.stacked_method(recipe, rows, problem)
            (n, p), m, self._basis = problem.X.shape, problem.Y.shape[1], None
            self._is_dual = self._method == "kernelpls" and p > n
            if self._is_dual and not recipe.scale:
                _ = problem.kernel
            elif self._method and not self._is_dual and p > n:
                self._work, self._basis = stacks.rotated(problem)
            self._squared = np.square(problem.X) if self._method and recipe.scale else None
        has_directions = extra == "vip" or not self._is_dual  # p numbers for each component
        cells = n * (recipe.ncomp + 4 * m) + p * (m + 3 * recipe.ncomp * has_directions)
        cells += 3 * min(n, p) ** 2 * (self._method == "svdpc")
        self.batch_size = stacks.batch_size(cells) if self._method else _PLAIN_FITS_AT_ONCE
        self.work = rows.X.size * recipe.ncomp  # the multiplications of one fit, roughly

    def batches(self, fits: NDArray[Any]) -> list[NDArray[Any]]:
        return [fits[at : at + self.batch_size] for at in range(0, len(fits), self.batch_size)]

    def warn_unconverged(self, components: set[int]) -> None:
        self.recipe.warn_unconverged([], {}, sorted(components))

    def __call__(
        self, counts: Counts, orders: Integers | None = None, scored: Rows | slice = slice(None)
    ) -> Refits:
        """Fit, and give the scores of the rows ``scored``, which for coefficients must be all.

        With ``orders`` (fits x rows), row i has the responses of row ``orders[fit, i]``, and
        ``counts`` has one entry for all the fits.
        """
        count = len(counts if orders is None else orders)
        fits, accurate = None, np.zeros(count, bool)
        if self._method:
            fits, accurate = self._together(counts, orders, scored)
        for j in np.flatnonzero(~accurate).tolist():
            stop_if_abandoned()
            one = counts[j] if orders is None else counts[0]
            fresh = self._afresh(one, None if orders is None else orders[j], scored)
            fits = fits or _room_for(count, fresh)
            for into, values in zip(_arrays(fits), _arrays(fresh), strict=True):
                into[j] = values
            fits.unconverged |= fresh.unconverged
        assert fits
        return fits

    def _afresh(self, counts: Counts, order: Rows | None, scored: Rows | slice) -> Refits:
        """One fit, whose arrays lack the first axis."""
        chosen = np.repeat(np.arange(len(counts)), counts)
        X = self.rows.X if self._relearn is None else self._relearn(chosen)
        # Y_add and the weights describe the responses, and move with them.
        rows = replace(self.rows.take(chosen if order is None else order[chosen]), X=X[chosen])
        problem = self.recipe.prepare(rows)
        found = self.recipe.fit(problem, rows.Y_add)
        scores = found.projection @ problem.standardise(X[scored]).T
        extras = {}
        if self._extra == "vip":
            extras = {"vip": vip_scores(self._vip_weights(found), found.Yloadings, found.sizes)}
        elif self._extra:
            B = found.Yloadings.T @ found.projection
            extras = _equation(B, problem.Ymeans - B @ problem.Xmeans, problem.scale)
        return Refits(scores, found.Yloadings, problem.Ymeans, extras, set(found.unconverged))

    @np.errstate(all="ignore")  # a fit that goes wrong is marked and fitted afresh
    def _together(
        self, counts: Counts, orders: Integers | None, scored: Rows | slice
    ) -> tuple[Refits, Mask]:
        recipe, problem, work = self.recipe, self._problem, self._work
        weights = counts[:, None].astype(np.float64)
        Y = work.Y.T[None] if orders is None else work.Y[orders].mT
        totals, counted = weights.sum(axis=-1, keepdims=True), weights * Y
        y_sums, y_squares = counted.sum(axis=-1)[:, None], np.vecdot(counted, Y)[:, None]
        y_shift, y_spreads = stacks.moments(recipe, y_sums, y_squares, totals)
        accurate = stacks.enough_left(y_spreads, work.y_squares)
        factors, x_shift = None, np.zeros((1, 1, work.X.shape[1]))
        if self._squared is not None:
            x_sums, x_squares = times(weights, work.X), times(weights, self._squared)
            x_shift, spreads = stacks.moments(recipe, x_sums, x_squares, totals)
            factors, scalable = stacks.scaling(work, spreads, totals)
            accurate &= scalable
        elif recipe.center and not self._is_dual:
            x_shift = times(weights / totals, work.X)
        fit = self._in_row_space if self._is_dual else self._in_predictor_space
        found, scores, sound = fit(Y, weights, (x_shift, y_shift), factors, scored)
        fits = Refits(scores, found.Yloadings, problem.Ymeans + y_shift[:, 0])
        if self._extra == "vip":
            directions = self._as_predictors(self._vip_weights(found), factors)
            fits.extras = {"vip": vip_scores(directions, found.Yloadings, found.sizes)}
        elif self._extra:
            B = self._as_predictors(found.Yloadings.mT @ found.projection, factors)
            # The mean of the predictions of all rows is the prediction at the mean of X.
            levels = fits.Ymeans + np.vecdot(found.Yloadings.mT, scores.mean(axis=-1)[:, None])
            intercepts = (levels - scaled(B, factors) @ problem.Xmeans) * recipe.center
            scales = (
                None if factors is None or problem.scale is None else problem.scale / factors[:, 0]
            )
            fits.extras = _equation(B, intercepts, scales)
        return fits, accurate & sound & (found.sizes[:, -1] > 0)

    def _in_row_space(
        self,
        Y: Array,
        weights: Array,
        shifts: tuple[Array, Array],
        factors: Array | None,
        scored: Rows | slice,
    ) -> tuple[Components, Array, Mask]:
        """Its weights and projection are mixes of the rows of X."""
        problem, X = self._problem, self._problem.X
        squared = None if factors is None else factors * factors
        kernel = problem.kernel if squared is None else None
        if squared is not None and len(squared) < len(Y):
            kernel = (X * squared[0]) @ X.T

        def times_kernel(u: Array) -> Array:
            return times(scaled(times(u, X), squared), X.T) if kernel is None else times(u, kernel)

        fit = dual.pls(
            Y - shifts[1].mT,
            weights,
            times_kernel,
            self.recipe.ncomp,
            center=self.recipe.center,
            trace=scaled(problem.x_squares, squared).sum(axis=-1),
            directions=self._extra is not None,
        )
        found = Components(fit.projection, fit.projection, fit.Yloadings, fit.sizes, fit.weights)
        return found, fit.scores[..., scored], fit.accurate

    def _in_predictor_space(
        self,
        Y: Array,
        weights: Array,
        shifts: tuple[Array, Array],
        factors: Array | None,
        scored: Rows | slice,
    ) -> tuple[Components, Array, Mask]:
        work, ncomp, (x_shift, y_shift) = self._work, self.recipe.ncomp, shifts
        rows = CountedRows(work.X, Y, weights, ncomp * (self._method == "kernelpls"))
        covariances = scaled(times((Y - y_shift.mT) * weights, work.X), factors)
        found, sound = stacks.stacked_components(
            str(self._method), work, ncomp, rows, covariances, shifts, factors
        )
        if rows.kept == ncomp:
            return found, rows.scores.swapaxes(0, 1)[..., scored], sound
        scores = scores_of(work.X[scored], scaled(found.projection, factors), x_shift)
        # PCR has the same scores for every order of the responses.
        return found, scores.repeat(len(covariances) // len(scores), axis=0), sound

    def _as_predictors(self, directions: Array, factors: Array | None) -> Array:
        """Directions of the space in which the stack was fitted, in that of the predictors."""
        if self._is_dual:
            return scaled(times(directions, self._problem.X), factors)
        return directions if self._basis is None else times(directions, self._basis.T)

    def _vip_weights(self, found: Components) -> Array:
        """SIMPLS has no loading weights, even where another method has stood in for it."""
        lacks = found.weights is None or self.recipe.method == "simpls"
        return np.asarray(found.projection if lacks else found.weights)


def _equation(B: Array, intercepts: Array, scales: Array | None) -> dict[str, Array]:
    equation = {"coefficients": B, "intercepts": intercepts}
    return equation if scales is None else equation | {"scales": scales}


def _arrays(fits: Refits) -> list[Array]:
    return [fits.scores, fits.Yloadings, fits.Ymeans, *fits.extras.values()]


def _room_for(count: int, fit: Refits) -> Refits:
    scores, Yloadings, Ymeans, *extras = (np.empty((count, *x.shape)) for x in _arrays(fit))
    return Refits(scores, Yloadings, Ymeans, dict(zip(fit.extras, extras, strict=True)))
