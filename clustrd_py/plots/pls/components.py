"""Scores, loadings and correlation loadings."""

from __future__ import annotations

from typing import Any, Unpack, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from clustrd_py.arguments import MOST_LISTED, choice, flag, real_number, short_range, whole_numbers
from clustrd_py.errors import ArgumentError, ClustrdError
from clustrd_py.plots import marks
from clustrd_py.plots.labels import finish
from clustrd_py.plots.legends import add_legend
from clustrd_py.plots.panels import (
    Drawn,
    label_axes,
    open_panels,
    with_title,
    zero_lines,
)
from clustrd_py.plots.pls.curves import draw_curves
from clustrd_py.plots.pls.ellipses import Ellipses
from clustrd_py.plots.pls.scatter import scatter_pairs, scatter_panel
from clustrd_py.plots.points import Points, with_levels
from clustrd_py.plots.style import PlotOptions, Style
from clustrd_py.plots.variables import VariableAxis
from clustrd_py.pls.discriminant.classes import class_codes
from clustrd_py.pls.discriminant.model import Plsda
from clustrd_py.pls.extract import compnames, loadings, scores
from clustrd_py.pls.inputs import Choices, Data, PlotLabels, Values, Wholes
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.results import Fit
from clustrd_py.rbase.factors import factor
from clustrd_py.tables import as_pandas

_ESTIMATES = ("all", "train", "CV", "test")


def scoreplot(
    object: Fit | Values,
    comps: Wholes | None = None,
    labels: PlotLabels = None,
    *,
    estimate: Choices | None = None,
    newdata: Data | None = None,
    ellipse: Choices | None = None,
    level: float = 0.95,
    **options: Unpack[PlotOptions],
) -> Drawn:
    """Draw the scores of one component by row, of two against each other, or of each pair of more.

    Args:
        object: a model, or a table of scores.
        comps: the components, counted from 1. By default the first two.
        labels: "names", "numbers", or a label for each row.
        estimate: "train", "CV", "test", a list of those, or "all". Each gets a panel. By default
            the test set if there is one, else the training rows.
        newdata: the test set.
        ellipse: "T2" for the limit of Hotelling's T² in the two components, "class" for an ellipse
            around each class in ``col``, or a list of both.
        level: the share of the points that an ellipse should hold, if the scores are normal.
        **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

    Returns:
        The matplotlib Axes of a lone panel, or the Figure of several.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.scoreplot(fit, labels="names").get_xlabel()
        'Comp 1 (67 %)'
    """
    style = Style(options)
    if _is_table(object) and (estimate is not None or newdata is not None):
        raise ArgumentError("estimate and newdata need a model, not a table of scores.")
    found = object if _is_table(object) else scores(cast(Fit, object), estimate, newdata)
    if not isinstance(found, dict):
        usual = "train" if newdata is None else "test"
        name = usual if estimate is None else choice("estimate", np.ravel(estimate)[0], _ESTIMATES)
        found = {usual if name == "all" else name: found}
    panels = []
    for name, given in found.items():
        table, own_data = components_of(given, comps), newdata if name == "test" else None
        rows = _rows(object, table, own_data)
        own = _by_class(object, rows, own_data, style)
        training = None
        if name != "train" and ellipse is not None:
            training = components_of(scores(cast(Fit, object)), comps).set_axis(
                table.columns, axis=1
            )
        ellipses = Ellipses.of(ellipse, level, table, training, own)
        if len(found) == 1:
            return scatter_pairs(table, rows.labels(labels), own, "observation", ellipses=ellipses)
        if table.shape[1] > 2:
            raise ArgumentError(
                "Several estimates can show two comps at most. Ask for one estimate."
            )
        panels.append((table, rows.labels(labels), own, "observation", True, ellipses))
    axes, placed = open_panels(style, len(panels)), []
    for ax, title, panel in zip(axes, found, panels, strict=True):
        placed.append(scatter_panel(ax, *panel))
        ax.set_title(title, fontsize="medium")
    return finish(placed, style)


def loadingplot(
    object: Fit | Values,
    comps: Wholes | None = None,
    scatter: bool = False,
    labels: PlotLabels = None,
    *,
    pretty_xlabels: bool = True,
    **options: Unpack[PlotOptions],
) -> Drawn:
    """Draw the loadings, as a line for each component along the variables.

    Args:
        object: a model, or a table such as ``fit.loading_weights``.
        comps: the components, counted from 1. By default the first two.
        scatter: draw the components against each other instead, with a point for each variable.
        labels: "names", a label for each variable, or "numbers", which for lines puts the
            number in each name, such as a wavelength, on the axis.
        pretty_xlabels: False labels every variable on the axis.
        **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

    Returns:
        The matplotlib Axes of a lone panel, or the Figure of several.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.loadingplot(fit, labels="names").get_ylabel()
        'loading value'
    """
    style = Style(options)
    table = components_of(object if _is_table(object) else loadings(cast(Fit, object)), comps)
    if flag("scatter", scatter):
        return scatter_pairs(table, *_of_variables(table, labels, style), "variable")
    axis = VariableAxis.of(table.index, labels, flag("pretty_xlabels", pretty_xlabels))
    (ax,) = open_panels(style)
    zero_lines(ax, vertical=False)
    handles = draw_curves(ax, axis, table, style, "l" if len(table) > 12 else "b")
    axis.apply(ax)
    label_axes(ax, style, axis.title, "loading value")
    add_legend(ax, handles, style.legend_place)
    return with_title([ax], style)


def corrplot(
    object: Mvr | Values,
    comps: Wholes = (1, 2),
    labels: PlotLabels = None,
    plotx: bool = True,
    ploty: bool = False,
    radii: ArrayLike | None = (0.5**0.5, 1),
    **options: Unpack[PlotOptions],
) -> Drawn:
    """Draw the correlations of the variables with the scores, for each pair of components.

    Args:
        object: a model, or a table of correlations.
        comps: two or more components, counted from 1.
        labels: "names", "numbers", or a label for each variable.
        plotx: show the predictors.
        ploty: show the responses.
        radii: those of the circles. By default they mark 50% and 100% of a variable's variance.
        **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

    Returns:
        The matplotlib Axes of a lone panel, or the Figure of several.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.corrplot(fit, labels="names", ploty=True).get_ylabel()
        'Comp 2 (29 %)'
    """
    style = Style(options)
    short_range("radii", radii, MOST_LISTED)
    circles = [real_number("radii", r, 0) for r in np.ravel([] if radii is None else radii)]
    if _is_table(object):
        table = components_of(object, comps)
    else:
        model, blocks = fitted_model(object), {}
        chosen = components_of(scores(model), comps)
        if flag("plotx", plotx):
            blocks["X"] = _correlations(model.model_matrix(), chosen)
        if flag("ploty", ploty):
            blocks["Y"] = _correlations(model.model_response(), chosen)
        if not blocks:
            raise ArgumentError("plotx and ploty are both False, which leaves nothing to draw.")
        table = pd.concat(blocks.values())
        if len(blocks) > 1 and style.get("col") is None:
            sides = np.repeat(list(blocks), list(map(len, blocks.values())))
            style = Style({**options, "col": sides})
    if table.shape[1] < 2:
        raise ArgumentError("corrplot needs at least two comps, such as comps=(1, 2).")
    style = Style({"asp": 1, **style.given})
    return scatter_pairs(
        table, *_of_variables(table, labels, style), "", lambda ax: marks.circles(ax, circles)
    )


def _is_table(object: Any) -> bool:
    return isinstance(as_pandas(object), pd.DataFrame | np.ndarray)


def _rows(object: Any, table: pd.DataFrame, newdata: Any) -> Points:
    if newdata is None and not _is_table(object):
        return Points.of_fit(object)
    return Points.of_rows(table.index, object if newdata is None else newdata)


def _by_class(object: Any, rows: Points, newdata: Any, style: Style) -> Style:
    """``style`` for these rows. A classifier's have the looks of its classes, in every set."""
    if not isinstance(object, Plsda):
        return rows.coloured(style)
    classes = pd.Categorical(object.obsLevels, object.obsLevels)
    if style.get("col") is None:
        try:
            codes = class_codes(object.model_response(newdata).to_numpy())
        except ClustrdError:  # new rows need not have labels
            return style
        return Style({**style.given, "col": pd.Series(classes.take(codes, allow_fill=True))})
    own, levels = rows.coloured(style), factor(classes).levels
    if np.ndim(col := own.get("col")) and set(factor(col).drop_unused().levels) <= set(levels):
        return Style({**style.given, "col": with_levels(col, levels)})
    return own


def _variables(table: pd.DataFrame) -> Points:
    return Points(table.index, are_rows=False)


def _of_variables(table: pd.DataFrame, labels: Any, style: Style) -> tuple[Any, Style]:
    variables = _variables(table)
    return variables.labels(labels), variables.coloured(style)


def components_of(given: Any, comps: Any) -> pd.DataFrame:
    """The columns ``comps``, named with their share of X where the table knows it."""
    given = as_pandas(given)
    table = given if isinstance(given, pd.DataFrame) else pd.DataFrame(given)
    if isinstance(table.columns, pd.RangeIndex):
        table = table.rename(columns=lambda at: f"Comp {at + 1}")
    numbers = [1, 2][: table.shape[1]] if comps is None else whole_numbers("comps", comps)
    with_shares = set(table.columns) <= set(table.attrs.get("explvar", ()))
    names = compnames(table, numbers, explvar=with_shares)
    return table.iloc[:, np.subtract(numbers, 1)].astype(float).set_axis(names, axis=1)


def _correlations(variables: pd.DataFrame, components: pd.DataFrame) -> pd.DataFrame:
    """Each variable counts on the rows where it was observed. A constant one gives NaN."""
    S, seen = components.to_numpy(), variables.notna().to_numpy(float)
    shifted = variables - variables.min()  # makes a constant exactly zero
    X = (shifted - shifted.mean()).fillna(0).to_numpy()
    with np.errstate(invalid="ignore", divide="ignore"):
        squares = seen.T @ S**2 - (seen.T @ S) ** 2 / seen.sum(axis=0)[:, None]
        values = X.T @ S / np.sqrt(np.vecdot(X.T, X.T)[:, None] * squares)
    return pd.DataFrame(values, variables.columns, components.columns)
