"""Cluster correspondence analysis (van de Velden, Iodice D'Enza and Palumbo, 2017).

X holds the centred indicators over the roots of the category counts. The method maximises the
between-cluster sum of squares of the scores XA, so the loss here is minus that.
"""

import numpy as np
from numpy.typing import NDArray

from clustrd_py.cluster.engine.axes import leading_axes
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.kmeans import kmeans_step
from clustrd_py.cluster.engine.search import State
from clustrd_py.rbase.arrays import Floats, Labels

_LEAST_GAIN = 1e-4
_MOST_ROUNDS = 100


class ClusterCA:
    entries: tuple[str, ...] = ()
    loss_scale = 0.0

    def __init__(self, design: Design, k: int, d: int) -> None:
        self.design, self.d, self.order = design, d, k

    def start(self, labels: Labels, k: int, uniforms: Floats) -> State:
        return self._state(labels, k)

    def step(self, state: State) -> State:
        return self._state(kmeans_step(state.scores, state.centres), state.centres.shape[1])

    def goes_on(self, before: State, after: State, rounds: int) -> NDArray[np.bool_]:
        return (before.loss - after.loss > _LEAST_GAIN) & (rounds < _MOST_ROUNDS)

    def runs_with(self, k: int) -> bool:
        return k >= max(self.d, 2)

    def _state(self, labels: Labels, k: int) -> State:
        sums, sizes = self.design.sums(labels, k)
        _, values, axes = leading_axes(sums / np.sqrt(sizes)[..., None], self.d, self.design)
        centres = sums @ axes.mT / sizes[..., None]
        loss = -(values**2).sum(axis=1)
        return State.plain(labels, self.design.project(axes), centres, axes, loss)
