"""The rows that a batch of folds holds out, and the sums and products left without them."""

from collections.abc import Sequence

import numpy as np

from clustrd_py.pls.algorithms.components import dot
from clustrd_py.pls.algorithms.passes import TallProblem
from clustrd_py.pls.algorithms.primal import TimesGram, through_gram
from clustrd_py.pls.algorithms.problem import Array, Problem, Rows


def scaled(rows: Array, factors: Array | None) -> Array:
    return rows if factors is None else rows * factors


class HeldOut:
    """``X`` is folds x rows x predictors, and ``Y`` likewise. Short segments end in zeros."""

    def __init__(self, problem: Problem, segments: Sequence[Rows]) -> None:
        sizes = np.array([len(segment) for segment in segments])
        self.real = np.arange(sizes.max()) < sizes[:, None]
        places = np.zeros(self.real.shape, np.intp)
        places[self.real] = np.concatenate(segments)
        n, p = problem.shape
        self.X = problem.rows_of_x(places)
        self.Y = problem.Y[places]
        self.X[~self.real] = self.Y[~self.real] = 0.0
        self.counts_left = (n - sizes).astype(np.float64)[:, None, None]
        self._problem = problem
        self._ones = np.ones((1, self.real.shape[1]))
        self._products = self.X.mT @ self.X if sizes.max() >= p else None

    def x_moments_left(self) -> tuple[Array, Array]:
        """Each fold's column sums and sums of squares."""
        sums = self._ones @ self.X
        if self._products is None:
            squares = np.einsum("kij,kij->kj", self.X, self.X)
        else:
            squares = self._products.diagonal(axis1=1, axis2=2)
        return self._problem.x_sums - sums, (self._problem.x_squares - squares)[:, None]

    def y_moments_left(self) -> tuple[Array, Array]:
        problem = self._problem
        sums = np.ones(len(problem.Y)) @ problem.Y - self._ones @ self.Y
        return sums, problem.y_squares - self._ones @ (self.Y * self.Y)

    def y_grams_left(self, shift: Array) -> Array:
        """Each fold's Y'Y, once its responses are shifted."""
        Y = self._problem.Y
        return _standardised(Y.T @ Y - self.Y.mT @ self.Y, self.counts_left, shift, None)

    def covariances_left(self) -> Array:
        """Each fold's Y'X, about the overall means."""
        return np.asarray(self._problem.covariances - self.Y.mT @ self.X)

    def grams_left(self, shift: Array, factors: Array | None) -> Array:
        """Each fold's X'X, once its predictors are shifted and multiplied."""
        own = self.X.mT @ self.X if self._products is None else self._products
        return _standardised(self._problem.gram - own, self.counts_left, shift, factors)

    def times_gram_left(self, shift: Array, factors: Array | None) -> TimesGram:
        """Multiplies by those. For short segments it is quicker never to form them."""
        if self._products is not None:
            return through_gram(self.grams_left(shift, factors))
        whole = self._problem.times_gram
        taken = np.concatenate([self.X, np.sqrt(self.counts_left) * shift], axis=1)

        def times_gram(r: Array) -> tuple[Array, Array]:
            weights = scaled(r, factors)
            product = scaled(whole(weights) - (weights @ taken.mT) @ taken, factors)
            return product, dot(product, r)

        return times_gram


class HeldOutShares:
    """The same sums, from the share of each segment that the pass over the rows found."""

    def __init__(self, problem: TallProblem) -> None:
        self._left = left = problem.products.sum(axis=0) - problem.products
        self._x, self._y = slice(problem.shape[1]), slice(problem.shape[1], -1)
        self.counts_left = left[:, -1:, -1:]

    def x_moments_left(self) -> tuple[Array, Array]:
        return self._moments(self._x)

    def y_moments_left(self) -> tuple[Array, Array]:
        return self._moments(self._y)

    def y_grams_left(self, shift: Array) -> Array:
        return _standardised(self._left[:, self._y, self._y], self.counts_left, shift, None)

    def covariances_left(self) -> Array:
        return self._left[:, self._y, self._x]

    def grams_left(self, shift: Array, factors: Array | None) -> Array:
        return _standardised(self._left[:, self._x, self._x], self.counts_left, shift, factors)

    def times_gram_left(self, shift: Array, factors: Array | None) -> TimesGram:
        return through_gram(self.grams_left(shift, factors))

    def _moments(self, columns: slice) -> tuple[Array, Array]:
        return self._left[:, -1:, columns], self._left.diagonal(axis1=1, axis2=2)[:, None, columns]


def _standardised(products: Array, counts: Array, shift: Array, factors: Array | None) -> Array:
    grams = products - (counts * shift.mT) * shift
    return np.asarray(grams if factors is None else grams * factors * factors.mT)
