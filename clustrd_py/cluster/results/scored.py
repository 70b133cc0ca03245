"""A partition whose rows and centroids have scores in a few dimensions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice, flag
from clustrd_py.cluster.engine.batches import fill_rows
from clustrd_py.cluster.engine.reading import Table, read_new_columns
from clustrd_py.cluster.results.partition import Partition
from clustrd_py.rbase.arrays import Floats


@dataclass(frozen=True, eq=False, repr=False)
class ScoredPartition(Partition):
    """A subclass declares ``obscoord`` and ``centroid``, and says how new rows are scored."""

    def transform(
        self, newdata: Any = None, *, unseen_as_gap: bool = False, unusable_as_na: bool = False
    ) -> pd.DataFrame:
        """The scores of new rows, on the axes of ``obscoord``.

        The training rows get ``obscoord``. In MCAk a score is drawn towards the centroid of the
        predicted cluster. In iFCB it is multiplied by a cluster's size: by that which the nearest
        training row of the predicted cluster has in ``obscoord``. With ``ndim`` equal to ``nclus``,
        iFCB's arbitrary last dimension is zero here.

        Args:
            newdata: rows with the fit's columns, which are matched by name. By default the
                training rows.
            unseen_as_gap: count a level that the fit has not seen as missing, not as an error.
            unusable_as_na: give NaN to a row that cannot be placed, as in ``predict``.

        Returns:
            A row of scores for each row.

        Examples:
            >>> from clustrd_py import cluspca, datasets
            >>> arrests = datasets.load("USArrests")
            >>> fit = cluspca(arrests, 4, 2, seed=1)
            >>> fit.transform(arrests.head(3) * 1.05).shape
            (3, 2)
        """
        obscoord: pd.DataFrame = self.dimnames.label(self.arrays.obscoord, "row", "dimension")
        if newdata is None:
            return obscoord.copy()
        table = read_new_columns(newdata, *self._columns())
        as_gap = flag("unseen_as_gap", unseen_as_gap)
        scores = np.full((len(table.rows), obscoord.shape[1]), np.nan)
        fill_rows(scores, table, lambda rows: self._scores(rows, as_gap), unusable_as_na)
        return pd.DataFrame(scores, table.rows, obscoord.columns)

    def fitted(self, mth: str = "centers") -> pd.DataFrame | pd.Series:
        """Each row's centroid or cluster.

        Args:
            mth: ``"centers"`` for the centroids, or ``"classes"`` for the clusters.

        Returns:
            A table like ``obscoord``, or a vector like ``cluster``.

        Examples:
            >>> from clustrd_py import cluspca, datasets
            >>> fit = cluspca(datasets.load("USArrests"), 4, 2, seed=1)
            >>> fit.fitted().drop_duplicates().shape
            (4, 2)
        """
        if choice("mth", mth, ["centers", "classes"]) == "classes":
            return super().fitted()
        centroids = self.dimnames.label(self.arrays.centroid, "cluster", "dimension")
        return centroids.iloc[self.arrays.cluster - 1].set_axis(self.cluster.index)

    def _scores(self, table: Table, unseen_as_gap: bool) -> Floats:
        raise NotImplementedError

    def _remoteness(self) -> Floats:
        centroids = self.arrays.centroid[self.arrays.cluster - 1]
        return np.linalg.norm(self.arrays.obscoord - centroids, axis=1)
