"""Plots that judge a calibration: the importance of predictors, outlying rows and the errors."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import pandas as pd

from clustrd_py.arguments import whole_number
from clustrd_py.plots.labels import FEW_LABELS, MAX_LABELS, Labels, finish
from clustrd_py.plots.legends import add_legend
from clustrd_py.plots.marks import dots, marker_style, styled_points
from clustrd_py.plots.panels import Drawn, label_axes, open_panels, with_title
from clustrd_py.plots.pls.curves import draw_curves
from clustrd_py.plots.pls.predictions import common_range, errors_in_words
from clustrd_py.plots.points import Points
from clustrd_py.plots.style import GREY, INK, PlotOptions, Style
from clustrd_py.plots.variables import FEW, VariableAxis
from clustrd_py.pls.importance import selratio, vip
from clustrd_py.pls.inputs import Data, PlotLabels, Whole
from clustrd_py.pls.labels import one_size
from clustrd_py.pls.model import Mvr

_LIMIT: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1, "gid": "limit"}
# A distance of this many times its limit would press all the other points into a corner.
_FAR = 20
_SETS = ("train", "CV", "test")


def plot_vip(
    model: Mvr,
    ncomp: Whole | None = None,
    *,
    by_response: bool = False,
    labels: PlotLabels = None,
    top: Whole | None = None,
    **options: Unpack[PlotOptions],
) -> Drawn:
    """Draw ``vip`` along the variables."""
    values, title = vip(model, ncomp, by_response=by_response), _title(model, ncomp)
    return _plot_importance(values, "VIP", title, labels, top, Style(options))


def plot_selratio(
    model: Mvr,
    ncomp: Whole | None = None,
    *,
    data: Data | None = None,
    labels: PlotLabels = None,
    top: Whole | None = None,
    **options: Unpack[PlotOptions],
) -> Drawn:
    """Draw ``selratio`` along the variables."""
    values, title = selratio(model, ncomp, data=data), _title(model, ncomp)
    return _plot_importance(values, "selectivity ratio", title, labels, top, Style(options))


def _title(model: Mvr, ncomp: Whole | None) -> str:
    return f"{one_size(model.ncomp, ncomp)} comps"


def _plot_importance(
    values: Any, name: str, title: str, labels: Any, top: Any, style: Style
) -> Drawn:
    table = pd.DataFrame(values)
    axis = VariableAxis.of(list(table.index), labels, True)
    if top is not None:
        order = np.argsort(-table.max(axis=1).to_numpy(), kind="stable")[: whole_number("top", top)]
        given = VariableAxis.of(list(table.index), labels, False).names
        names = list(table.index if given is None else given)
        table, axis = table.iloc[order], VariableAxis.of([names[j] for j in order], "names", False)
    (ax,) = open_panels(style)
    lines = draw_curves(ax, axis, table, style, "p" if top or len(table) <= FEW else "l")
    ax.axhline(1, **_LIMIT)
    ax.set_ylim(bottom=0)
    handles = list(lines) if len(lines) > 1 else []
    if (infinite := np.isinf(table).any(axis=1).to_numpy()).any():  # which would be left out
        at, frame = np.asarray(axis.positions)[infinite], ax.get_xaxis_transform()
        handles += ax.plot(at, [0.98] * len(at), "^", c=GREY, transform=frame, label="infinite")
    axis.apply(ax)
    label_axes(ax, style, axis.title, name, title)
    add_legend(ax, handles, style.legend_place)
    return with_title([ax], style)


def plot_diagnostics(
    table: pd.DataFrame, joint: bool, labels: PlotLabels, **options: Unpack[PlotOptions]
) -> Drawn:
    """Draw ``Diagnostics.plot``. With ``joint`` the two limits are the ends of one line."""
    points, flags = Points(table.index), table["flag"].to_numpy(bool)
    style, names = points.coloured(Style(options)), points.labels(labels)
    if labels is None:
        names = [name if flagged else "" for name, flagged in zip(table.index, flags, strict=True)]
    xy = table[["T2", "Q"]].to_numpy(float)
    limits = table[["T2_limit", "Q_limit"]].max().to_numpy(float)
    (ax,) = open_panels(style, size=(6.0, 4.8))
    label_axes(ax, style, "Hotelling's T²", "Q")
    styled_points(ax, xy, style)
    ring = {"markersize": 10, "markeredgewidth": 0.6, "fillstyle": "none", "color": INK}
    odd = np.zeros(len(table), bool)
    for name in table.filter(regex="magnitude$"):
        odd |= ~table[name].between(table[f"{name}_low"], table[f"{name}_high"]).to_numpy()
    handles = [
        dots(ax, xy[rows], **ring, marker=marker, label=label, gid="flagged")
        for rows, marker, label in ((flags & ~odd, "o", "flagged"), (odd, "s", "odd magnitude"))
        if rows.any()
    ]
    if joint:
        share = np.linspace(0, 1, 201)
        handles += ax.plot(share * limits[0], (1 - share) * limits[1], **_LIMIT, label="limit")
    else:
        ax.axvline(limits[0], **_LIMIT)
        handles.append(ax.axhline(limits[1], **_LIMIT, label="limits"))
    for axis, values, limit in zip("xy", xy.T, limits, strict=True):
        if limit > 0 and (values > _FAR * limit).any():
            ax.set(**{f"{axis}scale": "log"})
        else:
            top = max((x for x in (*values, limit) if np.isfinite(x)), default=0) or 1
            ax.set(**{f"{axis}lim": (-0.02 * top, 1.1 * top)})
    label_axes(ax, style, "Hotelling's T²", "Q")  # again, as the caller's limits come first
    add_legend(ax, handles, style.legend_place)
    most = style.get("max_labels", FEW_LABELS if labels is None else MAX_LABELS)
    placed = Labels(ax, most, "The named rows lie furthest out.")
    beyond = np.nan_to_num(xy / np.where(limits > 0, limits, np.inf)).max(axis=1)
    placed.add(
        xy,
        names,
        size=8 * style.get("cex", 1),
        radius=5.5,
        ranked=np.argsort(-beyond, kind="stable"),
    )
    return finish([placed], style)


def plot_metrics(
    points: Mapping[str, Mapping[str, np.ndarray]], **options: Unpack[PlotOptions]
) -> Drawn:
    """Draw ``Metrics.plot``, from the measured and predicted values of each response and set."""
    style = Style(options)
    axes = open_panels(style, len(points), (5.4, 5.8))
    for ax, (response, sets) in zip(axes, points.items(), strict=True):
        handles = []
        for at, (name, xy) in enumerate(sets.items()):
            # Unless the caller gives colours in order, a set has the same one in every plot.
            look = style.series(_SETS.index(name) if style.get("col") is None else at, "p")
            look |= marker_style(len(xy), look["markersize"] * 1.2) | {"gid": "points"}
            label = f"{name}: {', '.join(errors_in_words(xy))}"
            handles.append(dots(ax, xy, **look, label=label))
        low, high = (end(np.vstack(list(sets.values()))) for end in (np.min, np.max))
        ax.plot([low, high], [low, high], color=GREY, linewidth=1, zorder=1, gid="diagonal")
        common_range(ax, np.array([low, high]), style)
        label_axes(ax, style, "measured", "predicted", str(response))
        add_legend(ax, handles, style.legend_place)
    return with_title(axes, style)
