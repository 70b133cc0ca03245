"""MCA k-means (Hwang, Dillon and Takane, 2006).

With X the centred indicators over sqrt(q * count), and V the centred memberships over the roots
of the cluster sizes, the scores F are the leading left singular vectors of [a X, (1 - a) V].
The loss is a * sum_j |F - P_j F|^2 + (1 - a) (d - tr F'UY), where P_j averages within the
categories of variable j, and Y holds the centres from the k-means step before F was renewed.

Y outlives F, so the path depends on the signs of the singular vectors. Each round's are made to
agree with those of the round before. R takes LAPACK's, which vary with the machine (C39), and
so does ``as_r``: it applies the same routine to the same cross-product matrix.
"""

from dataclasses import replace

import numpy as np

from clustrd_py.cluster.engine.axes import (
    require_dimensions,
    tied,
    with_first_loading_positive,
    with_ties_settled,
)
from clustrd_py.cluster.engine.design import Design, refuse_large_decomposition, with_gaps_as_levels
from clustrd_py.cluster.engine.kernels import cluster_means, of_own_cluster
from clustrd_py.cluster.engine.kmeans import kmeans_step
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.scoring import LinearScoring, Scoring
from clustrd_py.cluster.engine.search import Algorithm, Search, State
from clustrd_py.cluster.engine.solution import Rule, Solution
from clustrd_py.cluster.engine.starts import Starts
from clustrd_py.cluster.methods.categorical import CategoricalAnalysis
from clustrd_py.cluster.methods.mca import mca_design
from clustrd_py.cluster.methods.tandem import TandemMCA
from clustrd_py.rbase.arrays import Floats, Labels

# Scores of length 1 with a smaller product do not settle each other's sign.
_ORTHOGONAL = 1e-9
_MOST_WRITTEN_OUT = 10**7


def _gram_as_in_r(design: Design) -> Floats:
    """X'X from X written out, where it fits: LAPACK's signs can turn on the last bits."""
    if design.n * design.width > _MOST_WRITTEN_OUT:
        return design.gram
    x = design.dense()
    return x.T @ x


class MCAKMeans(Algorithm):
    """The rounds of MCAk. The state's axes are the category means of F."""

    least_gain, most_rounds = 1e-4, 101
    reads_one_dimension = False

    def __init__(self, design: Design, k: int, d: int, alphak: float, as_r: bool) -> None:
        self.design, self.d, self.alphak, self.as_r = design, d, alphak, as_r
        self.order = design.width + k
        refuse_large_decomposition(self.order)
        _, values, axes = np.linalg.svd(_gram_as_in_r(design) if as_r else design.gram)
        require_dimensions(values, d)
        axes = self._leading(values, axes)
        self.first_scores = design.project((axes / np.sqrt(values[:d, None]))[None])
        # Each start ends by repeating a partition, and the decomposition is most of the work.
        self._known: dict[bytes, tuple[Floats, Floats]] = {}

    def start(self, labels: Labels, k: int, uniforms: Floats) -> State:
        scores = np.repeat(self.first_scores.mT, len(labels), axis=0).mT
        centres = cluster_means(scores, labels, k)[0]
        return State.plain(labels, scores, centres, centres[:, :0], np.full(len(labels), np.inf))

    def step(self, state: State) -> State:
        design, a, k = self.design, self.alphak, state.centres.shape[1]
        # In one dimension R's kmeans cannot read the first centres, so the fallback runs.
        unread = np.isinf(state.loss[0]) and self.d == 1 and not self.reads_one_dimension
        labels = kmeans_step(state.scores, state.centres, lloyd=unread)
        centres = cluster_means(state.scores, labels, k)[0]
        sums, sizes = design.sums(labels, k)
        solved = [self._decompose(*cluster) for cluster in zip(sums, sizes, strict=True)]
        on_x, on_clusters = (np.array(part) for part in zip(*solved, strict=True))

        # F = X on_x' + Uc on_clusters', where Uc holds the centred memberships. The weights
        # on_clusters average zero over the rows, so the plain memberships give the same.
        scores = design.project(on_x)
        scores += of_own_cluster(on_clusters, labels)
        category_sums = (on_x @ design.gram + on_clusters @ sums) / design.weight
        means = category_sums / design.coding.counts

        unexplained = self.d * design.codes.shape[1] - (category_sums * means).sum(axis=(1, 2))
        cluster_sums = sums @ on_x.mT + sizes[..., None] * on_clusters.mT
        if not self.as_r:
            products = np.vecdot(scores.mT, state.scores.mT)
            signs = np.where(products < -_ORTHOGONAL, -1.0, 1.0)[:, None]
            scores *= signs
            means, cluster_sums = means * signs.mT, cluster_sums * signs
        if design.codes.shape[1] == 1:
            # All eigenvalues tie, so F turns freely and old centres mislead. R fails here (C16).
            centres = cluster_sums / sizes[..., None]
        loss = a * unexplained + (1 - a) * (self.d - (cluster_sums * centres).sum(axis=(1, 2)))
        return State.plain(labels, scores, centres, means, loss)

    def runs_with(self, k: int) -> bool:
        return k >= 2

    def _leading(self, values: Floats, axes: Floats) -> Floats:
        if self.as_r:
            return axes[: self.d]
        # A negative first loading is what R usually has.
        return -with_first_loading_positive(with_ties_settled(axes, tied(values), self.d))

    def _decompose(self, sums: Floats, sizes: Floats) -> tuple[Floats, Floats]:
        """The weights that make F from X and from the centred memberships."""
        key = sums.tobytes() + sizes.tobytes()
        if key not in self._known:
            a, d, width, roots = self.alphak, self.d, self.design.width, np.sqrt(sizes)
            products = np.empty((width + len(sizes),) * 2)
            products[:width, :width] = a**2 * self.design.gram
            products[width:, :width] = a * (1 - a) * sums / roots[:, None]
            products[:width, width:] = products[width:, :width].T
            centring = np.eye(len(sizes)) - np.outer(roots, roots) / self.design.n
            products[width:, width:] = (1 - a) ** 2 * centring
            vectors, values, _ = np.linalg.svd(products)
            require_dimensions(values, d)
            weights = self._leading(values, vectors.T) / np.sqrt(values[:d, None])
            self._known[key] = a * weights[:, :width], (1 - a) * weights[:, width:] / roots
        return self._known[key]


class MCAKMeansAnalysis(CategoricalAnalysis):
    """The steps of MCAk. With ``alphak=1`` it is an MCA, and then k-means."""

    r_counts_given_labels = True
    r_follows_signs = True
    old_behaviours = (*CategoricalAnalysis.old_behaviours, "mcak_reads_one_dimension")

    @property
    def tandem(self) -> bool:
        return self.alphak == 1

    def design(self, table: Table) -> Design:
        return mca_design(with_gaps_as_levels(table) if self.gaps_are_categories else table)

    def algorithm(self, design: Design, k: int, d: int) -> Algorithm:
        if self.tandem:
            return TandemMCA(design, d)
        algorithm = MCAKMeans(design, k, d, self.alphak, self.as_r)
        algorithm.reads_one_dimension = self.release.has("mcak_reads_one_dimension")
        return algorithm

    def search(self, design: Design, starts: Starts, ndim: int, n_jobs: int | None) -> Search:
        found = super().search(design, starts, ndim, n_jobs)
        return found.as_tandem(TandemMCA.criterion) if self.tandem else found

    def finish(self, design: Design, end: State) -> Solution:
        """The category scores are the category means, centred within each variable."""
        solution = replace(self.plain_solution(end), assignment_axes=end.axes / design.weight)
        if self.tandem:
            return solution
        parts = design.coding.by_variable(solution.attributes)
        solution = replace(solution, attributes=np.vstack([p - p.mean(axis=0) for p in parts]))
        return solution if self.as_r else self._with_current_centroids(solution)

    def scoring(self, rule: Rule, scores: Floats) -> Scoring:
        """A row's score is drawn towards the mean of its cluster."""
        if self.tandem or len(rule.means) == 1:
            return super().scoring(rule, scores)
        return LinearScoring.of(rule.training_positions, rule.training_labels, scores, rule.means)

    def category_inertia(self, scores: Floats, centroids: Floats, sizes: Floats) -> Floats | float:
        return (scores**2).sum(axis=0) if self.tandem else 1.0

    def possible_differences(self, table: Table, nclus: int, ndim: int) -> set[str]:
        """R may invert rounding error (C38), and its search follows LAPACK's signs (C39)."""
        return set() if nclus == 1 or self.tandem else {"C38", "C39"}

    def _with_current_centroids(self, solution: Solution) -> Solution:
        """R reports the centroids from before the scores were last renewed (C13)."""
        stale = solution.centroids
        means, sizes = cluster_means(solution.scores[None], solution.labels[None], len(stale))
        if np.abs(means[0] - stale).max() <= 1e-10 * np.abs(stale).max():
            return solution
        gain = (1 - self.alphak) * (sizes[0, :, None] * means[0] * (means[0] - stale)).sum()
        return replace(
            solution,
            centroids=means[0],
            criterion=solution.criterion - float(gain),
            differences=frozenset(["C13"]),
        )
