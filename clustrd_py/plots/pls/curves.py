"""Curves: coefficients along the variables, and errors along the model sizes."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice, flag
from clustrd_py.errors import ArgumentError
from clustrd_py.plots.legends import add_legend
from clustrd_py.plots.marks import dots
from clustrd_py.plots.panels import (
    Drawn,
    label_axes,
    open_panels,
    with_title,
    zero_lines,
)
from clustrd_py.plots.points import for_lines
from clustrd_py.plots.style import COLOURS, GREY, PlotOptions, Style, literal_text
from clustrd_py.plots.variables import FEW, VariableAxis, broken
from clustrd_py.pls.inference import var_jack
from clustrd_py.pls.inputs import Choices, Data, PlotLabels, Wholes
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.validation.statistics import MSEP, R2, RMSEP
from clustrd_py.pls.validation.values import MvrVal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

    from clustrd_py.pls.validation.selection import Selection

_STATISTICS = {"RMSEP": RMSEP, "MSEP": MSEP, "R2": R2}
SIZES = "number of components"


def draw_curves(
    ax: Axes, x: np.ndarray | VariableAxis, table: pd.DataFrame, style: Style, usual_type: str
) -> list[Line2D]:
    """A line for each column, under its name. It breaks at a gap in the wavelengths."""
    x, gaps = (x.positions, x.gaps) if isinstance(x, VariableAxis) else (x, ())
    ends = np.array([0, *gaps, len(x)])
    alone = ends[:-1][np.diff(ends) == 1]
    lines, style = [], for_lines(style, table.columns)
    for at, (name, y) in enumerate(table.items()):
        look = style.series(at, usual_type) | {"label": literal_text(name), "gid": "curve"}
        xy = np.column_stack([x, y])
        if style.get("type") == "h":  # each spike is a trip from zero, and then a break
            xy = (xy[:, None] * [[1, 0], [1, 1], [1, np.nan]]).reshape(-1, 2)
        elif len(gaps) and look["linestyle"] != "none":
            if len(alone) and look["marker"] == "none":  # which no line would show
                dots(ax, xy[alone], color=look["color"], marker=".", gid="alone")
            xy = broken(xy, gaps)
        lines.append(dots(ax, xy, **look))
    return lines


def coefplot(
    object: Mvr,
    ncomp: Wholes | None = None,
    comps: Wholes | None = None,
    intercept: bool = False,
    separate: bool = False,
    se_whiskers: bool = False,
    *,
    labels: PlotLabels = None,
    pretty_xlabels: bool = True,
    **options: Unpack[PlotOptions],
) -> Drawn:
    """Draw the regression coefficients along the variables, with a panel for each response.

    Args:
        object: a model.
        ncomp: one or more model sizes, each of which is a line. By default the largest.
        comps: instead, single components, each with what it adds to the coefficients.
        intercept: draw the intercept too.
        separate: give each line a panel of its own.
        se_whiskers: add one jackknife standard error each way. Needs ``jackknife=True``.
        labels: "names", a label for each variable, or "numbers", which puts the number in
            each name, such as a wavelength, on the axis.
        pretty_xlabels: False labels every variable on the axis.
        **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

    Returns:
        The matplotlib Axes of a lone panel, or the Figure of several.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.coefplot(fit, ncomp=1, labels="names").get_title()
        'mpg, 1 comps'
    """
    style, model = Style(options), fitted_model(object)
    cube = model.coef(ncomp, comps, intercept)
    values, errors = cube.to_numpy(), None
    if flag("se_whiskers", se_whiskers):
        if intercept or comps is not None:
            raise ArgumentError("se_whiskers cannot be combined with intercept or comps.")
        errors = np.sqrt(var_jack(model, ncomp).to_numpy())
    predictors, responses, models = (cube[dim].to_numpy() for dim in cube.dims)
    axis = VariableAxis.of(list(predictors), labels, flag("pretty_xlabels", pretty_xlabels))
    every = list(range(len(models)))
    groups = [[at] for at in every] if flag("separate", separate) else [every]
    panels = list(product(range(len(responses)), groups))
    axes = open_panels(style, len(panels), columns=min(len(groups), 4) if groups[1:] else 3)
    few = len(predictors) <= FEW
    for ax, (response, group) in zip(axes, panels, strict=True):
        zero_lines(ax, vertical=False)
        table = pd.DataFrame(values[:, response, group], columns=models[group])
        usual = "l" if not few else "b" if errors is None else "p"
        lines = draw_curves(ax, axis, table, style, usual)
        if errors is not None:
            for line, at in zip(lines, group, strict=True):
                middle, reach = values[:, response, at], errors[:, response, at]
                look: Any = {"color": line.get_color(), "alpha": 0.8 if few else 0.35}
                ax.vlines(axis.positions, middle - reach, middle + reach, **look, gid="whiskers")
        axis.apply(ax)
        size = f", {models[group[0]]}" if len(group) == 1 else ""
        label_axes(ax, style, axis.title, "regression coefficient", f"{responses[response]}{size}")
        if len(group) > 1 and ax is axes[0]:
            add_legend(ax, lines, style.legend_place)
    return with_title(axes, style)


def validationplot(
    object: Mvr,
    val_type: str = "RMSEP",
    estimate: Choices | None = None,
    newdata: Data | None = None,
    ncomp: Wholes | None = None,
    comps: Wholes | None = None,
    intercept: bool | None = None,
    **options: Unpack[PlotOptions],
) -> Drawn:
    """Draw an error statistic by model size, with a panel for each response.

    Args:
        object: a model.
        val_type: "RMSEP", "MSEP" or "R2".
        estimate: "train", "CV", "adjCV" (not for R2), "test", a list of those, or "all". Each is a
            line. By default the test set if there is one, else cross-validation, else "train".
        newdata: a test set, with its responses.
        ncomp: the model sizes. By default all.
        comps: instead, the components whose sum makes one model.
        intercept: include the model with no components. By default yes, unless with ``comps``.
        **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

    Returns:
        The matplotlib Axes of a lone panel, or the Figure of several.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True, validation="LOO")
        >>> pls.validationplot(fit, "R2").get_ylabel()
        'R2'
    """
    statistic = _STATISTICS[choice("val_type", val_type, _STATISTICS)]
    return plot_values(statistic(object, estimate, newdata, ncomp, comps, intercept), **options)


def plot_values(values: MvrVal, **options: Unpack[PlotOptions]) -> Drawn:
    """Draw ``MvrVal.plot``: a line for each estimate, in a panel for each response."""
    style, cube = Style(options), values.val
    estimates, responses, models = (cube[dim].to_numpy() for dim in cube.dims)
    sizes = np.array(values.comps) if values.cumulative else np.arange(len(models))
    order, axes = np.argsort(sizes), open_panels(style, len(responses))
    for at, (ax, response) in enumerate(zip(axes, responses, strict=True)):
        table = pd.DataFrame(cube.to_numpy()[:, at, order].T, columns=estimates)
        usual = "p" if not values.cumulative else "b" if len(sizes) <= FEW else "l"
        lines = draw_curves(ax, sizes[order], table, style, usual)
        if values.cumulative:
            whole_ticks(ax, sizes)
        else:
            ax.set_xticks(sizes, models)
            ax.margins(x=0.4)
        label_axes(ax, style, SIZES if values.cumulative else "model", values.type, str(response))
        if at == 0:
            add_legend(ax, lines, style.legend_place)
    return with_title(axes, style)


def plot_selection(selection: Selection, **options: Unpack[PlotOptions]) -> Drawn:
    """The evidence behind ``selectNcomp``."""
    style, rmsep = Style(options), selection.rmsep
    (ax,), sizes = open_panels(style), np.arange(len(rmsep))
    draw_curves(ax, sizes, pd.DataFrame({"CV": rmsep}), style, "b")
    ax.axhline(rmsep[selection.best], color=GREY, linestyle=":", linewidth=1)
    best, chosen = f"minimum: {selection.best}", f"selected: {selection.chosen}"
    handles: list[Any] = [
        ax.axvline(selection.chosen, color=COLOURS[1], linestyle="--", label=chosen),
        ax.axvline(selection.best, color=GREY, linestyle=":", linewidth=1, label=best),
    ]
    if (errors := selection.standard_errors) is not None:
        look: Any = {"label": "one standard error", "gid": "whiskers", "zorder": 1}
        handles.append(ax.vlines(sizes, rmsep - errors, rmsep + errors, GREY, **look))
    elif len(near := selection.near):
        look = {"marker": "o", "markersize": 11, "fillstyle": "none", "color": COLOURS[1]}
        xy = np.column_stack([near, rmsep[near]])
        handles.append(dots(ax, xy, **look, label="not clearly worse", gid="near"))
    whole_ticks(ax, sizes)
    label_axes(ax, style, SIZES, "RMSEP")
    add_legend(ax, handles, style.legend_place)
    return with_title([ax], style)


def whole_ticks(ax: Axes, sizes: np.ndarray) -> None:
    if len(sizes) <= 12 and np.ptp(sizes) <= 20:
        ax.set_xticks(sizes)
    else:
        ax.locator_params("x", integer=True)
