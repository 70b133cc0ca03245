"""Reduced and factorial k-means, the compromises between them, and the tandem analysis.

For orthonormal loadings A, memberships U and centroids Y, the loss is

    alpha |X - XAA'|^2 + (1 - alpha) |XA - UY|^2.

With B and W the scatter between and within the clusters, the best A for a partition holds the
leading eigenvectors of alpha B + (2 alpha - 1) W.
"""

from dataclasses import replace
from itertools import combinations, count, islice
from typing import TYPE_CHECKING

import numpy as np

from parity.references.clustrd import axes
from parity.references.clustrd.arrays import (
    Floats,
    Labels,
    between_factor,
    group_means,
    sum_of_squares,
)
from parity.references.clustrd.coding import Coded
from parity.references.clustrd.kmeans import kmeans
from parity.references.clustrd.rotations import rotation
from parity.references.clustrd.solution import DenseSolution, Round
from parity.references.clustrd.starts import DrawnStarts, beats, tie_width
from parity.references.expected import Rounding

if TYPE_CHECKING:
    from parity.references.clustrd.options import CallOptions

# LAPACK's error in an eigenvalue, at most, as a share of the largest.
_LAPACK_ERROR = 100 * np.finfo(float).eps
# Loadings that are this far out can move a row to another cluster.
_ERROR_THAT_MOVES_ROWS = 1e-3


class Asymmetric(Rounding):
    """A machine on which R takes this share of symmetric matrices for general ones (C3)."""

    def __init__(self, share: float, seed: int = 0) -> None:
        super().__init__()
        self.key = share, seed
        self._share, self._chance = share, np.random.default_rng(seed)

    def treats_as_general(self) -> bool:
        return self._chance.random() < self._share


class DenseReducedKMeans:
    """The solver for numeric and mixed data, at any alpha."""

    def __init__(self, options: "CallOptions", coded: Coded, d: int) -> None:
        self.options, self.coded, self.d = options, coded, d
        self.x, self.alpha, self.rounding = coded.x, options.alpha, options.rounding
        self.total = sum_of_squares(self.x)
        self.r_ranks_by_size = options.r_ranks_by_size(*self.x.shape)
        shortest = np.square(coded.lengths[coded.lengths > 0]).min(initial=self.total)
        # The size of the terms whose rounding stays in a loss of zero.
        self.loss_size = max(self.alpha * self.total, 1e-9 * self.x.shape[1] * shortest)
        self.events: set[str] = set()
        self._r_picks_wrong_axes = False

    def search(self, starts: DrawnStarts) -> DenseSolution:
        if self.alpha == 1:
            return self._tandem(starts)
        if self._least_loss_says_nothing(starts.k):
            return self._from_reduced_kmeans(starts)
        return self._reported(self._best(starts))

    def at(self, labels: Labels, earlier: Labels | None = None) -> DenseSolution:
        return self._reported(self._best_for(labels))

    def principal_components(self) -> DenseSolution:
        x, labels = self.x, np.zeros(len(self.x), np.intp)
        loadings = self._eigenvectors(labels, 1.0)
        loadings = loadings * axes.first_loading_signs(loadings)
        scores = x @ loadings
        centroid = scores.mean(axis=0, keepdims=True) * (not self.options.center)
        found = DenseSolution(labels, scores, loadings, centroid, 1.0, loadings)
        return replace(
            found, events=frozenset(self.events), axis_errors=self._axis_errors(labels, 1.0)
        )

    def _best(self, starts: DrawnStarts) -> Round:
        ends = (self._descend(self._first(*start, starts.k)) for start in starts)
        best = next(ends)
        for end in ends:
            if beats(end.loss, best.loss, self.rounding, self.loss_size):
                best = end
        return best

    def _first(self, labels: Labels, uniforms: Floats, k: int) -> Round:
        if self.options.up_to("1.3.9"):  # the best loadings for whichever labels were drawn
            return self._best_for(np.unique(labels, return_inverse=True)[1])
        random = uniforms.reshape((-1, self.d), order="F")
        return self._round(labels, np.linalg.svd(random, full_matrices=False)[0], k)

    def _descend(self, now: Round) -> Round:
        for rounds in count(1):
            before, now = now, self._best_for(self._kmeans(now))
            # Random loadings stray outside the row space, where their loss is no fair benchmark.
            unfair = rounds == 1 and self._r_picks_wrong_axes and not self.options.up_to("1.3.9")
            if not (self._gains(before.loss, now.loss) or unfair):
                break
        return now

    def _kmeans(self, now: Round) -> Labels:
        return kmeans(now.scores, now.centres, self.rounding, self.events)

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
            factor = between_factor(self.x, labels)
            return self._round(labels, axes.separating(self.coded, factor, self.d, self.rounding))
        return self._round(labels, self._eigenvectors(labels, self.alpha))

    def _spectrum(self, labels: Labels, alpha: float) -> tuple[Floats, Floats]:
        """The eigenvalues and axes within the row space of X, as outside it every score is zero."""
        basis = self.coded.row_space
        inside = self.x @ basis
        lengths = np.linalg.norm(inside, axis=0)
        matrix = self.rounding.nudged(_scatter(inside, labels, alpha), np.outer(lengths, lengths))
        values, vectors = axes.eigen(matrix, unlike_units=self.coded.in_unlike_units)
        return values, basis @ vectors

    def _eigenvectors(self, labels: Labels, alpha: float) -> Floats:
        """The best axes for this partition. It also records where R would choose others."""
        coded, d, width = self.coded, self.d, self.x.shape[1]
        values, vectors = self._spectrum(labels, alpha)
        last = float(values[:d].min(initial=np.inf))
        outweighed = alpha < 0.5 and d < coded.rank and -float(values[-1]) > last
        prefers_zero = alpha < 0.5 and coded.rank < width and last < 1e-12 * self.total
        by_size = np.argsort(-np.abs(values), kind="stable")[:d]
        self._r_picks_wrong_axes = (
            outweighed if self.r_ranks_by_size else prefers_zero and d < width
        )
        if coded.in_unlike_units and (_axis_errors(values, d) > _ERROR_THAT_MOVES_ROWS).any():
            self.events.add("C41")  # R loses the small eigenvalues beside the large ones
        if self.r_ranks_by_size and self.options.as_r and outweighed:
            self._r_picks_wrong_axes = False
            return vectors[:, np.sort(by_size)]
        if self.r_ranks_by_size and outweighed:
            self.events.add("C2")  # R takes a large negative eigenvalue for a leading one
        elif prefers_zero:
            self.events.add("C19")  # R takes a direction in which every score is zero
        asymmetric = isinstance(self.rounding, Asymmetric) and self.rounding.treats_as_general()
        if asymmetric and not self.r_ranks_by_size:
            return axes.completed(coded, vectors[:, by_size], d, self.rounding)
        sizes = np.square(coded.lengths @ np.abs(vectors))
        found = axes.leading(values, vectors, d, self.rounding, sizes, by_variance=coded)
        return axes.completed(coded, found, d, self.rounding)

    def _axis_errors(self, labels: Labels, alpha: float) -> Floats | None:
        if not self.coded.in_unlike_units:
            return None
        return _axis_errors(self._spectrum(labels, alpha)[0], self.d)

    def _tandem(self, starts: DrawnStarts) -> DenseSolution:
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
                if number:
                    self.events.add("C6")  # R keeps the first start, whatever the others find
        return self._reported(best)

    def _least_loss_says_nothing(self, k: int) -> bool:
        """Whether FKM has a loss of zero on the levels of a factor, or on any partition at all."""
        (n, width), rank = self.x.shape, self.coded.rank
        if self.alpha > 0 or width in (self.d, rank):
            return False
        replayed = self.options.as_r and self.r_ranks_by_size
        return not replayed and (bool(self.coded.table.factors) or 0 < n - k <= rank - self.d)

    def _from_reduced_kmeans(self, starts: DrawnStarts) -> DenseSolution:
        """FKM from the best partition of RKM, which stands if FKM would merge two centroids."""
        reduced = DenseReducedKMeans(replace(self.options, alpha=0.5), self.coded, self.d)._best(
            starts
        )
        first = self._best_for(reduced.labels)
        end = self._descend(first)
        self.events.add("C2" if self.r_ranks_by_size else "C19")
        if _any_coincide(first.centres) or _any_coincide(end.centres):
            return replace(self._reported(first), projection=reduced.axes)
        return self._reported(end)

    def _reported(self, end: Round) -> DenseSolution:
        loadings = end.axes @ rotation(self.options.rotation, end.axes, self.rounding)
        scores = self.x @ loadings
        centroids = group_means(scores, end.labels)
        categories = None
        if self.coded.table.factors and not self.options.up_to("1.3.7-2"):
            # A category lies at the mean of a blend of its rows' scores and centroids.
            pull = (1 - self.alpha) / self.alpha if self.alpha else 0.0
            blend = scores + pull * (centroids[end.labels] - scores)
            z = self.coded.z
            categories = z.T @ (blend - blend.mean(axis=0)) / np.maximum(z.sum(axis=0), 1)[:, None]
        found = DenseSolution(
            end.labels, scores, loadings, centroids, end.loss, end.axes, categories
        )
        return replace(
            found,
            events=frozenset(self.events),
            axis_errors=self._axis_errors(end.labels, self.alpha),
        )


def _scatter(x: Floats, labels: Labels, alpha: float) -> Floats:
    if alpha == 1:
        return x.T @ x
    between = group_means(x, labels)[labels]
    within = x - between
    return alpha * between.T @ between + (2 * alpha - 1) * within.T @ within


def _axis_errors(values: Floats, d: int) -> Floats:
    """The angle by which LAPACK can miss each of the first ``d`` eigenvectors."""
    spacings = np.concatenate([[np.inf], -np.diff(values), np.full(d + 1, np.inf)])
    nearest = np.minimum(spacings[:d], spacings[1 : d + 1])
    return _LAPACK_ERROR * np.abs(values).max(initial=0) / np.maximum(nearest, 1e-300)


def _any_coincide(centres: Floats) -> bool:
    spread = np.ptp(centres, axis=0).max()
    return any(np.abs(a - b).max() <= 1e-9 * spread for a, b in combinations(centres, 2))
