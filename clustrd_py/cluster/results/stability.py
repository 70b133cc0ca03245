"""The results of ``global_bootclus`` and ``local_bootclus``."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from clustrd_py.arguments import choice
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.base import ClusteringResult
from clustrd_py.display import Summary, difference_notes
from clustrd_py.fields import Cube, Field, fields_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Stability(ClusteringResult):
    """What both bootstraps return. Each replicate has two resamples, and a fit to each."""

    def summary(self) -> Summary:
        """The spread of each index over the replicates.

        Returns:
            Text for a terminal, which shows as tables in a notebook.

        Examples:
            >>> from clustrd_py import datasets, local_bootclus
            >>> arrests = datasets.load("USArrests")
            >>> stable = local_bootclus(arrests, 3, nboot=3, nstart=5, seed=1, as_r=True)
            >>> str(stable.summary()).splitlines()[0]
            'Jaccard similarity over 3 bootstrap replicates:'
        """
        return self._printed()

    def _printed(self) -> Summary:
        own_class: type = type(self)
        own = [name for name in fields_of(own_class) if name not in fields_of(Stability)]
        notes = difference_notes(self.differs_from_r, self.may_differ_from_r)
        return Summary((*self._described(), *notes, text.available(own)))

    def _described(self) -> list[text.Block]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False)
class GlobalStability(Stability):
    """The result of ``global_bootclus``: how far the partitions from pairs of resamples agree."""

    nclusrange = Field[pd.Series]("position")
    """The numbers of clusters that were tried."""
    clust1 = Field[Cube]("row", "nclus", "replicate")
    """The clusters of all the rows, under the fits to the first resample of each replicate."""
    clust2 = Field[Cube]("row", "nclus", "replicate")
    """Those under the fits to the second."""
    index1 = Field[pd.DataFrame]("position", "replicate")
    """The row positions, from 0, in the first resample of each replicate."""
    index2 = Field[pd.DataFrame]("position", "replicate")
    """Those in the second."""
    rand = Field[pd.DataFrame]("replicate", "nclus")
    """The adjusted Rand index of each pair of partitions."""
    moc = Field[pd.DataFrame]("replicate", "nclus")
    """The measure of concordance of each pair."""

    def plot(self, index: str = "rand", *, ax: Any = None) -> "Axes":
        """Draw box plots of an index of agreement, by number of clusters.

        Args:
            index: ``"rand"`` (adjusted Rand index) or ``"moc"`` (measure of concordance).
            ax: a matplotlib Axes to draw in. By default a new figure.

        Returns:
            The Axes.

        Examples:
            >>> from clustrd_py import datasets, global_bootclus
            >>> arrests = datasets.load("USArrests")
            >>> stable = global_bootclus(arrests, [2, 3], nboot=3, nstart=5, seed=1, as_r=True)
            >>> stable.plot("moc").get_ylabel()
            'measure of concordance'
        """
        from clustrd_py.plots.cluster.quality import plot_replicates

        titles = {"rand": "adjusted Rand index", "moc": "measure of concordance"}
        index = choice("index", index, titles)
        return plot_replicates(getattr(self, index), "number of clusters", titles[index], ax)

    def _described(self) -> list[text.Block]:
        return [
            *spread("Adjusted Rand index", self.rand, "{} clusters"),
            *spread("\nMeasure of concordance", self.moc, "{} clusters"),
        ]


@dataclass(frozen=True, eq=False, repr=False)
class LocalStability(Stability):
    """The result of ``local_bootclus``: how well each cluster is found again in resamples."""

    nclus = Field[int]()
    """The number of clusters."""

    @Field[pd.Series]("row", in_r=False)
    def cluster(self) -> pd.Series:
        """The partition whose clusters are assessed.

        As in R it is fitted with a seed drawn from ``seed``, so a direct call may give another.
        """
        return self.dimnames.named("cluster", self.arrays.cluster, "row")

    clust1 = Field[pd.DataFrame]("row", "replicate")
    """The clusters of all the rows, under the fit to the first resample of each replicate."""
    clust2 = Field[pd.DataFrame]("row", "replicate")
    """Those under the fit to the second."""
    index1 = Field[pd.DataFrame]("position", "replicate")
    """The row positions, from 0, in the first resample of each replicate."""
    index2 = Field[pd.DataFrame]("position", "replicate")
    """Those in the second."""
    Jaccard = Field[pd.DataFrame]("replicate", "cluster")
    """Each cluster's Jaccard similarity to its best match, averaged over the two resamples."""

    def plot(self, *, ax: Any = None) -> "Axes":
        """Draw box plots of ``Jaccard`` by cluster, with the usual marks at 0.6 and 0.75.

        Args:
            ax: a matplotlib Axes to draw in. By default a new figure.

        Returns:
            The Axes.

        Examples:
            >>> from clustrd_py import datasets, local_bootclus
            >>> arrests = datasets.load("USArrests")
            >>> stable = local_bootclus(arrests, 3, nboot=3, nstart=5, seed=1, as_r=True)
            >>> stable.plot().get_ylabel()
            'Jaccard similarity'
        """
        from clustrd_py.plots.cluster.quality import plot_replicates

        guides = {0.6: "doubtful below", 0.75: "stable above"}
        return plot_replicates(self.Jaccard, "cluster", "Jaccard similarity", ax, guides)

    def _described(self) -> list[text.Block]:
        return spread("Jaccard similarity", self.Jaccard, "Cluster {}")


def spread(title: str, values: pd.DataFrame, label: str) -> list[text.Block]:
    table = values.describe().loc[["min", "25%", "50%", "mean", "75%", "max"]].T
    table.columns = pd.Index(["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."])
    title_of = partial(text.cluster_title, form=label)
    table = text.rounded(table.rename(index=title_of).rename_axis(None), 3)
    return [f"{title} over {len(values)} bootstrap replicates:", table]
