"""``elbow``: the within-cluster sum of squares, or the silhouette, by number of clusters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import Seed, choice, random_stream
from clustrd_py.cluster.engine.quality import RowPositions, silhouettes
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.base import ClusteringResult
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.display import Summary
from clustrd_py.errors import DataError
from clustrd_py.evaluation.clusterers import Clusterer, Plan
from clustrd_py.evaluation.inputs import numeric_table
from clustrd_py.fields import Field
from clustrd_py.parallel import one_blas_thread, run_tasks, worker_count
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.kmeans import sum_of_squares

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TITLES = {"wss": "within-cluster sum of squares", "silhouette": "mean silhouette width"}


@dataclass(frozen=True, eq=False, repr=False)
class Elbow(ClusteringResult):
    """The result of ``elbow``."""

    values = Field[pd.Series]("nclus")
    """The sum of squares, or the mean silhouette width, for each number of clusters."""
    method = Field[str](in_r=False)
    """``"wss"`` or ``"silhouette"``."""
    clusters = Field[pd.DataFrame]("row", "nclus", in_r=False)
    """The partition, with labels from 1, for each number of clusters."""

    @Field[int](in_r=False)
    def best(self) -> int:
        """The number with the widest silhouette, or at the elbow of the sums of squares.

        The elbow is the point that lies furthest below the line from the first to the last.
        """
        values = self.arrays.values
        if self.method == "silhouette":
            return int(values[1:].argmax()) + 2
        return int((np.linspace(values[0], values[-1], len(values)) - values)[1:].argmax()) + 2

    def plot(self, *, ax: Any = None) -> "Axes":
        """Draw the curve, and mark ``best``.

        Args:
            ax: a matplotlib Axes to draw in. By default a new figure.

        Returns:
            The Axes.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.evaluation import elbow
            >>> elbow(datasets.load("USArrests"), seed=1).plot().get_ylabel()
            'within-cluster sum of squares'
        """
        from clustrd_py.plots.evaluation import plot_curve

        shown = self.values if self.method == "wss" else self.values.iloc[1:]
        return plot_curve(shown, _TITLES[self.method], self.best, ax)

    def _printed(self) -> Summary:
        where = "The elbow is" if self.method == "wss" else "The silhouette is widest"
        table = text.rounded(self.values.to_frame(_TITLES[self.method]))
        return Summary((f"{where} at {self.best} clusters.", table))


def elbow(
    x: Any,
    FUNcluster: Callable[..., Any] | None = None,
    method: str = "wss",
    k_max: int = 10,
    *,
    nstart: int | None = None,
    iter_max: int | None = None,
    seed: Seed = None,
    n_jobs: int | None = None,
) -> Elbow:
    """The curve that factoextra's ``fviz_nbclust`` draws, for 1 to ``k_max`` clusters.

    Args:
        x: a numeric table. It is used as it is, so standardize columns whose units differ.
        FUNcluster: None for R's k-means, or a function as for ``clusGap``.
        method: ``"wss"`` for the within-cluster sum of squares, or ``"silhouette"`` for the mean
            silhouette width, which counts as 0 for one cluster.
        k_max: the most clusters to try.
        nstart: the number of random starts of k-means, by default 1 as in R. A ``FUNcluster`` is
            handed this, if it is given.
        iter_max: likewise the most passes of k-means, by default 10.
        seed: a number or an ``RRandom`` stream. If None, one is picked and kept in the result.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Returns:
        The curve, the number of clusters that it suggests, and the partitions.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.evaluation import elbow
        >>> measures = datasets.load("iris").iloc[:, :4]
        >>> elbow(measures, k_max=4, nstart=10, seed=1).values.round(1).tolist()
        [681.4, 152.3, 78.9, 57.2]
    """
    table = numeric_table(x, "x")
    clusterer = Clusterer.of(FUNcluster, table, nstart, iter_max)
    method, k_max = choice("method", method, _TITLES), clusterer.most_clusters("k_max", k_max)
    stream, seed = random_stream(seed)
    points = np.ascontiguousarray(table.numbers)
    workers = worker_count(n_jobs, large=points.size * k_max * (nstart or 1) > 50_000)
    with one_blas_thread():
        if method == "wss" and FUNcluster is None:  # R draws starts even for one cluster
            clusterer.plans(points, [1], stream)
        plans = clusterer.plans(points, range(2, k_max + 1), stream)
        each = partial(_partition, points)
        found = list(run_tasks(each, plans, count=len(plans), workers=workers, label="sizes"))
        partitions = [np.zeros(len(points), np.uint32), *found]
        if method == "wss":
            values = [sum_of_squares(points, labels) for labels in partitions]
        else:
            if alone := [k for k, labels in enumerate(found, 2) if not labels.any()]:
                raise DataError(
                    f"Asked for {alone[0]} clusters, FUNcluster gave only one, which has no "
                    "silhouette. Change its options."
                )
            widths = silhouettes(RowPositions.euclidean(points), found, n_jobs)
            values = [0.0, *(float(each.mean()) for each in widths)]
    arrays = SimpleNamespace(
        values=np.array(values),
        method=method,
        clusters=np.column_stack(partitions).astype(np.int64) + 1,
        seed=seed,
        differs_from_r=(),
        may_differ_from_r=(),
    )
    sizes = pd.RangeIndex(1, k_max + 1, name="nclus")
    return Elbow(arrays, ClusterDimnames({"row": table.rows, "nclus": sizes}))


def _partition(points: Floats, plan: Plan) -> Labels:
    return plan(points)
