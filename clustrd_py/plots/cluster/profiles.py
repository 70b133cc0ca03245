"""R's ``cludesc``: what sets each cluster apart, in the data's own columns."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from clustrd_py.columns import as_factor, as_numbers
from clustrd_py.plots.legends import add_legend
from clustrd_py.plots.marks import group_look
from clustrd_py.plots.panels import label_axes, zero_lines
from clustrd_py.plots.style import COLOURS, GREY, Style, cycled, literal_text
from clustrd_py.plots.variables import name_ticks
from clustrd_py.rbase.scaling import scale as scale_columns

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def cluster_means(
    numbers: pd.DataFrame, cluster: np.ndarray, center: bool, scale: bool, ddof: int
) -> pd.DataFrame:
    """The means of the scaled columns, by cluster."""
    values = np.column_stack([as_numbers(column) for _, column in numbers.items()])
    scaled = scale_columns(values, center, scale, ddof).values
    return pd.DataFrame(scaled, columns=numbers.columns, copy=False).groupby(cluster).mean()


def standardised_residuals(factors: pd.DataFrame, cluster: np.ndarray) -> pd.DataFrame:
    """Of the table of categories by clusters, on R's scale. NaN for a level with no rows.

    R multiplies the residuals of the shares by the root of the number of rows, not of the table's
    total. So these are Pearson's residuals over the root of the number of columns.
    """
    k, names, blocks = int(cluster.max()), [], []
    for name, column in factors.items():
        factor = as_factor(str(name), column, trusted=True)
        cells = (factor.codes.astype(np.intp) + 1) * k + cluster - 1  # gaps come first
        blocks.append(np.bincount(cells, minlength=(len(factor.levels) + 1) * k)[k:].reshape(-1, k))
        names += [f"{name}.{level}" for level in factor.levels]
    shares = np.vstack(blocks) / sum(block.sum() for block in blocks)
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    roots = np.sqrt(np.where(expected > 0, expected, np.nan) / len(cluster))
    return pd.DataFrame((shares - expected) / roots, names, range(1, k + 1))


def draw_means(
    ax: "Axes", means: pd.DataFrame, sizes: np.ndarray, shares: list[str], ylab: str
) -> None:
    """Parallel coordinates. As in R, a larger cluster has a thicker line."""
    places, weights = np.arange(1, means.shape[1] + 1), sizes / sizes.sum()
    shares = list(map(literal_text, shares))
    size = 6 if len(places) <= 40 else 0
    handles = [
        ax.plot(places, row, **group_look(at), lw=1 + 3 * weights[at], ms=size, label=shares[at])[0]
        for at, row in enumerate(means.to_numpy())
    ]
    handles += ax.plot(places, weights @ means.to_numpy(), "--", color=GREY, lw=1, label="all")
    name_ticks(ax, means.columns)
    ax.grid(axis="x", color="#EEEEEE")
    ax.set_axisbelow(True)
    label_axes(ax, Style({}), "", ylab)
    add_legend(ax, handles)


def draw_residuals(
    axes: list["Axes"], residuals: pd.DataFrame, shares: list[str], top: int, inset: bool
) -> None:
    """A panel for each cluster, all on one scale, with its ``top`` largest residuals."""
    reach = 1.05 * float(residuals.abs().max(axis=None)) or 1.0
    for at, (ax, (_, column)) in enumerate(zip(axes, residuals.items(), strict=True)):
        ranked = column.iloc[np.argsort(-column.abs().to_numpy(), kind="stable")]
        shown, colour = ranked.iloc[:top], cycled(COLOURS, at)
        ax.barh(np.arange(len(shown)), shown.to_numpy(), 0.7, color=colour)
        ax.set_yticks(np.arange(len(shown)), list(map(literal_text, shown.index)), fontsize=8)
        ax.set(xlim=(-reach, reach * (1.9 if inset else 1)), ylim=(len(shown) - 0.4, -0.6))
        ax.grid(axis="y", color="#EEEEEE")
        ax.set_axisbelow(True)
        zero_lines(ax, horizontal=False)
        label_axes(ax, Style({}), "standardised residual", "", shares[at])
        if inset:
            small = ax.inset_axes((0.71, 0.03, 0.28, 0.4), xticks=[], yticks=[])
            edges = np.arange(len(ranked) + 1)
            small.stairs(ranked, edges, orientation="horizontal", fill=True, color=colour)
            small.set(xlim=(-reach, reach), ylim=(len(ranked), 0))
            small.set_title(f"all {len(ranked):,}", fontsize=7, pad=2)
            small.spines[:].set_color(GREY)
