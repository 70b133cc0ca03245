"""Panels of points on pairs of components, which the plots of scores and loadings share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.plots import marks
from clustrd_py.plots.labels import MAX_LABELS, Labels, finish
from clustrd_py.plots.panels import Drawn, label_axes, open_triangle, zero_lines
from clustrd_py.plots.pls.ellipses import Ellipses
from clustrd_py.plots.style import Style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def scatter_pairs(
    table: pd.DataFrame,
    names: Sequence[Any] | None,
    style: Style,
    counted: str,
    backdrop: Callable[[Axes], None] = lambda ax: None,
    ellipses: Ellipses | None = None,
) -> Drawn:
    """One panel, or a triangle of them for more than two columns. ``style`` is in their order."""
    count = table.shape[1]
    pairs = [[x, y] for y in range(count) for x in range(y)] or [[0]]
    axes, placed = open_triangle(style, max(count - 1, 1)), []
    for ax, pair in zip(axes, pairs, strict=True):
        backdrop(ax)
        shown, key = table.iloc[:, pair], ax is axes[-max(count - 1, 1)]  # in the last row
        placed.append(scatter_panel(ax, shown, names, style, counted, key, ellipses))
    return finish(placed, style)


def scatter_panel(
    ax: Axes,
    table: pd.DataFrame,
    names: Sequence[Any] | None,
    style: Style,
    counted: str,
    key: bool = True,
    ellipses: Ellipses | None = None,
) -> Labels:
    """Two columns against each other, or one against the numbers of the ``counted`` things."""
    xy, titles, lone = table.to_numpy(), list(table.columns), table.shape[1] == 1
    if lone:
        xy, titles = np.column_stack([np.arange(1, len(xy) + 1), xy]), [counted, *titles]
    zero_lines(ax, vertical=not lone)
    label_axes(ax, style, *titles)
    classes = marks.styled_points(ax, xy, style, key=key)
    if ellipses is not None:
        ellipses.draw(ax, table, classes, key and style.legend_place is not None)
    labels = Labels(ax, style.get("max_labels", MAX_LABELS))
    labels.add(xy, names, size=8 * style.get("cex", 1))
    return labels
