"""Multiple correspondence analysis as ``ca::mjca`` reports it."""

from dataclasses import dataclass

import numpy as np

from clustrd_py.cluster.engine.axes import eigen, require_dimensions, tied, with_ties_settled
from clustrd_py.cluster.engine.design import Design
from clustrd_py.rbase.arrays import Floats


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
        axes = with_ties_settled(axes, tied(values) & (np.abs(values[1:]) > 1e-12), len(axes))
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
