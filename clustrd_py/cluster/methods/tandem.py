"""Tandem analyses: k-means on the scores of a PCA or an MCA, which the partition cannot change.

R ranks the starts by a criterion that is the same for all of them, so its first always wins (C6).
The loss here is the within-cluster sum of squares, and ``criterion`` is the figure that R reports.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from clustrd_py.cluster.engine.axes import eigen_in_own_units
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.kernels import scatter
from clustrd_py.cluster.engine.kmeans import kmeans_step
from clustrd_py.cluster.engine.search import Algorithm, State
from clustrd_py.cluster.methods.mca import MCA
from clustrd_py.rbase.arrays import Floats, Labels

if TYPE_CHECKING:
    from clustrd_py.cluster.methods.reduced import ReducedKMeans


class _Tandem(Algorithm):
    """K-means on fixed scores."""

    def __init__(self, design: Design, scores: Floats, axes: Floats) -> None:
        self.design, self.scores, self.axes = design, scores, axes

    def step(self, state: State) -> State:
        return self._state(kmeans_step(state.scores, state.centres), state.centres.shape[1])

    def _state(self, labels: Labels, k: int) -> State:
        scores = np.repeat(self.scores.mT, len(labels), axis=0).mT
        centres, _, within = scatter(scores, labels, k)
        return State.plain(labels, scores, centres, self.axes.repeat(len(labels), axis=0), within)


class TandemPCA(_Tandem):
    """K-means after a PCA. As for any other alpha, a start first runs k-means on random axes."""

    def __init__(self, reduced: "ReducedKMeans") -> None:
        design, axes = reduced.design, reduced.principal_axes()
        super().__init__(design, design.project(axes), axes)
        self._reduced = reduced
        self.criterion = max(reduced.total - float((self.scores**2).sum()), 0.0)
        if design.needs_jacobi_svd:  # that difference would lose the small columns
            variances = eigen_in_own_units(design.row_space.gram, design)[0]
            self.criterion = max(float(variances[reduced.d :].sum()), 0.0)

    def start(self, labels: Labels, k: int, uniforms: Floats) -> State:
        return self._reduced.start(labels, k, uniforms)

    def goes_on(self, before: State, after: State, rounds: int) -> NDArray[np.bool_]:
        return self._reduced.gains(before.loss, self.criterion) & (rounds == 1)

    def runs_with(self, k: int) -> bool:
        return self._reduced.runs_with(k)


class TandemMCA(_Tandem):
    """K-means after an MCA. A start is one run of k-means."""

    criterion = 1.0

    def __init__(self, design: Design, d: int) -> None:
        mca = MCA.of(design)
        super().__init__(design, mca.scores(d), mca.coordinates[None, :d])

    def start(self, labels: Labels, k: int, uniforms: Floats) -> State:
        return self._state(labels, k)

    def goes_on(self, before: State, after: State, rounds: int) -> NDArray[np.bool_]:
        return np.zeros(len(after.loss), bool)

    def runs_with(self, k: int) -> bool:
        return k >= 2
