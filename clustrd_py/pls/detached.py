"""A model that was fitted with ``model=False``, and so keeps nothing of the user's table."""

from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py.alignment import in_row_order
from clustrd_py.errors import DataError
from clustrd_py.pls import prediction
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.formula.table import AbsentTable
from clustrd_py.pls.mvr_fields import Model
from clustrd_py.pls.training import frame_for, training_of
from clustrd_py.tables import row_labels


def without_table(model: Model, frame: Frame, keep_predictors: bool) -> Model:
    """What remains is R's fields, the responses, and what it takes to code new data."""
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
    return replace(
        model,
        arrays=model.arrays.without_data(),
        call=replace(model.call, arguments=arguments),
        training=model.training.without_table(absent, keep_predictors),
    )


def with_table(model: Model, data: Any) -> Model:
    """The model with ``data`` as its table, if any is given. It must be the one of the fit."""
    if data is None:
        return model
    frame = frame_for({**model.call.arguments, "data": data}, model.method)
    rows, solution, Y = training_of(frame, frame.X), model.arrays, model.training.Y
    same = frame.Y.shape == Y.shape and rows.X.shape[1] == len(solution.Xmeans)
    if same:
        X = prediction.standardised(model, rows.X)
        fitted = prediction.responses(solution, X, [model.ncomp], cumulative=True)[:, :, 0]
        found, own = (fitted, frame.Y), (solution.fitted_values[:, :, -1], Y)
        same = np.allclose(found, own, 1e-9, 1e-6 * np.nanstd(Y), equal_nan=True)
    if not same:
        raise DataError(
            "data is not the table that the model was fitted to. For other data, use "
            "fit.update(data=...) first."
        )
    return replace(model, training=model.training.with_table(frame, rows))


def _plain(given: Any, flags: bool) -> Any:
    if flags:
        return given.astype("boolean").to_numpy(bool, na_value=False)
    return given.to_numpy(float, copy=True, na_value=np.nan)
