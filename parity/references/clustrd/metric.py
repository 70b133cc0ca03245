"""Reduced and factorial k-means, the compromises between them, and the tandem analysis.

For orthonormal loadings A, memberships U and centroids Y, the loss is

    alpha |X - XAA'|^2 + (1 - alpha) |XA - UY|^2.

With B and W the scatter between and within the clusters, the best A for a partition holds the
leading eigenvectors of alpha B + (2 alpha - 1) W.
"""

from dataclasses import replace
from itertools import combinations, count, islice

import numpy as np

from parity.references.clustrd import axes
from parity.references.clustrd.arrays import Floats, Labels, group_means, sum_of_squares
from parity.references.clustrd.coding import Coded
from parity.references.clustrd.kmeans import kmeans
from parity.references.clustrd.options import LARGE, Options
from parity.references.clustrd.rotations import rotation
from parity.references.clustrd.solution import Round, Solution
from parity.references.clustrd.starts import Starts, beats, tie_width
from parity.references.expected import Rounding

# LAPACK's error in an eigenvalue, at most, as a share of the largest.
_LAPACK_ERROR = 100 * np.finfo(float).eps
# Loadings that are this far out can move a row to another cluster.
_STEERS = 1e-3


class Asymmetric(Rounding):
    """A machine on which R takes this share of symmetric matrices for general ones (C3)."""

    def __init__(self, share: float, seed: int = 0) -> None:
        super().__init__()
        self._share, self._chance = share, np.random.default_rng(seed)

    def strikes(self) -> bool:
        return self._chance.random() < self._share


class Metric:
    def __init__(self, options: Options, coded: Coded, d: int) -> None:
        self.options, self.coded, self.d = options, coded, d
        self.x, self.alpha, self.rounding = coded.x, options.alpha, options.rounding
        self.total = sum_of_squares(self.x)
        self.r_ranks_by_size = len(self.x) >= LARGE and self.x.shape[1] > 2
        shortest = np.square(coded.lengths[coded.lengths > 0]).min(initial=self.total)
        # The size of the terms whose rounding stays in a loss of zero.
        self.loss_size = max(self.alpha * self.total, 1e-9 * self.x.shape[1] * shortest)
        self.met: set[str] = set()
        self._r_goes_astray = False

    def search(self, starts: Starts) -> Solution:
        if self.alpha == 1:
            return self._tandem(starts)
        if self._least_loss_says_nothing(starts.k):
            return self._from_reduced_kmeans(starts)
        return self._reported(self._best(starts))

    def at(self, labels: Labels) -> Solution:
        return self._reported(self._best_for(labels))

    def principal_components(self) -> Solution:
        x, labels = self.x, np.zeros(len(self.x), np.intp)
        loadings = self._eigenvectors(labels, 1.0)
        loadings = loadings * axes.first_loading_signs(loadings)
        scores = x @ loadings
        centroid = scores.mean(axis=0, keepdims=True) * (not self.options.center)
        found = Solution(labels, scores, loadings, centroid, 1.0, loadings)
        return replace(found, met=frozenset(self.met), blur=self._blur(labels, 1.0))

    def _best(self, starts: Starts) -> Round:
        ends = (self._descend(self._first(*start, starts.k)) for start in starts)
        best = next(ends)
        for end in ends:
            if beats(end.loss, best.loss, self.rounding, self.loss_size):
                best = end
        return best

    def _first(self, labels: Labels, uniforms: Floats, k: int) -> Round:
        random = uniforms.reshape((-1, self.d), order="F")
        return self._round(labels, np.linalg.svd(random, full_matrices=False)[0], k)

    def _descend(self, now: Round) -> Round:
        for rounds in count(1):
            before, now = now, self._best_for(self._kmeans(now))
            # Random loadings stray outside the row space, where their loss is no fair benchmark.
            if not (self._gains(before.loss, now.loss) or (rounds == 1 and self._r_goes_astray)):
                break
        return now

    def _kmeans(self, now: Round) -> Labels:
        return kmeans(now.scores, now.centres, self.rounding, self.met)

    def _gains(self, before: float, after: float) -> bool:
        return before - after > max(1e-6 * after, tie_width(self.rounding, self.loss_size))

    def _round(self, labels: Labels, loadings: Floats, k: int | None = None) -> Round:
        scores = self.x @ loadings
        centres = group_means(scores, labels, k)
        loss = self.alpha * sum_of_squares(self.x - scores @ loadings.T)
        loss += (1 - self.alpha) * sum_of_squares(scores - centres[labels])
        return Round(labels, scores, centres, loadings, loss)

    def _best_for(self, labels: Labels) -> Round:
        # At alpha = 0.5 only B is left, and its factor of k rows keeps more digits than R does.
        if self.alpha == 0.5 and self.rounding.random is None and not self.coded.in_unlike_units:
            factor = group_means(self.x, labels) * np.sqrt(np.bincount(labels))[:, None]
            return self._round(labels, axes.separating(self.coded, factor, self.d, self.rounding))
        return self._round(labels, self._eigenvectors(labels, self.alpha))

    def _spectrum(self, labels: Labels, alpha: float) -> tuple[Floats, Floats]:
        """Within the row space of X, since outside it every score is zero."""
        basis = self.coded.row_space
        inside = self.x @ basis
        lengths = np.linalg.norm(inside, axis=0)
        matrix = self.rounding.nudged(_scatter(inside, labels, alpha), np.outer(lengths, lengths))
        values, vectors = axes.eigen(matrix, unlike_units=self.coded.in_unlike_units)
        return values, basis @ vectors

    def _eigenvectors(self, labels: Labels, alpha: float) -> Floats:
        coded, d, width = self.coded, self.d, self.x.shape[1]
        values, vectors = self._spectrum(labels, alpha)
        last = float(values[:d].min(initial=np.inf))
        outweighed = alpha < 0.5 and d < coded.rank and -float(values[-1]) > last
        prefers_zero = alpha < 0.5 and coded.rank < width and last < 1e-12 * self.total
        by_size = np.argsort(-np.abs(values), kind="stable")[:d]
        self._r_goes_astray = outweighed if self.r_ranks_by_size else prefers_zero and d < width
        if coded.in_unlike_units and (_blur(values, d) > _STEERS).any():
            self.met.add("C41")
        if self.r_ranks_by_size and self.options.as_r and outweighed:
            self._r_goes_astray = False
            return vectors[:, np.sort(by_size)]
        if self.r_ranks_by_size and outweighed:
            self.met.add("C2")
        elif prefers_zero:
            self.met.add("C19")
        asymmetric = isinstance(self.rounding, Asymmetric) and self.rounding.strikes()
        if asymmetric and not self.r_ranks_by_size:
            return axes.completed(coded, vectors[:, by_size], d, self.rounding)
        sizes = np.square(coded.lengths @ np.abs(vectors))
        found = axes.leading(values, vectors, d, self.rounding, sizes, by_variance=coded)
        return axes.completed(coded, found, d, self.rounding)

    def _blur(self, labels: Labels, alpha: float) -> Floats | None:
        if not self.coded.in_unlike_units:
            return None
        return _blur(self._spectrum(labels, alpha)[0], self.d)

    def _tandem(self, starts: Starts) -> Solution:
        """K-means on a start's random axes, then on the principal ones if those fit better."""
        fixed = self._best_for(np.zeros(len(self.x), np.intp))
        least = np.inf
        for number, start in enumerate(islice(starts, 1 if self.options.as_r else None)):
            first = self._first(*start, starts.k)
            end = self._round(self._kmeans(first), fixed.axes)
            if self._gains(first.loss, fixed.loss):
                end = self._round(self._kmeans(end), fixed.axes)
            within = sum_of_squares(end.scores - end.centres[end.labels])
            if number == 0 or beats(within, least, self.rounding):
                best, least = end, within
                self.met |= {"C6"} if number else set()
        return self._reported(best)

    def _least_loss_says_nothing(self, k: int) -> bool:
        """Whether FKM has a loss of zero on the levels of a factor, or on any partition at all."""
        (n, width), rank = self.x.shape, self.coded.rank
        if self.alpha > 0 or width in (self.d, rank):
            return False
        replayed = self.options.as_r and self.r_ranks_by_size
        return not replayed and (bool(self.coded.table.factors) or 0 < n - k <= rank - self.d)

    def _from_reduced_kmeans(self, starts: Starts) -> Solution:
        reduced = Metric(replace(self.options, alpha=0.5), self.coded, self.d)._best(starts)
        first = self._best_for(reduced.labels)
        end = self._descend(first)
        self.met.add("C2" if self.r_ranks_by_size else "C19")
        if _any_coincide(first.centres) or _any_coincide(end.centres):
            return replace(self._reported(first), placing=reduced.axes)
        return self._reported(end)

    def _reported(self, end: Round) -> Solution:
        loadings = end.axes @ rotation(self.options.rotation, end.axes, self.rounding)
        scores = self.x @ loadings
        centroids = group_means(scores, end.labels)
        categories = None
        if self.coded.table.factors:
            # A category lies at the mean of a blend of its rows' scores and centroids.
            pull = (1 - self.alpha) / self.alpha if self.alpha else 0.0
            blend = scores + pull * (centroids[end.labels] - scores)
            z = self.coded.z
            categories = z.T @ (blend - blend.mean(axis=0)) / np.maximum(z.sum(axis=0), 1)[:, None]
        found = Solution(end.labels, scores, loadings, centroids, end.loss, end.axes, categories)
        return replace(found, met=frozenset(self.met), blur=self._blur(end.labels, self.alpha))


def _scatter(x: Floats, labels: Labels, alpha: float) -> Floats:
    if alpha == 1:
        return x.T @ x
    between = group_means(x, labels)[labels]
    within = x - between
    return alpha * between.T @ between + (2 * alpha - 1) * within.T @ within


def _blur(values: Floats, d: int) -> Floats:
    """The angle by which LAPACK can miss each of the first ``d`` eigenvectors."""
    gaps = np.concatenate([[np.inf], -np.diff(values), np.full(d + 1, np.inf)])
    nearest = np.minimum(gaps[:d], gaps[1 : d + 1])
    return _LAPACK_ERROR * np.abs(values).max(initial=0) / np.maximum(nearest, 1e-300)


def _any_coincide(centres: Floats) -> bool:
    spread = np.ptp(centres, axis=0).max()
    return any(np.abs(a - b).max() <= 1e-9 * spread for a, b in combinations(centres, 2))
