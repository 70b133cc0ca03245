"""Ward's tree of the rows of a table, in R's form and in SciPy's."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.arguments import whole_number
from clustrd_py.cluster.description.inputs import read_weights
from clustrd_py.cluster.engine.reading import as_frame, read_table
from clustrd_py.columns import name_rows, quote_some
from clustrd_py.display import Printable, Summary
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.fields import Field
from clustrd_py.labels import read_only
from clustrd_py.rbase.arrays import Floats
from clustrd_py.tandem.trees.merging import Merges, ward_merges

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Beyond these, a squared distance or a ratio of weights would not fit in a double.
_WIDEST, _NARROWEST, _LIGHTEST = 1e150, 1e-150, 1e-100


@dataclass(frozen=True, eq=False, repr=False)
class WardTree(Printable):
    """A tree of Ward's merges. Its leaves are in the order of the rows of the data."""

    _merges: Merges
    _rows: pd.Index
    _leaves: NDArray[np.intp]  # the position of each row that the merges name

    @Field[NDArray[np.intp]]()
    def merge(self) -> NDArray[np.intp]:
        """The two parts of each merge, as in R: -i is row i and j is merge j, both from 1."""
        parts, n = self._steps[:, :2], len(self._rows)
        return read_only(np.where(parts < n, -1 - parts, parts - n + 1))

    @Field[Floats]()
    def height(self) -> Floats:
        """What each merge adds to the inertia within the clusters. The sum is the total inertia."""
        return read_only(self._merges.heights)

    @Field[NDArray[np.intp]]()
    def order(self) -> NDArray[np.intp]:
        """The positions of the rows, from 0, as the drawn tree has them from left to right."""
        from scipy.cluster.hierarchy import leaves_list

        return read_only(leaves_list(self.linkage).astype(np.intp))

    @Field[pd.Index]()
    def labels(self) -> pd.Index:
        """The labels of the rows."""
        return self._rows.copy()

    @Field[Floats](in_r=False)
    def linkage(self) -> Floats:
        """The tree for ``scipy.cluster.hierarchy``, in which a height is sqrt(2 n ``height``)."""
        heights = np.sqrt(2 * len(self._rows) * self.height)
        return np.insert(self._steps.astype(float), 2, heights, axis=1)

    @Field[bool](in_r=False)
    def has_ties(self) -> bool:
        """Whether a cluster had two cheapest partners. If not, the tree is the only Ward's tree.

        Equal rows do not count, as the order in which they merge changes nothing.
        """
        return bool(self._merges.tied.any())

    def cut(self, k: int) -> pd.Series:
        """Undo the last merges, as R's ``cutree`` does.

        Args:
            k: the number of clusters.

        Returns:
            Each row's cluster. They count from 1, in the order of their first rows.

        Examples:
            >>> from clustrd_py.tandem import ward
            >>> ward([[9.0], [1.0], [2.0], [8.0], [5.5]]).cut(3).tolist()
            [1, 2, 2, 1, 3]
        """
        clusters = self._merges.cut(whole_number("k", k, 1, len(self._rows)))
        numbers = pd.factorize(clusters[np.argsort(self._leaves)])[0] + 1
        return pd.Series(numbers, self.labels, name="cluster")

    def plot(self, k: int = 1, *, max_leaves: int = 60, ax: Any = None) -> "Axes":
        """Draw the tree, with the inertia that each merge adds as its height.

        Args:
            k: the number of clusters to colour.
            max_leaves: the most branches to draw. The last merges of a larger tree are shown, with
                the number of rows under each branch.
            ax: a matplotlib Axes to draw in.

        Returns:
            The Axes.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.tandem import ward
            >>> ward(datasets.load("USArrests")).plot(3).get_ylabel()
            'inertia gain'
        """
        from clustrd_py.plots.trees import plot_tree

        return plot_tree(self, self.cut(k).to_numpy(), max_leaves, ax)

    @cached_property
    def _steps(self) -> NDArray[np.intp]:
        """SciPy's numbers of the two parts of each merge, and its size. The parts are as in R."""
        n, steps = len(self._rows), []
        joined, node, size = list(range(n)), list(range(n)), [1] * n
        for step, (one, other) in enumerate(self._merges.pairs.tolist(), n):
            # Only costs at the edge of a tie can sort a merge before that of one of its parts.
            while joined[one] != one:
                one = joined[one]
            size[one] += size[other]
            steps.append((*sorted((node[one], node[other])), size[one]))
            joined[other], node[one] = one, step
        found = np.array(steps, np.intp)
        found[:, :2] = np.r_[self._leaves, n : 2 * n][found[:, :2]]
        return found

    def _printed(self) -> Summary:
        gains = self.height[::-1]
        shares = np.cumsum(gains)[:9] / (gains.sum() or 1)
        columns = {"Inertia gain": map("{:.5g}".format, gains[:9])}
        columns["Between clusters"] = map("{:.1%}".format, shares)
        table = pd.DataFrame(columns).rename(index=lambda at: f"{at + 2} clusters")
        return Summary((f"Ward's tree of {len(self._rows):,} rows.", table))


def ward(x: Any, row_w: Any = None) -> WardTree:
    """Merge the rows into one tree, always taking the merge that adds least to the inertia.

    The tree is exact, and no matrix of distances is formed. Of merges whose costs agree to ten
    digits, the one with the earliest row comes first.

    Args:
        x: a table of numbers. Its columns are not scaled.
        row_w: a positive weight for each row, matched by label. Only their ratios matter.

    Returns:
        The tree, which ``cut`` turns into clusters.

    Examples:
        >>> from clustrd_py import datasets
        >>> tree = ward(datasets.load("USArrests"))
        >>> tree.cut(3).value_counts().to_dict()
        {3: 20, 1: 16, 2: 14}
        >>> tree.linkage[-1].round(1).tolist()
        [95.0, 97.0, 700.9, 50.0]
    """
    table = read_table(as_frame(x, "x"), "mixed")
    if not table.is_number.all():
        raise DataError(
            f"x must hold only numbers, but {quote_some(table.columns[~table.is_number])} does "
            "not. Drop such columns, or use HCPC on an MCA or an FAMD."
        )
    weights = read_weights(row_w, table.rows)
    check_points(table.numbers, weights, table.rows)
    return WardTree(ward_merges(table.numbers, weights), table.rows, np.arange(len(weights)))


def check_points(points: Floats, weights: Floats, rows: pd.Index) -> None:
    """Refuse rows that no tree can be made of."""
    if (weightless := weights <= _LIGHTEST * weights.max()).any():
        raise ArgumentError(
            f"A tree needs a weight above 0 for each row, but there is none in "
            f"{name_rows(rows, weightless)}. Drop such rows."
        )
    reach = (points.max(axis=0) / 2 - points.min(axis=0) / 2).max()
    if reach > _WIDEST or 0 < reach < _NARROWEST:
        raise DataError(
            f"The values vary by about {reach:.0e}, which cannot be squared. Rescale them."
        )
