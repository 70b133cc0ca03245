"""What a method finds, as plain arrays."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from parity.references.clustrd.arrays import Floats, Labels


class Event(StrEnum):
    """Something in a search that is no defect in itself, but at which R can fail."""

    START_LACKS_CLUSTER = "a random start has too few clusters for R to go on"
    EMPTY_CLUSTER = "k-means left a cluster with no rows"
    ROW_PASSED_OVER = "the row that was to refill an empty cluster was alone in its own"
    NO_SPREAD = "the clusters do not differ at all on some dimension"


@dataclass(frozen=True)
class Round:
    """Where a start stands. The next k-means runs on ``scores``, from ``centres``."""

    labels: Labels
    scores: Floats
    centres: Floats
    axes: Floats
    loss: float


@dataclass(frozen=True)
class DenseSolution:
    """A partition, and the coordinates that go with it."""

    labels: Labels
    """Each row's cluster, from 0."""
    scores: Floats
    """The coordinates of the rows."""
    attributes: Floats
    """The coordinates of the columns of X."""
    centroids: Floats
    """The coordinates of the clusters."""
    criterion: float
    """The value that the method reports."""
    projection: Floats
    """X times this gives the coordinates by which a row is assigned to a cluster."""
    categories: Floats | None = None
    """For mixed data, the coordinates of the categories."""
    events: frozenset[str] = frozenset()
    """What happened in the search that bears on R's answer: an ``Event``, or a difference's id."""
    axis_errors: Floats | None = None
    """For columns in unlike units, the relative error that R can make in each dimension."""

    @property
    def sizes(self) -> Labels:
        return np.bincount(self.labels)

    def largest_first(self) -> "DenseSolution":
        """The same solution with its clusters numbered by size. Equal ones keep their order."""
        order = np.argsort(-self.sizes, kind="stable")
        return replace(self, labels=np.argsort(order)[self.labels], centroids=self.centroids[order])

    def stretched(self, gamma: float) -> "DenseSolution":
        """With the rows and clusters spread out by ``gamma``, and the attributes drawn in."""
        scores, centroids = self.scores * gamma, self.centroids * gamma
        return replace(self, scores=scores, centroids=centroids, attributes=self.attributes / gamma)
