"""Cluster correspondence analysis (van de Velden, Iodice D'Enza and Palumbo, 2017).

X holds the centred indicators over the roots of the category counts. The method maximises the
between-cluster sum of squares of the scores XA, so the loss here is minus that.
"""

from dataclasses import replace

import numpy as np

from clustrd_py.cluster.engine.axes import leading_axes
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.kmeans import kmeans_step
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.search import Algorithm, Search, State
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.engine.starts import Starts
from clustrd_py.cluster.methods.categorical import CategoricalAnalysis
from clustrd_py.rbase.arrays import Floats, Labels


class ClusterCA(Algorithm):
    """Each round is k-means, and then a correspondence analysis of clusters by categories."""

    least_gain, most_rounds = 1e-4, 100

    def __init__(self, design: Design, k: int, d: int) -> None:
        self.design, self.d, self.order = design, d, k

    def start(self, labels: Labels, k: int, uniforms: Floats) -> State:
        return self._state(labels, k)

    def step(self, state: State) -> State:
        return self._state(kmeans_step(state.scores, state.centres), state.centres.shape[1])

    def runs_with(self, k: int) -> bool:
        return k >= max(self.d, 2)

    def _state(self, labels: Labels, k: int) -> State:
        sums, sizes = self.design.sums(labels, k)
        _, values, axes = leading_axes(sums / np.sqrt(sizes)[..., None], self.d, self.design)
        centres = sums @ axes.mT / sizes[..., None]
        loss = -(values**2).sum(axis=1)
        return State.plain(labels, self.design.project(axes), centres, axes, loss)


class ClusterCAAnalysis(CategoricalAnalysis):
    """The steps of clusCA."""

    keeps_unused_levels = True  # as in R, where they lie at the origin
    r_counts_given_labels = True
    old_behaviours = (
        *CategoricalAnalysis.old_behaviours,
        "clusca_standardised",
        "clusca_101_rounds",
    )

    def algorithm(self, design: Design, k: int, d: int) -> Algorithm:
        algorithm = ClusterCA(design, k, d)
        algorithm.least_gain /= self._unit(design)
        if self.release.has("clusca_101_rounds"):
            algorithm.most_rounds = 101
        return algorithm

    def search(self, design: Design, starts: Starts, ndim: int, n_jobs: int | None) -> Search:
        found = super().search(design, starts, ndim, n_jobs)
        return replace(found, losses=found.losses * self._unit(design))

    def finish(self, design: Design, end: State) -> Solution:
        solution = replace(self.plain_solution(end), attributes=(end.axes * design.weight).T)
        if not self.release.has("clusca_standardised"):
            return solution
        unit = self._unit(design)
        return replace(
            solution,
            scores=solution.scores * np.sqrt(unit),
            centroids=solution.centroids * np.sqrt(unit),
            attributes=solution.attributes * np.sqrt(design.codes.size),
            criterion=solution.criterion * unit,
        )

    def _unit(self, design: Design) -> float:
        """What the release multiplies the criterion by."""
        n, q = design.codes.shape
        return n / q if self.release.has("clusca_standardised") else 1.0

    def spread_divisor(self, design: Design) -> int:
        """The number of categories."""
        return design.width

    def category_inertia(self, scores: Floats, centroids: Floats, sizes: Floats) -> Floats:
        return sizes @ centroids**2

    def possible_differences(self, table: Table, nclus: int, ndim: int) -> set[str]:
        """With as many dimensions as clusters, R leaves the last one to rounding error."""
        return {"C40"} if 1 < nclus == ndim else set()

    def recoding_in_r(self, table: Table, *, one_nclus: bool) -> str | None:
        """For one number of clusters, R hands this method the factors as they are."""
        return None if one_nclus else super().recoding_in_r(table, one_nclus=one_nclus)
