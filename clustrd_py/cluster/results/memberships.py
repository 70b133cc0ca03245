"""A partition whose rows belong to every cluster in some degree."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import flag
from clustrd_py.cluster.engine.batches import fill_rows
from clustrd_py.cluster.engine.reading import Table, read_new_columns
from clustrd_py.cluster.results.partition import Partition
from clustrd_py.fields import Field
from clustrd_py.rbase.arrays import Floats, Labels


@dataclass(frozen=True, eq=False, repr=False)
class SoftPartition(Partition):
    """A clustering with memberships. A row's cluster is the one of its largest membership."""

    membership = Field[pd.DataFrame]("row", "cluster", in_r=False)
    """Each row's share in each cluster. A row's shares add up to 1."""

    def predict_proba(
        self, newdata: Any = None, *, unseen_as_gap: bool = False, unusable_as_na: bool = False
    ) -> pd.DataFrame:
        """The memberships of each new row.

        Args:
            newdata: rows with the fit's columns, which are matched by name. By default the
                training rows.
            unseen_as_gap: count a level that the fit has not seen as missing, not as an error.
            unusable_as_na: give NaN to a row that cannot be placed, as in ``predict``.

        Returns:
            A row for each row and a column for each cluster. Each row adds up to 1.

        Examples:
            >>> from clustrd_py import datasets, poLCA
            >>> cars = datasets.load("mtcars").astype("category")
            >>> fit = poLCA("cbind(cyl, vs, am, gear) ~ 1", cars, 2, nrep=5, seed=1)
            >>> fit.predict_proba(cars.loc[["Fiat 128"]]).max(axis=1).round(2).to_dict()
            {'Fiat 128': 1.0}
        """
        if newdata is None:
            return self.membership.copy()
        table = read_new_columns(newdata, *self._columns())
        as_gap = flag("unseen_as_gap", unseen_as_gap)
        shares = np.full((len(table.rows), len(self.size)), np.nan)
        fill_rows(shares, table, lambda rows: self._memberships(rows, as_gap), unusable_as_na)
        return labels.table(shares, table.rows, self.membership.columns)

    def _memberships(self, table: Table, unseen_as_gap: bool) -> Floats:
        """The memberships (rows, clusters) of new rows, in a new array."""
        raise NotImplementedError

    def _assigned(self, table: Table, unseen_as_gap: bool) -> Labels:
        return self._memberships(table, unseen_as_gap).argmax(axis=1).astype(np.uint32)
