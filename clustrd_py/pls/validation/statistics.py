"""R's ``MSEP``, ``RMSEP``, ``R2`` and ``mvrValstats``."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.fields import Cube
from clustrd_py.pls.inputs import Choices, Data, Wholes
from clustrd_py.pls.model import Mvr, fitted_model
from clustrd_py.pls.validation.sums import WITH_ADJUSTED, SumsOfSquares
from clustrd_py.pls.validation.values import MvrVal


@dataclass(frozen=True, eq=False)
class ValStats:
    """The sums of squares behind ``MSEP`` and ``R2``."""

    SSE: Cube
    """The sums of squared errors, estimate x response x model."""
    SST: pd.DataFrame
    """The sums of squares of the responses about their means, estimate x response."""
    nobj: pd.Series | pd.DataFrame
    """The number of rows behind each estimate; a table if gaps make it differ by response."""
    comps: tuple[int, ...]
    """The model sizes, or the components of the one model. 0 stands for the intercept."""
    cumulative: bool
    """Whether ``comps`` holds model sizes."""
    differs_from_r: tuple[str, ...]
    """The differences from R that touch these sums."""


def mvrValstats(
    object: Mvr,
    estimate: Choices,
    newdata: Data | None = None,
    ncomp: Wholes | None = None,
    comps: Wholes | None = None,
    intercept: bool | None = None,
    se: bool = False,
) -> ValStats:
    """The sums of squares behind ``MSEP`` and ``R2``.

    Args:
        object: a model.
        estimate: "train", "CV", "test", a list of those, or "all".
        newdata: a test set, with its responses. Rows with gaps are left out.
        ncomp: one or more model sizes. By default all.
        comps: instead, the components whose sum makes one model. It cannot be cross-validated.
        intercept: include the model with no components. By default yes, unless with ``comps``.
        se: has no effect, as in R.

    Returns:
        The sums of squared errors, the total sums of squares, and the numbers of rows.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True, validation="LOO")
        >>> pls.mvrValstats(fit, "CV").SSE.round().to_numpy().tolist()
        [[[1200.0, 307.0, 244.0]]]
    """
    sums = SumsOfSquares(fitted_model(object), estimate, newdata, ncomp, comps, intercept, se)
    names, responses, models = sums.axes
    same = (sums.counts == sums.counts[:, :1]).all()
    counts = sums.counts.astype(np.intp)
    return ValStats(
        labels.cube(sums.errors, estimate=names, response=responses, model=models),
        labels.table(sums.totals, names, responses),
        labels.vector(counts[:, 0], names) if same else labels.table(counts, names, responses),
        sums.comps,
        sums.cumulative,
        sums.differences,
    )


def MSEP(
    object: Mvr,
    estimate: Choices | None = None,
    newdata: Data | None = None,
    ncomp: Wholes | None = None,
    comps: Wholes | None = None,
    intercept: bool | None = None,
    se: bool = False,
) -> MvrVal:
    """The mean squared error of prediction.

    Args:
        object: a model.
        estimate: "train", "CV", "adjCV" (CV corrected for bias), "test", a list of those, or "all".
            By default the test set if there is one, else cross-validation, else the training rows.
        newdata: a test set, with its responses. Rows with gaps are left out.
        ncomp: one or more model sizes. By default all.
        comps: instead, the components whose sum makes one model. It cannot be cross-validated.
        intercept: include the model with no components. By default yes, unless with ``comps``.
        se: has no effect, as in R.

    Returns:
        The values as ``.val``, estimate x response x model. The result also prints and plots.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True, validation="LOO")
        >>> pls.MSEP(fit, "CV").val.round(2).to_numpy().tolist()
        [[[37.5, 9.59, 7.63]]]
    """
    sums = SumsOfSquares(
        fitted_model(object), estimate, newdata, ncomp, comps, intercept, se, WITH_ADJUSTED
    )
    return sums.as_result("MSEP", sums.msep())


def RMSEP(
    object: Mvr,
    estimate: Choices | None = None,
    newdata: Data | None = None,
    ncomp: Wholes | None = None,
    comps: Wholes | None = None,
    intercept: bool | None = None,
    se: bool = False,
) -> MvrVal:
    """The root mean squared error of prediction, which is in the units of the response.

    An adjusted mean square can be negative, and its root is then NaN.

    Args:
        object: a model.
        estimate: "train", "CV", "adjCV" (CV corrected for bias), "test", a list of those, or "all".
            By default the test set if there is one, else cross-validation, else the training rows.
        newdata: a test set, with its responses. Rows with gaps are left out.
        ncomp: one or more model sizes. By default all.
        comps: instead, the components whose sum makes one model. It cannot be cross-validated.
        intercept: include the model with no components. By default yes, unless with ``comps``.
        se: has no effect, as in R.

    Returns:
        The values as ``.val``, estimate x response x model. The result also prints and plots.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True, validation="LOO")
        >>> pls.RMSEP(fit)
               (Intercept)  1 comps  2 comps
        CV           6.123    3.097    2.762
        adjCV        6.123    3.092    2.757
    """
    sums = SumsOfSquares(
        fitted_model(object), estimate, newdata, ncomp, comps, intercept, se, WITH_ADJUSTED
    )
    return sums.as_result("RMSEP", sums.rmsep())


def R2(
    object: Mvr,
    estimate: Choices | None = None,
    newdata: Data | None = None,
    ncomp: Wholes | None = None,
    comps: Wholes | None = None,
    intercept: bool | None = None,
    se: bool = False,
) -> MvrVal:
    """The share of variance explained: 1 - SSE / SST, with SST about the mean of the rows scored.

    Args:
        object: a model.
        estimate: "train", "CV", "test", a list of those, or "all".
            By default the test set if there is one, else cross-validation, else the training rows.
        newdata: a test set, with its responses. Rows with gaps are left out.
        ncomp: one or more model sizes. By default all.
        comps: instead, the components whose sum makes one model. It cannot be cross-validated.
        intercept: include the model with no components. By default yes, unless with ``comps``.
        se: has no effect, as in R.

    Returns:
        The values as ``.val``, estimate x response x model. The result also prints and plots.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True, validation="LOO")
        >>> pls.R2(fit, "all", intercept=False).val.squeeze().round(2).to_numpy().tolist()
        [[0.78, 0.83], [0.73, 0.78]]
    """
    sums = SumsOfSquares(fitted_model(object), estimate, newdata, ncomp, comps, intercept, se)
    return sums.as_result("R2", sums.r2())
