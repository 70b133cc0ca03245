"""Iterative factorial clustering of binary variables (Iodice D'Enza and Palumbo, 2013).

Each round is a non-symmetric correspondence analysis of the table of clusters by categories.
With T that table as shares, and r and c its margins,

    sqrt(q) (T - rc') diag(c)^(-1/2) = L S V'.

A row's score is the sum of its categories' rows of diag(c)^(-1/2) V, times the size of its
present cluster. K-means on the scores then starts from LS.
"""

from dataclasses import replace

import numpy as np

from clustrd_py.cluster.engine.axes import leading_axes
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.kernels import of_own_cluster, scatter
from clustrd_py.cluster.engine.kmeans import kmeans_step
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.scoring import Scoring, SizeScoring
from clustrd_py.cluster.engine.search import Algorithm, State
from clustrd_py.cluster.engine.solution import Rule, Solution
from clustrd_py.cluster.methods.categorical import CategoricalAnalysis
from clustrd_py.rbase.arrays import Floats, Labels


class IFCB(Algorithm):
    """The rounds of iFCB. The state's axes are the category scores, q^(-1/4) diag(c)^(-1/2) V S."""

    least_gain, most_rounds = 1e-8, 101

    def __init__(self, design: Design, k: int, d: int) -> None:
        self.design, self.d, self.order = design, d, k
        self.q = design.codes.shape[1]
        self.total = design.coding.counts.sum()
        self.margin = design.coding.counts / self.total

    def start(self, labels: Labels, k: int, uniforms: Floats) -> State:
        nothing = np.zeros((len(labels), k, 0))
        return State.plain(labels, nothing, nothing, nothing, np.full(len(labels), np.inf))

    def step(self, state: State) -> State:
        design, d, q, margin = self.design, self.d, self.q, self.margin
        n, k = design.n, state.centres.shape[1]
        counts, sizes = design.tabulate(state.labels, k)
        shares = counts / self.total
        residuals = (shares - shares.sum(axis=2, keepdims=True) * margin) * np.sqrt(q / margin)
        left, values, right = leading_axes(residuals, d, design)
        principal = right * values[..., None] / q**0.25

        scores = design.combine(right / np.sqrt(margin) / (n * q**0.75), np.zeros(values.shape))
        scores *= of_own_cluster(sizes[:, None], state.labels)
        labels = kmeans_step(scores, left * values[:, None])
        centres, sizes, within = scatter(scores, labels, k)

        # The loss is |Uc - H L'|^2 + |scores - Uc centres|^2, with Uc the centred memberships.
        # H is (Z - q c'/n) principal': R's centring of the indicators Z, which is not a full one.
        h = design.combine(principal, -principal @ margin * (q / n))
        h_means, _, h_within = scatter(h, labels, k)
        h_sums = h_means * sizes[..., None]
        h_centred = h_sums - sizes[..., None] * h_sums.sum(axis=1, keepdims=True) / n
        prediction = n - (sizes**2).sum(axis=1) / n + h_within
        prediction += (h_sums * h_means - 2 * h_centred * left).sum(axis=(1, 2))
        overall = (centres * sizes[..., None]).sum(axis=1)
        loss = prediction + within + (overall**2).sum(axis=1) / n
        return State.plain(labels, scores, centres, principal / np.sqrt(margin), loss)


class IFCBAnalysis(CategoricalAnalysis):
    """The steps of iFCB."""

    def algorithm(self, design: Design, k: int, d: int) -> Algorithm:
        return IFCB(design, k, d)

    def finish(self, design: Design, end: State) -> Solution:
        # Equal lengths undo the singular values, which the scores do not carry.
        axes = end.axes / design.weight
        lengths = np.linalg.norm(axes, axis=1)
        unit = axes / np.where(lengths > 0, lengths, 1)[:, None]
        return replace(self.plain_solution(end), assignment_axes=unit)

    def scoring(self, rule: Rule, scores: Floats) -> Scoring:
        if len(rule.means) == 1:
            return super().scoring(rule, scores)
        return SizeScoring.of(rule.training_positions, rule.training_labels, scores)

    def possible_differences(self, table: Table, nclus: int, ndim: int) -> set[str]:
        """With as many dimensions as clusters, R leaves the last one to rounding error."""
        return {"C40"} if 1 < nclus == ndim else set()
