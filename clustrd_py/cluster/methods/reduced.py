"""Reduced and factorial k-means, and all between and beyond (Markos and others, 2019).

For orthonormal loadings A, memberships U and centroids Y, they minimise

    alpha |X - XAA'|^2 + (1 - alpha) |XA - UY|^2.

Given the partition, A holds the leading eigenvectors of (1 - alpha) B - (1 - 2 alpha) X'X.
Here B = C'C, where C has the cluster sums of X over the roots of the cluster sizes.
"""

from dataclasses import dataclass, replace
from functools import partial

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
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.search import TIED_LOSS, Algorithm, Search, State, refine, search
from clustrd_py.cluster.engine.solution import Solution, any_coincide
from clustrd_py.cluster.engine.starts import Starts
from clustrd_py.cluster.methods.metric import LARGE, MetricAnalysis
from clustrd_py.cluster.methods.tandem import TandemPCA
from clustrd_py.errors import warn
from clustrd_py.parallel import interruptible
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.releases.clustrd import CLUSTRD
from clustrd_py.releases.history import Release

_RELATIVE_GAIN = 1e-6
# Wider data keep whichever signs they have, as R's would cost more than the fit.
_WIDEST_WITH_R_SIGNS = 200


class ReducedKMeans(Algorithm):
    """Each round is k-means on the scores, and then the best loadings for its partition."""

    # R ranks the eigenvalues by size (C2), or takes directions in which all scores are zero (C19).
    differences = ("C2", "C19")

    def __init__(
        self,
        design: Design,
        k: int,
        d: int,
        alpha: float,
        as_r: bool,
        release: Release = CLUSTRD.current,
    ) -> None:
        self.design, self.d, self.alpha = design, d, alpha
        self.total = float(design.squares.sum())
        self.loss_scale = max(alpha * self.total, 1e-9 * design.width * design.least_sum_of_squares)
        self.order = k if alpha == 0.5 else design.rank
        self.from_labels = release.has("loadings_from_labels")
        large = design.n >= LARGE and not release.has("one_eigensolver")
        self.r_ranks_by_size = large and design.width > 2
        self.ranks_by_size = as_r and self.r_ranks_by_size

    def start(self, labels: Labels, k: int, uniforms: Floats) -> State:
        if self.from_labels:
            return self.best_for(labels, k)
        axes = np.linalg.svd(uniforms.reshape(len(labels), self.d, -1), full_matrices=False)[2]
        sums, sizes = self.design.sums(labels, k)
        return self._state(labels, sums, sizes, axes, _as_in_r(len(labels)))

    def step(self, state: State) -> State:
        after = self.best_for(kmeans_step(state.scores, state.centres), state.centres.shape[1])
        return after._replace(differs=state.differs | after.differs)

    def best_for(self, labels: Labels, k: int) -> State:
        """The best axes and centroids for these partitions."""
        sums, sizes = self.design.sums(labels, k)
        between = sums / np.sqrt(sizes)[..., None]
        if self.alpha == 0.5:  # X'X drops out, and k rows are all there is to decompose
            axes = leading_axes(between, self.d, self.design)[2]
            return self._state(labels, sums, sizes, axes, _as_in_r(len(labels)))
        return self._state(labels, sums, sizes, *self._eigenvectors(between))

    def goes_on(self, before: State, after: State, rounds: int) -> NDArray[np.bool_]:
        gained = self.gains(before.loss, after.loss)
        if rounds == 1 and not self.from_labels:
            # Random axes stray outside the row space, where their loss is no fair benchmark.
            gained |= after.differs.any(axis=1)
        return gained

    def runs_with(self, k: int) -> bool:
        return k >= 2

    def gains(self, before: Floats, after: Floats | float) -> NDArray[np.bool_]:
        """R's test for another round. The rounding error of a loss near zero is no gain."""
        return after < before - np.maximum(_RELATIVE_GAIN * after, TIED_LOSS * self.loss_scale)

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
        """The best axes in the row space of X. Outside it all scores are zero (C19)."""
        design, alpha, d, space = self.design, self.alpha, self.d, self.design.row_space
        inside = between @ space.basis
        matrices = (1 - alpha) * inside.mT @ inside - (1 - 2 * alpha) * space.gram
        if design.needs_jacobi_svd:
            each = (eigen_in_own_units(matrix, design) for matrix in matrices)
            values, vectors = map(np.array, zip(*each, strict=True))
        else:
            values, vectors = np.linalg.eigh(matrices)
            values, vectors = values[:, ::-1], vectors.mT[:, ::-1]
        last_kept, differs = values[:, :d][:, -1], _as_in_r(len(between))
        if self.ranks_by_size:
            largest = np.sort(np.argsort(-np.abs(values))[:, :d])
            vectors = np.take_along_axis(vectors, largest[..., None], axis=1)
        elif alpha < 0.5 and self.r_ranks_by_size:
            differs[:, 0] = (d < design.rank) & (-values[:, -1] > last_kept)
        elif alpha < 0.5 and max(d, design.rank) < design.width:
            differs[:, 1] = last_kept < 1e-12 * self.total
        axes = vectors[:, : d + 1] @ space.basis.T
        ties, axes = self._tied(values[:, : axes.shape[1]], axes).any(axis=1), axes[:, :d]
        for start in np.flatnonzero(ties & (not self.ranks_by_size)):
            every = vectors[start] @ space.basis.T
            axes[start] = with_ties_settled(every, self._tied(values[start], every), d, design)
        if design.rank < d:
            axes = np.array([complete(some, d, design) for some in axes])
        return axes, differs

    def _tied(self, values: Floats, axes: Floats) -> NDArray[np.bool_]:
        """Each axis is judged in its own units, which unscaled columns may set far apart."""
        return tied(values, np.square(np.abs(axes) @ np.sqrt(self.design.squares)))

    def _state(
        self,
        labels: Labels,
        sums: Floats,
        sizes: Floats,
        axes: Floats,
        differs: NDArray[np.bool_],
    ) -> State:
        scores = self.design.project(axes)
        centres = sums @ axes.mT / np.maximum(sizes, 1)[..., None]
        apart = np.einsum("sk,skd,skd->s", sizes, centres, centres)
        # The loss is alpha (total - apart - inside) + (1 - alpha) inside.
        loss = self.alpha * (self.total - apart)
        if self.alpha != 0.5:
            loss += (1 - 2 * self.alpha) * within(scores, labels, centres)
        return State(labels, scores, centres, axes, np.maximum(loss, 0), differs)


def _as_in_r(starts: int) -> NDArray[np.bool_]:
    """The ``differs`` of starts to which no difference from R applies."""
    return np.zeros((starts, len(ReducedKMeans.differences)), bool)


@dataclass(frozen=True, kw_only=True)
class ReducedAnalysis(MetricAnalysis):
    """The steps of RKM and FKM, for numeric and for mixed data. They differ only in ``alpha``."""

    alpha: float

    old_behaviours = (
        *MetricAnalysis.old_behaviours,
        "loadings_from_labels",
        "one_eigensolver",
        "mixed_two_eigensolvers",
    )

    @property
    def tandem(self) -> bool:
        return self.alpha == 1

    def search(self, design: Design, starts: Starts, ndim: int, n_jobs: int | None) -> Search:
        k = starts.k
        algorithm = ReducedKMeans(design, k, ndim, self.alpha, self.as_r, self.release)
        count = 1 if self.tandem and self.as_r else self.nstart  # R's first start wins (C6)
        loses = algorithm.from_labels
        run = partial(search, count=count, loses_clusters=loses, as_r=loses, n_jobs=n_jobs)
        if self.tandem:
            tandem = TandemPCA(algorithm)
            return run(tandem, starts).as_tandem(tandem.criterion)
        if self._least_loss_is_trivial(design, k, ndim) and not algorithm.ranks_by_size:
            reduced = run(ReducedKMeans(design, k, ndim, 0.5, self.as_r, self.release), starts).best
            return _refined_from(reduced, algorithm)
        return run(algorithm, starts)

    def finish(self, design: Design, end: State) -> Solution:
        """The axes get R's signs, and are then rotated."""
        k, d = end.centres.shape
        algorithm = ReducedKMeans(design, k, d, self.alpha, self.as_r)
        between = design.between(end.labels[None], k)[0]
        axes = algorithm.with_r_signs(end.axes, between)
        signs = np.diag(np.sign((axes * end.axes).sum(axis=1)))
        solution = self.plain_solution(end).rotated(signs @ self.rotation_of(axes.T))
        categories = None
        if design.codes.size and not self.release.has("mixed_one_table"):
            categories = _category_scores(algorithm, solution.attributes, between)
        return replace(solution, assignment_axes=axes, categories=categories)

    def possible_differences(self, table: Table, nclus: int, ndim: int) -> set[str]:
        differences = super().possible_differences(table, nclus, ndim)
        uses_eigen = len(table.rows) < LARGE or len(table.kinds) <= 2
        uses_eigen |= self.release.has("one_eigensolver")
        if nclus > 1 and self.alpha < 0.5 and uses_eigen:
            differences.add("C3")  # rounding can make R's eigen() pick the worst subspace
        if self.alpha == 0.5 and 1 < nclus <= ndim - (not self.center):
            differences.add("C40")  # R leaves the last dimension to rounding error
        return differences

    def check_size(
        self, table: Table, design: Design, nclus: int, ndim: int, names: tuple[str, str]
    ) -> None:
        super().check_size(table, design, nclus, ndim, names)
        if self.mixed and nclus > 1:
            self._check_release(design)
        if self.alpha == 0 and nclus > 1 and _any_partition_fits(design, nclus, ndim):
            warn(
                f"{design.n} rows in {design.rank} dimensions leave factorial k-means nothing to "
                "choose: every partition has a loss of zero. The partition is that of RKM."
            )

    def _check_release(self, design: Design) -> None:
        if self.release.has("mixed_two_eigensolvers") and design.n >= LARGE and self.alpha < 0.5:
            raise self.not_replayed(f"mixed data of {LARGE} rows or more with alpha below 0.5")
        rotated = self.rotation != "none" and design.codes.size
        if self.release.has("mixed_rotates_numbers") and rotated:
            raise self.not_replayed("a rotation of mixed data, whose scores leave out the factors")

    def _least_loss_is_trivial(self, design: Design, k: int, d: int) -> bool:
        """FKM asks only for tight clusters, which the levels of any one factor are, exactly.

        The best of many starts would find such a factor, related to the rest or not. R clusters
        rounding error here (C19), so FKM starts from the best partition of RKM instead.
        """
        if self.alpha > 0 or not max(d, design.rank) < design.width:
            return False
        return design.codes.size > 0 or _any_partition_fits(design, k, d)


def _refined_from(reduced: State, algorithm: ReducedKMeans) -> Search:
    """FKM from the best start of RKM."""
    first = algorithm.best_for(reduced.labels[None], len(reduced.centres))
    best, assignment_axes = refine(algorithm, first), None
    if any_coincide(first.centres[0]) or any_coincide(best.centres):
        # Only rounding error would tell those clusters apart, so RKM's stand.
        best, assignment_axes = first.take(0), reduced.axes
    differences = frozenset(["C2" if algorithm.r_ranks_by_size else "C19"])
    return Search(best, np.array([best.loss]), differences, assignment_axes=assignment_axes)


def _any_partition_fits(design: Design, k: int, d: int) -> bool:
    """Whether the rows are so few that FKM has a loss of zero for every partition."""
    if not 0 < design.n - k <= design.width - d:
        return False
    return design.n - k <= interruptible(lambda: design.rank, design.work_to_decompose) - d


def _category_scores(algorithm: ReducedKMeans, loadings: Floats, between: Floats) -> Floats:
    """R's eigenvalue * loading / (alpha n sqrt(share)), in a form that survives a rotation.

    For RKM that is the mean centroid of a category's rows, and at alpha = 1 their mean score.
    At alpha = 0 it is infinite, so there too we give the mean score.
    """
    design, alpha = algorithm.design, algorithm.alpha
    if alpha > 0:
        stretched = algorithm.times_matrix(loadings.T, between) / alpha
    else:
        stretched = design.times_gram(loadings.T)
    return (stretched * design.weight / design.n).T[design.numbers.shape[1] :]
