"""The part of a result that any clustering has, whether or not it has starts or axes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py import labels
from clustrd_py.alignment import Taken
from clustrd_py.arguments import Seed, choice, flag
from clustrd_py.cluster.description.segments import Description, description_of
from clustrd_py.cluster.engine.batches import fill_rows
from clustrd_py.cluster.engine.reading import Table, read_new_columns
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.base import ClusteringResult, fields_in_r
from clustrd_py.cluster.results.naming import segment_names
from clustrd_py.cluster.results.refits import PartitionStability, stability_of
from clustrd_py.display import Summary, difference_notes
from clustrd_py.fields import Field
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.tables import independent_copy


class MeasuredRows(NamedTuple):
    """The rows that a fit divided, and how it judged their distances."""

    table: Table
    standardizes: bool
    distance: str = ""  # its name, if the table holds other numbers than the data do


@dataclass(frozen=True, eq=False, repr=False)
class Partition(ClusteringResult):
    """The rows of a table, divided into clusters. Every clustering is one, and adds its own fields.

    The fields are read-only. To edit one, take a ``.copy()`` of it.
    """

    @Field[pd.Series]("row")
    def cluster(self) -> pd.Series:
        """Each row's cluster, from 1. In a joint method, cluster 1 is the largest."""
        return self.dimnames.named("cluster", self.arrays.cluster, "row")

    criterion = Field[float]()
    """The value of the method's objective."""

    @Field[pd.Series]("cluster")
    def size(self) -> pd.Series:
        """The number of rows in each cluster."""
        return self.dimnames.named("size", self.arrays.size, "cluster")

    @Field[pd.DataFrame]("row", "column")
    def odata(self) -> pd.DataFrame:
        """The data, as they were when the fit was made."""
        data = self.arrays.odata
        dtype, *others = set(data.dtypes)
        if others or not isinstance(dtype, np.dtype):  # pandas has no read-only view of these
            return independent_copy(data)
        view = labels.table(labels.read_only(data.to_numpy()), data.index, data.columns)
        view.attrs = data.attrs
        return view

    method = Field[str](in_r=False)
    """The name of the method."""

    def predict(
        self, newdata: Any = None, *, unseen_as_gap: bool = False, unusable_as_na: bool = False
    ) -> pd.Series:
        """The cluster of each new row.

        In a joint method, a row joins the cluster whose mean is nearest in the fitted space, before
        any rotation, and a row of the training data keeps its cluster. Each other kind of
        clustering states its rule.

        Args:
            newdata: rows with the fit's columns, which are matched by name. By default the
                training rows.
            unseen_as_gap: count a level that the fit has not seen as missing, not as an error.
            unusable_as_na: give a missing label to each row that would be an error: one that is
                empty, or has a missing or infinite number, or a level that the fit has not seen.
                The numbers are then of pandas' type ``Int64``.

        Returns:
            The cluster of each row: its number from 1, or in a fit from ``named`` its name.

        Examples:
            >>> from clustrd_py import cluspca, datasets
            >>> arrests = datasets.load("USArrests")
            >>> fit = cluspca(arrests, 4, 2, seed=1)
            >>> fit.predict(arrests.loc[["Iowa", "Texas"]] * 1.05).to_dict()
            {'Iowa': 2, 'Texas': 3}
        """
        as_gap = flag("unseen_as_gap", unseen_as_gap)
        if newdata is None:
            rows, codes = self.cluster.index, self.cluster.to_numpy() - 1
        else:
            table = read_new_columns(newdata, *self._columns())
            rows, codes = table.rows, np.full(len(table.rows), -1, np.int64)
            fill_rows(codes, table, lambda part: self._assigned(part, as_gap), unusable_as_na)
        found: Any = codes + 1
        if (names := self.dimnames.segments) is not None:
            found = pd.Categorical.from_codes(codes, names)
        elif flag("unusable_as_na", unusable_as_na):
            found = pd.arrays.IntegerArray(found, codes < 0)
        return pd.Series(found, rows, name="cluster", copy=False)

    def describe(
        self,
        other_columns: Any = None,
        *,
        proba: float = 0.05,
        row_w: Any = None,
        na_method: str = "NA",
        typical: int = 5,
    ) -> Description:
        """What the segments are: their means and percentages, what marks each, and typical rows.

        The tests are those of ``catdes``. Dates are averaged. An identifier or free text is left
        out of the tables with the reason, and is shown for the typical rows.

        Args:
            other_columns: a table or a column about the same rows, which are matched by label.
                By default the fit's own data, from which a list of names picks some columns.
            proba: the largest p-value at which a difference marks a segment.
            row_w: survey weights, matched by label. They are scaled to average 1. By default those
                of the fit, if it has any.
            na_method: ``"NA"`` makes the gaps of a categorical column a category, and
                ``"na.omit"`` gives percentages of the rows that have an answer.
            typical: how many of each segment's most typical rows to keep.

        Returns:
            Tables to export, which also print, show in a notebook and plot.

        Examples:
            >>> from clustrd_py import cluspca, datasets
            >>> iris = datasets.load("iris")
            >>> fit = cluspca(iris.iloc[:, :4], 3, 2, seed=1)
            >>> float(fit.describe(iris["Species"]).profile.loc["Species", "setosa"].max())
            100.0
        """
        weights = self._row_weights() if row_w is None else row_w
        return description_of(self, other_columns, proba, weights, na_method, typical)

    def named(self, names: Iterable[str] | Mapping[Any, str]) -> Self:
        """The same fit with names for its segments.

        Its tables, summary, description, stability, plots and predictions show the names.
        ``cluster`` keeps the numbers, and ``predict()`` gives the name of each of its rows.

        Args:
            names: one for each cluster in order, or a dict from some clusters' numbers or present
                names to new names.

        Returns:
            A new result. This one is unchanged.

        Examples:
            >>> from clustrd_py import cluspca, datasets
            >>> fit = cluspca(datasets.load("USArrests"), 2, 1, seed=1)
            >>> fit.named(["Calm", "Violent"]).predict()[["Iowa", "Texas"]].tolist()
            ['Calm', 'Violent']
        """
        checked = segment_names(names, self.size.index)
        return replace(self, dimnames=self.dimnames.with_segments(checked))

    def stability(
        self, nboot: int = 10, seed: Seed = None, *, n_jobs: int | None = None
    ) -> PartitionStability:
        """Fit the same method to resamples of the rows, and see how well these clusters return.

        A mean Jaccard similarity of 0.75 or more marks a stable cluster, and one under 0.6 a
        doubtful one.

        Args:
            nboot: the number of replicates, each of which is a pair of resamples.
            seed: a number or an ``RRandom`` stream. If None, one is picked and kept in the result.
            n_jobs: the number of workers. By default all cores. The result is the same.

        Returns:
            Each cluster's Jaccard similarity in each replicate, and the agreement of each pair.

        Examples:
            >>> from clustrd_py import cluspca, datasets
            >>> fit = cluspca(datasets.load("USArrests"), 2, 1, seed=1)
            >>> bool(fit.stability(5, seed=1).Jaccard.mean().min() > 0.75)
            True
        """
        found = stability_of(self._refitted, self.cluster, nboot, seed, n_jobs)
        if (names := self.dimnames.segments) is not None:
            names = names[self.size.to_numpy() > 0].rename("cluster")
        return replace(found, dimnames=found.dimnames.with_segments(names))

    def fitted(self, mth: str = "classes") -> pd.DataFrame | pd.Series:
        """Each row's cluster, as a copy that may be edited.

        Args:
            mth: ``"classes"``. A fit with centroids also offers ``"centers"``.

        Returns:
            The cluster of each row, from 1.

        Examples:
            >>> from clustrd_py import cluspca, datasets
            >>> fit = cluspca(datasets.load("USArrests"), 4, 2, seed=1)
            >>> fit.fitted("classes").equals(fit.cluster)
            True
        """
        choice("mth", mth, ["classes"])
        return self.cluster.copy()

    def summary(self) -> Summary:
        """What printing shows, and the cluster of each row.

        Returns:
            Text for a terminal, which shows as tables in a notebook.

        Examples:
            >>> from clustrd_py import cluspca, datasets
            >>> fit = cluspca(datasets.load("USArrests"), 4, 2, seed=1)
            >>> "Clustering vector" in str(fit.summary())
            True
        """
        return self._printed(with_rows=True)

    # What each kind of clustering supplies. Labels count from 0.

    def _columns(self) -> tuple[pd.Index, NDArray[np.bool_]]:
        """The columns that a new row needs, and which of them hold numbers."""
        raise NotImplementedError

    def _assigned(self, table: Table, unseen_as_gap: bool) -> Labels:
        """The clusters of new rows."""
        raise NotImplementedError

    def _remoteness(self) -> Floats:
        """How far each row is from the middle of its cluster. The least is the most typical."""
        raise NotImplementedError

    def _refitted(self, rows: NDArray[np.intp], seed: int) -> Labels:
        """The clusters of all the rows, under a like fit to those at these positions.

        Positions repeat, and a level that they lack counts as missing.
        """
        raise NotImplementedError

    def _row_weights(self) -> Floats | None:
        """The weights that ``describe`` gives the rows. Only a weighted fit need supply them."""
        return None

    def _taken(self) -> Taken | None:
        """Where the rows stand in the table that was given. Only a fit that can drop some says."""
        return None

    def _coded_columns(self) -> pd.Index:
        """The columns of ``odata`` that were taken for categories, whatever their type."""
        columns, is_number = self._columns()
        return columns[~is_number]

    def _measured(self) -> MeasuredRows:
        """What a silhouette is taken on."""
        table = read_new_columns(self.arrays.odata, *self._columns())
        return MeasuredRows(table, getattr(self, "scale", True))

    def _printed(self, *, with_rows: bool = False) -> Summary:
        return Summary(
            (
                *self._described(with_rows=with_rows),
                *text.gaps(self.arrays.odata),
                *difference_notes(self.differs_from_r, self.may_differ_from_r),
                text.available(fields_in_r(type(self))),
            )
        )

    def _described(self, *, with_rows: bool) -> list[text.Block]:
        """The opening blocks of the printed result, which vary with the kind of clustering."""
        return [
            f"Solution with {text.clusters(self.size)}.",
            *(text.clustering_vector(self.predict()) if with_rows else []),
            text.criterion(self.criterion),
        ]
