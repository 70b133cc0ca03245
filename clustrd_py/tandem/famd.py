"""``FAMD``: factor analysis of mixed data."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import flag
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.rbase.arrays import Floats
from clustrd_py.tandem import choices, geometry, naming
from clustrd_py.tandem.decomposition import Decomposition
from clustrd_py.tandem.inputs import read_inputs
from clustrd_py.tandem.pca import EuclideanAnalysis
from clustrd_py.tandem.points import PointSet
from clustrd_py.tandem.results import KeptField
from clustrd_py.tandem.weighted import Metric


@dataclass(frozen=True, eq=False, repr=False)
class FAMDFit(EuclideanAnalysis):
    """The result of ``FAMD``."""

    method = "FAMD"

    @KeptField[PointSet]()
    def var(self) -> PointSet:
        """All variables, numbers first. Their ``coord`` are squared correlations, or ``eta2``."""
        table, coding = self.decomposition.table, self.decomposition.design.coding
        p, columns = len(coding.center), self._active_columns
        contrib, coord = (
            np.vstack(
                [x[:p], *(part.sum(axis=0) for part in coding.by_variable(x[p:]) if len(part))]
            )
            for x in (columns.contrib, columns.coord**2)
        )
        arrays = SimpleNamespace(coord=coord, contrib=contrib, cos2=_quality(coord, table))
        roles = self.inputs.sup_columns
        others = self.inputs.part(np.concatenate([roles["quanti_sup"], roles["quali_sup"]]))
        if len(others.columns):
            links = [self.quanti_sup.arrays.coord**2] if self.quanti_sup else []
            links += [self.quali_sup.arrays.eta2] if self.quali_sup else []
            arrays.coord_sup = np.vstack(links)
            arrays.cos2_sup = _quality(arrays.coord_sup, others)
        names = table.columns[table.is_number].append(table.columns[~table.is_number])
        return PointSet(arrays, self._dimnames(names, supplementary=others.columns))

    @KeptField[PointSet | None](optional=True)
    def quanti_var(self) -> PointSet | None:
        """The active numeric columns: ``coord`` (correlations), ``cos2`` and ``contrib``."""
        p, columns = self.decomposition.table.numbers.shape[1], self._active_columns
        arrays = {name: getattr(columns, name)[:p] for name in ("coord", "cos2", "contrib")}
        return self._points(self._column_names[:p], **arrays) if p else None

    @KeptField[PointSet | None](optional=True)
    def quali_var(self) -> PointSet | None:
        """The active categories: ``coord``, ``cos2``, ``contrib`` and ``v_test``."""
        found = self.decomposition
        if not found.table.factors:
            return None
        p = found.table.numbers.shape[1]
        means = geometry.CategoryMeans.of(found, found.table.factors)
        # Here R does count the rows where the weights are shares.
        size = found.design.n if self._weights_are_shares else self._sample_size
        return self._points(
            self._column_names[p:],
            coord=means.coord,
            cos2=means.cos2,
            contrib=self._active_columns.contrib[p:],
            v_test=geometry.v_tests(found.standardized(means.coord), means.shares, size),
        )

    @cached_property
    def _active_columns(self) -> SimpleNamespace:
        return geometry.active_columns(self.decomposition, self._column_masses)

    @property
    def _eigenvalues_listed(self) -> int:
        return self.decomposition.ncp

    @cached_property
    def _column_names(self) -> pd.Index:
        table = self.decomposition.table
        names = naming.told_apart(naming.variables_of(table), self._active_names_in_r)
        return pd.Index([*table.columns[table.is_number], *chain(*names)])

    @property
    def _active_names_in_r(self) -> naming.Names:
        variables = naming.variables_of(self.decomposition.table)
        return naming.of_indicators(variables, self._levels_in(self.inputs.columns))

    def _differences(self) -> dict[str, bool]:
        found = super()._differences()
        return found | {
            "F10": bool(len(self.inputs.sup_rows) and self.decomposition.table.factors),
            "F11": found["F11"] or naming.repeat(self._active_names_in_r),
        }


def _quality(coord: Floats, table: Table) -> Floats:
    """The squared cosine of a whole variable, whose squared length is the dimensions it spans."""
    spanned = [1] * table.numbers.shape[1] + [len(f.levels) - 1 for f in table.factors]
    return geometry.ratio(coord**2, np.array(spanned, np.float64))


def FAMD(
    base: Any,
    ncp: float = 5,
    graph: bool = False,
    sup_var: Any = None,
    ind_sup: Any = None,
    *,
    row_w: Any = None,
    tab_disj: None = None,
    as_r: bool = False,
) -> FAMDFit:
    """Find the principal axes of numeric and categorical columns together, as FactoMineR does.

    Numbers are treated as in a standardized PCA, and categories as in an MCA, so that no variable
    can add more than 1 to an eigenvalue. Supplementary rows and columns are placed on the axes, but
    take no part in finding them. Choose them by names, by positions from 0, or by a mask.

    Args:
        base: a DataFrame or dict of arrays, with no gaps. Categorical, text and logical columns are
            categories.
        ncp: the number of dimensions to keep, or ``math.inf`` for all.
        graph: accepted only as False. Call ``.plot()`` on the result.
        sup_var: the supplementary columns, of either kind.
        ind_sup: the supplementary rows.
        row_w: a positive weight for each active row. Test values take them for numbers of rows,
            unless they add up to 1 or less.
        tab_disj: accepted only as None.
        as_r: give R's numbers even where they are wrong. R's test values of supplementary
            categories shrink if the weights add up to 1.

    Returns:
        The eigenvalues, and the rows, variables and categories on the axes.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.tandem import FAMD
        >>> FAMD(datasets.load("iris"), ncp=2).eig["eigenvalue"].round(2).tolist()
        [3.87, 1.34]
    """
    choices.refuse_graph(graph)
    choices.refuse_left_out("tab_disj", tab_disj, None, "Pass the completed data as base.")
    as_r = flag("as_r", as_r)
    inputs = read_inputs(
        base, "base", ("ind_sup", ind_sup), {"sup_var": sup_var}, row_w, fills_gaps=False, as_r=as_r
    )
    others = inputs.sup_columns["sup_var"]
    is_number = inputs.table.is_number[others]
    roles = {"quanti_sup": others[is_number], "quali_sup": others[~is_number]}
    inputs = replace(inputs, sup_columns=roles)
    inputs.refuse_gaps(inputs.columns, "Fill them in, make them a category, or drop those rows.")
    inputs.refuse_unseen_levels()
    table = inputs.part(inputs.columns)
    spanned = table.numbers.shape[1] + sum(len(factor.levels) - 1 for factor in table.factors)
    ncp = choices.dimensions_kept(ncp, min(len(table.rows) - 1, spanned))
    found = Decomposition.of(table, inputs.row_w, Metric(standardizes=True), ncp)
    return FAMDFit(inputs, found, as_r)._announced()
