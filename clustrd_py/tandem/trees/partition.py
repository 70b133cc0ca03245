"""What HCPC and FactoClass share: a tree of the points, its cut, and the clusters' centres."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py import labels
from clustrd_py.alignment import Taken
from clustrd_py.arguments import random_stream
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.base import fields_in_r
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.cluster.results.partition import MeasuredRows
from clustrd_py.cluster.results.scored import ScoredPartition
from clustrd_py.display import Summary, difference_notes
from clustrd_py.errors import ArgumentError
from clustrd_py.fields import Field
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.random import RRandom
from clustrd_py.tandem.results import FactorAnalysis
from clustrd_py.tandem.trees.cloud import Cloud
from clustrd_py.tandem.trees.merging import Merges
from clustrd_py.tandem.trees.transfers import Clusters, means_of, nearest, within_inertia
from clustrd_py.tandem.trees.tree import WardTree

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class TreeCut:
    """A tree, and the clusters that come of it. Its leaves are rows, or groups of rows."""

    tree: WardTree
    branches: Clusters  # of the leaves, before any consolidation
    clusters: Clusters  # of the rows
    details: SimpleNamespace  # what only one of the functions reports


# A function with its options bound, and with the number of clusters that was chosen.
Cutter = Callable[[Cloud, RRandom], TreeCut]


def branches_of(merges: Merges, k: int, argument: str) -> Clusters:
    """The cut into ``k`` clusters, which may not part equal rows."""
    most = min(int(np.count_nonzero(merges.heights)) + 1, len(merges.heights))
    if k > most:
        raise ArgumentError(
            f"{argument} must be at most {most:,} here, not {k:,}: fewer than the leaves of the "
            "tree, and no more than those that differ on the axes."
        )
    return merges.cut(k)


def tree_arrays(
    cloud: Cloud, cut: TreeCut, cutter: Cutter, **others: Any
) -> tuple[SimpleNamespace, ClusterDimnames]:
    """The arguments of a ``TreePartition``."""
    arrays = SimpleNamespace(
        cluster=cut.clusters + 1,
        size=np.bincount(cut.clusters),
        criterion=float(within_inertia(cloud.scores, cloud.weights, cut.clusters).sum()),
        centroid=means_of(cloud.scores, cloud.weights, cut.clusters),
        obscoord=cloud.scores,
        odata=cloud.data,
        analysis=cloud.analysis,
        tree=cut.tree,
        cloud=cloud,
        cut=cut,
        cutter=cutter,
        may_differ_from_r=("F29",) * cut.tree.has_ties,
        **others,
    )
    return arrays, ClusterDimnames({"row": cloud.rows, "column": cloud.data.columns})


@dataclass(frozen=True, eq=False, repr=False)
class TreePartition(ScoredPartition):
    """Clusters from Ward's tree of the scores of a factor analysis.

    ``criterion`` is the inertia within the clusters. In ``predict``, a row is placed on the axes
    and joins the nearest centroid. Without consolidation, that can move a row of the training data.
    """

    analysis = Field[FactorAnalysis](in_r=False)
    """The factor analysis. For a plain table, it is an unscaled PCA with all its axes."""
    obscoord = Field[pd.DataFrame]("row", "dimension", in_r=False)
    """The scores that were clustered."""
    centroid = Field[pd.DataFrame]("cluster", "dimension", in_r=False)
    """The weighted means of the scores in each cluster."""
    tree = Field[WardTree](in_r=False)
    """Ward's tree of the rows or, if k-means first gathered them, of its groups."""

    @Field[pd.Series](in_r=False)
    def inert_gain(self) -> pd.Series:
        """The inertia that the tree gains between its clusters in going to 2, 3, ... of them."""
        gains = self.tree.height[::-1]
        return labels.vector(gains, pd.RangeIndex(2, len(gains) + 2, name="clusters"))

    def plot(
        self,
        axes: Any = (1, 2),
        choice: str = "map",
        *,
        ind_names: bool | None = None,
        max_leaves: int = 60,
        ax: Any = None,
    ) -> "Axes":
        """Draw the clusters, the tree or the gains in inertia.

        Args:
            axes: the two dimensions of the map, from 1.
            choice: ``"map"`` for the rows on the axes, ``"tree"`` for the tree with its cut, or
                ``"bar"`` for the gains. The tree shows the clusters before their consolidation.
            ind_names: name the rows in the map. By default they are named if there are at most 60.
            max_leaves: the most branches to draw in the tree.
            ax: a matplotlib Axes to draw in.

        Returns:
            The Axes.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.tandem import HCPC, PCA
            >>> HCPC(PCA(datasets.load("USArrests"))).plot(choice="bar").get_xlabel()
            'clusters'
        """
        from clustrd_py.plots.trees import plot_partition

        return plot_partition(self, axes, choice, ind_names, max_leaves, ax)

    @cached_property
    def _clusters(self) -> Clusters:
        return self.arrays.cut.clusters

    def _columns(self) -> tuple[pd.Index, NDArray[np.bool_]]:
        table = self.arrays.cloud.decomposition.table
        return table.columns, table.is_number

    def _assigned(self, table: Table, unseen_as_gap: bool) -> Labels:
        return nearest(self._scores(table, unseen_as_gap), self.arrays.centroid).astype(np.uint32)

    def _scores(self, table: Table, unseen_as_gap: bool) -> Floats:
        return self.arrays.cloud.placed(table, unseen_as_gap)

    def _refitted(self, rows: NDArray[np.intp], seed: int) -> Labels:
        cloud, everyone = self.arrays.cloud.resampled(rows)
        clusters = self.arrays.cutter(cloud, random_stream(seed)[0]).clusters
        return nearest(everyone, means_of(cloud.scores, cloud.weights, clusters)).astype(np.uint32)

    def _row_weights(self) -> Floats | None:
        weights: Floats = self.arrays.cloud.decomposition.row_w
        return weights if np.ptp(weights) else None

    def _taken(self) -> Taken:
        inputs = self.analysis.inputs
        if self.arrays.cloud.is_transposed:
            return Taken(inputs.columns, inputs.data.shape[1])
        return inputs.taken

    def _coded_columns(self) -> pd.Index:
        table = self.analysis.inputs.table
        return table.columns[~table.is_number & (not self.arrays.cloud.is_transposed)]

    def _measured(self) -> MeasuredRows:
        """Gaps among numbers are filled, as they were for the analysis."""
        found = self.arrays.cloud.decomposition
        if found.metric.profiles:
            profiles = replace(found.table, numbers=found.design.numbers)
            return MeasuredRows(profiles, False, "the chi-squared distance")
        table = super()._measured().table if found.table.factors else found.table
        return MeasuredRows(table, found.metric.standardizes)

    def _printed(self, *, with_rows: bool = False) -> Summary:
        """With no note on gaps, since here they are a category or were filled with a warning."""
        notes = difference_notes(self.differs_from_r, self.may_differ_from_r)
        fields = text.available([*fields_in_r(type(self)), "tree", "inert_gain", "centroid"])
        return Summary((*self._described(with_rows=with_rows), *notes, fields))

    def _described(self, *, with_rows: bool) -> list[text.Block]:
        cloud: Cloud = self.arrays.cloud
        source = "the numeric columns" if cloud.is_plain else f"the {cloud.analysis.method}"
        total = within_inertia(cloud.scores, cloud.weights, 0 * self._clusters)[0]
        return [
            f"{self.method} solution with {text.clusters(self.size)} in "
            f"{text.dimensions(cloud.dims)} of {source}.",
            *text.centroids(self.centroid),
            f"\nInertia between the clusters: {1 - self.criterion / total:.1%} of {total:.4g}",
            *(text.clustering_vector(self.predict()) if with_rows else []),
        ]
