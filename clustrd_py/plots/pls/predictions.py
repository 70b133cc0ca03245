"""Predicted against measured values."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from clustrd_py.alignment import in_common_order
from clustrd_py.arguments import choice, flag, real_number, whole_numbers
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.plots.labels import MAX_LABELS, Labels, finish
from clustrd_py.plots.marks import styled_points
from clustrd_py.plots.panels import Drawn, label_axes, open_panels
from clustrd_py.plots.points import Points
from clustrd_py.plots.style import GREY, PlotOptions, Style
from clustrd_py.pls.inputs import Choices, Data, PlotLabels, Values, Wholes
from clustrd_py.pls.metrics import figures
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.tables import as_pandas, row_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIZE = (5.0, 4.8)


def predplot(
    object: Mvr,
    ncomp: Wholes | None = None,
    which: Choices | None = None,
    newdata: Data | None = None,
    *,
    line: bool = False,
    labels: PlotLabels = None,
    line_col: Any = GREY,
    line_lty: str | int = "-",
    line_lwd: float = 1,
    **options: Unpack[PlotOptions],
) -> Drawn:
    """Draw predicted against measured, with a panel for each response, model size and set of rows.

    Each panel gives its RMSEP and R². All axes of one response cover the same range.

    Args:
        object: a model.
        ncomp: one or more model sizes. By default the largest.
        which: "train", "validation", "test", or a list of those. By default the test set if
            there is one, else cross-validation, else the training rows.
        newdata: the test set, with its responses. Rows with gaps are not drawn.
        line: draw the line on which predicted equals measured.
        labels: "names", "numbers", or a label for each row.
        line_col: the colour of that line.
        line_lty: its dashes, as R or matplotlib names them.
        line_lwd: its width.
        **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

    Returns:
        The matplotlib Axes of a lone panel, or the Figure of several.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True, validation="LOO")
        >>> pls.predplot(fit, line=True).get_title()
        'mpg, 2 comps, validation'
    """
    style, model = Style(options), fitted_model(object)
    diagonal = _diagonal(line, line_col, line_lty, line_lwd)
    sizes = whole_numbers("ncomp", model.ncomp if ncomp is None else ncomp)
    real_number("ncomp", max(sizes), 1, model.ncomp)
    if which is None:
        which = "test" if newdata is not None else "validation" if model.validation else "train"
    sets = [choice("which", name, ("train", "validation", "test")) for name in np.ravel(which)]
    pairs = {name: _measured_and_predicted(model, name, sizes, newdata) for name in sets}
    points = {
        name: Points.of_rows(measured.index, newdata) if name == "test" else Points.of_fit(model)
        for name, (measured, _) in pairs.items()
    }
    looks = {name: (rows.labels(labels), rows.coloured(style)) for name, rows in points.items()}
    responses = pairs[sets[0]][0].columns
    panels = list(product(range(len(responses)), range(len(sizes)), pairs))
    columns = next((count for count in (len(pairs), len(sizes)) if 1 < count <= 4), 3)
    axes, placed = open_panels(style, len(panels), _SIZE, columns), []
    for ax, (response, size, name) in zip(axes, panels, strict=True):
        measured, predicted = pairs[name]
        xy = np.column_stack([measured.iloc[:, response], predicted[:, response, size]])
        every = [np.ravel(np.asarray(x)[:, response]) for pair in pairs.values() for x in pair]
        common_range(ax, np.concatenate(every), style)
        title = f"{responses[response]}, {sizes[size]} comps, {name}"
        label_axes(ax, style, "measured", "predicted", title)
        # Each set has a key of its own, as it may hold other groups.
        placed.append(_panel(ax, xy, *looks[name], diagonal, key=(response, size) == (0, 0)))
    return finish(placed, style)


def predplotXy(
    x: Values,
    y: Values,
    line: bool = False,
    labels: PlotLabels = None,
    *,
    line_col: Any = GREY,
    line_lty: str | int = "-",
    line_lwd: float = 1,
    **options: Unpack[PlotOptions],
) -> Drawn:
    """Draw any predictions against measurements.

    Args:
        x: the measured values.
        y: the predicted values. If both have row labels, they are matched by those.
        line: draw the line on which predicted equals measured.
        labels: "names", "numbers", or a label for each row.
        line_col: the colour of that line.
        line_lty: its dashes, as R or matplotlib names them.
        line_lwd: its width.
        **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

    Returns:
        The matplotlib Axes.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> pls.predplotXy(fit.model_response(), fit.predict(ncomp=2)).get_title()
        'Prediction plot'
    """
    style, diagonal = Style(options), _diagonal(line, line_col, line_lty, line_lwd)
    pair, rows = in_common_order({"x": _vector("x", x), "y": _vector("y", y)})
    measured, predicted = pair.values()
    if len(measured) != len(predicted):
        raise ArgumentError(f"x has {len(measured)} values and y {len(predicted)}. Pair them up.")
    points = Points(pd.RangeIndex(len(measured)), labelled=False) if rows is None else Points(rows)
    names, style = points.labels(labels), points.coloured(style)
    (ax,) = open_panels(style, size=_SIZE)
    xy = np.column_stack([measured, predicted])
    common_range(ax, xy, style)
    label_axes(ax, style, "measured response", "predicted response", "Prediction plot")
    placed = _panel(ax, xy, names, style, diagonal)
    return finish([placed], style)


def common_range(ax: Axes, values: np.ndarray, style: Style) -> None:
    """Let both axes cover these values, so that a bias shows and panels can be compared."""
    if len(values := values[np.isfinite(values)]):
        low, high = values.min(), values.max()
        margin = 0.06 * (high - low) or 0.5
        ax.set(xlim=(low - margin, high + margin), ylim=(low - margin, high + margin))
    if all(style.get(name) is None for name in ("xlim", "ylim", "asp")):
        ax.set_box_aspect(1)


def _vector(name: str, given: Any) -> pd.Series | np.ndarray:
    """A Series only if ``given`` has row labels."""
    if "row" in getattr(given, "dims", ()):
        given = given.transpose("row", ...)
    rows, given = row_labels(given), as_pandas(given)
    if np.size(given) != max(np.shape(given), default=1):
        raise ArgumentError(
            f"{name} must be one vector, but its shape is {np.shape(given)}. "
            "Choose one response and one model size."
        )
    if isinstance(given, pd.Series | pd.DataFrame):
        given = given.to_numpy(float, na_value=np.nan)
    values = np.ravel(given).astype(float)
    return pd.Series(values, rows) if rows is not None and len(rows) == len(values) else values


def _measured_and_predicted(
    model: Mvr, which: str, sizes: list[int], newdata: Any
) -> tuple[pd.DataFrame, np.ndarray]:
    if which == "test":
        if newdata is None:
            raise ArgumentError('which="test" needs newdata.')
        predicted = model.predict(newdata, sizes, type="response", drop=False)
        try:
            return model.model_response(newdata), predicted.to_numpy()
        except DataError as error:
            raise DataError(
                f"predplot needs the formula's response and predictors in newdata, but {error}"
            ) from None
    if which == "train":
        predicted = model.fitted_values
    elif model.validation is None:
        raise ArgumentError(
            'which="validation" needs a model fitted with validation="CV" or "LOO".'
        )
    else:
        predicted = model.validation.pred
    return model.model_response(), predicted.to_numpy()[:, :, np.subtract(sizes, 1)]


def _diagonal(line: bool, col: Any, lty: Any, lwd: float) -> dict[str, Any] | None:
    look = Style({"col": col, "lty": lty, "lwd": lwd}).series(0, "l")
    return look | {"linewidth": lwd, "zorder": 1, "gid": "diagonal"} if flag("line", line) else None


def _panel(
    ax: Axes,
    xy: np.ndarray,
    names: Sequence[Any] | None,
    style: Style,
    diagonal: dict[str, Any] | None,
    key: bool = True,
) -> Labels:
    styled_points(ax, xy, style, key=key)
    drawn = xy[np.isfinite(xy).all(axis=1)]
    if len(drawn):
        _write_errors(ax, drawn)
        if diagonal is not None:
            ax.axline((drawn.min(), drawn.min()), slope=1, **diagonal)
    labels = Labels(ax, style.get("max_labels", MAX_LABELS))
    labels.add(xy, names, size=8 * style.get("cex", 1))
    return labels


def errors_in_words(xy: np.ndarray) -> list[str]:
    """The RMSEP of measured and predicted values, and R² if the measured ones vary."""
    found = figures(*xy.T)
    digits = max(0, 2 - int(np.floor(np.log10(found["RMSEP"])))) if found["RMSEP"] > 0 else 0
    rmsep = f"{found['RMSEP']:,.{digits}f}" if digits < 7 else f"{found['RMSEP']:.2e}"
    return [f"RMSEP {rmsep}", *([] if np.isnan(found["R2"]) else [f"R² {found['R2']:z.3f}"])]


def _write_errors(ax: Axes, xy: np.ndarray) -> None:
    """In the upper left corner, unless the lower right one has fewer points."""
    x, y = ax.transLimits.transform(xy).T
    left = np.count_nonzero((x < 0.4) & (y > 0.8)) <= np.count_nonzero((x > 0.6) & (y < 0.25))
    place: Any = (0.03, 0.98, "left", "top") if left else (0.98, 0.06, "right", "bottom")
    ax.text(
        place[0], place[1], "\n".join(errors_in_words(xy)), ha=place[2], va=place[3],
        transform=ax.transAxes, fontsize="small", linespacing=1.4, gid="errors",
    )  # fmt: skip
