"""Figures and their panels: making them, titling them, and handing them back."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from clustrd_py.arguments import whole_number
from clustrd_py.columns import plural
from clustrd_py.errors import ArgumentError, ArgumentTypeError
from clustrd_py.plots.style import FAINT, Style, literal_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Drawn: TypeAlias = "Axes | Figure"

MOST_PANELS = 100
WIDE, SQUARE = (6.8, 4.4), (6.2, 5.8)
_IN_A_GRID = (3.8, 3.5)


def new_figure(size: tuple[float, float]) -> "Figure":
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def given_axes(ax: Any, count: int) -> list["Axes"]:
    """The caller's Axes, one for each panel."""
    from matplotlib.axes import Axes

    axes = list(np.ravel(np.array(ax, dtype=object)))
    if not all(isinstance(each, Axes) for each in axes):
        raise ArgumentTypeError(f"ax must be a matplotlib Axes or a list of them, not {ax!r}.")
    if len(axes) != count:
        raise ArgumentError(
            f"This plot has {count} {plural('panel', count)}, and ax holds {len(axes)}. "
            f"Pass {count}, or leave ax out for a new figure."
        )
    return axes


def check_count(count: int) -> None:
    if count > MOST_PANELS:
        raise ArgumentError(
            f"This plot would have {count} panels, and the limit is {MOST_PANELS}. "
            "Ask for fewer at a time."
        )


def open_panels(
    style: Style, count: int = 1, size: tuple[float, float] = WIDE, columns: int = 3
) -> list["Axes"]:
    """The caller's Axes, or a new grid of them. ``size`` is that of a lone panel."""
    if style.get("ax") is not None:
        return given_axes(style.get("ax"), count)
    check_count(count)
    if (rows := style.get("nRows")) is not None:
        columns = math.ceil(count / whole_number("nRows", rows))
    columns = min(whole_number("nCols", style.get("nCols", columns)), count)
    rows = math.ceil(count / columns)
    figure = new_figure(size if count == 1 else (_IN_A_GRID[0] * columns, _IN_A_GRID[1] * rows))
    return [figure.add_subplot(rows, columns, at + 1) for at in range(count)]


def open_triangle(style: Style, side: int) -> list["Axes"]:
    """The lower triangle of a square grid, row by row."""
    cells = [(row, column) for row in range(side) for column in range(row + 1)]
    if side == 1 or style.get("ax") is not None:
        return open_panels(style, len(cells), SQUARE)
    check_count(len(cells))
    figure = new_figure((max(6.6, 2.5 * side), max(6.2, 2.3 * side)))
    grid = figure.add_gridspec(side, side)
    return [figure.add_subplot(grid[cell]) for cell in cells]


def label_axes(ax: "Axes", style: Style, xlab: str, ylab: str, title: str = "") -> None:
    """Give a panel its titles, limits and aspect. The caller's options come first."""
    ax.set_xlabel(literal_text(style.get("xlab", xlab)))
    ax.set_ylabel(literal_text(style.get("ylab", ylab)))
    if title:
        ax.set_title(literal_text(title), fontsize="medium")
    limits = {name: style.get(name) for name in ("xlim", "ylim") if style.get(name) is not None}
    ax.set(**limits)
    if (asp := style.get("asp")) is not None:
        shared = ax.get_shared_x_axes().get_siblings(ax) + ax.get_shared_y_axes().get_siblings(ax)
        fixed = limits or len(shared) > 2 or not ax.get_autoscale_on()
        ax.set_aspect(asp, adjustable="box" if fixed else "datalim")
    ax.spines[["top", "right"]].set_visible(False)


def zero_lines(ax: "Axes", *, vertical: bool = True, horizontal: bool = True) -> None:
    for wanted, draw in ((vertical, ax.axvline), (horizontal, ax.axhline)):
        if wanted:
            draw(0, color=FAINT, linewidth=0.8, zorder=0.5)


def figure_of(ax: "Axes") -> "Figure":
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def with_title(axes: Sequence["Axes"], style: Style) -> Drawn:
    """Put ``main`` on top, and give the Axes of a lone panel or the Figure of several."""
    main = style.get("main")
    if len(axes) == 1:
        if main is not None:
            axes[0].set_title(literal_text(main), fontsize="medium")
        return axes[0]
    if main is not None:
        figure_of(axes[0]).suptitle(literal_text(main))
    return figure_of(axes[0])
