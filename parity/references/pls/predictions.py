"""Coefficients, predictions and the matrices behind them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from parity.references.expected import Defect, Part, Refusal, Rounding
from parity.references.pls.fit import NIPALS
from parity.references.pls.frame import NewRows, policy_of
from parity.references.pls.models import Model
from parity.references.pls.results import (
    Array,
    Quantity,
    Result,
    component_names,
    labelled,
    matching_option,
    model_names,
    ratio,
)
from parity.references.pls.transforms import Transformed


def numbers_of(model: Model, ncomp: Any, comps: Any = None) -> Array:
    chosen = ncomp if comps is None else comps
    return model.numbers if chosen is None else np.ravel(chosen).astype(int)


def of_sizes(values: Array, sizes: Array) -> Array:
    """The values for these model sizes, along the last axis. Size 0 has zeros."""
    return np.asarray(values[..., sizes - 1] * (sizes > 0))


def of_components(model: Model, centred: Array, comps: Array) -> Array:
    """The centred predictions from the sum of some components."""
    found = model.fit.found
    return np.asarray(centred @ found.projection[:, comps - 1] @ found.Yloadings[:, comps - 1].T)


def coef(
    rounding: Rounding,
    object: Model,
    ncomp: Any = None,
    comps: Any = None,
    intercept: bool = False,
    *,
    raw: bool = False,
) -> Result:
    if intercept and comps is not None:
        raise Refusal("has no intercept", "P60")
    fit, names = object.fit, list(object.predictors or ())
    numbers = numbers_of(object, object.ncomp if ncomp is None else ncomp, comps)
    B, sizes, gain = of_sizes(fit.coefficients, numbers), object.slope_sizes, 1.0
    if comps is not None:  # R takes the difference of two models
        whole = np.abs(ratio(B, sizes)).max(axis=0)
        B = fit.found.projection[:, None, numbers - 1] * fit.found.Yloadings[:, numbers - 1]
        gain = np.maximum(whole / np.maximum(np.abs(ratio(B, sizes)).max(axis=0), 1e-4), 1.0)
    intercepts = fit.Ymeans[:, None] - np.tensordot(fit.Xmeans, B, 1)
    intercept_sizes = (fit.y_spreads + np.abs(fit.Ymeans))[:, None] + np.tensordot(
        np.abs(fit.Xmeans), sizes, 1
    )
    if raw:
        B, sizes = (values / object.scale[:, None, None] for values in (B, sizes))
    if intercept:
        B, sizes = np.vstack([intercepts[None], B]), np.vstack([intercept_sizes[None], sizes])
        names = ["(Intercept)", *names]
    models = model_names(numbers) if comps is None else component_names(numbers)
    quantity = Quantity("slopes", numbers, size=sizes, gain=gain, by_predictor=True)
    return Result(
        lambda: labelled(B, names, object.responses, models),
        object,
        lambda: {"value": quantity},
        lambda: _of_no_components(numbers, fails=intercept),
    )


def _of_no_components(numbers: Array, fails: bool) -> list[Defect]:
    """R uses the sizes as subscripts, where 0 selects nothing."""
    if numbers.all():
        return []
    if fails:
        return [Defect("P63", r_error="subscript out of bounds")]
    return [Defect("P63", {"value": Part.WHOLE})]


def predict(rounding: Rounding, object: Any, *args: Any, **named: Any) -> Result:
    if isinstance(object, Transformed):
        return object.predict(*args, **named)
    return _predicted(object, *args, **named)


def _predicted(
    model: Model,
    newdata: Any = None,
    ncomp: Any = None,
    comps: Any = None,
    type: str = "response",
    na_action: str = "pass",
    *,
    predictors: Any = None,
) -> Result:
    fit, frame, numbers = model.fit, model.frame, numbers_of(model, ncomp, comps)
    wants_scores, new = matching_option(type, ("response", "scores")) == "scores", None
    if predictors is not None:
        new = frame.finished_rows(predictors, policy_of(na_action))
    elif newdata is not None:
        new = frame.new_rows(newdata, policy_of(na_action))
    centred = fit.X if new is None else model.standardised(new.X)
    quantity = replace(model.quantities["fitted_values"], of_model=numbers)
    columns: tuple[Any, ...] = (model.responses, model_names(numbers))
    if wants_scores:
        values = (fit.found.scores if new is None else centred @ fit.found.projection)[
            :, numbers - 1
        ]
        quantity, columns = new_scores(model, numbers), (component_names(numbers),)
    elif comps is None:
        values = of_sizes(fit.explained if new is None else fit.centred_fit(centred), numbers)
        values = values + fit.Ymeans[:, None]
    else:
        values, columns = of_components(model, centred, numbers) + fit.Ymeans, columns[:1]
        quantity = Quantity("predictions", numbers.max(), size=fit.y_spreads)
    if new is not None:
        quantity = replace(quantity, gain=quantity.gain * extrapolation(model, centred))
    values, rows = frame.padded(values) if new is None else (values, new.names)

    def defects() -> Iterator[Defect]:
        yield from _of_no_components(numbers, fails=new is not None)
        if new is not None:
            yield from of_new_rows(model, new, "value", values.ndim)
        elif not wants_scores and comps is None and model.r_fits_as_first.any():
            yield Defect("P1", {"value": model.r_fits_as_first[:, None]})
        elif not wants_scores and comps is not None:
            if fit.x_gaps.any():
                yield Defect(
                    "P3", {"value": frame.padded(fit.x_gaps.any(axis=1), 0)[0][:, None] > 0}
                )
            if model.r_stores_scaled_x:
                yield Defect("P18", {"value": True})

    return Result(
        lambda: labelled(values, rows, *columns), model, lambda: {"value": quantity}, defects
    )


def new_scores(model: Model, numbers: Array) -> Quantity:
    return Quantity("scores", numbers, size=model.fit.found.scores.std(axis=0)[numbers - 1])


def extrapolation(model: Model, centred: Array) -> float:
    """By how much new rows magnify an error in the coefficients, beyond the training rows."""
    fit = model.fit
    far = np.nansum(np.abs(ratio(centred, fit.x_spreads)), axis=1).max(initial=0.0)
    largest = np.abs(ratio(fit.coefficients, model.slope_sizes)).max()
    return float(max(1.0, far * max(1.0, largest)))


def of_new_rows(model: Model, new: NewRows, field: str, ndim: int) -> Iterator[Defect]:
    """The ways in which R misreads new data."""
    gaps = np.isnan(new.X).any(axis=1)
    if gaps.any() and model.method in NIPALS:
        yield Defect("P3", {field: gaps.reshape(-1, *[1] * (ndim - 1))})
    if "P40" in new.misread_by_r:
        yield Defect("P40", {field: True})
    if "P41" in new.misread_by_r:
        yield Defect("P41", {field: True}, "non-conformable|contrasts can be applied")
    if model.frame.is_relearned_by_r:
        yield Defect("P42", {field: True})
    for node, _ in model.frame.learners():
        if node.function in ("msc", "stdize") and not all(node.keywords[1:]):
            yield Defect("P43", r_error="unused argument")


def fitted(rounding: Rounding, object: Model) -> Result:
    return _predicted(object)


def residuals(rounding: Rounding, object: Model) -> Result:
    values, rows = object.frame.padded(object.fit.residuals)
    wrong = object.r_fits_as_first
    return Result(
        lambda: labelled(values, rows, object.responses, model_names(object.numbers)),
        object,
        lambda: {"value": object.quantities["residuals"]},
        lambda: [Defect("P1", {"value": wrong[:, None]})] if wrong.any() else [],
    )


def model_frame(rounding: Rounding, object: Model) -> Result:
    return Result(object.frame.as_list)


def model_matrix(rounding: Rounding, object: Model, newdata: Any = None) -> Result:
    frame = object.frame
    new = (
        NewRows(frame.X, None, frame.row_names)
        if newdata is None
        else frame.new_rows(newdata, "pass")
    )
    return Result(
        lambda: labelled(new.X, new.names, frame.predictors),
        object,
        lambda: {"value": Quantity("x", by_predictor=True)},
        lambda: [Defect("P18", {"value": True})] if object.r_stores_scaled_x else [],
    )
