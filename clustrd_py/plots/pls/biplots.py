"""Biplots: two sets of scores or loadings in one panel."""

from __future__ import annotations

from typing import Unpack

from clustrd_py.arguments import choice, flag
from clustrd_py.errors import ArgumentError
from clustrd_py.plots import marks
from clustrd_py.plots.labels import FEW_LABELS, MAX_LABELS, Labels, finish
from clustrd_py.plots.panels import (
    SQUARE,
    Drawn,
    label_axes,
    open_panels,
    zero_lines,
)
from clustrd_py.plots.pls.components import components_of
from clustrd_py.plots.points import Points
from clustrd_py.plots.style import COLOURS, GREY, INK, PlotOptions, Style
from clustrd_py.pls.inputs import PlotLabels, Wholes
from clustrd_py.pls.model import Mvr

_BIPLOTS = {
    "x": ("scores", "loadings"),
    "y": ("Yscores", "Yloadings"),
    "scores": ("scores", "Yscores"),
    "loadings": ("loadings", "Yloadings"),
}
_TITLES = {
    "scores": "X scores",
    "loadings": "X loadings",
    "Yscores": "Y scores",
    "Yloadings": "Y loadings",
}


def biplot(
    model: Mvr,
    comps: Wholes = (1, 2),
    which: str = "x",
    var_axes: bool = False,
    xlabs: PlotLabels = None,
    ylabs: PlotLabels = None,
    **options: Unpack[PlotOptions],
) -> Drawn:
    """Draw ``Mvr.biplot``, which explains the arguments."""
    style, fields = Style({"asp": 1, **options}), _BIPLOTS[choice("which", which, _BIPLOTS)]
    if model.Yscores is None and "Yscores" in fields:
        raise ArgumentError('PCR has no Y scores. Use which="x" or which="loadings".')
    first, second = (components_of(getattr(model, field), comps) for field in fields)
    if first.shape[1] != 2:
        raise ArgumentError(f"biplot needs exactly two comps, not {comps}.")
    points = [
        Points.of_fit(model) if field.endswith("scores") else Points(table.index, are_rows=False)
        for field, table in zip(fields, (first, second), strict=True)
    ]
    names = [
        each.labels("names" if given is None else given, argument)
        for each, given, argument in zip(points, (xlabs, ylabs), ("xlabs", "ylabs"), strict=True)
    ]
    style = points[0].coloured(style)
    by = marks.stretch(second.to_numpy(), first.to_numpy())
    tips, as_arrows = second.to_numpy() * by, flag("var_axes", var_axes)
    (ax,) = open_panels(style, size=SQUARE)
    zero_lines(ax)
    ax.margins(0.08)
    label_axes(ax, style, *first.columns)
    # Among classes, the second set must not look like one of them.
    grouped = bool(marks.styled_points(ax, first.to_numpy(), style))
    look = {"color": INK, "marker": "+"} if grouped else marks.group_look(1)
    if as_arrows:
        marks.arrows(ax, tips, look["color"])
    else:
        size = marks.marker_style(len(tips), 5.5) | {"markeredgewidth": float(grouped)}
        marks.dots(ax, tips, **look, **size, gid="second")
    marks.second_scale(ax, by, _TITLES[fields[1]], look["color"])
    crowded = xlabs is None and ylabs is None and max(len(first), len(second)) > MAX_LABELS
    placed = Labels(ax, style.get("max_labels", FEW_LABELS if crowded else MAX_LABELS))
    sets = [
        (first.to_numpy(), names[0], GREY if grouped else COLOURS[0]),
        (tips, names[1], look["color"]),
    ]
    for xy, shown, colour in sorted(sets, key=lambda each: len(each[0])):
        placed.add(xy, shown, colour)
    ax.set_title(" and ".join(_TITLES[field] for field in fields), fontsize="medium")
    return finish([placed], style)
