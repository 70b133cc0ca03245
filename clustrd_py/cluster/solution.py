"""A finished fit as plain arrays, and the rule that assigns new rows to its clusters."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from clustrd_py.cluster.design import Coding, Design
from clustrd_py.cluster.kernels import cluster_means, nearest
from clustrd_py.cluster.table import Table
from clustrd_py.rbase.arrays import Floats, Labels


@dataclass(frozen=True)
class Solution:
    labels: Labels  # (n,), from 0
    scores: Floats  # (n, d)
    centroids: Floats  # (k, d)
    attributes: Floats  # (m, d)
    criterion: float
    # The criterion that each start reached.
    criteria: Floats
    # The axes (d, m) on which rows are assigned to clusters.
    assignment_axes: Floats
    entries: frozenset[str]
    # Mixed data only: where the categories lie among the scores.
    categories: Floats | None = None

    def by_falling_size(self) -> "Solution":
        """Number the clusters as R does. Those of equal size keep their order."""
        order = np.argsort(-np.bincount(self.labels), kind="stable")
        new_label = np.argsort(order).astype(np.uint32)
        return replace(self, labels=new_label[self.labels], centroids=self.centroids[order])


@dataclass(frozen=True)
class Rule:
    """A row joins the cluster whose mean is nearest on ``axes``.

    A search may stop with a few rows outside their nearest cluster. Those are kept as
    exceptions, by position, so that a row of the training data always gets its own cluster.
    """

    coding: Coding
    axes: Floats
    means: Floats
    odd_positions: Floats
    odd_labels: Labels
    training_positions: Floats

    @classmethod
    def of(cls, design: Design, axes: Floats, labels: Labels) -> "Rule":
        positions = design.project(axes[None])
        means = cluster_means(positions, labels[None], int(labels.max()) + 1)[0][0]
        odd = nearest(positions[0], means) != labels
        return cls(design.coding, axes, means, positions[0, odd], labels[odd], positions[0])

    def assign(self, table: Table, *, unseen_as_gap: bool = False) -> Labels:
        return self.labels_at(self.positions(table, unseen_as_gap=unseen_as_gap))

    def positions(self, table: Table, *, unseen_as_gap: bool = False) -> Floats:
        return self.coding.apply(table, unseen_as_gap=unseen_as_gap).project(self.axes[None])[0]

    def labels_at(self, positions: Floats) -> Labels:
        labels = nearest(positions, self.means)
        if len(self.odd_labels):
            label_at = dict(zip(_keys(self.odd_positions), self.odd_labels, strict=True))
            rows = np.flatnonzero(np.isin(positions[:, 0], self.odd_positions[:, 0]))
            for row, key in zip(rows, _keys(positions[rows]), strict=True):
                labels[row] = label_at.get(key, labels[row])
        return labels


def any_coincide(centroids: Floats) -> bool:
    """Whether two centroids are the same but for rounding. Those would be neighbours in a sort."""
    spread = np.ptp(centroids, axis=0).max()
    order = np.argsort(centroids @ np.sqrt(np.arange(2, centroids.shape[1] + 2)))
    return bool((np.abs(np.diff(centroids[order], axis=0)).max(axis=1) <= 1e-9 * spread).any())


def _keys(positions: NDArray[np.float64]) -> list[tuple[float, ...]]:
    return list(map(tuple, positions.tolist()))
