"""Multiple correspondence analysis as ``ca::mjca`` reports it, and k-means on its scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clustrd_py.cluster.axes import eigen, require_dimensions
from clustrd_py.cluster.design import Design
from clustrd_py.cluster.kernels import cluster_means
from clustrd_py.cluster.kmeans import kmeans_step
from clustrd_py.cluster.search import State
from clustrd_py.rbase.arrays import Floats, Labels


@dataclass(frozen=True)
class MCA:
    """Standard coordinates of the categories, one row for each dimension, by falling inertia."""

    design: Design
    inertias: Floats
    coordinates: Floats

    @classmethod
    def of(cls, design: Design) -> "MCA":
        burt, q = design.cross_products, design.codes.shape[1]
        roots = np.sqrt(burt.sum(axis=0) / burt.sum())
        expected = np.outer(roots, roots)
        # R leaves out the diagonal. That only shifts the eigenvalues, unless there are gaps.
        gaps = design.coding.counts.sum() < design.n * q
        if gaps:
            burt = burt - np.diag(design.coding.counts)
        values, axes = eigen(burt / burt.sum() / expected - expected)
        return cls(design, (1 + (q - 1) * values) / q if gaps else values, axes / roots)

    @property
    def above_average(self) -> int:
        """How many dimensions R reports: those with an inertia clearly above 1/q."""
        q = self.design.codes.shape[1]
        return max(1, int(np.count_nonzero(q * self.inertias - 1 > 1e-8 * max(q - 1, 1))))

    def scores(self, d: int) -> Floats:
        """Principal coordinates (1, n, d): each row lies at the mean of its categories."""
        require_dimensions(self.inertias, d)
        weights = self.coordinates[None, :d] / self.design.codes.shape[1]
        return self.design.combine(weights, np.zeros((1, d)))


class TandemMCA:
    """One k-means run on the scores. R gives its criterion as 1."""

    entries: tuple[str, ...] = ()
    loss_scale = 0.0
    order = 0

    def __init__(self, design: Design, d: int) -> None:
        mca = MCA.of(design)
        self.design, self.scores, self.axes = design, mca.scores(d), mca.coordinates[None, :d]

    def start(self, labels: Labels, k: int, uniforms: Floats) -> State:
        return self._state(labels, k)

    def step(self, state: State) -> State:
        return self._state(kmeans_step(state.scores, state.centres), state.centres.shape[1])

    def goes_on(self, before: State, after: State, rounds: int) -> NDArray[np.bool_]:
        return np.zeros(1, bool)

    def runs_with(self, k: int) -> bool:
        return k >= 2

    def _state(self, labels: Labels, k: int) -> State:
        centres = cluster_means(self.scores, labels, k)[0]
        return State.plain(labels, self.scores, centres, self.axes, np.ones(1))
