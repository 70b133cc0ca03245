"""Reduced and factorial k-means, and all between and beyond (Markos and others, 2019).

For orthonormal loadings A, memberships U and centroids Y, they minimise

    alpha |X - XAA'|^2 + (1 - alpha) |XA - UY|^2.

Given the partition, A holds the leading eigenvectors of (1 - alpha) B - (1 - 2 alpha) X'X.
Here B = C'C, where C has the cluster sums of X over the roots of the cluster sizes.
"""

import numpy as np
from numpy.typing import NDArray

from clustrd_py.cluster.engine.axes import (
    complete,
    eigen,
    eigen_in_own_units,
    leading_axes,
    tied,
    with_ties_settled,
)
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.kernels import within
from clustrd_py.cluster.engine.kmeans import kmeans_step
from clustrd_py.cluster.engine.search import TIED_LOSS, State
from clustrd_py.rbase.arrays import Floats, Labels

# From this many rows on, R changes to an eigensolver that ranks by absolute value (C2).
LARGE = 700

_RELATIVE_GAIN = 1e-6
# Wider data keep whichever signs they have, as R's would cost more than the fit.
_WIDEST_WITH_R_SIGNS = 200


class ReducedKMeans:
    entries: tuple[str, ...] = ("C2", "C19")

    def __init__(self, design: Design, k: int, d: int, alpha: float, as_r: bool) -> None:
        self.design, self.d, self.alpha = design, d, alpha
        self.total = float(design.squares.sum())
        self.loss_scale = max(alpha * self.total, 1e-9 * design.width * design.least_squares)
        self.order = k if alpha == 0.5 else design.rank
        self.r_ranks_by_size = design.n >= LARGE and design.width > 2
        self.replays_c2 = as_r and self.r_ranks_by_size

    def start(self, labels: Labels, k: int, uniforms: Floats) -> State:
        axes = np.linalg.svd(uniforms.reshape(len(labels), self.d, -1), full_matrices=False)[2]
        sums, sizes = self.design.sums(labels, k)
        return self._state(labels, sums, sizes, axes, _no_departures(len(labels)))

    def step(self, state: State) -> State:
        after = self.best_for(kmeans_step(state.scores, state.centres), state.centres.shape[1])
        return after._replace(departures=state.departures | after.departures)

    def best_for(self, labels: Labels, k: int) -> State:
        """The best axes and centroids for these partitions."""
        sums, sizes = self.design.sums(labels, k)
        between = sums / np.sqrt(sizes)[..., None]
        if self.alpha == 0.5:  # X'X drops out, and k rows are all there is to decompose
            axes = leading_axes(between, self.d, self.design)[2]
            return self._state(labels, sums, sizes, axes, _no_departures(len(labels)))
        return self._state(labels, sums, sizes, *self._eigenvectors(between))

    def goes_on(self, before: State, after: State, rounds: int) -> NDArray[np.bool_]:
        gained = self.gains(before.loss, after.loss)
        if rounds == 1:
            # Random axes stray outside the row space, where their loss is no fair benchmark.
            gained |= after.departures.any(axis=1)
        return gained

    def gains(self, before: Floats, after: Floats | float) -> NDArray[np.bool_]:
        """R's test. Where the loss is all but zero, its rounding error is no gain."""
        return after < before - np.maximum(_RELATIVE_GAIN * after, TIED_LOSS * self.loss_scale)

    def runs_with(self, k: int) -> bool:
        return False

    def principal_axes(self) -> Floats:
        """The axes (1, d, m) at alpha = 1, where the clusters drop out."""
        return self._eigenvectors(np.zeros((1, 1, self.design.width)))[0]

    def with_r_signs(self, axes: Floats, between: Floats) -> Floats:
        """Turn each axis the way R's ``eigen`` does, so that tables and maps look alike."""
        if self.design.width > _WIDEST_WITH_R_SIGNS:
            return axes
        in_r = eigen(self.times_matrix(np.eye(self.design.width), between))[1][: self.d]
        return axes * np.where((axes * in_r).sum(axis=1, keepdims=True) < -0.5, -1, 1)

    def times_matrix(self, axes: Floats, between: Floats) -> Floats:
        """``axes`` times the matrix whose eigenvectors the loadings are."""
        product = (1 - self.alpha) * (axes @ between.T) @ between
        if self.alpha != 0.5:
            product -= (1 - 2 * self.alpha) * self.design.times_gram(axes)
        return product

    def _eigenvectors(self, between: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        """Taken in the row space of X: outside it all scores are zero, which fits nothing (C19)."""
        design, alpha, d, space = self.design, self.alpha, self.d, self.design.row_space
        inside = between @ space.basis
        matrices = (1 - alpha) * inside.mT @ inside - (1 - 2 * alpha) * space.gram
        if design.in_unlike_units:
            each = (eigen_in_own_units(matrix, design) for matrix in matrices)
            values, vectors = map(np.array, zip(*each, strict=True))
        else:
            values, vectors = np.linalg.eigh(matrices)
            values, vectors = values[:, ::-1], vectors.mT[:, ::-1]
        last_kept, departures = values[:, :d][:, -1], _no_departures(len(between))
        if self.replays_c2:
            largest = np.sort(np.argsort(-np.abs(values))[:, :d])
            vectors = np.take_along_axis(vectors, largest[..., None], axis=1)
        elif alpha < 0.5 and self.r_ranks_by_size:
            departures[:, 0] = (d < design.rank) & (-values[:, -1] > last_kept)
        elif alpha < 0.5 and max(d, design.rank) < design.width:
            departures[:, 1] = last_kept < 1e-12 * self.total
        axes = vectors[:, : d + 1] @ space.basis.T
        ties, axes = self._tied(values[:, : axes.shape[1]], axes).any(axis=1), axes[:, :d]
        for start in np.flatnonzero(ties & (not self.replays_c2)):
            every = vectors[start] @ space.basis.T
            axes[start] = with_ties_settled(every, self._tied(values[start], every), d, design)
        if design.rank < d:
            axes = np.array([complete(some, d, design) for some in axes])
        return axes, departures

    def _tied(self, values: Floats, axes: Floats) -> NDArray[np.bool_]:
        """Each axis is judged in its own units, which unscaled columns may set far apart."""
        return tied(values, np.square(np.abs(axes) @ np.sqrt(self.design.squares)))

    def _state(
        self,
        labels: Labels,
        sums: Floats,
        sizes: Floats,
        axes: Floats,
        departures: NDArray[np.bool_],
    ) -> State:
        scores = self.design.project(axes)
        centres = sums @ axes.mT / np.maximum(sizes, 1)[..., None]
        apart = np.einsum("sk,skd,skd->s", sizes, centres, centres)
        # The loss is alpha (total - apart - inside) + (1 - alpha) inside.
        loss = self.alpha * (self.total - apart)
        if self.alpha != 0.5:
            loss += (1 - 2 * self.alpha) * within(scores, labels, centres)
        return State(labels, scores, centres, axes, np.maximum(loss, 0), departures)


def _no_departures(starts: int) -> NDArray[np.bool_]:
    return np.zeros((starts, len(ReducedKMeans.entries)), bool)
