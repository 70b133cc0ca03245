"""A model that was fitted with ``model=False``, and so keeps nothing of the user's table."""

from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py.alignment import in_row_order
from clustrd_py.errors import DataError
from clustrd_py.pls import prediction
from clustrd_py.pls.algorithms.methods import Training
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.formula.table import AbsentTable
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.solution import Solution
from clustrd_py.tables import row_labels

_MADE_FROM_ROWS = ("scores", "Yscores", "fitted_values", "residuals")


def without_table(model: Mvr, keep_predictors: bool) -> Mvr:
    """What remains is R's fields, the responses, and what it takes to code new data."""
    frame, solution = model._frame, model.arrays
    assert frame is not None
    absent = AbsentTable(frame.table.description)
    arguments: dict[str, Any] = {**model.call.arguments, "data": absent}
    # Their labels would name the rows outside the subset.
    for name in ("subset", "weights", "Y_add"):
        given: Any = arguments.get(name)
        if row_labels(given) is not None and len(given) >= frame.count:
            rows = frame.table.row_labels(frame.count) if frame.labelled else None
            holds_positions = name == "subset" and given.dtype.kind in "iuf"
            given = in_row_order(name, given, None if holds_positions else rows)
            arguments[name] = _plain(given, flags=name == "subset" and not holds_positions)
    fields = {name: value for name, value in vars(solution).items() if not name.startswith("_")}
    fields |= {name: getattr(solution, name) for name in _MADE_FROM_ROWS}
    response = replace(frame.response, values=model._Y)
    return replace(
        model,
        arrays=Solution(fields),
        call=replace(model.call, arguments=arguments),
        _training=model._training if keep_predictors else None,
        _frame=replace(frame, table=absent, response=response, values=[], extras={}),
    )


def with_table(model: Mvr, frame: Frame, training: Training) -> Mvr:
    """The model with its rows again, if these are the rows that it was fitted to."""
    X, solution = training.X, model.arrays
    same = frame.Y.shape == model._Y.shape and X.shape[1] == len(solution.Xmeans)
    if same:
        X = prediction.standardised(model, X)
        fitted = prediction.responses(solution, X, [model.ncomp], cumulative=True)[:, :, 0]
        found, own = (fitted, frame.Y), (solution.fitted_values[:, :, -1], model._Y)
        same = np.allclose(found, own, 1e-9, 1e-6 * np.nanstd(model._Y), equal_nan=True)
    if not same:
        raise DataError(
            "data is not the table that the model was fitted to. For other data, use "
            "fit.update(data=...) first."
        )
    if not model._recipe.scale and solution.scale is not None:
        training = replace(training, X=training.X / solution.scale)
    return replace(model, _training=training, _frame=frame)


def _plain(given: Any, flags: bool) -> Any:
    if flags:
        return given.astype("boolean").to_numpy(bool, na_value=False)
    return given.to_numpy(float, copy=True, na_value=np.nan)
