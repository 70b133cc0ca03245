"""``silhouette``: how much nearer each row is to its own cluster than to the next."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import in_row_order
from clustrd_py.arguments import flag
from clustrd_py.cluster.description.inputs import table_about
from clustrd_py.cluster.engine.quality import cluster_widths, widths_and_neighbours
from clustrd_py.cluster.engine.reading import as_frame, read_table
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.base import ClusteringResult
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.cluster.results.partition import MeasuredRows, Partition
from clustrd_py.display import Summary
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.evaluation.inputs import as_unordered, labels_of, widths_on
from clustrd_py.fields import Field
from clustrd_py.rbase.arrays import Floats
from clustrd_py.tables import as_pandas, row_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Silhouette(ClusteringResult):
    """The result of ``silhouette``. Clusters keep the labels that they were given."""

    @Field[pd.Series]("row")
    def cluster(self) -> pd.Series:
        """Each row's cluster."""
        return self._labelled("cluster", self.arrays.cluster)

    @Field[pd.Series]("row")
    def neighbor(self) -> pd.Series:
        """The other cluster that is nearest to each row, on average."""
        return self._labelled("neighbor", self.arrays.neighbor)

    @Field[pd.Series]("row")
    def sil_width(self) -> pd.Series:
        """Each row's width, from -1 to 1. It is negative if the neighbour is the nearer cluster."""
        return self.dimnames.named("sil_width", self.arrays.sil_width, "row")

    clus_avg_widths = Field[pd.Series]("cluster")
    """The mean width in each cluster."""
    avg_width = Field[float]()
    """The mean width of all the rows."""
    distance = Field[str](in_r=False)
    """The distance that was used, in words."""

    @property
    def table(self) -> pd.DataFrame:
        """R's matrix: the cluster, neighbour and width of each row."""
        return pd.concat([self.cluster, self.neighbor, self.sil_width], axis=1)

    def plot(self, *, ax: Any = None) -> "Axes":
        """Draw the widths of the rows, sorted within each cluster.

        Args:
            ax: a matplotlib Axes to draw in. By default a new figure.

        Returns:
            The Axes.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.evaluation import silhouette
            >>> iris = datasets.load("iris")
            >>> silhouette(iris["Species"], iris.iloc[:, :4]).plot().get_xlabel()
            'silhouette width'
        """
        from clustrd_py.plots.evaluation import plot_widths

        return plot_widths(self, ax)

    def _labelled(self, name: str, positions: Any) -> pd.Series:
        labels = self.clus_avg_widths.index.to_numpy()[positions]
        return self.dimnames.named(name, labels, "row")

    def _printed(self) -> Summary:
        clusters, widths = self.arrays.cluster, self.arrays.sil_width
        table = text.rounded(self.clus_avg_widths.to_frame("mean width"), 3)
        table.insert(0, "rows", np.bincount(clusters))
        table["negative"] = np.bincount(clusters, widths < 0).astype(int)
        return Summary((f"Mean silhouette width {self.avg_width:.3f}, by {self.distance}.", table))


def silhouette(
    x: Any,
    dist: Any = None,
    dmatrix: Any = None,
    *,
    scale: bool | None = None,
    n_jobs: int | None = None,
) -> Silhouette:
    """The silhouette widths of a partition, as ``cluster::silhouette`` gives them.

    Args:
        x: a clustering, or a cluster label for each row.
        dist: a table of the rows, by default the data of the clustering. Its distances are
            Euclidean if it holds only numbers, and otherwise Gower's, and are never all in memory.
            Or the distances themselves, in a vector as from R's ``dist`` or SciPy's ``pdist``.
        dmatrix: in place of ``dist``, a square matrix of distances.
        scale: standardize the columns of a numeric table. By default only the data of a clustering
            are standardized, and only if the fit standardized them.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Returns:
        The width and the neighbouring cluster of each row, and the mean widths.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.evaluation import silhouette
        >>> iris = datasets.load("iris")
        >>> silhouette(iris["Species"], iris.iloc[:, :4]).clus_avg_widths.round(2).to_dict()
        {'setosa': 0.79, 'versicolor': 0.41, 'virginica': 0.31}
    """
    if dist is not None and dmatrix is not None:
        raise ArgumentError("Pass either dist or dmatrix, not both.")
    given = x.predict() if isinstance(x, Partition) else x
    measured = None
    if dmatrix is not None or np.ndim(as_pandas(dist)) == 1:
        if scale is not None:
            raise ArgumentError("scale applies to a table of rows, not to distances. Leave it out.")
        rows, matrix = _square(dmatrix) if dist is None else _unfolded(as_pandas(dist))
        if (rows is None and (rows := row_labels(given)) is None) or len(rows) != len(matrix):
            rows = pd.RangeIndex(len(matrix))
    else:
        measured = _rows_to_measure(x, dist)
        rows = measured.table.rows
    labels, names = labels_of("x", given, rows)
    if not 1 < len(names) < len(rows):
        raise ArgumentError(
            f"A silhouette needs at least 2 clusters, and fewer than there are rows. x has "
            f"{len(names)} for {len(rows)} rows."
        )
    if measured is None:
        widths, neighbours = widths_and_neighbours(matrix @ np.eye(len(names))[labels], labels)
        distance = "the given distances"
    else:
        if scale is not None and measured.distance:
            raise ArgumentError(f"This fit has {measured.distance}, so leave scale out.")
        scale = measured.standardizes if scale is None else flag("scale", scale)
        [(widths, neighbours)], distance = widths_on(measured.table, [labels], n_jobs, scale=scale)
        distance = measured.distance or distance
    arrays = SimpleNamespace(
        cluster=labels.astype(np.intp),
        neighbor=neighbours,
        sil_width=widths,
        clus_avg_widths=cluster_widths(widths, labels),
        avg_width=float(widths.mean()),
        distance=distance,
        differs_from_r=(),
        may_differ_from_r=(),
    )
    axes = {"row": rows, "cluster": names}
    if isinstance(kind := getattr(given, "dtype", None), pd.CategoricalDtype):
        axes["level"] = kind.categories  # so that the plot gives each class its usual colour
    return Silhouette(arrays, ClusterDimnames(axes))


def _rows_to_measure(x: Any, dist: Any) -> MeasuredRows:
    if dist is None:
        if not isinstance(x, Partition):
            raise ArgumentError("Labels alone have no distances. Pass the table of rows as dist.")
        own = x._measured()
        return own._replace(table=as_unordered(own.table))
    if isinstance(x, Partition):
        dist = table_about("dist", dist, x.cluster.index, x._taken())
    table = read_table(as_frame(dist, "dist"), "mixed")
    values = table.numbers
    is_square = not table.factors and values.shape[0] == values.shape[1] > 2
    if is_square and not values.diagonal().any() and np.allclose(values, values.T):
        raise ArgumentError("dist is a square matrix of distances. Pass it as dmatrix.")
    return MeasuredRows(table, False)


def _square(dmatrix: Any) -> tuple[pd.Index | None, Floats]:
    rows, dmatrix = row_labels(dmatrix), as_pandas(dmatrix)
    if np.ndim(dmatrix) != 2 or len(set(np.shape(dmatrix))) != 1:
        raise ArgumentError(f"dmatrix must be square, but its shape is {np.shape(dmatrix)}.")
    if rows is not None and set(rows) == set(dmatrix.columns):
        dmatrix = in_row_order("dmatrix", dmatrix.T, rows).T
    matrix = _distances("dmatrix", dmatrix)
    if matrix.diagonal().max() > 1e-6 * matrix.max() or not np.allclose(matrix, matrix.T):
        raise DataError("dmatrix must hold distances: symmetric, with zeros on its diagonal.")
    np.fill_diagonal(matrix, 0)
    return rows, matrix


def _unfolded(dist: Any) -> tuple[None, Floats]:
    from scipy.spatial.distance import squareform

    try:
        return None, squareform(_distances("dist", dist))
    except DataError:
        raise
    except ValueError:
        raise ArgumentError(
            f"dist is a vector of {len(dist)} values, which is not the number of pairs of any "
            "number of rows. Pass a single column of data as a table."
        ) from None


def _distances(name: str, values: Any) -> Floats:
    try:
        distances = np.array(values, float)
    except (TypeError, ValueError):
        raise DataError(f"{name} must hold numbers only.") from None
    if not (np.isfinite(distances).all() and (distances >= 0).all()):
        raise DataError(f"{name} must hold distances, but some are missing, infinite or negative.")
    return distances
