"""The part of a result that any clustering has, whether or not it has starts or axes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py import labels
from clustrd_py.arguments import Seed, choice, flag
from clustrd_py.cluster.engine.reading import Table, read_new_rows
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.base import ClusteringResult, fields_in_r
from clustrd_py.cluster.results.refits import PartitionStability, stability_of
from clustrd_py.display import Summary, difference_notes
from clustrd_py.fields import Field
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.tables import independent_copy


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

    def predict(self, newdata: Any = None, *, unseen_as_gap: bool = False) -> pd.Series:
        """The cluster of each new row.

        In a joint method, a row joins the cluster whose mean is nearest in the fitted space, before
        any rotation, and a row of the training data keeps its cluster. Each other kind of
        clustering states its rule.

        Args:
            newdata: rows with the fit's columns, which are matched by name. By default the
                training rows.
            unseen_as_gap: count a level that the fit has not seen as missing, not as an error.

        Returns:
            The cluster of each row, from 1.

        Examples:
            >>> from clustrd_py import cluspca, datasets
            >>> arrests = datasets.load("USArrests")
            >>> fit = cluspca(arrests, 4, 2, seed=1)
            >>> fit.predict(arrests.loc[["Iowa", "Texas"]] * 1.05).to_dict()
            {'Iowa': 2, 'Texas': 3}
        """
        if newdata is None:
            return self.cluster.copy()
        table = read_new_rows(newdata, *self._columns())
        assigned = self._assigned(table, flag("unseen_as_gap", unseen_as_gap))
        return pd.Series(assigned.astype(np.int64) + 1, table.rows, name="cluster", copy=False)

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
        return stability_of(self._refitted, self.cluster, nboot, seed, n_jobs)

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
            *(text.clustering_vector(self.cluster) if with_rows else []),
            text.criterion(self.criterion),
        ]
