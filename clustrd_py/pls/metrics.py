"""The figures by which a calibration is judged: RMSEP, bias, SEP, slope, R2, RPD and RPIQ."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Unpack

import numpy as np
import pandas as pd

from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.pls import prediction
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.labels import one_size
from clustrd_py.pls.mvr_fields import MvrFields

if TYPE_CHECKING:
    from clustrd_py.plots.panels import Drawn
    from clustrd_py.plots.style import PlotOptions

_FIGURES = ("RMSEP", "bias", "SEP", "slope", "R2", "RPD", "RPIQ")


class Metrics(pd.DataFrame):
    """A table of a model's errors. What is computed from it is a plain table."""

    _metadata: ClassVar[list[str]] = ["_points"]
    _points: dict[str, dict[str, Array]]  # by response and estimate: measured and predicted

    def plot(self, **options: Unpack[PlotOptions]) -> Drawn:
        """Draw predicted against measured, with a colour for each set of rows and its errors.

        Args:
            **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

        Returns:
            The matplotlib Axes, or the Figure with a panel for each of several responses.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> fit = pls.plsr("mpg ~ .", 2, data=datasets.load("mtcars"), scale=True)
            >>> fit.metrics().plot().get_title()
            'mpg'
        """
        from clustrd_py.plots.pls.calibration import plot_metrics

        return plot_metrics(self._points, **options)


def figures(measured: Array, predicted: Array) -> dict[str, float]:
    """One row of the table. A figure that these rows cannot give is NaN."""
    n, errors = len(measured), measured - predicted
    found: dict[str, Any] = {"n": n} | dict.fromkeys(_FIGURES, np.nan)
    if n:
        found |= {"RMSEP": np.sqrt(errors @ errors / n), "bias": errors.mean()}
    if n > 1:
        found["SEP"] = errors.std(ddof=1)
    if n > 1 and np.ptp(measured):
        centred, (low, high) = measured - measured.mean(), np.quantile(measured, [0.25, 0.75])
        found["slope"] = centred @ (predicted - predicted.mean()) / (centred @ centred)
        found["R2"] = 1 - errors @ errors / (centred @ centred)
        with np.errstate(all="ignore"):
            found["RPD"] = measured.std(ddof=1) / found["SEP"]
            found["RPIQ"] = (high - low) / found["RMSEP"]
    return found


def metrics(model: MvrFields, newdata: Any, ncomp: Any) -> Metrics:
    """What ``Mvr.metrics`` returns."""
    size, arrays, sets = one_size(model.ncomp, ncomp), model.arrays, {}
    try:
        Y = model.training.Y
    except ArgumentError:  # a model from a file that holds no rows can still be tested
        if newdata is None:
            raise
    else:
        sets["train"] = Y, arrays.fitted_values[:, :, size - 1]
        if arrays.validation is not None and size <= arrays.validation.pred.shape[2]:
            sets["CV"] = Y, arrays.validation.pred[:, :, size - 1]
    if newdata is not None:
        measured = model.training.coder.responses(newdata)[0]
        X = prediction.new_rows(model, newdata, "pass")[0]
        sets["test"] = measured, prediction.responses(arrays, X, [size], True)[:, :, 0]
    points, rows = {}, []
    for j, response in enumerate(model.dimnames.response):
        pairs = {k: np.column_stack([a[:, j], b[:, j]]) for k, (a, b) in sets.items()}
        pairs = {k: pair[~np.isnan(pair).any(axis=1)] for k, pair in pairs.items()}
        rows += [{"ncomp": size} | figures(*pair.T) for pair in pairs.values()]
        points[response] = pairs
    if newdata is not None and not any(len(pairs["test"]) for pairs in points.values()):
        raise DataError("newdata has no row with a response and all the predictors.")
    both = [list(model.dimnames.response), list(sets)]
    index = pd.MultiIndex.from_product(both, names=["response", "estimate"])
    found = Metrics(rows, index if len(both[0]) > 1 else index.droplevel(0))
    found._points = points
    return found
