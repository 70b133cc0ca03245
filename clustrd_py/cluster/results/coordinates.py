"""A partition together with the space in which it was found."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.cluster.engine.reading import Table, read_table
from clustrd_py.cluster.engine.scoring import Scoring
from clustrd_py.cluster.engine.solution import Rule
from clustrd_py.cluster.methods.analysis import Analysis
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.dimnames import FitDimnames
from clustrd_py.cluster.results.scored import ScoredPartition
from clustrd_py.fields import Field
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.random import RRandom

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from clustrd_py.plots.cluster.fits import ClusterPlots


class Coordinates:
    """The fields that a reduced space adds. As the last base of a fit they come first, as in R."""

    obscoord = Field[pd.DataFrame]("row", "dimension")
    """The scores of the rows, with columns ``Dim.1``, ``Dim.2``, ..."""
    attcoord = Field[pd.DataFrame]("attribute", "dimension")
    """The loadings of the variables, or the scores of the categories."""
    centroid = Field[pd.DataFrame]("cluster", "dimension")
    """The cluster means of the scores."""


@dataclass(frozen=True, eq=False, repr=False)
class ClusterFit(ScoredPartition, Coordinates):
    """A partition, with coordinates in a few dimensions and a record of the search for both."""

    dimnames: FitDimnames
    analysis: Analysis
    """The method, with the options that it was given."""
    rule: Rule
    """How new rows are coded and assigned to the clusters."""

    nstart = Field[int]()
    """The number of random starts."""
    start_criteria = Field[pd.Series]("start", in_r=False)
    """The criterion that each start reached.

    In a tandem analysis that is the same for all, so this has their within-cluster sums of squares.
    """

    # What nclus=1 amounts to.
    _reduction: ClassVar[str]

    def plot(
        self,
        dims: int | Iterable[int] | None = None,
        *,
        what: tuple[bool, bool] = (True, True),
        cludesc: bool = False,
        topstdres: int = 20,
        objlabs: Any = None,
        attlabs: Any = None,
        attcatlabs: Any = None,
        subplot: bool = False,
        max_labels: int | None = None,
        max_overlaps: float = 10,
        ax: Any = None,
    ) -> "Axes | ClusterPlots":
        """Draw the map of rows, centroids and attributes.

        Args:
            dims: one or two dimensions, from 1. By default the first two.
            what: whether to show the rows, and the attributes. The loadings alone make the
                correlation circle.
            cludesc: also describe the clusters, by the means of numeric columns and by the
                standardised residuals of categories.
            topstdres: how many of each cluster's largest residuals to show.
            objlabs: True names the rows, as ``cluspca`` does unasked below 30. Or give names.
            attlabs: a name for each row of ``attcoord``, or a dict that renames some.
            attcatlabs: likewise for the rows of ``attcatcoord``.
            subplot: add an inset with all of a cluster's residuals.
            max_labels: the most labels of one kind. By default 60, but a crowded map names only
                the categories and variables that contribute most.
            max_overlaps: R's way to ask for more labels or fewer. Labels never overlap here, so
                it scales their number: 20 doubles it, and infinity labels every point.
            ax: a matplotlib Axes, or with ``cludesc`` one for each panel.

        Returns:
            The Axes of the map, or with ``cludesc`` all the panels.

        Examples:
            >>> from clustrd_py import cluspca, datasets
            >>> fit = cluspca(datasets.load("USArrests"), 4, 2, seed=1)
            >>> fit.plot().get_xlabel()
            'Dim.1'
        """
        from clustrd_py.plots.cluster.fits import plot_fit

        return plot_fit(
            self, dims, what=what, cludesc=cludesc, topstdres=topstdres, objlabs=objlabs,
            attlabs=attlabs, attcatlabs=attcatlabs, subplot=subplot, max_labels=max_labels,
            max_overlaps=max_overlaps, ax=ax,
        )  # fmt: skip

    def _columns(self) -> tuple[pd.Index, NDArray[np.bool_]]:
        return self.dimnames.columns, self.dimnames.is_number

    def _assigned(self, table: Table, unseen_as_gap: bool) -> Labels:
        return self.rule.assign(table, unseen_as_gap=unseen_as_gap)

    def _scores(self, table: Table, unseen_as_gap: bool) -> Floats:
        return self._scoring.scores(*self.rule.place(table, unseen_as_gap=unseen_as_gap))

    def _refitted(self, rows: NDArray[np.intp], seed: int) -> Labels:
        analysis, (k, d) = self.analysis, self.arrays.centroid.shape
        if analysis.given is not None:
            analysis = replace(analysis, given=analysis.given[rows])
        table = read_table(self.arrays.odata, analysis.method.reading)
        resample = table.take(rows)
        design = analysis.design(resample)
        analysis.check_size(resample, design, k, d, ("nclus", "ndim"))
        solution = analysis.solve(design, analysis.draw(RRandom(seed), design, k, d), d, 1)
        rule = Rule.of(design, solution.assignment_axes, solution.labels)
        return rule.assign(table, unseen_as_gap=True)

    @cached_property
    def _scoring(self) -> Scoring:
        return self.analysis.scoring(self.rule, self.arrays.obscoord)

    def _described(self, *, with_rows: bool) -> list[text.Block]:
        dimensions = text.dimensions(self.obscoord.shape[1])
        if len(self.size) == 1:
            return [f"{self._reduction} Solution in {dimensions}.", *text.attribute_scores(self)]
        return [
            f"Solution with {text.clusters(self.size)} in {dimensions}.{text.preparation(self)}",
            *text.centroids(self.centroid),
            *text.attribute_scores(self),
            *text.sums_of_squares(self.obscoord, self.cluster),
            *(text.clustering_vector(self.predict()) if with_rows else []),
            text.criterion(self.criterion),
        ]
