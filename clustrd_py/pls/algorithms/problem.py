"""A regression problem as the algorithms see it: centred, scaled, with its rounding levels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from clustrd_py.errors import DataError
from clustrd_py.pls.algorithms.centred import Centred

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


class NotFiniteError(DataError):
    """The sums of squares show a gap, an infinity or a huge number, but not where it is."""


class ColumnFacts(NamedTuple):
    """What was done to each column, and the sum of squares that it was left with."""

    means: Array  # in its own units
    squares: Array
    scale: Array | None = None
    factors: Array | None = None  # 1 / scale, and 0 for a constant

    def scaled(self, spreads: Array, counts: Any) -> "ColumnFacts":
        """Divided by the standard deviations that these sums of squares about the means give."""
        scale = np.where(spreads == 0, 1.0, np.sqrt(spreads / np.maximum(counts - 1, 1)))
        factors = np.where(spreads == 0, 0.0, 1 / scale)
        return ColumnFacts(self.means, self.squares * factors**2, scale, factors)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(x) for x in zip(*parts, strict=True) if x[0] is not None))


@dataclass
class Problem:
    """X (n x p) and Y (n x m) after centring and scaling. Gaps and constant columns hold 0.

    The quick routes need only ``shape``, the products and ``centred``, and so make no copy.
    """

    centred: Array | Centred
    centred_y: Array | Centred
    shape: tuple[int, int]
    center: bool
    x: ColumnFacts
    y: ColumnFacts
    x_seen: Mask | None = None  # None if there are no gaps
    y_seen: Mask | None = None
    weights: Array | None = None

    def __post_init__(self) -> None:
        means, self.x_squares, self.scale, factors = self.x
        self.Xmeans = means if self.scale is None else means / self.scale  # scaled, as in R
        self.Ymeans, self.y_squares = self.y[:2]
        self.constant = None if factors is None else factors == 0  # they could not be scaled

    def knowing(self, **values: Array) -> Self:
        """Set properties that were found on the way."""
        vars(self).update(values)
        return self

    def with_rows(self, X: Array, Y: Array) -> Self:
        """The problem with other values, such as weighted ones, under the same means."""
        x, y = (
            facts._replace(squares=np.einsum("ij,ij->j", values, values))
            for facts, values in ((self.x, X), (self.y, Y))
        )
        return replace(self, centred=X, centred_y=Y, x=x, y=y)

    def knows(self, name: str) -> bool:
        return name in vars(self)

    @cached_property
    def X(self) -> Array:
        return _in_full(self.centred)

    @cached_property
    def Y(self) -> Array:
        return _in_full(self.centred_y)

    def times_gram(self, rows: Array) -> Array:
        return (rows.reshape(-1, self.shape[1]) @ self.gram).reshape(rows.shape)

    def rows_of_x(self, places: Rows) -> Array:
        X = self.centred
        return X.of(X.raw[places]) if isinstance(X, Centred) else X[places]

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
    def covariances(self) -> Array:
        """Y'X."""
        return self.Y.T @ self.X

    @cached_property
    def limits(self) -> Limits:
        # Each column has its own limit, so that a predictor in small units is not taken for
        # noise. The data were rounded before they were centred, so their noise counts the mean.
        uncentred = self.x_squares + self.shape[0] * self.Xmeans**2
        covariance = np.sqrt(self.x_squares) * (ROUNDING * np.sqrt(self.y_squares.sum()))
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
    """A copy of X and Y, centred, with X over its standard deviations. ``gaps`` allows NaN."""
    x_seen, y_seen = (_seen(X), _seen(Y)) if gaps else (None, None)
    with np.errstate(all="ignore"):
        X, x = standardised(X, x_seen, center, scale, weights)
        Y, y = centre(Y, y_seen, center, weights if weigh_y else None)
    check_finite(len(X), x, y)
    check_units("predictors", x.squares, lambda: X)
    check_units("responses", y.squares, lambda: Y)
    return Problem(X, Y, (len(X), X.shape[1]), center, x, y, x_seen, y_seen, weights)


def standardised(
    values: Array, seen: Mask | None, center: bool, scale: bool, weights: Array | None
) -> tuple[Array, ColumnFacts]:
    """A copy of some columns as a problem has them."""
    centred, facts = centre(values, seen, center, weights)
    if scale:
        about_means = facts if center and weights is None else centre(values, seen, True, None)[1]
        facts = facts.scaled(about_means.squares, len(values) if seen is None else seen.sum(axis=0))
        centred *= np.asarray(facts.factors)
    return centred, facts


def column_moments(values: Array) -> tuple[Array, Array, Array]:
    """Each column's count, mean and sum of squares about it, over the cells observed."""
    seen = _seen(values)
    means, squares, *_ = centre(values, seen, True, None)[1]
    counts = np.full(len(means), len(values)) if seen is None else seen.sum(axis=0)
    return counts.astype(np.float64), means, squares


def fill_gaps(centred: Array) -> Array:
    """Put zeros for NaN, in place."""
    centred[np.isnan(centred)] = 0.0
    return centred


@np.errstate(all="ignore")
def check_finite(n: int, *blocks: ColumnFacts) -> None:
    if not np.isfinite(sum((x.squares + n * x.means**2).sum() for x in blocks)):
        raise NotFiniteError("The data hold numbers too large to square. Use larger units.")


def is_flat(low: Array, high: Array) -> Mask:
    """Whether columns with these extremes are constant but for rounding."""
    return np.asarray(high - low <= 4 * EPS * np.abs(high))


def check_units(what: str, squares: Array, deviations: Callable[[], Array]) -> None:
    if not _SUMS_OF_SQUARES[0] < squares.sum() < _SUMS_OF_SQUARES[1] and (
        largest := np.abs(deviations()).max()
    ):
        raise DataError(
            f"The {what} vary by about {largest:.0e}, and products of such numbers "
            "leave the range of floats. Use units in which they lie between 1e-45 and 1e45."
        )


def _in_full(values: Array | Centred) -> Array:
    return values.of(values.raw) if isinstance(values, Centred) else values


def _seen(values: Array) -> Mask | None:
    seen = ~np.isnan(values)
    return None if seen.all() else seen


def centre(
    values: Array, seen: Mask | None, center: bool, weights: Array | None
) -> tuple[Array, ColumnFacts]:
    """A centred copy. A constant becomes exactly zero."""
    n, width = values.shape
    means = _means(values, seen, weights) if center else np.zeros(width)
    centred = values - means
    if seen is not None:
        fill_gaps(centred)
    squares = np.einsum("ij,ij->j", centred, centred)
    # A mean may be off by n roundings, which can be more than its column varies.
    suspects = np.flatnonzero((squares > 0) & (squares <= n * (ROUNDING * n * means) ** 2))
    if len(suspects):
        raw, known = values[:, suspects], None if seen is None else seen[:, suspects]
        high, low = np.nanmax(raw, axis=0), np.nanmin(raw, axis=0)
        flat = is_flat(low, high)
        closer = means[suspects] + _means(centred[:, suspects], known, weights)
        means[suspects] = np.where(flat, high, closer)
        again = fill_gaps(raw - means[suspects])
        again[:, flat] = 0.0
        centred[:, suspects], squares[suspects] = again, np.einsum("ij,ij->j", again, again)
    return centred, ColumnFacts(means, squares)


def _means(values: Array, seen: Mask | None, weights: Array | None) -> Array:
    if seen is not None:
        return np.asarray(np.nansum(values, axis=0) / np.maximum(seen.sum(axis=0), 1))
    weights = np.ones(len(values)) if weights is None else weights
    return np.asarray(weights @ values / weights.sum())
