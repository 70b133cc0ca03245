"""MCA k-means (Hwang, Dillon and Takane, 2006).

With X the centred indicators over sqrt(q * count), and V the centred memberships over the roots
of the cluster sizes, the scores F are the leading left singular vectors of [a X, (1 - a) V].
The loss is a * sum_j |F - P_j F|^2 + (1 - a) (d - tr F'UY), where P_j averages within the
categories of variable j, and Y holds the centres from the k-means step before F was renewed.

Y outlives F, so the path depends on the signs of the singular vectors. Each round's are made to
agree with those of the round before. R takes LAPACK's, which vary with the machine (C39), and
so does ``as_r``: it applies the same routine to the same cross-product matrix.
"""

import numpy as np
from numpy.typing import NDArray

from clustrd_py.cluster.engine.axes import (
    require_dimensions,
    tied,
    with_first_loading_positive,
    with_ties_settled,
)
from clustrd_py.cluster.engine.design import Design, refuse_large_decomposition
from clustrd_py.cluster.engine.kernels import cluster_means
from clustrd_py.cluster.engine.kmeans import kmeans_step
from clustrd_py.cluster.engine.search import State
from clustrd_py.rbase.arrays import Floats, Labels

_LEAST_GAIN = 1e-4
_MOST_ROUNDS = 101
# Scores of length 1 with a smaller product do not settle each other's sign.
_ORTHOGONAL = 1e-9
_MOST_WRITTEN_OUT = 10**7


def _gram_as_in_r(design: Design) -> Floats:
    """From X written out, where it fits: LAPACK's signs can turn on the last bits."""
    if design.n * design.width > _MOST_WRITTEN_OUT:
        return design.gram
    x = design.dense()
    return x.T @ x


class MCAKMeans:
    """The state's axes are the category means of F."""

    entries: tuple[str, ...] = ()
    loss_scale = 0.0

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
        first_round = np.isinf(state.loss[0])
        labels = kmeans_step(state.scores, state.centres, lloyd=first_round and self.d == 1)
        centres = cluster_means(state.scores, labels, k)[0]
        sums, sizes = design.sums(labels, k)
        solved = [self._decompose(*cluster) for cluster in zip(sums, sizes, strict=True)]
        on_x, on_clusters = (np.array(part) for part in zip(*solved, strict=True))

        # F = X on_x' + Uc on_clusters', where Uc holds the centred memberships. The weights
        # on_clusters average zero over the rows, so the plain memberships give the same.
        scores = design.project(on_x)
        scores += np.take_along_axis(on_clusters, labels[:, None], axis=2).mT
        category_sums = (on_x @ design.gram + on_clusters @ sums) / design.weight
        means = category_sums / design.coding.counts

        unexplained = self.d * design.codes.shape[1] - (category_sums * means).sum(axis=(1, 2))
        cluster_sums = sums @ on_x.mT + sizes[..., None] * on_clusters.mT
        if not self.as_r:
            signs = np.where(np.vecdot(scores.mT, state.scores.mT) < -_ORTHOGONAL, -1.0, 1.0)[
                :, None
            ]
            scores *= signs
            means, cluster_sums = means * signs.mT, cluster_sums * signs
        if design.codes.shape[1] == 1:
            # All eigenvalues tie, so F turns freely and old centres mislead. R fails here (C16).
            centres = cluster_sums / sizes[..., None]
        loss = a * unexplained + (1 - a) * (self.d - (cluster_sums * centres).sum(axis=(1, 2)))
        return State.plain(labels, scores, centres, means, loss)

    def goes_on(self, before: State, after: State, rounds: int) -> NDArray[np.bool_]:
        return (before.loss - after.loss > _LEAST_GAIN) & (rounds < _MOST_ROUNDS)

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
