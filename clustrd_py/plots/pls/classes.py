"""The plots of a ``plsda``: its errors, its confusion table, and its scores by class."""

from collections.abc import Callable
from typing import Any, Unpack

import numpy as np

from clustrd_py.plots.legends import add_legend
from clustrd_py.plots.panels import Drawn, label_axes, open_panels, with_title
from clustrd_py.plots.pls.curves import SIZES, draw_curves, whole_ticks
from clustrd_py.plots.pls.models import plot_function
from clustrd_py.plots.style import INK, PlotOptions, Style, literal_text
from clustrd_py.pls.discriminant.model import Plsda

_MOST_CLASSES_WITH_COUNTS = 25


def class_plot_function(plottype: str) -> Callable[..., Drawn]:
    return plot_function(plottype, error=_errors, confusion=_confusion)


def _errors(
    model: Plsda,
    newdata: Any = None,
    estimate: Any = "all",
    *,
    balanced: bool = False,
    **options: Unpack[PlotOptions],
) -> Drawn:
    style, rates = Style(options), model.error_rate(newdata, estimate, balanced=balanced)
    (ax,), sizes = open_panels(style), rates.index.to_numpy()
    lines = draw_curves(ax, sizes, rates, style, "b")
    ax.update_datalim([(1, 0)])
    whole_ticks(ax, sizes)
    label_axes(ax, style, SIZES, "balanced error rate" if balanced else "error rate")
    add_legend(ax, lines, style.legend_place)
    return with_title([ax], style)


def _confusion(
    model: Plsda,
    newdata: Any = None,
    ncomp: Any = None,
    estimate: Any = None,
    **options: Unpack[PlotOptions],
) -> Drawn:
    """Each cell is shaded by its share of its true class."""
    from matplotlib.colors import LinearSegmentedColormap

    style, table = Style(options), model.confusion(newdata, ncomp, estimate)
    (ax,), counts = open_panels(style, size=(5.2, 4.8)), table.to_numpy()
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    shades = LinearSegmentedColormap.from_list("", ["white", style.series(0, "p")["color"]])
    ax.imshow(shares, shades, vmin=0, vmax=1)
    if len(counts) <= _MOST_CLASSES_WITH_COUNTS:
        for row, column in zip(*counts.nonzero(), strict=True):
            colour = "white" if shares[row, column] > 0.6 else INK
            ax.text(column, row, counts[row, column], color=colour, ha="center", va="center")
    names = list(map(literal_text, table.columns))
    crowded = len(names) * max(map(len, names)) > 40  # each name has an equal share of the width
    slant: Any = {"rotation": 45, "ha": "right"} if crowded else {}
    ax.set_xticks(range(len(names)), names, **slant)
    ax.set_yticks(range(len(names)), names)
    label_axes(ax, style, "true class", "predicted class")
    return with_title([ax], style)
