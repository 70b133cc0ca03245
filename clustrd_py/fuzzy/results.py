"""The result of ``fuzzyclus``, and how the end of its search gets coordinates."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.cluster.engine.axes import leading_axes
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.reading import Table, read_table
from clustrd_py.cluster.methods.categorical import CategoricalAnalysis
from clustrd_py.cluster.methods.metric import MetricAnalysis
from clustrd_py.cluster.methods.reduced import ReducedKMeans
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.coordinates import Coordinates
from clustrd_py.cluster.results.dimnames import FitDimnames
from clustrd_py.cluster.results.scored import ScoredPartition
from clustrd_py.fields import Field
from clustrd_py.fuzzy.descent import spread_of
from clustrd_py.fuzzy.partition import FuzzyPartition, fields_of_state
from clustrd_py.fuzzy.search import FuzzySearch, Softened
from clustrd_py.fuzzy.steps import FuzzyState, state_at, weighted_sums
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.random import RRandom

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class FuzzyClusFit(ScoredPartition, FuzzyPartition, Coordinates):
    """The result of ``fuzzyclus``. Its coordinates are on the scales of the hard method's.

    ``attcoord`` holds the loadings of the numeric columns or, if there are none, the scores of the
    categories.
    """

    dimnames: FitDimnames
    search: FuzzySearch
    """The options of the call."""
    score_axes: Floats
    """The axes that give ``obscoord``."""

    centroid = Field[pd.DataFrame]("cluster", "dimension")
    """The centres of the clusters, among the scores."""
    attcatcoord = Field[pd.DataFrame | None]("category", "dimension", optional=True)
    """For mixed data, the positions of the categories among the scores. Otherwise None."""
    critical_m = Field[float](in_r=False)
    """The m above which equal memberships are a stable solution for these data. It can be inf."""
    nstart = Field[int]()
    """The number of starts."""

    def plot(
        self,
        dims: int | Iterable[int] | None = None,
        *,
        what: tuple[bool, bool] = (True, True),
        objlabs: bool = False,
        max_labels: int | None = None,
        ax: Any = None,
    ) -> "Axes":
        """Draw the map. Rows are solid, pale or hollow as their largest membership falls.

        Args:
            dims: one or two dimensions, from 1. By default the first two.
            what: whether to show the rows, and the attributes.
            objlabs: whether to name the rows.
            max_labels: the most labels of one kind. By default 60, but a crowded map names only
                the categories and variables that contribute most.
            ax: a matplotlib Axes to draw on.

        Returns:
            The Axes of the map.

        Examples:
            >>> from clustrd_py import datasets, fuzzyclus
            >>> fuzzyclus(datasets.load("USArrests"), 4, 2, seed=1).plot().get_xlabel()
            'Dim.1'
        """
        from clustrd_py.plots.maps.clusterings import plot_memberships

        tables = self.obscoord, self.centroid, self.attcoord, self.attcatcoord
        if not self.dimnames.is_number.any():
            tables = self.obscoord, self.centroid, self.attcoord.iloc[:0], self.attcoord
        return plot_memberships(self, *tables, dims, what, objlabs, max_labels, ax)

    def _scores(self, table: Table, unseen_as_gap: bool) -> Floats:
        return self._coded(table, unseen_as_gap).project(self.score_axes[None])[0]

    def _refitted(self, rows: NDArray[np.intp], seed: int) -> Labels:
        """A resample gets its own m, unless the user fixed one."""
        search, table = self.search, read_table(self.arrays.odata, "mixed")
        if search.hard.given is not None:
            search = replace(search, hard=replace(search.hard, given=search.hard.given[rows]))
        resample = table.take(rows)
        design = search.hard.design(resample)
        search.check_size(resample, design)
        found, _ = search.run(design, RRandom(seed), 1)
        everyone = design.coding.apply(table, unseen_as_gap=True)
        return state_at(everyone, found.state.centres, found.m).labels

    def _described(self, *, with_rows: bool) -> list[text.Block]:
        dimensions = text.dimensions(self.obscoord.shape[1])
        chosen = ", chosen from the data" if self.search.m is None else ""
        return [
            f"Fuzzy solution with {text.clusters(self.size)} in {dimensions}.",
            f"The fuzziness is m = {self.m:.15g}{chosen}.",
            *self._cautions(),
            *text.centroids(self.centroid),
            *text.attribute_scores(self),  # type: ignore[arg-type]  # it has the same fields
            *self._fuzziness(with_rows=with_rows),
        ]


def axes_of(design: Design, centres: Floats, masses: Floats, d: int) -> Floats:
    """The principal axes of the centres. Any further ones are those of most remaining variance."""
    return leading_axes(spread_of(centres, masses)[1][None], d, design)[2][0]


def fuzzy_fit_of(
    search: FuzzySearch, table: Table, design: Design, found: Softened, **values: Any
) -> FuzzyClusFit:
    """The public result, with cluster 1 the largest. ``values`` are its further fields."""
    order = np.argsort(-np.bincount(found.state.labels, minlength=search.k), kind="stable")
    state = state_at(design, found.state.centres[order], found.m)
    axes, attributes = _shown_axes(search, design, state, found.start)
    centroid, p = state.centres @ axes.T, design.numbers.shape[1]
    values |= fields_of_state(state, found.m) | {
        "obscoord": design.project(axes[None])[0],
        "attcoord": attributes[:p] if p else attributes,
        "centroid": centroid,
        "method": f"fuzzy {search.hard.method.name}",
        "nstart": search.hard.nstart if search.hard.given is None else 1,
        "converged": found.converged,
    }
    if 0 < p < design.width:
        values["attcatcoord"] = _mean_memberships(design, state.membership) @ centroid
    names = FitDimnames({"row": table.rows}, table.columns, table.is_number, design.coding, False)
    return FuzzyClusFit(SimpleNamespace(**values), names, state.centres, search, axes)


def _shown_axes(
    search: FuzzySearch, design: Design, state: FuzzyState, start: Labels
) -> tuple[Floats, Floats]:
    """The axes that give the scores, and the attributes' coordinates.

    They take their signs and scale from the hard method's map of the starting partition, so that
    the two maps can be laid side by side.
    """
    hard, k, d = search.hard, search.k, search.d
    begun = ReducedKMeans(design, k, d, 0.5, False).best_for(start[None], k)
    like = hard.finish(design, begun.take(0))
    axes = axes_of(design, state.centres, state.pull.sum(axis=1), d)
    axes = axes * np.where(np.vecdot(axes, like.assignment_axes) < 0, -1, 1)[:, None]
    if isinstance(hard, MetricAnalysis):
        axes = hard.rotation_of(axes.T).T @ axes
        return axes, axes.T.copy()
    assert isinstance(hard, CategoricalAnalysis)
    balance = hard.ratio_of_spreads(design, like, k) ** 0.25 if like.centroids.any() else 1.0
    return axes * balance, (axes * design.weight).T / balance


def _mean_memberships(design: Design, membership: Floats) -> Floats:
    """The mean memberships (categories, k) of each category's rows."""
    coding = design.coding
    centred = weighted_sums(design, membership)[:, design.numbers.shape[1] :] / coding.weights
    return centred.T / coding.counts[:, None] + membership.mean(axis=1)
