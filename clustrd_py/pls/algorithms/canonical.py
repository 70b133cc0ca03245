"""The first canonical correlation with a fixed block, with R's pivoting, rank cut and signs."""

import math
from collections.abc import Callable

import numpy as np

from clustrd_py.pls.algorithms.components import eigen_rows
from clustrd_py.pls.algorithms.primal import LEAST_SHARE, TimesGram
from clustrd_py.pls.algorithms.problem import EPS, Array, Mask, Problem, Rows

# The share of a candidate that may be rounding error, by the generous measure of ``Limits``.
_MOST_NOISE = 1e-8


class Canonical:
    """Correlates candidate scores with ``responses``. ``factors`` multiply the rows of both."""

    def __init__(self, responses: Array, factors: Array | None = None) -> None:
        self._factors = 1.0 if factors is None else factors[:, None]
        self._basis = _pivoted_qr(responses * self._factors)[0]

    def squared(self, scores: Array) -> float:
        """The squared correlation of the best mix of the columns of ``scores``."""
        if scores.shape[1] == 1:
            column = (scores * self._factors)[:, 0]
            along = column @ self._basis
            return min(float(along @ along / (column @ column or 1.0)), 1.0)
        cosines = _pivoted_qr(scores * self._factors)[0].T @ self._basis
        return min(float(np.linalg.svdvals(cosines).max(initial=0.0)), 1.0) ** 2

    def best_mix(self, scores: Array, rank: int | None = None) -> tuple[Array, float]:
        """That mix, with variance 1, and its squared correlation. It uses at most ``rank``."""
        basis, triangle, columns = _pivoted_qr(scores * self._factors, rank)
        mix = np.zeros(scores.shape[1])
        if not (len(columns) and self._basis.size):
            return mix, 0.0
        u, d, _ = np.linalg.svd(basis.T @ self._basis, full_matrices=False)
        mix[columns] = np.linalg.solve(np.triu(triangle), u[:, 0]) * np.sqrt(len(scores) - 1)
        return mix, min(float(d[0]), 1.0) ** 2


class MostCorrelated:
    """Plain CPPLS's choice of weights for a stack of folds, from their cross-products alone.

    ``y_grams`` is each fold's Y'Y, and ``squares`` the sums that its X'X came from. ``sound``
    turns False for a fold whose choice those do not determine to working precision.
    """

    def __init__(
        self, problem: Problem, y_grams: Array, times_gram: TimesGram, squares: Array
    ) -> None:
        self._times_gram, self._squares = times_gram, squares
        self._noise = np.linalg.norm(problem.limits.covariance)
        self._responses = kept = independent_columns(problem.Y)
        self._y_mixes = _whitening(y_grams[:, kept[:, None], kept])
        self.sound = _keeps_digits(self._y_mixes, problem.y_squares[kept])

    def __call__(self, covariances: Array, projected: Callable[[Array], Array]) -> Array:
        covariances = covariances[:, self._responses]
        mixes = _whitening(covariances @ covariances.mT)
        candidates = mixes @ covariances
        directions = projected(candidates)
        score_mixes = _whitening(self._times_gram(directions)[0] @ directions.mT)
        cosines = score_mixes @ (directions @ covariances.mT) @ self._y_mixes.mT
        correlations, best = eigen_rows(cosines @ cosines.mT)
        self.sound &= (
            (np.abs(mixes).max(axis=(1, 2)) * self._noise <= _MOST_NOISE)
            & _keeps_digits(score_mixes @ directions, self._squares)
            & (correlations[:, 1:2] < (1 - 1e-4) * correlations[:, :1]).all(axis=-1)
        )
        w = best[:, :1] @ score_mixes @ candidates
        return np.asarray(
            w * (np.linalg.norm(w @ covariances.mT, axis=-1) / np.vecdot(w, w))[..., None]
        )


def _whitening(gram: Array) -> Array:
    """Rows that mix vectors with these inner products into orthonormal ones."""
    values, vectors = eigen_rows(gram)
    return np.asarray(vectors / np.sqrt(values)[..., None])


def _keeps_digits(unit_mixes: Array, squares: Array) -> Mask:
    return np.asarray((LEAST_SHARE * np.vecdot(np.square(unit_mixes), squares) <= 1).all(axis=-1))


def independent_columns(matrix: Array) -> Rows:
    """Those that the others do not imply, as they do the last indicator of a set of classes."""
    return _pivoted_qr(matrix)[2]


def _pivoted_qr(matrix: Array, most: int | None = None) -> tuple[Array, Array, Rows]:
    """Q, R and the chosen columns, each cut to the rank. Only R's upper triangle is meant."""
    from scipy.linalg.lapack import dgeqp3, dorgqr

    packed, pivots, tau = dgeqp3(matrix)[:3]
    diagonal = np.abs(packed.diagonal())
    power_of_two = math.ldexp(0.5, math.frexp(diagonal[0])[1])
    rank = int(np.count_nonzero(diagonal[:most] > EPS * power_of_two * max(matrix.shape)))
    basis = dorgqr(packed[:, : len(tau)], tau)[0]
    return basis[:, :rank], packed[:rank, :rank], pivots[:rank] - 1
