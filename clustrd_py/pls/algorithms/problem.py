"""A regression problem as the algorithms see it: centred, scaled, with its rounding levels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from clustrd_py.errors import DataError

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

EPS = float(np.finfo(np.float64).eps)
# What is this small, relative to the numbers it was computed from, is rounding error.
ROUNDING = 32 * EPS
_SUMS_OF_SQUARES = 1e-100, 1e100


@dataclass(frozen=True)
class Limits:
    """Below these a component is rounding error. Both have a column for each predictor."""

    covariance: Array  # of an entry of X'Y
    noise: Array  # of the sum of squares of a column of X

    def has_covariance(self, covariances: Array) -> Mask:
        """For each row of X'Y, or unit combination of its rows: is anything left to fit?"""
        return np.asarray((np.abs(covariances) > self.covariance).any(axis=-1))

    def has_variance(self, sizes: Array, directions: Array) -> Mask:
        """For each direction: is the sum of squares of its scores more than noise?"""
        return sizes > np.vecdot(directions * directions, self.noise)


@dataclass
class Problem:
    """X (n x p) and Y (n x m) after centring and scaling. Gaps and constant columns hold 0."""

    X: Array
    Y: Array
    center: bool
    Xmeans: Array  # in scaled units, as in R
    Ymeans: Array
    x_squares: Array  # each column's sum of squares
    scale: Array | None = None
    constant: Mask | None = None  # the predictors that could not be scaled
    x_seen: Mask | None = None  # None if there are no gaps
    y_seen: Mask | None = None
    weights: Array | None = None

    @property
    def has_gaps(self) -> bool:
        return self.x_seen is not None or self.y_seen is not None

    @cached_property
    def gram(self) -> Array:
        """X'X."""
        return self.X.T @ self.X

    @cached_property
    def kernel(self) -> Array:
        """XX'."""
        return self.X @ self.X.T

    @cached_property
    def x_sums(self) -> Array:
        """Not quite zero even after centring."""
        return np.ones(len(self.X)) @ self.X

    @cached_property
    def y_squares(self) -> Array:
        return np.asarray(np.einsum("ij,ij->j", self.Y, self.Y))

    @cached_property
    def covariances(self) -> Array:
        """Y'X."""
        return self.Y.T @ self.X

    @cached_property
    def limits(self) -> Limits:
        # Each column has its own limit, so that a predictor in small units is not taken for
        # noise. The data were rounded before they were centred, so their noise counts the mean.
        uncentred = self.x_squares + len(self.X) * self.Xmeans**2
        covariance = np.sqrt(self.x_squares) * (ROUNDING * np.sqrt(np.vdot(self.Y, self.Y)))
        return Limits(covariance, ROUNDING**2 * uncentred)

    @cached_property
    def covariance_noise(self) -> Array:
        """The most that rounding adds to each column's product with a vector of length 1."""
        return np.asarray(EPS * (4 * np.sqrt(self.x_squares) + 2 * np.abs(self.Xmeans)))

    def unexplained(self, residuals: Array) -> Array:
        """The length of each row of residuals (m x n), or 0 if it is rounding error."""
        squares = np.vecdot(residuals, residuals)
        return np.asarray(np.sqrt(squares) * (squares > ROUNDING**2 * self.y_squares))

    def without_noise(self, covariances: Array, unexplained: Array) -> Array:
        """Y'X less its rounding errors, which in a large column can outweigh a small one."""
        noise = unexplained[:, None] * self.covariance_noise
        return np.where((np.abs(covariances) > noise) & (noise > 0), covariances, 0.0)

    def explains(self, along: Array, direction: Array, unexplained: Array) -> bool:
        """Whether a direction's covariances with the residuals are more than X's rounding gives."""
        noise = unexplained * np.linalg.norm(direction * self.covariance_noise)
        return bool(((np.abs(along) > noise) & (noise > 0)).any())

    def standardise(self, X: Array) -> Array:
        """Other rows in this problem's units. A gap counts as its column's mean."""
        return fill_gaps((X if self.scale is None else X / self.scale) - self.Xmeans)


def prepare(
    X: Array,
    Y: Array,
    *,
    center: bool,
    scale: bool = False,
    gaps: bool = False,
    weights: Array | None = None,
    weigh_y: bool = True,
) -> Problem:
    """Centre X and Y, and divide X by its standard deviations. ``gaps`` allows NaN."""
    x_seen, y_seen = (_seen(X), _seen(Y)) if gaps else (None, None)
    centred, Xmeans, squares = _centre(X, x_seen, center, weights)
    Y, Ymeans, y_squares = _centre(Y, y_seen, center, weights if weigh_y else None)
    problem = Problem(centred, Y, center, Xmeans, Ymeans, squares, None, None, x_seen, y_seen)
    problem.weights = weights
    if scale:
        spread = squares if center and weights is None else _centre(X, x_seen, True, None)[2]
        counts = len(X) if x_seen is None else x_seen.sum(axis=0)
        problem.constant = constant = spread == 0
        problem.scale = np.where(constant, 1.0, np.sqrt(spread / np.maximum(counts - 1, 1)))
        factors = np.where(constant, 0.0, 1 / problem.scale)
        problem.X *= factors
        problem.x_squares = squares * factors**2
        problem.Xmeans = Xmeans / problem.scale
    _check_units("predictors", problem.X, problem.x_squares)
    _check_units("responses", Y, y_squares)
    return problem


def column_moments(values: Array) -> tuple[Array, Array, Array]:
    """Each column's count, mean and sum of squares about it, over the cells observed."""
    seen = _seen(values)
    _, means, squares = _centre(values, seen, True, None)
    counts = np.full(len(means), len(values)) if seen is None else seen.sum(axis=0)
    return counts.astype(np.float64), means, squares


def fill_gaps(centred: Array) -> Array:
    """Put zeros for NaN, in place."""
    centred[np.isnan(centred)] = 0.0
    return centred


def _check_units(what: str, centred: Array, squares: Array) -> None:
    total = squares.sum()
    if not _SUMS_OF_SQUARES[0] < total < _SUMS_OF_SQUARES[1] and centred.any():
        raise DataError(
            f"The {what} vary by about {np.abs(centred).max():.0e}, and products of such numbers "
            "leave the range of floats. Use units in which they lie between 1e-45 and 1e45."
        )


def _seen(values: Array) -> Mask | None:
    seen = ~np.isnan(values)
    return None if seen.all() else seen


def _centre(
    values: Array, seen: Mask | None, center: bool, weights: Array | None
) -> tuple[Array, Array, Array]:
    """A centred copy, the means and the sums of squares. A constant becomes exactly zero."""
    n, width = values.shape
    if not center:
        means = np.zeros(width)
    elif seen is not None:
        means = np.nansum(values, axis=0) / np.maximum(seen.sum(axis=0), 1)
    elif weights is None:
        means = np.ones(n) @ values / n
    else:
        means = weights @ values / weights.sum()
    centred = values - means
    if seen is not None:
        fill_gaps(centred)
    squares = np.einsum("ij,ij->j", centred, centred)
    # The mean of a constant may be off by n roundings, so look at the values themselves.
    suspects = np.flatnonzero((squares > 0) & (squares <= n * (ROUNDING * n * means) ** 2))
    if len(suspects):
        high, low = np.nanmax(values[:, suspects], axis=0), np.nanmin(values[:, suspects], axis=0)
        flat = high - low <= 4 * EPS * np.abs(high)
        columns = suspects[flat]
        centred[:, columns], squares[columns], means[columns] = 0.0, 0.0, high[flat]
    return centred, means, squares
