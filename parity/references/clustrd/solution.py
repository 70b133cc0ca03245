"""What a method finds, as plain arrays."""

from dataclasses import dataclass, replace

import numpy as np

from parity.references.clustrd.arrays import Floats, Labels


@dataclass(frozen=True)
class Round:
    """Where a start stands. The next k-means runs on ``scores``, from ``centres``."""

    labels: Labels
    scores: Floats
    centres: Floats
    axes: Floats
    loss: float


@dataclass(frozen=True)
class Solution:
    """``met`` has the facts of the search that bear on R's answer, mostly by their entries."""

    labels: Labels
    scores: Floats
    attributes: Floats
    centroids: Floats
    criterion: float
    # X times these places a row, for assigning it to a cluster.
    placing: Floats
    categories: Floats | None = None
    met: frozenset[str] = frozenset()
    # For columns in unlike units, the relative error that R can make in each dimension.
    blur: Floats | None = None

    @property
    def sizes(self) -> Labels:
        return np.bincount(self.labels)

    def largest_first(self) -> "Solution":
        """Clusters of equal size keep their order."""
        order = np.argsort(-self.sizes, kind="stable")
        return replace(self, labels=np.argsort(order)[self.labels], centroids=self.centroids[order])
