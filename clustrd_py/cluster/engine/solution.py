"""A finished fit as plain arrays, and the rule that assigns new rows to its clusters."""

from dataclasses import dataclass, field, replace

import numpy as np

from clustrd_py.cluster.engine.design import Coding, Design
from clustrd_py.cluster.engine.kernels import cluster_means, nearest
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.rbase.arrays import Floats, Labels


@dataclass(frozen=True)
class Solution:
    """A partition, and the coordinates of its rows, clusters and columns."""

    labels: Labels  # (n,), from 0
    scores: Floats  # (n, d)
    centroids: Floats  # (k, d)
    attributes: Floats  # (m, d)
    criterion: float
    # The axes (d, m) on which rows are assigned to clusters.
    assignment_axes: Floats
    # The criterion that each start reached.
    criteria: Floats = field(default_factory=lambda: np.empty(0))
    # The differences from R that changed this solution.
    differences: frozenset[str] = frozenset()
    # Mixed data only: where the categories lie among the scores.
    categories: Floats | None = None

    @classmethod
    def unclustered(cls, scores: Floats, attributes: Floats, axes: Floats) -> "Solution":
        """One cluster at the origin, with the criterion of 1 that R gives a plain reduction."""
        n, d = scores.shape
        labels = np.zeros(n, np.uint32)
        return cls(labels, scores, np.zeros((1, d)), attributes, 1.0, axes, np.ones(1))

    def rotated(self, rotation: Floats) -> "Solution":
        """All coordinates times a (d, d) matrix. Rows are still assigned as before."""
        return replace(
            self,
            scores=self.scores @ rotation,
            centroids=self.centroids @ rotation,
            attributes=self.attributes @ rotation,
        )

    def by_falling_size(self) -> "Solution":
        """Number the clusters as R does. Those of equal size keep their order."""
        order = np.argsort(-np.bincount(self.labels), kind="stable")
        new_label = np.argsort(order).astype(np.uint32)
        return replace(self, labels=new_label[self.labels], centroids=self.centroids[order])


@dataclass(frozen=True)
class Rule:
    """A row joins the cluster whose mean is nearest on ``axes``.

    A search may stop with a few rows outside their nearest cluster. Those are kept as
    exceptions, so that a row of the training data always gets its own cluster.
    """

    coding: Coding
    axes: Floats
    means: Floats
    exception_positions: Floats
    exceptions: dict[bytes, int]
    training_positions: Floats
    training_labels: Labels  # as predicted, so that equal rows have one

    @classmethod
    def of(cls, design: Design, axes: Floats, labels: Labels) -> "Rule":
        positions = design.project(axes[None])
        means = cluster_means(positions, labels[None], int(labels.max()) + 1)[0][0]
        closest = nearest(positions[0], means)
        misplaced = np.flatnonzero(closest != labels)
        exceptions = {_key(design, row): int(labels[row]) for row in misplaced.tolist()}
        rule = cls(
            design.coding, axes, means, positions[0, misplaced], exceptions, positions[0], closest
        )
        rule._make_exceptions(closest, design, positions[0])
        return rule

    def assign(self, table: Table, *, unseen_as_gap: bool = False) -> Labels:
        """Each row's cluster."""
        return self.place(table, unseen_as_gap=unseen_as_gap)[1]

    def place(self, table: Table, *, unseen_as_gap: bool = False) -> tuple[Floats, Labels]:
        """Each row's position on the axes, and its cluster."""
        design = self.coding.apply(table, unseen_as_gap=unseen_as_gap)
        positions = design.project(self.axes[None])[0]
        labels = nearest(positions, self.means)
        self._make_exceptions(labels, design, positions)
        return positions, labels

    def _make_exceptions(self, labels: Labels, design: Design, positions: Floats) -> None:
        if self.exceptions:
            for row in np.flatnonzero(
                np.isin(positions[:, 0], self.exception_positions[:, 0])
            ).tolist():
                labels[row] = self.exceptions.get(_key(design, row), labels[row])


def any_coincide(centroids: Floats) -> bool:
    """Whether two centroids are the same but for rounding. Those would be neighbours in a sort."""
    spread = np.ptp(centroids, axis=0).max()
    order = np.argsort(centroids @ np.sqrt(np.arange(2, centroids.shape[1] + 2)))
    return bool((np.abs(np.diff(centroids[order], axis=0)).max(axis=1) <= 1e-9 * spread).any())


def _key(design: Design, row: int) -> bytes:
    """Different rows can share a position, so the row itself is the key. -0.0 counts as 0.0."""
    return bytes((design.numbers[row] + 0.0).tobytes() + design.codes[row].tobytes())
