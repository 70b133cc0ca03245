"""The result of ``poLCA``."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py import labels
from clustrd_py.alignment import Taken
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.memberships import SoftPartition
from clustrd_py.fields import Field
from clustrd_py.latent import statistics
from clustrd_py.latent.items import Items
from clustrd_py.latent.patterns import Patterns
from clustrd_py.latent.printing import described
from clustrd_py.latent.search import SearchPlan, best_of_starts
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.random import RRandom

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ByItem = dict[Hashable, pd.DataFrame]


@dataclass(frozen=True, eq=False, repr=False)
class LatentClasses(SoftPartition):
    """The result of ``poLCA``: classes within which the answers to the items are independent.

    A row's cluster is its most probable class, also in ``predict``. The classes have R's numbers,
    which do not go by size. The fields by row are for the rows that ``kept`` marks.
    """

    items: Items
    plan: SearchPlan

    llik = Field[float]()
    """The log-likelihood, which is also the ``criterion``."""
    attempts = Field[pd.Series]("start")
    """The log-likelihood that each start reached."""

    @Field[ByItem]()
    def probs_start(self) -> ByItem:
        """The start that won, in the form of ``probs``."""
        return self._by_item(self.arrays.start)

    @Field[ByItem]()
    def probs(self) -> ByItem:
        """For each item, the probability of each level (columns) in each class (rows)."""
        return self._by_item(self.arrays.model.probs)

    @Field[ByItem | None](optional=True)
    def probs_se(self) -> ByItem | None:
        """Their standard errors, with ``calc_se``. NaN where one cannot be estimated."""
        errors = self.arrays.errors
        return None if errors is None else self._by_item(errors)

    P_se = Field[pd.Series | None]("cluster", optional=True)
    """The standard errors of ``P``, likewise."""

    @Field[pd.DataFrame]("row", "cluster")
    def posterior(self) -> pd.DataFrame:
        """Each row's probability of each class. This is R's name for ``membership``."""
        return self.membership

    @Field[pd.Series]("row")
    def predclass(self) -> pd.Series:
        """Each row's most probable class. This is R's name for ``cluster``."""
        return self.cluster

    P = Field[pd.Series]("cluster")
    """The share of each class in the population."""
    numiter = Field[int]()
    """The number of iterations that the best start took."""
    eflag = Field[bool]()
    """Whether a start broke down and was drawn again, which only ``as_r=True`` can cause."""
    npar = Field[int]()
    """The number of free parameters."""
    aic = Field[float]()
    """Akaike's information criterion. Less is better."""
    bic = Field[float]()
    """The Bayesian information criterion. Less is better."""
    Nobs = Field[int]()
    """The number of rows that answer every item."""
    Chisq = Field[float]()
    """Pearson's statistic for those rows, or NaN if there are none."""

    @Field[pd.DataFrame]()
    def predcell(self) -> pd.DataFrame:
        """Each pattern of those rows' answers, with its observed and its expected count."""
        patterns = self.items.patterns
        complete = np.flatnonzero(patterns.is_complete)
        order = complete[np.lexsort(patterns.codes[complete].T[::-1])]
        rows = np.unique(patterns.of_row, return_index=True)[1][order]
        expected = statistics.expected_counts(patterns.codes[order], self.arrays.model, self.Nobs)
        counts = pd.DataFrame({"observed": patterns.counts[order], "expected": expected})
        return pd.concat([self.odata.iloc[rows].reset_index(drop=True), counts], axis=1)

    Gsq = Field[float]()
    """The deviance, G², of those rows, or NaN if there are none."""
    N = Field[int]()
    """The number of rows in use."""
    maxiter = Field[int]()
    """The most iterations that a start was allowed."""
    resid_df = Field[int]()
    """The number of possible patterns less one, or of rows if that is less, minus ``npar``."""
    relative_entropy = Field[float](in_r=False)
    """How sharp the classification is: 1 if each row's class is certain, and 0 for even odds."""
    converged = Field[bool](in_r=False)
    """Whether the best start met ``tol`` within ``maxiter`` iterations."""
    reached = Field[int](in_r=False)
    """How many starts came within 0.001 of the best log-likelihood."""

    @Field[pd.Series](in_r=False)
    def kept(self) -> pd.Series:
        """For each row of the data as given, whether it is in use: ``data[fit.kept]`` has them."""
        return self.items.kept.rename("kept").copy()

    def cell_entropy(self) -> float:
        """The entropy of the fitted table of all patterns of answers, as R's ``poLCA.entropy``.

        It says how widely the answers spread. For how well the classes are told apart, see
        ``relative_entropy``.

        Returns:
            The entropy, in natural logarithms.

        Examples:
            >>> from clustrd_py import datasets, poLCA
            >>> cars = datasets.load("mtcars").astype("category")
            >>> fit = poLCA(["cyl", "vs", "am", "gear"], cars, 2, seed=1)
            >>> round(fit.cell_entropy(), 2)
            2.58
        """
        return statistics.cell_entropy(self.items.patterns, self.arrays.model)

    def plot(self, items: Iterable[Hashable] | None = None, *, ax: Any = None) -> "Axes":
        """Draw the profile of each class: how it answers each item.

        Args:
            items: the items to show, in this order. By default all, or the 30 that tell the
                classes apart best.
            ax: a matplotlib Axes to draw in. By default a new figure.

        Returns:
            The Axes.

        Examples:
            >>> from clustrd_py import datasets, poLCA
            >>> cars = datasets.load("mtcars").astype("category")
            >>> fit = poLCA(["cyl", "vs", "am", "gear"], cars, 2, seed=1)
            >>> [label.get_text() for label in fit.plot(["gear", "am"]).get_yticklabels()]
            ['gear: 3', 'gear: 4', 'gear: 5', 'am: 1']
        """
        from clustrd_py.plots.latent import plot_profiles

        return plot_profiles(self, items, ax)

    def _by_item(self, values: Floats) -> ByItem:
        coding, classes = self.items.coding, self.P.index
        each = zip(self.items.data.columns, coding.by_variable(values), coding.levels, strict=True)
        return {
            name: labels.table(labels.read_only(part.T), classes, levels)
            for name, part, levels in each
        }

    def _columns(self) -> tuple[pd.Index, NDArray[np.bool_]]:
        names = self.items.data.columns
        return names, np.zeros(len(names), bool)

    def _taken(self) -> Taken:
        return Taken(np.flatnonzero(self.items.kept), len(self.items.kept))

    def _memberships(self, table: Table, unseen_as_gap: bool) -> Floats:
        patterns = self.items.patterns_of(table, unseen_as_gap)
        return patterns.under(self.arrays.model)[0][patterns.of_row]

    def _remoteness(self) -> Floats:
        patterns = self.items.patterns
        classes = np.empty(len(patterns.codes), np.intp)
        classes[patterns.of_row] = self.arrays.cluster - 1
        return statistics.surprise(patterns, self.arrays.model, classes)[patterns.of_row]

    def _refitted(self, rows: NDArray[np.intp], seed: int) -> Labels:
        whole = self.items.patterns
        sample = Patterns.of(whole.codes[whole.of_row[rows]], whole.sizes)
        model = best_of_starts(sample, self.plan, RRandom(seed), 1).best.model
        model.probs[~sample.is_given] = 1.0  # as for a gap
        return whole.under(model)[0].argmax(axis=1).astype(np.uint32)[whole.of_row]

    def _described(self, *, with_rows: bool) -> list[text.Block]:
        return described(self, in_full=with_rows)
