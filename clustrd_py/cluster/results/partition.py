"""The part of a result that any clustering has, whether or not it has starts or axes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import choice
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.base import ClusteringResult, fields_in_r
from clustrd_py.display import Summary, difference_notes
from clustrd_py.fields import Field
from clustrd_py.tables import independent_copy


@dataclass(frozen=True, eq=False, repr=False)
class Partition(ClusteringResult):
    """The rows of a table, divided into clusters. Every clustering is one, and adds its own fields.

    The fields are read-only. To edit one, take a ``.copy()`` of it.
    """

    @Field[pd.Series]("row")
    def cluster(self) -> pd.Series:
        """Each row's cluster, from 1. Cluster 1 is the largest."""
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
