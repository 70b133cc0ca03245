"""``CA``: correspondence analysis of a table of counts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clustrd_py.arguments import flag
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.columns import name_rows, quote_some
from clustrd_py.errors import DataError, warn
from clustrd_py.rbase.arrays import Floats
from clustrd_py.tandem import choices, geometry, naming
from clustrd_py.tandem.decomposition import Decomposition
from clustrd_py.tandem.inputs import AnalysisInputs, read_inputs
from clustrd_py.tandem.points import PointSet
from clustrd_py.tandem.results import FactorAnalysis, KeptField
from clustrd_py.tandem.weighted import Metric


@dataclass(frozen=True, eq=False, repr=False)
class CAFit(FactorAnalysis):
    """The result of ``CA``."""

    method, _dimension, _eigenvalue = "CA", "Dim {}", "dim {}"

    @KeptField[PointSet]()
    def row(self) -> PointSet:
        """The active rows: ``coord``, ``cos2``, ``contrib``, ``dist`` and ``inertia``."""
        return self._active_rows()

    @KeptField[PointSet]()
    def col(self) -> PointSet:
        """The active columns: ``coord``, ``cos2``, ``contrib`` and ``inertia``."""
        found = geometry.active_columns(self.decomposition, self._column_masses)
        del found.cor
        return self._points(self._column_names, **vars(found))

    @KeptField[PointSet | None](optional=True)
    def row_sup(self) -> PointSet | None:
        """The supplementary rows: ``coord``, ``cos2`` and ``dist``."""
        return self._supplementary_rows()

    @KeptField[PointSet | None](optional=True)
    def col_sup(self) -> PointSet | None:
        """The supplementary columns of counts: ``coord`` and ``cos2``."""
        if not (table := self._supplementary("col_sup")):
            return None
        found, counts = self.decomposition, table.numbers.T * self.inputs.row_w
        # A column's profile over the masses is a variable of mean 1, whose spread is its distance.
        relative = geometry.ratio(counts, counts.sum(axis=1)) / found.masses
        placed = geometry.supplementary_numbers(found, relative.T, standardize=False)
        return self._points(table.columns, coord=placed.coord, cos2=placed.cos2)

    @KeptField[PointSet | None](optional=True)
    def quanti_sup(self) -> PointSet | None:
        """The supplementary numeric columns, whose ``coord`` are correlations with the axes."""
        return self._supplementary_numbers()

    @KeptField[PointSet | None](optional=True)
    def quali_sup(self) -> PointSet | None:
        """The sums of the rows of each category: ``coord``, ``cos2``, ``v_test`` and ``eta2``."""
        if not (table := self._supplementary("quali_sup")):
            return None
        found, factors = self.decomposition, [factor.drop_unused() for factor in table.factors]
        means = placed = geometry.CategoryMeans.of(found, factors)
        if self.as_r:  # R adds up the rows without their weights
            design = replace(found.design, row_weights=found.design.row_weights / found.row_w)
            placed = geometry.CategoryMeans.of(replace(found, design=design), factors)
        variables = zip(naming.variables_of(table), factors, strict=True)
        return self._points(
            [f"{name}.{level}" for name, factor in variables for level in factor.levels],
            table.columns,
            coord=placed.coord,
            cos2=placed.cos2,
            v_test=geometry.v_tests(placed.coord, means.shares, self._sample_size),
            eta2=means.eta2,
        )

    @property
    def _eigenvalues_listed(self) -> int:
        return self.decomposition.design.width - 1

    @property
    def _column_masses(self) -> Floats:
        return self.decomposition.design.coding.center

    @property
    def _sample_size(self) -> float:
        return float(self.inputs.row_w @ self.decomposition.table.numbers.sum(axis=1))

    def _differences(self) -> dict[str, bool]:
        inputs = self.inputs
        weighs_categories = len(inputs.sup_columns["quali_sup"]) > 0 and np.ptp(inputs.row_w) > 0
        return super()._differences() | {"F6": bool(weighs_categories), "F8": bool(inputs.coded)}

    def _settings(self) -> dict[str, Any]:
        return {
            "row_w": self.decomposition.row_w,
            "marge_row": self.decomposition.masses,
            "marge_col": self._column_masses,
            "N": self._sample_size,
        }

    def _placed(self, table: Table, unseen_as_gap: bool = False) -> PointSet:
        _refuse_negative(table)
        return super()._placed(table, unseen_as_gap)


def CA(
    X: Any,
    ncp: float = 5,
    row_sup: Any = None,
    col_sup: Any = None,
    quanti_sup: Any = None,
    quali_sup: Any = None,
    graph: bool = False,
    *,
    row_w: Any = None,
    excl: None = None,
    as_r: bool = False,
) -> CAFit:
    """Find the principal axes of a table of counts, as FactoMineR does.

    Supplementary rows and columns are placed on the axes, but take no part in finding them. Choose
    them by names, by positions from 0, or by a mask.

    Args:
        X: a table of counts, as from ``pd.crosstab``. An active row or column that is all zero is
            left out, with a warning.
        ncp: the number of dimensions to keep, or ``math.inf`` for all.
        row_sup: the supplementary rows.
        col_sup: the supplementary columns of counts.
        quanti_sup: the supplementary columns of other numbers.
        quali_sup: the supplementary columns of categories.
        graph: accepted only as False. Call ``.plot()`` on the result.
        row_w: a positive weight for each active row, which multiplies its counts.
        excl: accepted only as None.
        as_r: give R's numbers even where they are wrong. R ignores ``row_w`` in placing the
            categories of ``quali_sup``.

    Returns:
        The eigenvalues, and the rows and columns on the axes.

    Examples:
        >>> import pandas as pd
        >>> from clustrd_py import datasets
        >>> from clustrd_py.tandem import CA
        >>> cars = datasets.load("mtcars")
        >>> CA(pd.crosstab(cars["cyl"], cars["gear"])).eig["eigenvalue"].round(3).tolist()
        [0.563, 0.001]
    """
    choices.refuse_graph(graph)
    choices.refuse_left_out("excl", excl, None, "Make those columns supplementary, with col_sup.")
    as_r = flag("as_r", as_r)
    roles = {"col_sup": col_sup, "quanti_sup": quanti_sup, "quali_sup": quali_sup}
    inputs = read_inputs(X, "X", ("row_sup", row_sup), roles, row_w, fills_gaps=False, as_r=as_r)
    inputs.require("numbers", inputs.columns, "Name it in quali_sup, or count with pd.crosstab.")
    _refuse_negative(inputs.part(inputs.columns, np.arange(len(inputs.data))))
    _refuse_negative(inputs.part(inputs.sup_columns["col_sup"]))
    inputs = _without_zeros(inputs)
    table = inputs.part(inputs.columns)
    _warn_of_totals(table)
    if min(table.numbers.shape) < 2:
        raise DataError(
            "X needs at least 2 active rows and 2 active columns that are not all zero."
        )
    ncp = choices.dimensions_kept(ncp, min(table.numbers.shape) - 1)
    found = Decomposition.of(table, inputs.row_w, Metric(profiles=True), ncp)
    return CAFit(inputs, found, as_r)._announced()


def _refuse_negative(table: Table) -> None:
    negative = table.numbers < 0
    for at in np.flatnonzero(negative.any(axis=0)):
        where = name_rows(table.rows, negative[:, at])
        raise DataError(
            f"Column {table.columns[at]!r} is negative in {where}, "
            "but a CA needs counts. Name it in quanti_sup, or use PCA."
        )


def _warn_of_totals(table: Table) -> None:
    lines = ("row", table.numbers, table.rows), ("column", table.numbers.T, table.columns)
    for kind, counts, names in lines:
        if min(counts.shape) > 2 and np.allclose(counts[-1], counts[:-1].sum(axis=0), 1e-12, 0):
            warn(
                f"The {kind} {quote_some(names[-1:])} is the sum of the others. If it holds "
                "totals, drop it, as it shrinks the eigenvalues."
            )


def _without_zeros(inputs: AnalysisInputs) -> AnalysisInputs:
    table = inputs.part(inputs.columns)
    rows, columns = table.numbers.any(axis=1), table.numbers.any(axis=0)
    for kind, zero in (("rows", table.rows[~rows]), ("columns", table.columns[~columns])):
        if len(zero):
            warn(f"These {kind} are all zero, and are left out, as in R: {quote_some(zero)}.")
    return replace(
        inputs, rows=inputs.rows[rows], columns=inputs.columns[columns], row_w=inputs.row_w[rows]
    )
