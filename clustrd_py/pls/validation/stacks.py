"""What folds and resamples have in common when many are fitted at once, as one stack.

The data are centred and scaled once. Each fit of the stack then has a small shift of its own,
which centres it, and factors of its own, which scale it.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from clustrd_py.pls.algorithms import bounds, primal
from clustrd_py.pls.algorithms.canonical import MostCorrelated
from clustrd_py.pls.algorithms.components import Components, times
from clustrd_py.pls.algorithms.direct import principal_components
from clustrd_py.pls.algorithms.methods import PCR_METHODS, Recipe, Training
from clustrd_py.pls.algorithms.problem import Array, ColumnFacts, Mask, Problem, Rows
from clustrd_py.pls.validation.held_out import scaled

# A fit's sum of squares is found by subtraction, so it must not be a sliver of the whole.
_LEAST_SHARE_LEFT = 1e-3
_LEAST_EIGENVALUE = 1e-7  # as a share of the largest
# Fits advance in batches whose working arrays stay near the cache, unless that is too few
# for quick matrix products, and never take much memory.
_CELLS_IN_CACHE, _FEWEST_FITS, _MOST_CELLS = 2**19, 64, 2**25


class CrossProducts(Protocol):
    """X'X and Y'Y of the rows that are left to each fit, once they are shifted and scaled."""

    def grams_left(self, shift: Array, factors: Array | None) -> Array: ...

    def times_gram_left(self, shift: Array, factors: Array | None) -> primal.TimesGram: ...

    def y_grams_left(self, shift: Array) -> Array: ...


def stacked_method(recipe: Recipe, rows: Training, problem: Problem) -> str | None:
    """The algorithm that fits a stack of this recipe's models, if one does."""
    (n, p), m = problem.shape, len(problem.Ymeans)
    if problem.has_gaps or rows.weights is not None or rows.Y_add is not None:
        return None
    method = recipe.method
    if method == "cppls" and (recipe.options or not problem.Y.any()):
        return None
    if method == "cppls" and m > 1 and recipe.release.has("uncentred responses"):
        return None
    if method == "kernelpls" or (m == 1 and method not in PCR_METHODS):
        return "kernelpls"  # with one response they are all the same model
    if method not in ("simpls", "cppls", "svdpc") or (p > n and recipe.scale):
        return None
    return method


def rotated(problem: Problem) -> tuple[Problem, Array]:
    """A wide problem in n columns, and their basis, for methods that do not mind a rotation."""
    basis, triangle = np.linalg.qr(problem.X.T)
    basis[problem.x_squares == 0] = 0.0
    x, n = ColumnFacts(np.zeros(len(triangle)), np.square(triangle).sum(axis=1)), len(triangle)
    return Problem(triangle.T, problem.Y, (n, n), problem.center, x, problem.y), basis


@dataclass(kw_only=True)
class _AlongAxes(Problem):
    """A tall problem on its principal axes, where X'X is diagonal."""

    original: Problem
    axes: Array

    def times_gram(self, rows: Array) -> Array:
        return rows * self.x_squares

    def rows_of_x(self, places: Rows) -> Array:
        return times(self.original.rows_of_x(places), self.axes)


def diagonalised(problem: Problem) -> tuple[Problem, Array | None]:
    """A tall problem on its axes, and those, unless the turn would cost a column its digits."""
    values, axes = np.linalg.eigh(problem.gram)
    if values[0] <= _LEAST_EIGENVALUE * values[-1]:
        return problem, None
    x = ColumnFacts(np.zeros(len(values)), values)
    turned = _AlongAxes(
        np.empty(0),
        problem.Y,
        problem.shape,
        problem.center,
        x,
        problem.y,
        original=problem,
        axes=axes,
    )
    sums = {name: getattr(problem, name) @ axes for name in ("covariances", "x_sums")}
    return turned.knowing(gram=np.diag(values), **sums), axes


def batch_size(cells_per_fit: int) -> int:
    size = max(_CELLS_IN_CACHE // cells_per_fit, _FEWEST_FITS)
    return max(min(size, _MOST_CELLS // cells_per_fit), 1)


def moments(recipe: Recipe, sums: Array, squares: Array, counts: Array) -> tuple[Array, Array]:
    """From a fit's sums: the shift that centres it, and its squares about its means."""
    means = sums / counts
    return means * recipe.center, squares - sums * means


def scaling(problem: Problem, spreads: Array, counts: Array) -> tuple[Array, Mask]:
    """What multiplies each fit's predictors, and whether that is known accurately."""
    accurate = enough_left(spreads, problem.x_squares)
    usable = accurate[:, None, None] & (problem.x_squares > 0)
    return np.sqrt((counts - 1) / np.where(usable, spreads, counts - 1)), accurate


def enough_left(spreads: Array, totals: Array | float) -> Mask:
    return np.asarray((spreads >= _LEAST_SHARE_LEFT * totals).all(axis=(-2, -1)))


def stacked_components(
    method: str,
    problem: Problem,
    ncomp: int,
    products: CrossProducts,
    covariances: Array,
    shifts: tuple[Array, Array],
    factors: Array | None,
) -> tuple[Components, Mask]:
    """The components in the space of the predictors, and which fits are accurate."""
    x_shift, y_shift = shifts
    squares = scaled(scaled(problem.x_squares, factors), factors)
    if method == "svdpc":
        grams = products.grams_left(x_shift, factors)
        found, sound = principal_components(grams, covariances, ncomp, squares.sum(axis=-1))
        found.projection[..., problem.x_squares == 0] = 0.0  # a constant has no loading
        return found, sound
    times_gram, limits = products.times_gram_left(x_shift, factors), problem.limits
    if method == "cppls":
        choose = MostCorrelated(problem, products.y_grams_left(y_shift), times_gram, squares)
        found = primal.pls(covariances, times_gram, ncomp, limits, choose)
        sound = choose.sound & (found.sizes[:, -1] > 0)
        return found, sound & bounds.is_accurate(found, covariances, squares, problem)
    loop = primal.pls if method == "kernelpls" else primal.simpls
    found = loop(covariances, times_gram, ncomp, limits)
    return found, bounds.is_accurate(found, covariances, squares, problem)
