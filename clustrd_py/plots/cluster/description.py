"""``plot`` of a description: the shaded profile, and the bars of what marks each segment."""

import math
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from clustrd_py.cluster.description.segments import Description
from clustrd_py.cluster.description.views import (
    DEEPEST,
    HIGHER,
    LOWER,
    Excerpt,
    clipped,
    headings,
    strongest_marks,
)
from clustrd_py.plots.marks import group_look
from clustrd_py.plots.panels import Drawn, check_count, figure_of, given_axes, new_figure
from clustrd_py.plots.style import FAINT, GREY, INK, literal_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# In inches, for text of 9 points.
_LINE, _LETTER = 0.25, 0.075


def plot_profile(description: Description, top: int, ax: Any) -> Drawn:
    """Cell (line, segment) is centred on x = segment, y = line. The links' bars come last."""
    from matplotlib.colors import to_rgba_array

    excerpt, heads = Excerpt.of(description, top), headings(description)
    lines, (count, k) = excerpt.lines, excerpt.effects.shape
    check_count(k)
    titles = [fill(title, 13, break_long_words=False) for title, _ in heads]
    words = [*"\n".join(titles).splitlines(), *np.ravel(excerpt.cells)]
    cell = max(0.85, _LETTER * (max(map(len, words)) + 2))
    variables, levels = ([clipped(x, 40) for x in lines[name]] for name in ("variable", "level"))
    widths = [_LETTER * (max(map(len, x)) + 2) / cell for x in (variables, levels)]
    left, right = -0.5 - 1.1 * widths[0] - widths[1], k + 0.6 + 1.2 / cell
    above = 1.3 + 0.7 * max(title.count("\n") + 1 for title in titles)
    below = 2.4 if excerpt.omitted else 1.7
    if ax is None:
        size = max(6.5, (right - left) * cell + 0.2), (count + above + below) * _LINE + 0.2
        ax = new_figure(size).add_subplot()
    (ax,) = given_axes(ax, 1)

    colours = to_rgba_array([LOWER, HIGHER])[(excerpt.effects > 0).astype(int)]
    colours[..., 3] = excerpt.depths
    edges = np.arange(k + 1) - 0.5, np.arange(count + 1) - 0.5
    ax.pcolormesh(*edges, colours, gid="shades")
    ax.vlines(edges[0], -0.5, count - 0.5, "white", linewidth=3)
    for at, (title, (_, share)) in enumerate(zip(titles, heads, strict=True)):
        _write(ax, at, -1.55, title, va="bottom", weight="bold", gid="segment")
        _write(ax, at, -1.05, share, color=GREY)
        if at < k:
            beside = (_LETTER * len(share) / 2 + 0.13) / cell
            ax.plot(at - beside, -1.05, **group_look(at), gid="key")
    _write(ax, k + 0.6, -1.55, "Link", ha="left", va="bottom", weight="bold")
    _write(ax, k + 0.6, -1.05, "from 0 to 1", ha="left", color=GREY)
    for y, (opens, strength) in enumerate(zip(lines["opens"], lines["strength"], strict=True)):
        _write(ax, -0.5 - widths[1], y, levels[y], ha="left", gid="level")
        for x, text in enumerate(excerpt.cells[y]):
            marked = x < k and excerpt.effects[y, x]
            _write(ax, x, y, text, color=INK if marked or x == k else "#666666", gid="cell")
        if opens:
            _write(ax, left, y, variables[y], ha="left", weight="bold", gid="variable")
            ax.hlines(y - 0.5, left, right, FAINT if y else INK, linewidth=0.7)
        if opens and not np.isnan(strength):
            ax.barh(y, 0.8 * strength / cell, 0.45, k + 0.6, color="#999999", gid="link")
            _write(ax, k + 0.6 + (0.8 * strength + 0.05) / cell, y, f"{strength:.2f}", ha="left")
    ax.hlines(count - 0.5, left, right, INK, linewidth=0.7)
    key = (
        f"Blue is above the overall value and orange below (p ≤ {description.proba:g}). A deeper "
        f"colour is a larger difference.\n{excerpt.omitted}"
    )
    _write(ax, left, count, key.strip(), ha="left", va="top", color=GREY, size=8)
    ax.set(xlim=(left, right), ylim=(count + below - 0.5, -above - 0.5))
    ax.set_axis_off()
    return ax


def plot_marks(description: Description, top: int, ax: Any) -> Drawn:
    """A panel for each segment. Each has its own scale, as a small segment lies far out."""
    each, heads = strongest_marks(description, top), headings(description)
    bars = max(3, *map(len, each))
    if ax is None:
        check_count(len(each))
        rows = math.ceil(len(each) / 2)
        figure = new_figure((11.5, rows * (1.15 + 0.26 * bars)))
        ax = [figure.add_subplot(rows, 2, at + 1) for at in range(len(each))]
    axes = given_axes(ax, len(each))
    for panel, marks, (title, share) in zip(axes, each, heads, strict=False):
        marks.sort(key=lambda mark: -mark[2])
        effects = [effect for *_, effect in marks]
        reach = 1.05 * max(map(abs, effects), default=1)
        colours = [HIGHER if effect > 0 else LOWER for effect in effects]
        panel.barh(range(len(marks)), effects, 0.68, color=colours, alpha=DEEPEST + 0.25)
        names = [literal_text(clipped(name, 40)) for name, *_ in marks]
        panel.set_yticks(range(len(marks)), names, fontsize=9)
        for y, (_, values, effect) in enumerate(marks):  # on the empty side of the axis
            x, side = (-0.03 * reach, "right") if effect > 0 else (0.03 * reach, "left")
            _write(panel, x, y, values, ha=side, gid="values")
        if marks:
            panel.axvline(0, color=GREY, linewidth=0.8)
        else:
            _write(panel, 0, (bars - 1) / 2, "Nothing sets this segment apart.", color=GREY)
        panel.set(xlim=(-reach, reach), ylim=(bars - 0.4, -0.6))
        panel.set_title(literal_text(f"{title} ({share})"), fontsize=11, weight="bold")
        panel.set_xlabel("segment vs overall, in standard deviations", color=GREY, size=9)
        panel.tick_params(axis="y", length=0)
        panel.tick_params(axis="x", colors=GREY, labelsize=8)
        panel.spines[["top", "right", "left"]].set_visible(False)
        panel.spines["bottom"].set_color(FAINT)
    return figure_of(axes[0])


def _write(ax: "Axes", x: float, y: float, text: str, **look: Any) -> None:
    usual: dict[str, Any] = {"ha": "center", "va": "center", "size": 9, "color": INK}
    ax.text(x, y, literal_text(text), **(usual | look))
