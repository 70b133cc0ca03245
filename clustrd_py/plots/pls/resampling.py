"""The plots of ``resample``, ``double_cv`` and ``permutation_test``."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.plots.legends import add_legend
from clustrd_py.plots.marks import dots
from clustrd_py.plots.panels import (
    SQUARE,
    Drawn,
    label_axes,
    open_panels,
    with_title,
    zero_lines,
)
from clustrd_py.plots.pls.curves import SIZES, draw_curves, whole_ticks
from clustrd_py.plots.pls.predictions import common_range
from clustrd_py.plots.style import COLOURS, FAINT, GREY, Style
from clustrd_py.plots.variables import FEW, VariableAxis, broken
from clustrd_py.pls.discriminant.classes import wrong_class
from clustrd_py.pls.resampling.double_result import DoubleCV
from clustrd_py.pls.resampling.permutation import PermutationTest
from clustrd_py.pls.resampling.resampled import Resampled

Options = Mapping[str, Any]


def plot_limits(result: Resampled, what: str, level: float, labels: Any, options: Options) -> Drawn:
    """Coefficients or VIP along the variables: whiskers for a few, and a band for many."""
    style, table = Style(options), result.summary(what, level)
    axis, few = VariableAxis.of(list(table.index), labels, True), len(table) <= FEW
    titles = result.model.dimnames.response if what == "coefficients" else [""]
    axes = open_panels(style, len(titles))
    for ax, title, (estimate, _, low, high) in zip(axes, titles, _by_response(table), strict=True):
        if what == "vip":
            ax.axhline(1, color=GREY, linestyle=":", linewidth=1)
        zero_lines(ax, vertical=False)
        curve = pd.DataFrame({"estimate": estimate})
        (line,) = draw_curves(ax, axis, curve, style, "p" if few else "l")
        look: Any = {
            "color": line.get_color(),
            "label": f"{100 * level:g}% limits",
            "gid": "limits",
        }
        if few:
            limits: Any = ax.vlines(axis.positions, low, high, **look)
        else:
            band = broken(np.column_stack([axis.positions, low, high]), axis.gaps)
            limits = ax.fill_between(*band.T, alpha=0.3, linewidth=0, **look)
        axis.apply(ax)
        ylab = "VIP" if what == "vip" else "regression coefficient"
        label_axes(ax, style, axis.title, ylab, str(title))
        if ax is axes[0]:
            add_legend(ax, [line, limits], style.legend_place)
    return with_title(axes, style)


def plot_intervals(result: Resampled, newdata: Any, level: float, options: Options) -> Drawn:
    """An interval that misses the diagonal misses its measurement, and has another colour."""
    style, table = Style(options), result.predict(newdata, level)
    measured = result.model.model_response(newdata)
    axes = open_panels(style, measured.shape[1], SQUARE)
    for ax, (name, column), limits in zip(axes, measured.items(), _by_response(table), strict=True):
        y, (fit, _, low, high) = column.to_numpy(), limits
        inside, outside = (low <= y) & (y <= high), (y < low) | (y > high)
        keys = []
        for position, (key, rows) in enumerate({"inside": inside, "outside": outside}.items()):
            look = style.series(position, "p")
            ax.vlines(y[rows], low[rows], high[rows], look["color"], alpha=0.5, gid="limits")
            xy = np.column_stack([y, fit])[rows]
            keys.append(dots(ax, xy, **look, label=f"measured {key}", gid="points"))
        common_range(ax, np.concatenate([y, low, high]), style)
        middle = np.mean(ax.get_xlim())
        ax.axline((middle, middle), slope=1, color=FAINT, linewidth=1, zorder=0.5)
        held = f"{inside.sum()} of {(inside | outside).sum()} in their {100 * level:g}% interval"
        label_axes(ax, style, "measured", "predicted", f"{name}: {held}")
        add_legend(ax, keys, style.legend_place if outside.any() and ax is axes[0] else None)
    return with_title(axes, style)


def _by_response(table: pd.DataFrame) -> np.ndarray:
    """Response x (estimate, error, lower, upper) x row."""
    return table.to_numpy().T.reshape(table.shape[1] // 4, 4, len(table))


def plot_outer_errors(result: DoubleCV, options: Options) -> Drawn:
    style, pred, Y = Style(options), result.arrays.pred, result.arrays.Y[:, :, None, None]
    if (rates := result.error_rate) is None:
        each, title = (pred - Y).std(axis=(0, 1), ddof=1), "SEP"
        pooled, honest = result.SEPfinal.to_numpy(), result.SEPopt
    else:
        each, title = wrong_class(pred, Y).mean(axis=0), "error rate"
        pooled, honest = each.mean(axis=1), rates.mean()
    (ax,), sizes = open_panels(style), np.arange(1, len(each) + 1)
    handles = [
        ax.plot(sizes, each, color=FAINT, linewidth=0.6, label="one repetition")[0],
        *draw_curves(ax, sizes, pd.DataFrame({"all repetitions": pooled}), style, "b"),
        ax.axhline(honest, color=GREY, linestyle=":", label="at the chosen sizes"),
        ax.axvline(
            result.afinal, color=COLOURS[1], linestyle="--", label=f"chosen most: {result.afinal}"
        ),
    ]
    whole_ticks(ax, sizes)
    label_axes(ax, style, SIZES, title)
    add_legend(ax, handles, style.legend_place)
    return with_title([ax], style)


def plot_choices(result: DoubleCV, options: Options) -> Drawn:
    style, chosen = Style(options), result.arrays.optcomp.ravel()
    (ax,), sizes = open_panels(style), np.arange(1, result.arrays.pred.shape[2] + 1)
    ax.bar(sizes, (chosen == sizes[:, None]).mean(axis=1), color=style.series(0, "p")["color"])
    whole_ticks(ax, sizes)
    label_axes(ax, style, SIZES, "share of the outer segments")
    return with_title([ax], style)


def plot_permutations(test: PermutationTest, options: Options) -> Drawn:
    style, permuted = Style(options), test.arrays.permuted
    (ax,), colour = open_panels(style), style.series(0, "p")["color"]
    bins: Any = "rice"
    if test.statistic == "accuracy":  # each bar has equally many of its possible values
        n = len(test.dimnames.model.row)
        right = np.rint(permuted * n)
        step = 1 + np.ptp(right) // 30
        bins = (np.arange(right.min(), right.max() + step + 1, step) - 0.5) / n
    ax.hist(permuted, bins, color=colour, label="shuffled responses")
    observed = ax.axvline(test.observed, color=COLOURS[1], linestyle="--", label="the data")
    label_axes(
        ax, style, f"cross-validated {test.statistic}", "permutations", f"p = {test.pvalue:.3g}"
    )
    add_legend(ax, [ax.patches[0], observed], style.legend_place)
    return with_title([ax], style)
