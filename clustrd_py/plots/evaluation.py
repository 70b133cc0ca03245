"""Silhouettes, curves over the number of clusters, and the comparison of methods."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.plots.legends import add_legend
from clustrd_py.plots.maps.scene import short_title
from clustrd_py.plots.marks import class_positions, group_look
from clustrd_py.plots.panels import (
    figure_of,
    given_axes,
    label_axes,
    new_figure,
    open_panels,
)
from clustrd_py.plots.style import COLOURS, GREY, INK, Style, literal_text
from clustrd_py.rbase.factors import as_character

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from clustrd_py.evaluation.comparison import MethodComparison
    from clustrd_py.evaluation.tendency import Hopkins
    from clustrd_py.evaluation.widths import Silhouette

_MOST_STEPS = 1000  # in the outline of one cluster's widths


def plot_widths(found: "Silhouette", ax: Any) -> "Axes":
    style, means, widths = Style({"ax": ax}), found.clus_avg_widths, found.arrays.sil_width
    (ax,) = open_panels(style, size=(6.4, max(4.4, 0.45 * len(means))))
    top, middles, names = 0.0, [], []
    # All the levels, so that a class keeps its colour if another has no rows.
    levels = found.dimnames.given.get("level", means.index)
    positions = class_positions(pd.Categorical(levels, levels))
    for at, (name, mean) in enumerate(means.items()):
        own = -np.sort(-widths[found.arrays.cluster == at])
        steps = np.unique(np.linspace(0, len(own) - 1, _MOST_STEPS).astype(int))
        edges = top + np.append(steps, len(own))
        colour = group_look(positions[as_character(name)])["color"]
        ax.stairs(
            own[steps], edges, orientation="horizontal", fill=True, color=colour, gid="widths"
        )
        middles.append(top + len(own) / 2)
        names.append(literal_text(f"{short_title(name)} ({len(own):,}): {mean:z.2f}"))
        top += len(own) + 0.02 * len(widths)
    ax.axvline(found.avg_width, color=INK, linestyle="--", linewidth=0.9)
    ax.set_yticks(middles, names)
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(top, -0.02 * len(widths))
    ax.set_xlim(min(0.0, widths.min() - 0.02), max(0.1, widths.max() + 0.02))
    title = f"mean width {found.avg_width:z.2f} (dashed)"
    label_axes(ax, style, "silhouette width", "cluster (rows): mean width", title)
    return ax


def plot_curve(
    values: pd.Series, ylab: str, best: int, ax: Any, errors: pd.Series | None = None
) -> "Axes":
    from matplotlib.ticker import MaxNLocator

    style = Style({"ax": ax})
    (ax,) = open_panels(style, size=(5.6, 4.0))
    ax.errorbar(values.index, values, errors, marker="o", color=COLOURS[0], capsize=3, gid="curve")
    ax.axvline(best, color=GREY, linestyle=":", linewidth=1, gid="best")
    ax.xaxis.set_major_locator(MaxNLocator(15, integer=True))
    label_axes(ax, style, "number of clusters", ylab, f"suggested: {best} (dotted)")
    return ax


def plot_distances(found: "Hopkins", ax: Any) -> "Axes":
    style = Style({"ax": ax})
    (ax,) = open_panels(style, size=(5.6, 4.0))
    lines = [
        ax.ecdf(found.from_rows, color=COLOURS[0], label="from sampled rows"),
        ax.ecdf(found.from_uniform, color=COLOURS[1], linestyle="--", label="from uniform points"),
    ]
    ax.set_xlim(left=0)
    title = f"Hopkins's statistic {found.hopkins_stat:.3f}"
    label_axes(ax, style, "distance to the nearest row", "share within that distance", title)
    add_legend(ax, lines)
    return ax


def plot_comparison(found: "MethodComparison", ax: Any) -> "Figure":
    table, agreement, style = found.table, found.agreement, Style({})
    count, names = len(table), list(table.index)
    if ax is None:
        figure = new_figure((6.6 + 0.55 * count, 1.9 + 0.4 * count))
        ax = figure.subplots(1, 3, width_ratios=[2.6, 2.6, 0.6 * count])
    widths, stability, pairs = panels = given_axes(ax, 3)
    widths.barh(range(count), table["silhouette"], 0.55, color=COLOURS[0])
    label_axes(widths, style, "mean silhouette width", "", "separation")
    stability.hlines(range(count), table["least_stability"], table["stability"], color=COLOURS[0])
    for column, marker in (("stability", "o"), ("least_stability", "|")):
        stability.plot(table[column], range(count), marker, color=COLOURS[0], clip_on=False)
    stability.axvline(0.75, color=GREY, linestyle=":", linewidth=0.8)
    stability.set_xlim(0, 1.02)
    label_axes(stability, style, "Jaccard similarity:\nleast | and mean \u25cf", "", "stability")
    pairs.imshow(agreement, cmap="Blues", vmin=0, vmax=1.2, aspect="auto")
    for (row, column), value in np.ndenumerate(agreement.to_numpy()):
        colour = "white" if value > 0.7 else INK
        pairs.text(column, row, f"{value:z.2f}", ha="center", va="center", color=colour, size=8)
    pairs.set_xticks(range(count), names, rotation=45, ha="right")
    label_axes(pairs, style, "", "", "agreement (adjusted Rand index)")
    for panel in panels:
        panel.set_yticks(range(count), names if panel is widths else [""] * count)
        panel.set_ylim(count - 0.5, -0.5)
    return figure_of(widths)
