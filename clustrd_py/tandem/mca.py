"""``MCA``: multiple correspondence analysis."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import Positions
from clustrd_py.arguments import flag
from clustrd_py.cluster.engine.design import with_gaps_as_levels
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.collation import sort_keys
from clustrd_py.rbase.factors import Factor
from clustrd_py.tandem import choices, geometry, naming
from clustrd_py.tandem.decomposition import Decomposition
from clustrd_py.tandem.inputs import AnalysisInputs, read_inputs
from clustrd_py.tandem.points import PointSet
from clustrd_py.tandem.results import FactorAnalysis, KeptField
from clustrd_py.tandem.weighted import Metric


@dataclass(frozen=True, eq=False, repr=False)
class MCAFit(FactorAnalysis):
    """The result of ``MCA``."""

    level_names: naming.Names

    method, _dimension, _eigenvalue = "MCA", "Dim {}", "dim {}"
    _var_title = "Categories"

    @KeptField[PointSet]()
    def ind(self) -> PointSet:
        """The active rows: ``coord``, ``cos2``, ``contrib``, ``dist`` and ``inertia``."""
        return self._active_rows()

    @KeptField[PointSet]()
    def var(self) -> PointSet:
        """The active categories: ``coord``, ``cos2``, ``contrib``, ``v_test`` and ``eta2``."""
        found = self.decomposition
        coding, columns = found.design.coding, geometry.active_columns(found, self._column_masses)
        between = coding.by_variable(coding.shares[:, None] * columns.coord**2)
        return self._points(
            self._column_names,
            found.table.columns,
            coord=columns.coord,
            cos2=columns.cos2,
            contrib=columns.contrib,
            v_test=geometry.v_tests(columns.coord, coding.shares, self._sample_size),
            eta2=np.array([part.sum(axis=0) for part in between]),
        )

    @KeptField[PointSet | None](optional=True)
    def ind_sup(self) -> PointSet | None:
        """The supplementary rows: ``coord``, ``cos2`` and ``dist``."""
        return self._supplementary_rows()

    @KeptField[PointSet | None](optional=True)
    def quanti_sup(self) -> PointSet | None:
        """The supplementary numeric columns, whose ``coord`` are correlations with the axes."""
        return self._supplementary_numbers()

    @KeptField[PointSet | None](optional=True)
    def quali_sup(self) -> PointSet | None:
        """The supplementary categories: ``coord``, ``cos2``, ``v_test`` and ``eta2``."""
        if not (table := self._supplementary("quali_sup")):
            return None
        means = geometry.CategoryMeans.of(self.decomposition, table.factors)
        coord = self.decomposition.standardized(means.coord)
        return self._points(
            self._categories(self.inputs.sup_columns["quali_sup"]),
            table.columns,
            coord=coord,
            cos2=geometry.ratio(coord**2 * means.shares[:, None], 1 - means.shares),
            v_test=geometry.v_tests(coord, means.shares, self._sample_size),
            eta2=means.eta2,
        )

    def _categories(self, columns: Positions) -> pd.Index:
        variables = [str(name) for name in self.inputs.table.columns[columns]]
        return pd.Index(list(chain(*naming.of_indicators(variables, self._levels_in(columns)))))

    @property
    def _eigenvalues_listed(self) -> int:
        return self.decomposition.design.width - len(self.inputs.columns)

    @property
    def _column_masses(self) -> Floats:
        return self.decomposition.design.coding.shares / len(self.inputs.columns)

    @property
    def _column_names(self) -> pd.Index:
        return self._categories(self.inputs.columns)

    @property
    def _level_names(self) -> naming.Names:
        return self.level_names

    def _differences(self) -> dict[str, bool]:
        own = {"F5": self._weights_are_shares, "F8": bool(self.inputs.coded)}
        return super()._differences() | own

    def _settings(self) -> dict[str, Any]:
        found = self.decomposition
        return {
            "row_w": found.row_w,
            "marge_row": found.masses,
            "marge_col": self._column_masses,
            "N": float(found.row_w.sum()) * len(self.inputs.columns),
        }


def MCA(
    X: Any,
    ncp: float = 5,
    ind_sup: Any = None,
    quanti_sup: Any = None,
    quali_sup: Any = None,
    excl: None = None,
    graph: bool = False,
    level_ventil: float = 0,
    *,
    row_w: Any = None,
    method: str = "Indicator",
    na_method: str = "NA",
    tab_disj: None = None,
    as_r: bool = False,
) -> MCAFit:
    """Find the principal axes of categorical columns, as FactoMineR does.

    Supplementary rows and columns are placed on the axes, but take no part in finding them. Choose
    them by names, by positions from 0, or by a mask.

    Args:
        X: a DataFrame or dict of arrays, with categorical, text or logical columns. The missing
            values of a column are a category of their own, such as ``age.NA``.
        ncp: the number of dimensions to keep, or ``math.inf`` for all.
        ind_sup: the supplementary rows.
        quanti_sup: the supplementary columns of numbers.
        quali_sup: the supplementary columns of categories.
        excl, level_ventil, method, na_method, tab_disj: accepted only at R's defaults.
        graph: accepted only as False. Call ``.plot()`` on the result.
        row_w: a positive weight for each active row. Test values take them for numbers of rows,
            unless they add up to 1 or less.
        as_r: give R's numbers even where they are wrong. R's mean for a gap counts supplementary
            rows and ignores weights, and its test values shrink if the weights add up to 1.

    Returns:
        The eigenvalues, and the rows and categories on the axes.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.tandem import MCA
        >>> cars = datasets.load("mtcars")[["cyl", "vs", "am", "gear"]].astype("category")
        >>> MCA(cars).var.eta2["Dim 1"].round(2).to_dict()
        {'cyl': 0.88, 'vs': 0.6, 'am': 0.49, 'gear': 0.81}
    """
    choices.refuse_graph(graph)
    choices.refuse_left_out("excl", excl, None, "Merge those categories, or drop their rows.")
    choices.refuse_left_out("level_ventil", level_ventil, 0, "Merge the rare categories first.")
    choices.refuse_left_out("method", method, "Indicator", "Use 'Indicator': the axes are Burt's.")
    choices.refuse_left_out("na_method", na_method, "NA", "Fill in the gaps, or leave them.")
    choices.refuse_left_out("tab_disj", tab_disj, None, "Pass the completed data as X.")
    as_r = flag("as_r", as_r)
    roles = {"quanti_sup": quanti_sup, "quali_sup": quali_sup}
    inputs = read_inputs(X, "X", ("ind_sup", ind_sup), roles, row_w, fills_gaps=True, as_r=as_r)
    inputs.require(
        "categories",
        inputs.columns,
        'If they are codes, say so with .astype("category"). If not, name it in quanti_sup, or use '
        "FAMD.",
    )
    inputs, names = _with_gaps_as_categories(inputs)
    table = inputs.part(inputs.columns)
    spanned = sum(len(factor.levels) - 1 for factor in table.factors)
    ncp = choices.dimensions_kept(ncp, min(len(table.rows) - 1, spanned))
    metric = Metric(factor_weight=1 / len(table.factors))
    inputs.refuse_unseen_levels()
    found = Decomposition.of(table, inputs.row_w, metric, ncp)
    return MCAFit(inputs, found, as_r, names)._announced()


def _with_gaps_as_categories(inputs: AnalysisInputs) -> tuple[AnalysisInputs, naming.Names]:
    """The data with a level for each factor's gaps, and R's names for all the levels.

    One gap among the active factors makes R sort the levels of all of them by name, and likewise
    for the supplementary ones.
    """
    table = inputs.table
    variables = naming.variables_of(table)
    names = naming.told_apart(variables, (factor.levels for factor in table.factors))
    factors = list(with_gaps_as_levels(table).factors)
    is_active = np.isin(np.flatnonzero(~table.is_number), inputs.columns)
    has_gaps = np.array([len(f.levels) > len(n) for f, n in zip(factors, names, strict=True)])
    for at, factor in enumerate(factors):
        if has_gaps[is_active == is_active[at]].any():
            named = [*names[at], f"{variables[at]}.NA"][: len(factor.levels)]
            order = sorted(range(len(named)), key=sort_keys(named).__getitem__)
            codes = np.argsort(order).astype(np.min_scalar_type(-len(order)))[factor.codes]
            factors[at] = Factor(codes, tuple(factor.levels[k] for k in order))
            names[at] = [named[k] for k in order]
    return replace(inputs, table=replace(table, factors=tuple(factors))), names
