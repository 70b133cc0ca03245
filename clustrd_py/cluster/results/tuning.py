"""The result of ``tuneclus``."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import pandas as pd

from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.base import ClusteringResult, fields_in_r
from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.display import Summary, difference_notes
from clustrd_py.fields import Field

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from clustrd_py.plots.cluster.fits import ClusterPlots

# The criteria of a tuning, and how R's summary speaks of each.
CRITERIA = {
    "asw": "an average Silhouette width",
    "ch": "a Calinski-Harabasz",
    "crit": "an objective criterion",
}


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(ClusteringResult):
    """The result of ``tuneclus``: the quality of each fit in a grid, and the best of them."""

    clusobjbest = Field[ClusterFit]()
    """The best fit."""
    nclusbest = Field[int]()
    """Its number of clusters."""
    ndimbest = Field[int]()
    """Its number of dimensions."""
    critbest = Field[float]()
    """Its value of the criterion, rounded to 3 decimals as in R."""
    critgrid = Field[pd.DataFrame]("nclus", "ndim")
    """Those values for the whole grid. NaN where there are no more clusters than dimensions."""
    crit = Field[str]()
    """The criterion: ``"asw"``, ``"ch"`` or ``"crit"``."""
    cluasw = Field[pd.Series | None]("cluster", optional=True)
    """Each cluster's mean silhouette width, if the criterion is ``"asw"``."""

    def predict(
        self, newdata: Any = None, *, unseen_as_gap: bool = False, unusable_as_na: bool = False
    ) -> pd.Series:
        """The cluster of each new row, under the best fit.

        Args:
            newdata: rows with the fit's columns, which are matched by name. By default the
                training rows.
            unseen_as_gap: count a level that the fit has not seen as missing, not as an error.
            unusable_as_na: give a missing label to a row that cannot be placed, not an error.

        Returns:
            The cluster of each row, from 1.

        Examples:
            >>> from clustrd_py import datasets, tuneclus
            >>> arrests = datasets.load("USArrests")
            >>> best = tuneclus(arrests, [3, 4], [1, 2], nstart=10, seed=1)
            >>> best.predict(arrests).equals(best.clusobjbest.cluster)
            True
        """
        return self.clusobjbest.predict(
            newdata, unseen_as_gap=unseen_as_gap, unusable_as_na=unusable_as_na
        )

    def fitted(self, mth: str = "centers") -> pd.DataFrame | pd.Series:
        """Each row's centroid or cluster, under the best fit.

        Args:
            mth: ``"centers"`` for the centroids, or ``"classes"`` for the clusters.

        Returns:
            A table like the fit's ``obscoord``, or a vector like its ``cluster``.

        Examples:
            >>> from clustrd_py import datasets, tuneclus
            >>> arrests = datasets.load("USArrests")
            >>> best = tuneclus(arrests, [3, 4], [1, 2], nstart=10, seed=1)
            >>> best.fitted("classes").nunique() == best.nclusbest
            True
        """
        return self.clusobjbest.fitted(mth)

    def summary(self) -> Summary:
        """What printing shows, with the variable scores and the cluster of each row.

        Returns:
            Text for a terminal, which shows as tables in a notebook.

        Examples:
            >>> from clustrd_py import datasets, tuneclus
            >>> arrests = datasets.load("USArrests")
            >>> best = tuneclus(arrests, [3, 4], [1, 2], nstart=10, seed=1)
            >>> "Variable scores" in str(best.summary())
            True
        """
        return self._printed(in_full=True)

    def plot(
        self,
        dims: int | Iterable[int] | None = None,
        *,
        what: tuple[bool, bool] = (True, True),
        cludesc: bool = False,
        topstdres: int = 20,
        objlabs: Any = None,
        attlabs: Any = None,
        attcatlabs: Any = None,
        subplot: bool = False,
        max_labels: int | None = None,
        max_overlaps: float = 10,
        ax: Any = None,
    ) -> "Axes | ClusterPlots":
        """Draw the map of the best fit, as R does.

        Args:
            dims: one or two dimensions, from 1. By default the first two.
            what: whether to show the rows, and the attributes. The loadings alone make the
                correlation circle.
            cludesc: also describe the clusters, by the means of numeric columns and by the
                standardised residuals of categories.
            topstdres: how many of each cluster's largest residuals to show.
            objlabs: True names the rows, as ``cluspca`` does unasked below 30. Or give names.
            attlabs: a name for each row of ``attcoord``, or a dict that renames some.
            attcatlabs: likewise for the rows of ``attcatcoord``.
            subplot: add an inset with all of a cluster's residuals.
            max_labels: the most labels of one kind. By default 60, but a crowded map names only
                the categories and variables that contribute most.
            max_overlaps: R's way to ask for more labels or fewer. Labels never overlap here, so
                it scales their number: 20 doubles it, and infinity labels every point.
            ax: a matplotlib Axes, or with ``cludesc`` one for each panel.

        Returns:
            The Axes of the map, or with ``cludesc`` all the panels.

        Examples:
            >>> from clustrd_py import datasets, tuneclus
            >>> arrests = datasets.load("USArrests")
            >>> best = tuneclus(arrests, [3, 4], [1, 2], nstart=10, seed=1)
            >>> best.plot().get_xlabel()
            'Dim.1'
        """
        return self.clusobjbest.plot(
            dims, what=what, cludesc=cludesc, topstdres=topstdres, objlabs=objlabs,
            attlabs=attlabs, attcatlabs=attcatlabs, subplot=subplot, max_labels=max_labels,
            max_overlaps=max_overlaps, ax=ax,
        )  # fmt: skip

    def plot_grid(self, *, ax: Any = None) -> "Axes":
        """Draw ``critgrid`` as a shaded table. Darker is better, and the best cell is outlined.

        Args:
            ax: a matplotlib Axes to draw in. By default a new figure.

        Returns:
            The Axes.

        Examples:
            >>> from clustrd_py import datasets, tuneclus
            >>> arrests = datasets.load("USArrests")
            >>> best = tuneclus(arrests, [3, 4], [1, 2], nstart=10, seed=1)
            >>> best.plot_grid().get_ylabel()
            'clusters'
        """
        from clustrd_py.plots.cluster.quality import plot_grid

        return plot_grid(self, ax)

    def _printed(self, *, in_full: bool = False) -> Summary:
        best = self.clusobjbest
        blocks: list[text.Block] = [
            f"The best solution was obtained for {text.clusters(best.size)} in "
            f"{text.dimensions(self.ndimbest)}, for {CRITERIA[self.crit]} value of "
            f"{self.critbest}.{text.preparation(best)}",
            "\nCluster quality by the number of clusters (rows) and of dimensions (columns):",
            text.rounded(self.critgrid, 3),
        ]
        if self.cluasw is not None:
            widths = " ".join(f"{width:.2f}" for width in self.cluasw)
            blocks += ["\nAverage Silhouette width of each cluster:", f"[1] {widths}"]
        return Summary(
            (
                *blocks,
                *text.centroids(best.centroid),
                *(text.attribute_scores(best) if in_full else []),
                *text.sums_of_squares(best.obscoord, best.cluster),
                *(text.clustering_vector(best.cluster) if in_full else []),
                text.criterion(best.criterion),
                *text.gaps(best.odata),
                *difference_notes(self.differs_from_r, self.may_differ_from_r),
                text.available(fields_in_r(Tuning)),
            )
        )


def tuning_of(ks: Sequence[int], ds: Sequence[int], **values: Any) -> Tuning:
    """A tuning over these numbers of clusters and dimensions, from its unlabelled fields."""
    axes = {"nclus": pd.Index(ks, name="nclus"), "ndim": pd.Index(ds, name="ndim")}
    return Tuning(SimpleNamespace(**values), ClusterDimnames(axes))
