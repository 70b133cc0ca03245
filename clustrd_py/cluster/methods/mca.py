"""Multiple correspondence analysis as ``ca::mjca`` reports it."""

from dataclasses import dataclass

import numpy as np

from clustrd_py.cluster.engine.axes import decompose, require_dimensions
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.rbase.arrays import Floats


def mca_design(table: Table) -> Design:
    """The centred indicators of q variables, over the roots of q times the category counts."""
    q = len(table.factors)
    return Design.of(table, lambda counts, _: 1 / np.sqrt(q * counts))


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
        values, axes = decompose(burt / burt.sum() / expected - expected, len(burt))
        return cls(design, (1 + (q - 1) * values) / q if gaps else values, axes / roots)

    @property
    def above_average(self) -> int:
        """How many dimensions R reports: those with an inertia clearly above 1/q."""
        q = self.design.codes.shape[1]
        return max(1, int(np.count_nonzero(q * self.inertias - 1 > 1e-8 * max(q - 1, 1))))

    def scores(self, d: int) -> Floats:
        """The principal coordinates (1, n, d) of the rows."""
        require_dimensions(self.inertias, d)
        return row_scores(self.design, self.coordinates[:d])


def row_scores(design: Design, coordinates: Floats) -> Floats:
    """Scores (1, n, d) that put each row at the mean of its categories' (d, m) coordinates."""
    weights = coordinates[None] / design.codes.shape[1]
    return design.combine(weights, np.zeros((1, len(coordinates))))
