"""The results of ``cluspca``, ``clusmca`` and ``cluspcamix``."""

import sys
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.arguments import choice, flag, real_number, whole_number
from clustrd_py.cluster import text
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.solution import Rule, Solution
from clustrd_py.cluster.engine.table import Table, read_new_rows
from clustrd_py.cluster.scoring import LinearScoring, SizeScoring
from clustrd_py.differences import in_order
from clustrd_py.display import Printable, Summary, difference_notes
from clustrd_py.rbase.arrays import Floats, Labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from clustrd_py.plots.cluster.fits import ClusterPlots


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ClusterFit(Printable):
    """A partition of the rows, and the space in which it was found.

    Attributes:
        obscoord: the scores of the rows, with columns ``Dim.1``, ``Dim.2``, ...
        attcoord: the scores of the variables or categories.
        centroid: the cluster means of the scores.
        cluster: each row's cluster, from 1. Cluster 1 is the largest.
        criterion: the value of the method's objective.
        size: the number of rows in each cluster.
        odata: a copy of the data.
        start_criteria: the criterion that each start reached. In a tandem analysis that is the
            same for all, so this holds their within-cluster sums of squares.
        seed: the seed that repeats the fit, or None if it was given a stream.
        differs_from_r: the entries of the register that changed this result.
        may_differ_from_r: those that may change R's answer, where only running R could tell.
    """

    obscoord: pd.DataFrame
    attcoord: pd.DataFrame
    centroid: pd.DataFrame
    cluster: pd.Series
    criterion: float
    size: pd.Series
    odata: pd.DataFrame
    nstart: int
    method: str
    start_criteria: pd.Series
    seed: int | None
    differs_from_r: tuple[str, ...]
    may_differ_from_r: tuple[str, ...]
    _rule: Rule
    _columns: pd.Index
    _is_number: NDArray[np.bool_]

    # What nclus=1 amounts to, and R's names for the fields.
    _reduction: ClassVar[str]
    _output: ClassVar[str] = "obscoord attcoord centroid cluster criterion size odata nstart"

    def predict(self, newdata: Any = None, *, unseen_as_gap: bool = False) -> pd.Series:
        """The cluster of each new row. Columns are matched by name.

        A row joins the cluster whose mean is nearest in the fitted space, before any rotation.
        A row of the training data keeps its cluster. A level that the fit has not seen is an
        error, or with ``unseen_as_gap`` counts as a missing one.
        """
        if newdata is None:
            return self.cluster.copy()
        _, labels, rows = self._placed(newdata, unseen_as_gap)
        return _cluster_series(labels, rows)

    def transform(self, newdata: Any = None, *, unseen_as_gap: bool = False) -> pd.DataFrame:
        """The scores of new rows, on the axes of ``obscoord``. The arguments are ``predict``'s.

        The training rows get ``obscoord``. In MCAk a score is drawn towards the centroid of the
        predicted cluster. In iFCB it is multiplied by a cluster's size: by that which the nearest
        training row of the predicted cluster has in ``obscoord``. With ``ndim`` equal to ``nclus``,
        iFCB's arbitrary last dimension is zero here.
        """
        if newdata is None:
            return self.obscoord.copy()
        positions, labels, rows = self._placed(newdata, unseen_as_gap)
        scores = self._scoring.scores(positions, labels)
        return pd.DataFrame(scores, rows, self.obscoord.columns)

    def fitted(self, mth: str = "centers") -> pd.DataFrame | pd.Series:
        """Each row's centroid (``"centers"``) or cluster (``"classes"``)."""
        if choice("mth", mth, ["centers", "classes"]) == "classes":
            return self.cluster.copy()
        return self.centroid.loc[self.cluster].set_axis(self.cluster.index)

    def summary(self) -> Summary:
        """What printing shows, and the cluster of each row."""
        return self._printed(with_rows=True)

    def plot(
        self,
        dims: Any = None,
        *,
        what: tuple[bool, bool] = (True, True),
        cludesc: bool = False,
        topstdres: int = 20,
        objlabs: Any = None,
        attlabs: Any = None,
        attcatlabs: Any = None,
        subplot: bool = False,
        max_labels: int = 60,
        max_overlaps: float = 10,
        ax: Any = None,
    ) -> "Axes | ClusterPlots":
        """The map of rows, centroids and attributes. Returns its Axes, or ``ClusterPlots``.

        Args:
            dims: one or two dimensions, from 1. By default the first two.
            what: whether to show the rows, and the attributes. The loadings alone make the
                correlation circle.
            cludesc: also describe the clusters, by the means of numeric columns and by the
                standardised residuals of categories.
            topstdres: how many of each cluster's largest residuals to show.
            objlabs: True names the rows, as ``cluspca`` does unasked below 30. Or give names.
            attlabs, attcatlabs: a name for each row of ``attcoord`` and of ``attcatcoord``, or a
                dict that renames some.
            subplot: add an inset with all of a cluster's residuals.
            max_labels: the most labels of one kind. The outermost points get them.
            max_overlaps: R's way to ask for more labels or fewer. Labels never overlap here, so
                it scales ``max_labels``: 20 doubles it, and infinity labels every point.
            ax: a matplotlib Axes, or with ``cludesc`` one for each panel.
        """
        from clustrd_py.plots.cluster.fits import plot_fit

        if max_overlaps == np.inf:
            max_labels = sys.maxsize
        else:
            share = real_number("max_overlaps", max_overlaps, 0, 1e9) / 10
            max_labels = round(whole_number("max_labels", max_labels, 0) * share)
        return plot_fit(
            self, dims, what=what, cludesc=cludesc, topstdres=topstdres, objlabs=objlabs,
            attlabs=attlabs, attcatlabs=attcatlabs, subplot=subplot, max_labels=max_labels, ax=ax,
        )  # fmt: skip

    def _placed(self, newdata: Any, unseen_as_gap: bool) -> tuple[Floats, Labels, pd.Index]:
        table = read_new_rows(newdata, self._columns, self._is_number)
        lenient = flag("unseen_as_gap", unseen_as_gap)
        return *self._rule.place(table, unseen_as_gap=lenient), table.rows

    @cached_property
    def _scoring(self) -> LinearScoring | SizeScoring:
        positions = self._rule.training_positions
        return self._scoring_of(positions, self._rule.training_labels, self.obscoord.to_numpy())

    def _scoring_of(
        self, positions: Floats, labels: Labels, scores: Floats
    ) -> LinearScoring | SizeScoring:
        return LinearScoring.of(positions, labels, scores, self._rule.means[:, :0])

    def _printed(self, *, with_rows: bool = False) -> Summary:
        d = self.obscoord.shape[1]
        if len(self.size) == 1:
            blocks = [f"{self._reduction} Solution in {text.dimensions(d)}.", *self._attributes()]
        else:
            blocks = [
                f"Solution with {text.clusters(self.size)} in {text.dimensions(d)}."
                + self._preparation(),
                *text.centroids(self.centroid),
                *self._attributes(),
                *text.sums_of_squares(self.obscoord, self.cluster),
                *(text.clustering_vector(self.cluster) if with_rows else []),
                text.criterion(self.criterion),
            ]
        output = text.available(self._output.split())
        notes = difference_notes(self.differs_from_r, self.may_differ_from_r)
        return Summary((*blocks, *text.gaps(self.odata), *notes, output))

    def _preparation(self) -> str:
        return ""

    def _attributes(self) -> list[str | pd.DataFrame]:
        title = "Variable" if len(self.size) > 1 else "Attribute"
        return [f"\n{title} scores:", text.rounded(self.attcoord)]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ClusPCAFit(ClusterFit):
    """The result of ``cluspca``. ``attcoord`` holds the loadings."""

    alpha: float
    center: bool
    scale: bool
    rotation: str

    _reduction = "PCA"
    _output = f"{ClusterFit._output} scale center"

    def _preparation(self) -> str:
        centred = "mean centered" if self.center else "not centered"
        return f" Variables were {centred} and {'' if self.scale else 'un'}standardized."


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ClusPCAMixFit(ClusPCAFit):
    """The result of ``cluspcamix``.

    ``attcoord`` holds the loadings of the numeric columns, and ``attcatcoord`` the positions of
    the categories among the scores. With ``nclus=1``, as in R, ``attcoord`` holds the loadings
    of both. Then, and without categorical columns, ``attcatcoord`` is None.
    """

    attcatcoord: pd.DataFrame | None

    _reduction = "PCAMIX"
    _output = f"{ClusPCAFit._output} attcatcoord"

    def _attributes(self) -> list[str | pd.DataFrame]:
        blocks = super()._attributes() if len(self.attcoord) else []
        if self.attcatcoord is not None:
            blocks += ["\nCategory scores:", text.rounded(self.attcatcoord)]
        return blocks


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ClusMCAFit(ClusterFit):
    """The result of ``clusmca``. ``attcoord`` has a row for each ``variable.level``.

    An absolute contribution is a point's share of a dimension, so each column sums to 1.
    A relative one is a dimension's share of the point's squared distance from the origin in the
    ``ndim`` dimensions, so each row sums to 1 (and is NaN for a point at the origin).
    """

    alphak: float
    gamma: bool

    _reduction = "MCA"

    @cached_property
    def absobscontr(self) -> pd.DataFrame:
        """Absolute contributions of the rows."""
        return _shares(self.obscoord**2, axis=0)

    @cached_property
    def abscluscontr(self) -> pd.DataFrame:
        """Absolute contributions of the centroids, weighted by cluster size."""
        return _shares((self.centroid**2).mul(self.size, axis=0), axis=0)

    @cached_property
    def absattcontr(self) -> pd.DataFrame:
        """Absolute contributions of the categories, weighted by their counts."""
        return _shares((self.attcoord**2).mul(self._rule.coding.counts, axis=0), axis=0)

    @cached_property
    def relobscontr(self) -> pd.DataFrame:
        """Relative contributions of the rows."""
        return _shares(self.obscoord**2, axis=1)

    @cached_property
    def relcluscontr(self) -> pd.DataFrame:
        """Relative contributions of the centroids."""
        return _shares(self.centroid**2, axis=1)

    @cached_property
    def relattcontr(self) -> pd.DataFrame:
        """Relative contributions of the categories, in principal coordinates."""
        inertia: Any = 1.0  # the category scores of iFCB and MCAk carry it already
        if len(self.size) == 1 or (self.method == "MCAk" and self.alphak == 1):
            inertia = (self.obscoord**2).sum()
        elif self.method == "clusCA":
            inertia = self.size @ self.centroid**2
        return _shares(self.attcoord**2 * inertia, axis=1)

    def _scoring_of(
        self, positions: Floats, labels: Labels, scores: Floats
    ) -> LinearScoring | SizeScoring:
        if len(self.size) > 1 and self.method == "iFCB":
            return SizeScoring.of(positions, labels, scores)
        if len(self.size) > 1 and self.method == "MCAk" and self.alphak < 1:
            return LinearScoring.of(positions, labels, scores, self._rule.means)
        return super()._scoring_of(positions, labels, scores)


def labelled_fields(
    odata: pd.DataFrame, table: Table, design: Design, solution: Solution, attributes: pd.Index
) -> dict[str, Any]:
    """The fields that all fits share. ``attributes`` names the leading rows of the loadings."""
    k, d = solution.centroids.shape
    dimensions, clusters = _dimension_names(d).view(), pd.RangeIndex(1, k + 1)
    criteria = solution.criteria
    return {
        "obscoord": pd.DataFrame(solution.scores, table.rows, dimensions),
        "attcoord": pd.DataFrame(solution.attributes[: len(attributes)], attributes, dimensions),
        "centroid": pd.DataFrame(solution.centroids, clusters, dimensions),
        "cluster": _cluster_series(solution.labels, table.rows),
        "criterion": solution.criterion,
        "size": pd.Series(np.bincount(solution.labels), clusters, name="size"),
        "odata": odata,
        "start_criteria": pd.Series(criteria, pd.RangeIndex(1, len(criteria) + 1)),
        "differs_from_r": in_order(solution.entries),
        "_rule": Rule.of(design, solution.assignment_axes, solution.labels),
        "_columns": table.columns,
        "_is_number": table.is_number,
    }


@cache
def _dimension_names(d: int) -> pd.Index:
    return pd.Index([f"Dim.{number + 1}" for number in range(d)])


def _cluster_series(labels: NDArray[np.uint32], rows: pd.Index) -> pd.Series:
    return pd.Series(labels.astype(np.int64) + 1, rows, name="cluster", copy=False)


def _shares(squares: pd.DataFrame, axis: int) -> pd.DataFrame:
    return squares.div(squares.sum(axis=axis), axis=1 - axis)
