"""Iterative factorial clustering of binary variables (Iodice D'Enza and Palumbo, 2013).

Each round is a non-symmetric correspondence analysis of the table of clusters by categories.
With T that table as shares, and r and c its margins,

    sqrt(q) (T - rc') diag(c)^(-1/2) = L S V'.

A row's score is the sum of its categories' rows of diag(c)^(-1/2) V, times the size of its
present cluster. K-means on the scores then starts from LS.
"""

import numpy as np
from numpy.typing import NDArray

from clustrd_py.cluster.engine.axes import leading_axes
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.kernels import scatter
from clustrd_py.cluster.engine.kmeans import kmeans_step
from clustrd_py.cluster.engine.search import State
from clustrd_py.rbase.arrays import Floats, Labels

_LEAST_GAIN = 1e-8
_MOST_ROUNDS = 101


class IFCB:
    """The state's axes are the category scores, q^(-1/4) diag(c)^(-1/2) V S."""

    entries: tuple[str, ...] = ()
    loss_scale = 0.0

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
        scores *= np.take_along_axis(sizes, state.labels, axis=1)[..., None]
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

    def goes_on(self, before: State, after: State, rounds: int) -> NDArray[np.bool_]:
        return (before.loss - after.loss > _LEAST_GAIN) & (rounds < _MOST_ROUNDS)

    def runs_with(self, k: int) -> bool:
        return False
