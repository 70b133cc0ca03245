"""How good and how stable the clusters are: the tuning grid, and the bootstrap indexes."""

from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.plots.marks import dots, group_look, jitter, marker_style
from clustrd_py.plots.panels import label_axes, open_panels
from clustrd_py.plots.style import COLOURS, GREY, INK, Style, literal_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from clustrd_py.cluster.results.tuning import Tuning

_CRITERIA = {
    "asw": "average silhouette width",
    "ch": "Calinski-Harabasz index",
    "crit": "objective criterion",
}


def plot_grid(tuning: "Tuning", ax: Any) -> "Axes":
    from matplotlib.patches import Rectangle

    grid, style = tuning.critgrid, Style({"ax": ax})
    values, (rows, columns) = grid.to_numpy(float), grid.shape
    (ax,) = open_panels(style, size=(max(4.6, 1.5 + 0.9 * columns), max(3.2, 1.4 + 0.45 * rows)))
    # Darker is better, also for a criterion that is minimised.
    merit = -pd.Series(np.abs(values - tuning.critbest).ravel()).replace(np.inf, np.nan)
    shades = 1 - (merit / (merit.min() or 1)).to_numpy().reshape(rows, columns)
    ax.imshow(shades, cmap="Blues", vmin=-0.15, vmax=1.15, aspect="auto")
    for row, column in np.argwhere(~np.isnan(values)):
        colour = "white" if shades[row, column] > 0.6 else INK
        text = f"{values[row, column]:.3f}"
        ax.text(column, row, text, ha="center", va="center", color=colour, fontsize=9)
    corner = grid.columns.get_loc(tuning.ndimbest) - 0.5, grid.index.get_loc(tuning.nclusbest) - 0.5
    ax.add_patch(
        Rectangle(corner, 1, 1, fill=False, color=COLOURS[4], lw=3, clip_on=False, zorder=3)
    )
    ax.set_xticks(range(columns), map(str, grid.columns))
    ax.set_yticks(range(rows), map(str, grid.index))
    label_axes(ax, style, "dimensions", "clusters", f"{_CRITERIA[tuning.crit]} (best outlined)")
    return ax


def plot_replicates(
    values: pd.DataFrame, xlab: str, ylab: str, ax: Any, guides: dict[float, str] | None = None
) -> "Axes":
    """A box for each column, with the replicates on top of it."""
    style = Style({"ax": ax})
    (ax,) = open_panels(style, size=(5.6, 4.0))
    columns = [column.dropna().to_numpy() for _, column in values.items()]
    width = max(8, 52 // len(columns))
    names = [literal_text(fill(str(name), width, break_long_words=False)) for name in values]
    ax.boxplot(
        [np.asarray(column) for column in columns], tick_labels=names,
        widths=0.5, showfliers=False, medianprops={"color": INK, "linewidth": 2},
        boxprops={"color": GREY}, whiskerprops={"color": GREY}, showcaps=False,
    )  # fmt: skip
    for place, column in enumerate(columns, 1):
        xy = np.column_stack([place + 0.3 * jitter(len(column)), column])
        look = group_look(place - 1 if xlab == "cluster" else 0) | marker_style(4 * len(column))
        dots(ax, xy, **look, gid="replicates")
    for level, meaning in (guides or {}).items():
        ax.axhline(level, color=GREY, linestyle=":", linewidth=0.8)
        ax.text(1.01, level, meaning, transform=ax.get_yaxis_transform(), color=GREY, va="center")
    ax.set_ylim(min(0.0, values.min(axis=None) - 0.03), 1.03)
    label_axes(ax, style, xlab, ylab)
    return ax
