"""What the results of ``fuzzyclus`` and ``cmeans`` share: memberships, and how good they are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import pdist
from scipy.special import entr

from clustrd_py.arguments import real_number
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.dimnames import FitDimnames
from clustrd_py.cluster.results.memberships import SoftPartition
from clustrd_py.cluster.results.partition import MeasuredRows
from clustrd_py.columns import name_rows
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.fields import Field
from clustrd_py.fuzzy.collapse import Collapse, overlaps
from clustrd_py.fuzzy.steps import FuzzyState, state_at
from clustrd_py.rbase.arrays import Floats

# Far past any useful value, and short of those at which u^m underflows.
_LARGEST_M = 50


def checked_m(m: Any) -> float:
    """The fuzziness, which is above 1."""
    if real_number("m", m, 1, _LARGEST_M) == 1:
        raise ArgumentError(
            "m must be above 1. For hard clusters, use cluspca, clusmca or cluspcamix."
        )
    return float(m)


@dataclass(frozen=True, eq=False, repr=False)
class FuzzyPartition(SoftPartition):
    """A fuzzy clustering. Memberships follow from the distances to the centres, in all columns."""

    dimnames: FitDimnames
    coded_centres: Floats
    """The centres, in the columns of the matrix that was analysed."""

    membership = Field[pd.DataFrame]("row", "cluster")
    """Each row's share in each cluster. A row's shares add up to 1."""
    m = Field[float](in_r=False)
    """The fuzziness that was used. The nearer to 1, the harder the clusters."""
    converged = Field[bool](in_r=False)
    """Whether the iterations settled before their limit."""

    @Field[bool](in_r=False)
    def collapsed(self) -> bool:
        """Whether two clusters overlap by more than 0.95, or one is no row's cluster."""
        return bool(self._collapse)

    @Field[pd.DataFrame]("cluster", "cluster", in_r=False)
    def overlap(self) -> pd.DataFrame:
        """How much of their membership two clusters share: 0 if hard, and 1 if they coincide."""
        return self.dimnames.label(overlaps(self.arrays.membership.T), "cluster", "cluster")

    @Field[pd.Series]("index", in_r=False)
    def indexes(self) -> pd.Series:
        """The partition indexes.

        Larger is better for the partition coefficient ``pc``, and for ``mpc``, which rescales it to
        run from 0 to 1. Smaller is better for the partition entropy ``pe``, its rescaled ``mpe``,
        Xie and Beni's ``xb``, and Fukuyama and Sugeno's ``fs``.
        """
        membership = self.arrays.membership
        n, k = membership.shape
        pc, pe = np.square(membership).sum() / n, entr(membership).sum() / n
        closest = pdist(self.coded_centres, "sqeuclidean").min()
        values = {
            "pc": pc,
            "mpc": (k * pc - 1) / (k - 1),
            "pe": pe,
            "mpe": pe / np.log(k),
            "xb": self.criterion / (n * closest) if closest else np.inf,
            "fs": self.criterion - self.arrays.between,
        }
        return pd.Series(values, name="indexes")

    @property
    def _collapse(self) -> Collapse:
        return Collapse.of(self.arrays.membership.T)

    def _columns(self) -> tuple[pd.Index, NDArray[np.bool_]]:
        return self.dimnames.columns, self.dimnames.is_number

    def _measured(self) -> MeasuredRows:
        scales = bool((self.dimnames.coding.scale != 1).any())
        return super()._measured()._replace(standardizes=scales)

    def _coded(self, table: Table, unseen_as_gap: bool) -> Design:
        return self.dimnames.coding.apply(table, unseen_as_gap=unseen_as_gap)

    def _memberships(self, table: Table, unseen_as_gap: bool) -> Floats:
        shares = state_at(self._coded(table, unseen_as_gap), self.coded_centres, self.m).membership
        if (lost := np.isnan(shares[0])).any():
            raise DataError(
                f"newdata has values too large to square in {name_rows(table.rows, lost)}. "
                "Check their units."
            )
        return shares.T

    def _fuzziness(self, *, with_rows: bool) -> list[text.Block]:
        """The closing blocks of the printed result."""
        firmness = self.membership.max(axis=1).groupby(self.arrays.cluster - 1).mean()
        firmness.index = self.size.index[firmness.index]
        return [
            "\nMean membership of each cluster's own rows:",
            text.rounded(firmness.to_frame("").T),
            "\nPartition indexes:",
            text.rounded(self.indexes.to_frame("").T),
            *(text.clustering_vector(self.predict()) if with_rows else []),
            text.criterion(self.criterion),
        ]

    def _cautions(self) -> list[text.Block]:
        stopped = "The iterations stopped at their limit, before the memberships had settled."
        return [f"\n{c}" for c in (self._collapse, "" if self.converged else stopped) if c]


def fields_of_state(state: FuzzyState, m: float, mean: Floats | float = 0.0) -> dict[str, Any]:
    """The values that ``FuzzyPartition`` holds. ``mean`` is that of the rows of X."""
    cluster = state.labels
    return {
        "cluster": cluster.astype(np.int64) + 1,
        "size": np.bincount(cluster, minlength=len(state.centres)),
        "membership": state.membership.T,
        "criterion": state.loss,
        "between": float(state.pull.sum(axis=1) @ np.square(state.centres - mean).sum(axis=1)),
        "m": m,
        "differs_from_r": (),
        "may_differ_from_r": (),
    }
