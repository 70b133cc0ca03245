"""The one weighted decomposition behind PCA, CA, MCA and FAMD."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from clustrd_py.blas import one_thread
from clustrd_py.cluster.engine.axes import decompose, tied, with_first_loading_positive
from clustrd_py.cluster.engine.design import MAX_GRAM_WIDTH, Design
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.errors import DataError
from clustrd_py.rbase.arrays import Floats
from clustrd_py.tandem.weighted import Metric, WeightedDesign

# Loadings of length 1 whose sum is nearer to 0 than this have no sign by R's rule.
_NO_SIGN = 1e-9


@dataclass(frozen=True, eq=False)
class Decomposition:
    """The principal axes of weighted rows, as plain arrays. Clusterings of the rows build on it."""

    table: Table
    """The active rows and columns, with no gaps. ``columns`` and ``is_number`` fit new rows too."""
    row_w: Floats
    """The weights of the active rows as the user gave them, by default ones."""
    metric: Metric
    design: WeightedDesign
    eigenvalues: Floats
    """All of them, falling: one for each column and category, but fewer than there are rows."""
    axes: Floats
    """The (ncp, width) axes that are kept. Each has length 1, or is zero if its eigenvalue is."""

    @classmethod
    def of(cls, table: Table, row_w: Floats, metric: Metric, ncp: int) -> "Decomposition":
        with one_thread():
            design = metric.design(table, row_w)
            _check(design)
            values, found = decompose(design, ncp)
        eigenvalues = np.zeros(max(min(design.n - 1, design.width), ncp))
        values = values[values > 0][: len(eigenvalues)]
        eigenvalues[: len(values)] = values / design.n
        axes = np.zeros((ncp, design.width))
        axes[: len(values)] = _with_signs_of_r(found[: len(values)])
        return cls(table, row_w, metric, design, eigenvalues, axes)

    @cached_property
    def scores(self) -> Floats:
        """The (n, ncp) coordinates of the active rows. Equal rows have equal bits."""
        return self.scores_of(self.design)

    @cached_property
    def masses(self) -> Floats:
        """The weights of the active rows, with a sum of 1. In a CA they include the row totals."""
        return self.design.row_weights / self.design.n

    def project(self, table: Table, unseen_as_gap: bool = False) -> Floats:
        """The (rows, ncp) coordinates of other rows. A gap counts as the average answer."""
        return self.scores_of(self.coded(table, unseen_as_gap))

    def refitted(self, positions: NDArray[np.intp]) -> "Decomposition":
        """The same analysis of the active rows at these positions, which may repeat.

        Levels may vanish, so place all rows by ``refit.project(self.table, unseen_as_gap=True)``.
        """
        return self.of(self.table.take(positions), self.row_w[positions], self.metric, self.ncp)

    @property
    def ncp(self) -> int:
        return len(self.axes)

    @property
    def spreads(self) -> Floats:
        """The standard deviation along each axis that is kept."""
        return np.sqrt(self.eigenvalues[: self.ncp])

    @property
    def is_settled_by_rule(self) -> bool:
        """Whether an axis that is kept has a tied eigenvalue, or a sign that R leaves to chance."""
        values, kept = self.eigenvalues, self.spreads > 0
        ties = tied(values, values) & (values[1:] > 0)
        unsigned = np.abs(self.axes[kept].sum(axis=1)) <= _NO_SIGN
        skips_rule = self.ncp == 1 and 1 < self.design.width < self.design.n
        return bool(skips_rule or unsigned.any() or ties[: self.ncp].any())

    def standardized(self, coordinates: Floats) -> Floats:
        """Coordinates over the spreads of their axes, and zero on an axis with no spread."""
        return coordinates / np.where(self.spreads > 0, self.spreads, np.inf)

    def coded(self, table: Table, unseen_as_gap: bool = False) -> Design:
        return self.design.coding.apply(self.metric.measured(table), unseen_as_gap=unseen_as_gap)

    def scores_of(self, design: Design) -> Floats:
        with one_thread():
            return design.project(self.axes[None])[0]


def _check(design: Design) -> None:
    if min(design.n, design.width) > MAX_GRAM_WIDTH:
        raise DataError(
            f"The analysis has {design.n:,} rows and {design.width:,} columns or categories. "
            f"One of these numbers must be at most {MAX_GRAM_WIDTH:,}."
        )
    if not design.squares.any():
        raise DataError("The active rows do not differ, so there are no axes to find.")


def _with_signs_of_r(axes: Floats) -> Floats:
    """Give each axis's loadings a positive sum or, if that is zero, a positive first one."""
    axes = with_first_loading_positive(axes)
    return axes * np.where(axes.sum(axis=1, keepdims=True) < -_NO_SIGN, -1.0, 1.0)
