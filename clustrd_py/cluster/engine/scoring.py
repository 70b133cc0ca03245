"""From a row's position on the axes that assign it, to its scores on the axes of ``obscoord``.

Both rules are solved from the training rows, so they carry any rotation and rescaling of a fit.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from clustrd_py.rbase.arrays import Floats, Labels


class Scoring(Protocol):
    """A rule that scores new rows as a fit scored its own."""

    def scores(self, positions: Floats, labels: Labels) -> Floats: ...


@dataclass(frozen=True)
class LinearScoring:
    """Scores are linear in the position and, for MCAk, in the ``means`` of the row's cluster."""

    means: Floats  # (k, d), or (k, 0) where the cluster plays no part
    weights: Floats

    @classmethod
    def of(
        cls, positions: Floats, labels: Labels, scores: Floats, means: Floats
    ) -> "LinearScoring":
        terms = _terms(positions, means[labels])
        lengths = np.linalg.norm(terms, axis=0)
        lengths[lengths == 0] = 1
        return cls(means, np.linalg.lstsq(terms / lengths, scores)[0] / lengths[:, None])

    def scores(self, positions: Floats, labels: Labels) -> Floats:
        return _terms(positions, self.means[labels]) @ self.weights


@dataclass(frozen=True)
class SizeScoring:
    """iFCB's scores are positions times the size that the row's cluster had a round earlier.

    A new row had no cluster then, so it takes the factor of the nearest training row in its own.
    """

    positions: Floats
    labels: Labels
    factors: Floats

    @classmethod
    def of(cls, positions: Floats, labels: Labels, scores: Floats) -> "SizeScoring":
        squares = np.vecdot(positions, positions)
        rows = np.unique(positions, axis=0, return_index=True)[1]
        rows = rows[squares[rows] > 0]
        factors = np.vecdot(scores[rows], positions[rows]) / squares[rows]
        return cls(positions[rows], labels[rows], factors)

    def scores(self, positions: Floats, labels: Labels) -> Floats:
        from scipy.spatial import KDTree

        factors = np.zeros(len(positions))
        for label in np.intersect1d(labels, self.labels):
            known, asked = self.labels == label, labels == label
            nearest = KDTree(self.positions[known]).query(positions[asked])[1]
            factors[asked] = self.factors[known][nearest]
        return positions * factors[:, None]


def _terms(positions: Floats, means: Floats) -> Floats:
    return np.column_stack([positions, means, np.ones(len(positions))])
