"""The result of ``HCPC``. Its descriptions are made on first use."""

from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.cluster.description.catdes import ByLevel, Catdes, catdes
from clustrd_py.differences import in_order
from clustrd_py.display import Summary
from clustrd_py.fields import Field
from clustrd_py.rbase.arrays import Floats
from clustrd_py.tables import independent_copy
from clustrd_py.tandem.trees.cloud import Cloud, without_rounding
from clustrd_py.tandem.trees.frequencies import describe_frequencies
from clustrd_py.tandem.trees.partition import TreePartition
from clustrd_py.tandem.trees.transfers import Clusters, means_of
from clustrd_py.tandem.trees.tree import WardTree


class TypicalRows(NamedTuple):
    """HCPC's ``desc_ind``. Each field has a Series for each cluster, under its number as text."""

    para: dict[str, pd.Series]
    """The paragons: the rows nearest to their own centre, with their distances from it."""
    dist: dict[str, pd.Series]
    """The rows furthest from the nearest other centre, with their distances from that."""


class TreeSuggestion(NamedTuple):
    """HCPC's ``call.t``: the tree, and the number of clusters that it suggests."""

    tree: WardTree
    nb_clust: int | None
    """The suggestion, or None if there is none from ``min`` to ``max``."""
    within: Floats
    """The inertia within 1, 2, ... clusters."""
    inert_gain: Floats
    """What it loses at each step. With ``kk``, the last is the inertia within the groups."""
    quot: pd.Series
    """The inertia within each number of clusters that was tried, over that within one fewer."""


class HCPCSteps(NamedTuple):
    """HCPC's ``call``: the steps from the tree to the clusters."""

    t: TreeSuggestion
    min: int
    max: int
    X: pd.DataFrame
    """The leaves' scores and ``clust``, in the order in which the tree was given them."""
    bw_before_consol: float
    """The inertia between the clusters, as they were cut."""
    bw_after_consol: float | None
    """The same after the consolidation, if there was one."""


@dataclass(frozen=True, eq=False, repr=False)
class CountsDescription(Catdes):
    """The description of a CA with supplementary variables: ``catdes`` of those, and its counts."""

    @Field[ByLevel]()
    def frequency(self) -> ByLevel:
        """For each cluster, the columns of counts that mark it."""
        return self._copy("frequency")

    def _printed(self) -> Summary:
        blocks = list(super()._printed().blocks)
        for name, table in self.frequency.items():
            if table is not None:
                blocks += [f"\nCounts that mark group {name}:", table.map("{:z.5g}".format)]
        return Summary(tuple(blocks))


@dataclass(frozen=True, eq=False, repr=False)
class HCPCFit(TreePartition):
    """The result of ``HCPC``."""

    @Field[pd.DataFrame]()
    def data_clust(self) -> pd.DataFrame:
        """The data as the analysis saw them, with each row's cluster as the factor ``clust``."""
        return self._with_clusters(self._cloud.analysed(), self._clusters)

    @Field[Catdes | ByLevel | None](optional=True)
    def desc_var(self) -> Catdes | ByLevel | None:
        """``catdes`` of the data. For a CA, the columns of counts that mark each cluster."""
        return independent_copy(self._by_variables) if self.arrays.shown.description else None

    @Field[Catdes | None](optional=True)
    def desc_axes(self) -> Catdes | None:
        """``catdes`` of the scores."""
        return self._by_axes if self.arrays.shown.description else None

    @Field[TypicalRows | None](optional=True)
    def desc_ind(self) -> TypicalRows | None:
        """The most typical rows of each cluster, and the most distinct. Ties go by row."""
        if not self.arrays.shown.description:
            return None
        scores, clusters, centres = self.arrays.obscoord, self._clusters, self.arrays.centroid
        if self.arrays.shown.as_r:
            centres = means_of(scores, np.ones(len(scores)), clusters)
        own, other = (
            np.linalg.norm(scores - centres[clusters], axis=1),
            np.full(len(scores), np.inf),
        )
        for number, centre in enumerate(centres):
            distances = np.linalg.norm(scores - centre, axis=1)
            np.minimum(other, distances, out=other, where=clusters != number)
        return TypicalRows(self._first_rows(own, 1), self._first_rows(other, -1))

    @Field[HCPCSteps]()
    def call(self) -> HCPCSteps:
        """The suggested number of clusters, and the inertia before and after the consolidation."""
        found = self.arrays.cut.details
        tried = pd.RangeIndex(found.min, found.min + len(found.quot), name="clusters")
        within, gains, quot = map(labels.read_only, (found.within, found.inert_gain, found.quot))
        t = TreeSuggestion(self.tree, found.nb_clust, within, gains, labels.vector(quot, tried))
        names = self.dimnames.along("dimension", found.points.shape[1])
        scores = labels.table(found.points.copy(), self.tree.labels[found.leaves], names)
        leaves = self._with_clusters(scores, found.clusters)
        return HCPCSteps(t, found.min, found.max, leaves, found.before, found.after)

    @Field[tuple[str, ...]](in_r=False)
    def differs_from_r(self) -> tuple[str, ...]:
        """The ids of the differences from R that changed this result. ``catdes`` lists its own."""
        cloud, details = self._cloud, self.arrays.cut.details
        is_weighted = cloud.is_weighted and not self.arrays.shown.as_r
        is_sorted = bool((np.diff(details.leaves) < 0).any())
        rows_are_sorted = is_sorted and not details.is_gathered
        applies = {
            "F20": is_weighted,
            "F21": is_weighted and rows_are_sorted,
            "F23": cloud.has_counts and not cloud.is_transposed and rows_are_sorted,
            "F28": is_sorted and details.is_gathered,
        }
        found = self._by_counts[1] if cloud.has_counts else ()
        return in_order([*filter(applies.get, applies), *found, *details.moved_by])

    @property
    def _cloud(self) -> Cloud:
        return self.arrays.cloud

    @cached_property
    def _by_variables(self) -> Catdes | ByLevel:
        if not self._cloud.has_counts:
            return self._catdes(self._cloud.analysed(), self._cloud.weights)
        counts, others = self._counts_and_others()
        if others.columns.empty:
            return self._by_counts[0]
        found = self._catdes(others, counts.sum(axis=1).to_numpy())
        return CountsDescription(
            SimpleNamespace(**vars(found.arrays), frequency=self._by_counts[0])
        )

    @cached_property
    def _by_counts(self) -> tuple[ByLevel, set[str]]:
        shown, found = self.arrays.shown, set[str]()
        groups = self._counts_and_others()[0], self._clusters, self.size.index
        return describe_frequencies(*groups, shown.proba, shown.as_r, found), found

    @cached_property
    def _by_axes(self) -> Catdes:
        weights, details = self._cloud.weights, self.arrays.cut.details
        if self.arrays.shown.as_r and not details.is_gathered:
            if self._cloud.has_counts:  # R scales the masses to the total of the table as given
                total = self._cloud.analysis.decomposition.table.numbers.sum()
                weights = weights * (total / weights.sum())
            weights = weights[np.argsort(details.leaves)]
        return self._catdes(self.obscoord, weights)

    def _counts_and_others(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The columns of a CA: its counts, supplementary ones included, and its other variables."""
        data, inputs = self._cloud.data, self.analysis.inputs
        row_w = np.ones(len(inputs.data))
        row_w[inputs.rows] = 1 if self.arrays.shown.as_r else inputs.row_w
        if self._cloud.is_transposed:
            return data * row_w, data.iloc[:, :0]
        roles = inputs.sup_columns
        others = np.concatenate([roles["quanti_sup"], roles["quali_sup"]])
        counts = data.iloc[:, np.delete(np.arange(data.shape[1]), others)]
        coded = data.astype({data.columns[at]: "category" for at in inputs.coded})
        return counts.mul(row_w[inputs.rows], axis=0), coded.iloc[:, others]

    def _catdes(self, table: pd.DataFrame, weights: Floats) -> Catdes:
        table = self._with_clusters(table.reset_index(drop=True), self._clusters)
        table.columns = table.columns.map(str)
        shown = self.arrays.shown
        return catdes(table, table.shape[1] - 1, shown.proba, weights, as_r=shown.as_r)

    def _with_clusters(self, table: pd.DataFrame, clusters: Clusters) -> pd.DataFrame:
        factor = pd.Categorical.from_codes(clusters, self.size.index.map(str))
        table.insert(table.shape[1], "clust", factor, allow_duplicates=True)
        return table

    def _first_rows(self, distances: Floats, direction: int) -> dict[str, pd.Series]:
        order = np.argsort(direction * without_rounding(distances[:, None])[:, 0], kind="stable")
        listed = {}
        for number, name in enumerate(self.size.index):
            rows = order[self._clusters[order] == number][: self.arrays.shown.nb_par]
            listed[str(name)] = pd.Series(distances[rows], self._cloud.rows[rows])
        return listed
