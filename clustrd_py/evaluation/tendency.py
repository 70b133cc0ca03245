"""Hopkins's statistic: whether the rows are more bunched than uniform points would be."""

from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import Seed, random_stream, whole_number
from clustrd_py.cluster.results.base import ClusteringResult
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.display import Summary, difference_notes
from clustrd_py.evaluation.inputs import numeric_table
from clustrd_py.fields import Field
from clustrd_py.parallel import run_tasks, worker_count
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.kmeans import distinct_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BY_DEFAULT = 1000
_POINTS_AT_ONCE = 64


@dataclass(frozen=True, eq=False, repr=False)
class Hopkins(ClusteringResult):
    """The result of ``hopkins``. ``float`` gives the statistic."""

    hopkins_stat = Field[float]()
    """The statistic: about 0.5 for uniform data, and near 1 for data that leave empty space."""
    from_uniform = Field[pd.Series]("position", in_r=False)
    """The distance from each uniform point to the nearest row."""
    from_rows = Field[pd.Series]("position", in_r=False)
    """The distance from each sampled row to the nearest row that differs from it."""

    def __float__(self) -> float:
        return self.hopkins_stat

    def plot(self, *, ax: Any = None) -> "Axes":
        """Draw the distributions of both kinds of distance. For uniform data they coincide.

        Args:
            ax: a matplotlib Axes to draw in. By default a new figure.

        Returns:
            The Axes.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.evaluation import hopkins
            >>> hopkins(datasets.load("USArrests"), 20, seed=1).plot().get_xlabel()
            'distance to the nearest row'
        """
        from clustrd_py.plots.evaluation import plot_distances

        return plot_distances(self, ax)

    def _printed(self) -> Summary:
        return Summary(
            (
                f"Hopkins's statistic is {self.hopkins_stat:.3f}, from {len(self.from_rows)} rows "
                "and as many uniform points.\nUniform data give about 0.5. Clusters give more, but "
                "so do correlated or bell-shaped columns.",
                *difference_notes(self.differs_from_r, self.may_differ_from_r),
            )
        )


def hopkins(
    data: Any, n: int | None = None, seed: Seed = None, *, n_jobs: int | None = None
) -> Hopkins:
    """Hopkins's statistic, as ``get_clust_tendency`` of factoextra 2.0 defines it.

    It compares the distances to the nearest row from uniform points and from sampled rows, each to
    the power of the number of columns.

    Args:
        data: a numeric table. It is used as it is, so standardize columns whose units differ.
        n: how many points and rows to draw. By default a tenth of the rows, and at most 1,000.
        seed: a number or an ``RRandom`` stream. If None, one is picked and kept in the result.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Returns:
        The statistic, and the distances that it is made of.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.evaluation import hopkins
        >>> round(hopkins(datasets.load("iris").iloc[:, :4], 50, seed=1).hopkins_stat, 3)
        0.999
    """
    from scipy.spatial import KDTree
    from scipy.special import expit, logsumexp

    points = numeric_table(data, "data").numbers
    rows, power = points.shape
    n = min(-(-rows // 10), _MOST_BY_DEFAULT) if n is None else whole_number("n", n, 1, rows - 1)
    stream, seed = random_stream(seed)
    workers = worker_count(n_jobs, large=n * points.size > 1e7)
    uniform = np.column_stack([stream.runif(n, column.min(), column.max()) for column in points.T])
    sampled = points[stream.positions(rows, n, replace=True)]
    tree = KDTree(points[distinct_rows(points)])

    def distances(origins: Floats, rank: int) -> Floats:
        # After Ctrl-C, SciPy's own workers would go on writing to memory that is freed.
        parts = np.array_split(origins, -(-n // _POINTS_AT_ONCE))
        each = partial(tree.query, k=[rank])
        found = run_tasks(each, parts, count=len(parts), workers=workers, label="distances")
        return np.concatenate([lengths[:, 0] for lengths, _ in found])

    from_uniform, from_rows = distances(uniform, 1), distances(sampled, 2)
    with np.errstate(divide="ignore"):  # in logarithms, as high powers overflow
        odds = logsumexp(power * np.log(from_uniform)) - logsumexp(power * np.log(from_rows))
    arrays = SimpleNamespace(
        hopkins_stat=float(expit(odds)),
        from_uniform=from_uniform,
        from_rows=from_rows,
        seed=seed,
        differs_from_r=(),
        may_differ_from_r=("E1",),
    )
    return Hopkins(arrays, ClusterDimnames({}))
