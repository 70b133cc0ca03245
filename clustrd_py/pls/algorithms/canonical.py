"""The first canonical correlation with a fixed block, with R's pivoting, rank cut and signs."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clustrd_py.pls.algorithms.bounds import ALLOWED, LEAST_SHARE, PROMISED
from clustrd_py.pls.algorithms.components import eigen_rows, ratio
from clustrd_py.pls.algorithms.primal import TimesGram
from clustrd_py.pls.algorithms.problem import EPS, ROUNDING, Array, Problem, Rows

# For weights, gives their scores.
TimesX = Callable[[Array], Array]
# Gives candidates of the same span that are less alike, their rounding errors, and their mixes.
Afresh = Callable[[], tuple[Array, Array, Array]]

# One QR of the candidates' scores loses a factor of their condition, which later steps magnify.
_WELL_CONDITIONED = 30


@dataclass(frozen=True)
class Mix:
    """The mix of candidate weights whose scores correlate best, and have variance 1."""

    shares: Array
    weights: Array
    squared: float  # the correlation
    basis: Array  # of the candidates' scores
    perfect: bool = False  # whether the scores are a mix of the responses
    missed_by_qr: bool = False  # whether a QR of the candidates' own scores misses it
    weakest: tuple[Array, ...] = ()  # among alike candidates, the weights of the last direction


class Canonical:
    """Correlates candidate scores with ``responses``. ``factors`` multiply the rows of both."""

    def __init__(self, responses: Array, factors: Array | None = None) -> None:
        self._factors = 1.0 if factors is None else factors[:, None]
        self._basis = _pivoted_qr(responses * self._factors)[0]

    def squared(self, times_x: TimesX, candidates: Array) -> float:
        """The squared correlation of the best mix of the candidates' scores."""
        scores = times_x(candidates) * self._factors
        if scores.shape[1] == 1:
            along = scores[:, 0] @ self._basis
            return min(float(along @ along / (np.vdot(scores, scores) or 1.0)), 1.0)
        basis, triangle, _ = _pivoted_qr(scores)
        if not _distinct(triangle, scores.shape[1]):
            return self.best_mix(
                times_x, candidates, ROUNDING * np.abs(candidates), scores.shape[1]
            ).squared
        return min(float(np.linalg.svdvals(basis.T @ self._basis).max(initial=0.0)), 1.0) ** 2

    def best_mix(
        self,
        times_x: TimesX,
        candidates: Array,
        noise: Array,
        count: int,
        afresh: Afresh | None = None,
    ) -> Mix:
        """That mix, of at most ``count`` candidates. ``noise`` is their rounding error."""
        own_scores = times_x(candidates)
        rough, triangle, columns = self._solve(own_scores, candidates, count)
        apart = len(columns) == count and _condition(triangle) <= _WELL_CONDITIONED
        if count == 1 or (apart and not rough.perfect):  # a perfect fit is worth a closer look
            return rough
        mixes, distinct = np.eye(candidates.shape[1]), _distinct(triangle, count)
        if not distinct:
            if afresh:
                candidates, noise, mixes = afresh()
            # One large predictor makes all the scores alike, so first cancel it among the weights.
            candidates, steps = _eliminate(candidates, noise, count)
            if not candidates.size:
                return rough
            # What a high power leaves of a candidate can be too small to square.
            largest = np.abs(candidates).max(axis=0)
            with np.errstate(over="ignore"):
                candidates, mixes = candidates / largest, mixes @ steps / largest
            triangle, columns = _largest_first(times_x(candidates) * self._factors)
            if not len(columns):
                return rough
        # Alike scores cancel in the mix, but the rounding errors of their weights do not. Weights
        # with orthogonal scores are mixed without loss, and the mix allows for their errors.
        inverse = np.linalg.inv(np.triu(triangle))
        candidates, mixes = candidates[:, columns] @ inverse, mixes[:, columns] @ inverse
        scores = times_x(candidates)
        mix = self._solve(scores, candidates, None)[0]
        sign = -1.0 if (scores @ mix.shares) @ (own_scores @ rough.shares) < 0 else 1.0
        return replace(
            mix,
            shares=sign * mixes @ mix.shares,
            weights=sign * mix.weights,
            missed_by_qr=mix.squared > rough.squared + PROMISED,
            weakest=() if distinct else (candidates[:, -1],),
        )

    def _solve(self, scores: Array, candidates: Array, rank: int | None) -> tuple[Mix, Array, Rows]:
        basis, triangle, columns = _pivoted_qr(scores * self._factors, rank)
        shares = np.zeros(scores.shape[1])
        if not (len(columns) and self._basis.size):
            return Mix(shares, candidates @ shares, 0.0, basis), triangle, columns
        cosines = basis.T @ self._basis
        u, d, _ = np.linalg.svd(cosines, full_matrices=False)
        best, perfect = u[:, 0], False
        if d[0] > 1 - LEAST_SHARE:  # small angles differ in their sines, and hardly in cosines
            _, sines, axes = np.linalg.svd(basis - self._basis @ cosines.T, full_matrices=False)
            best = np.copysign(1.0, axes[-1] @ best) * axes[-1]
            perfect = sines[-1] < ROUNDING * _condition(triangle)
        shares[columns] = np.linalg.solve(np.triu(triangle), best) * np.sqrt(len(scores) - 1)
        squared = min(float(d[0]), 1.0) ** 2
        return Mix(shares, candidates @ shares, squared, basis, perfect), triangle, columns


def _distinct(triangle: Array, count: int) -> bool:
    """Whether a pivoted QR found so many directions, each with digits to spare."""
    return len(triangle) == count and _condition(triangle) ** 2 * EPS <= ALLOWED


def _condition(triangle: Array) -> float:
    return float(abs(triangle[0, 0] / triangle[-1, -1]))


def _largest_first(scores: Array) -> tuple[Array, Rows]:
    """R and the independent columns of a QR, in which no small column is taken off a large one."""
    from scipy.linalg.lapack import dgeqp3

    columns = independent_columns(ratio(scores, np.linalg.norm(scores, axis=0)))
    if not len(columns):
        return np.empty((0, 0)), columns
    packed, pivots = dgeqp3(scores[:, columns])[:2]
    return packed[: len(columns)], columns[pivots - 1]


def _eliminate(candidates: Array, noise: Array, most: int) -> tuple[Array, Array]:
    """Gaussian elimination with complete pivoting: columns of the same span, and their mixes."""
    left, mixes = candidates.copy(), np.eye(candidates.shape[1])
    chosen: list[int] = []
    for _ in range(most):
        left[np.abs(left) <= noise] = 0.0
        sizes = np.abs(left)
        sizes[:, chosen] = 0.0
        if not sizes.any():
            break
        row, column = np.unravel_index(sizes.argmax(), sizes.shape)
        chosen.append(int(column))
        multiples = left[row] / left[row, column]
        multiples[chosen] = 0.0
        left -= np.outer(left[:, column], multiples)
        left[row, multiples != 0] = 0.0
        mixes -= np.outer(mixes[:, column], multiples)
        added = np.outer(noise[:, column], np.abs(multiples))
        added += np.outer(np.abs(left[:, column] / left[row, column]), (noise + added)[row])
        noise = noise + added * (multiples != 0)
    return left[:, chosen], mixes[:, chosen]


class MostCorrelated:
    """Plain CPPLS's choice of weights for a stack of folds, from their cross-products alone.

    ``y_grams`` is each fold's Y'Y, and ``squares`` the sums that its X'X came from. ``sound``
    turns False for a fold whose choice those do not determine to working precision.
    """

    def __init__(
        self, problem: Problem, y_grams: Array, times_gram: TimesGram, squares: Array
    ) -> None:
        self._times_gram, self._trace = times_gram, squares.sum(axis=-1)
        self._noise = EPS * np.sqrt(problem.x_squares.sum() * problem.y_squares.sum())
        self._responses = kept = independent_columns(problem.Y)
        self._y_mixes = _whitening(y_grams[:, kept[:, None], kept])
        self._y_loss = np.vecdot(np.square(self._y_mixes), problem.y_squares[kept]).max(axis=-1)
        self.sound = EPS * self._y_loss <= ALLOWED

    def __call__(self, covariances: Array, projected: Callable[[Array], Array]) -> Array:
        covariances = covariances[:, self._responses]
        mixes = _whitening(covariances @ covariances.mT)
        candidates = mixes @ covariances
        directions = projected(candidates)
        score_mixes = _whitening(self._times_gram(directions)[0] @ directions.mT)
        cosines = score_mixes @ (directions @ covariances.mT) @ self._y_mixes.mT
        correlations, best = eigen_rows(cosines @ cosines.mT)
        # The mix errs by the rounding of the three blocks that it comes from, over its lead
        # on the next best.
        unit_scores = score_mixes @ directions
        x_loss = (self._trace * np.vecdot(unit_scores, unit_scores)).max(axis=-1)
        error = EPS * (x_loss + self._y_loss) + np.abs(mixes).max(axis=(1, 2)) * self._noise
        lead = 1 - correlations[:, 1:2].sum(axis=-1) / correlations[:, 0]
        self.sound &= error <= ALLOWED * lead
        w = best[:, :1] @ score_mixes @ candidates
        return np.asarray(
            w * (np.linalg.norm(w @ covariances.mT, axis=-1) / np.vecdot(w, w))[..., None]
        )


def _whitening(gram: Array) -> Array:
    """Rows that mix vectors with these inner products into orthonormal ones."""
    values, vectors = eigen_rows(gram)
    return np.asarray(vectors / np.sqrt(values)[..., None])


def independent_columns(matrix: Array) -> Rows:
    """Those that the others do not imply, as they do the last indicator of a set of classes."""
    return _pivoted_qr(matrix)[2]


def orthonormal_mixes(left: Array, lengths: Array) -> Array:
    """Mixes of what is left of columns of these lengths, but none that is rounding error."""
    factors = ratio(1.0, lengths)
    _, triangle, columns = _pivoted_qr(left * factors)
    rank = np.count_nonzero(np.abs(triangle.diagonal()) > ROUNDING)
    return np.asarray(
        np.diag(factors)[:, columns[:rank]] @ np.linalg.inv(np.triu(triangle[:rank, :rank]))
    )


def _pivoted_qr(matrix: Array, most: int | None = None) -> tuple[Array, Array, Rows]:
    """Q, R and the chosen columns, each cut to the rank. Only R's upper triangle is meant."""
    from scipy.linalg.lapack import dgeqp3, dorgqr

    packed, pivots, tau = dgeqp3(matrix)[:3]
    diagonal = np.abs(packed.diagonal())
    power_of_two = math.ldexp(0.5, math.frexp(diagonal[0])[1])
    rank = int(np.count_nonzero(diagonal[:most] > EPS * power_of_two * max(matrix.shape)))
    basis = dorgqr(packed[:, : len(tau)], tau)[0]
    return basis[:, :rank], packed[:rank, :rank], pivots[:rank] - 1
