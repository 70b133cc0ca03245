"""``PCA``: principal component analysis."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from clustrd_py.alignment import in_column_order
from clustrd_py.arguments import flag
from clustrd_py.columns import as_factor, as_numbers
from clustrd_py.rbase.arrays import Floats
from clustrd_py.tandem import choices, geometry, naming
from clustrd_py.tandem.decomposition import Decomposition
from clustrd_py.tandem.inputs import read_inputs
from clustrd_py.tandem.points import PointSet
from clustrd_py.tandem.results import FactorAnalysis, KeptField
from clustrd_py.tandem.weighted import Metric


@dataclass(frozen=True, eq=False, repr=False)
class EuclideanAnalysis(FactorAnalysis):
    """What a PCA and a FAMD share: a category lies at the mean of its rows."""

    @KeptField[PointSet]()
    def ind(self) -> PointSet:
        """The active rows: ``coord``, ``cos2``, ``contrib``, ``dist`` and ``inertia``."""
        return self._active_rows()

    @KeptField[PointSet | None](optional=True)
    def ind_sup(self) -> PointSet | None:
        """The supplementary rows: ``coord``, ``cos2`` and ``dist``."""
        return self._supplementary_rows()

    @KeptField[PointSet | None](optional=True)
    def quanti_sup(self) -> PointSet | None:
        """The supplementary numeric columns: ``coord``, ``cor`` and ``cos2``."""
        return self._supplementary_numbers(standardize=self.decomposition.metric.standardizes)

    @KeptField[PointSet | None](optional=True)
    def quali_sup(self) -> PointSet | None:
        """The supplementary categories: ``coord``, ``cos2``, ``v_test``, ``dist`` and ``eta2``."""
        if not (table := self._supplementary("quali_sup")):
            return None
        found = self.decomposition
        means = geometry.CategoryMeans.of(found, table.factors)
        standard = found.standardized(means.coord)
        return self._points(
            list(chain(*naming.told_apart(naming.variables_of(table), self._sup_names_in_r))),
            table.columns,
            coord=means.coord,
            cos2=means.cos2,
            v_test=geometry.v_tests(standard, means.shares, self._sample_size),
            dist=means.dist,
            eta2=self._eta2_as_r(means.eta2) if self.as_r else means.eta2,
        )

    def _eta2_as_r(self, eta2: Floats) -> Floats:
        """R takes a column of numbers for the indicator of a single category."""
        inputs, found, eta2 = self.inputs, self.decomposition, eta2.copy()
        for row, at in enumerate(inputs.sup_columns["quali_sup"]):
            if at in inputs.coded:
                weights = as_numbers(inputs.data.iloc[inputs.rows, at]) * found.masses
                with np.errstate(divide="ignore", invalid="ignore"):
                    eta2[row] = (weights @ found.standardized(found.scores)) ** 2 / weights.sum()
        return eta2

    @property
    def _sup_names_in_r(self) -> naming.Names:
        columns = self.inputs.sup_columns["quali_sup"]
        variables = [str(name) for name in self.inputs.data.columns[columns]]
        levels = self._levels_in(columns, self._sup_level_names)
        return naming.of_group_means(variables, levels, len(self.inputs.rows))

    @cached_property
    def _sup_level_names(self) -> naming.Names:
        """The levels of all factors. R renames the supplementary ones, unless they are numbers."""
        inputs, names = self.inputs, [list(f.levels) for f in self.inputs.table.factors]
        columns = [at for at in inputs.sup_columns["quali_sup"] if at not in inputs.coded]
        # A level that no row has counts too, as R drops it only afterwards.
        declared = [as_factor("", inputs.data.iloc[:, at], trusted=True).levels for at in columns]
        variables = [str(inputs.data.columns[at]) for at in columns]
        renamed = naming.told_apart(variables, declared, len(inputs.data))
        for at, old, new in zip(columns, declared, renamed, strict=True):
            place, name_of = (~inputs.table.is_number[:at]).sum(), dict(zip(old, new, strict=True))
            names[place] = [name_of[level] for level in names[place]]
        return names

    def _differences(self) -> dict[str, bool]:
        has_categories = len(self.inputs.sup_columns["quali_sup"]) > 0
        return super()._differences() | {
            "F5": has_categories and self._weights_are_shares,
            "F7": bool(self.inputs.coded),
            "F11": naming.repeat(self._sup_names_in_r),
        }

    def _possible_differences(self) -> dict[str, bool]:
        design, metric = self.decomposition.design, self.decomposition.metric
        constant = design.squares[: len(design.coding.center)] == 0
        return super()._possible_differences() | {"F3": metric.standardizes and constant.any()}

    @property
    def _column_masses(self) -> Floats:
        col_w = self.decomposition.metric.col_w
        return np.ones(self.decomposition.design.width) if col_w is None else col_w

    def _settings(self) -> dict[str, Any]:
        found, col_w = self.decomposition, self._column_masses
        coding = found.design.coding
        return {
            "row_w": found.masses,
            "row_w_init": found.row_w,
            "col_w": col_w,
            "centre": np.append(coding.center, coding.shares),
            "ecart_type": np.append(coding.scale, 0 * coding.shares) * np.sqrt(col_w),
        }


@dataclass(frozen=True, eq=False, repr=False)
class PCAFit(EuclideanAnalysis):
    """The result of ``PCA``."""

    method = "PCA"

    @KeptField[PointSet]()
    def var(self) -> PointSet:
        """The active columns: ``coord``, ``cor``, ``cos2`` and ``contrib``."""
        found = geometry.active_columns(self.decomposition, self._column_masses)
        del found.inertia
        return self._points(self._column_names, **vars(found))

    @property
    def _level_names(self) -> naming.Names:
        return self._sup_level_names

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | {"scale_unit": self.decomposition.metric.standardizes}


def PCA(
    X: Any,
    scale_unit: bool = True,
    ncp: float = 5,
    ind_sup: Any = None,
    quanti_sup: Any = None,
    quali_sup: Any = None,
    row_w: Any = None,
    col_w: Any = None,
    graph: bool = False,
    *,
    as_r: bool = False,
) -> PCAFit:
    """Find the principal components of numeric columns, as FactoMineR does.

    Supplementary rows and columns are placed on the axes, but take no part in finding them. Choose
    them by names, by positions from 0, or by a mask.

    Args:
        X: a DataFrame, array or dict of arrays. A missing number is replaced by its column's mean,
            with a warning.
        scale_unit: divide the columns by their standard deviations.
        ncp: the number of dimensions to keep, or ``math.inf`` for all.
        ind_sup: the supplementary rows.
        quanti_sup: the supplementary columns of numbers.
        quali_sup: the supplementary columns of categories.
        row_w: a positive weight for each active row. Test values take them for numbers of rows,
            unless they add up to 1 or less.
        col_w: a positive weight for each active column.
        graph: accepted only as False. Call ``.plot()`` on the result.
        as_r: give R's numbers even where they are wrong. R's mean for a gap counts supplementary
            rows and ignores weights, its test values shrink if the weights add up to 1, and its
            ``eta2`` is false for categories that are coded as numbers.

    Returns:
        The eigenvalues, and the rows and columns on the axes.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.tandem import PCA
        >>> fit = PCA(datasets.load("iris"), quali_sup="Species")
        >>> fit.eig["eigenvalue"].round(2).tolist()
        [2.92, 0.91, 0.15, 0.02]
        >>> fit.quali_sup.coord["Dim.1"].round(2).to_dict()
        {'setosa': -2.22, 'versicolor': 0.5, 'virginica': 1.73}
    """
    choices.refuse_graph(graph)
    scale_unit, as_r = flag("scale_unit", scale_unit), flag("as_r", as_r)
    roles = {"quanti_sup": quanti_sup, "quali_sup": quali_sup}
    inputs = read_inputs(X, "X", ("ind_sup", ind_sup), roles, row_w, fills_gaps=True, as_r=as_r)
    inputs.require(
        "numbers", inputs.columns, "Name it in quali_sup, convert it to numbers, or use FAMD."
    )
    table = inputs.part(inputs.columns)
    col_w = in_column_order("col_w", col_w, table.columns)
    metric = Metric(scale_unit, choices.weights("col_w", col_w, table.columns, "column"))
    ncp = choices.dimensions_kept(ncp, min(len(table.rows) - 1, len(table.columns)))
    return PCAFit(inputs, Decomposition.of(table, inputs.row_w, metric, ncp), as_r)._announced()
