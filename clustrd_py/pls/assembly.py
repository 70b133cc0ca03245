"""A model from plain arrays, such as those of an ``mvr`` object that R saved. Nothing is fitted."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import choice
from clustrd_py.errors import DataError
from clustrd_py.fields import Field, fields_of
from clustrd_py.pls.algorithms.methods import METHODS, Recipe, Training, checked_options
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.call import ModelCall
from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.inputs import Values
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.newdata import RowCoder
from clustrd_py.pls.readonly import ReadOnlyMapping
from clustrd_py.pls.solution import ModelArrays
from clustrd_py.pls.training import TrainingData, frame_for, training_of
from clustrd_py.pls.validation.partition import partition
from clustrd_py.pls.validation.result import Validation, ValidationArrays
from clustrd_py.pls.validation.segments import Segments


def from_arrays(
    fields: Mapping[str, Any],
    call: ModelCall,
    *,
    rows: labels.Names | None = None,
    predictors: labels.Names | None = None,
    responses: labels.Names | None = None,
    X: Values | None = None,
    frame: Frame | None = None,
) -> Mvr:
    """Make a model that holds exactly the numbers given, without fitting.

    Args:
        fields: the fields of ``Mvr`` by name and in its shapes, with "method". Any "validation"
            is a dict of the fields of ``Validation``. Its "segments" count from 0, and its
            "segment_type" may say how they were made.
        call: the call that the numbers came from. If it has a formula and data, the model can
            do all that a fitted one can.
        rows: the labels of the rows. By default those of the data, or else numbers.
        predictors: the names of the predictors. By default the formula's, or else X1, X2, ...
        responses: the names of the responses. By default the formula's, or else Y1, Y2, ...
        X: the predictor matrix in its own units. Without data, it allows cross-validation.
        frame: a ready model frame, which stands in for the formula and data, except in ``update``.

    Returns:
        The model. With no data, ``X`` or ``frame``, it predicts from finished matrices and gives
        the statistics that follow from its fields.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> cars = datasets.load("mtcars")
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
        >>> from clustrd_py.fields import fields_of
        >>> fields = {name: getattr(fit, name) for name in fields_of(pls.Mvr)}
        >>> restored = pls.from_arrays(fields, pls.ModelCall("plsr", {"scale": True}))
        >>> round(restored.predict(predictors=[2.5, 120, 18], ncomp=2).item(), 1)
        23.7
    """
    method, arguments = choice("method", _scalar(fields, "method"), METHODS), dict(call.arguments)
    fitted, loadings = (np.shape(fields.get(name, ())) for name in ("fitted_values", "loadings"))
    if len(fitted) != 3 or len(loadings) != 2:
        raise DataError("A model needs fitted_values with three dimensions, and loadings with two.")
    (n, m, ncomp), p = fitted, loadings[0]
    sizes = {"row": n, "predictor": p, "response": m, "component": ncomp, "model": ncomp}
    stored = (field for field in fields_of(Mvr).values() if not field.is_computed)
    arrays = _arrays(fields, stored, sizes) | _without_axes(fields, n)
    Y = arrays["fitted_values"][:, :, 0] + arrays["residuals"][:, :, 0]

    by_deviations = arguments.get("scale") is True
    divisors = None if by_deviations else arrays.get("scale")
    if frame is None and arguments.get("data") is not None:
        frame = frame_for(arguments, method)
    training = None
    if frame is not None or X is not None:
        matrix = _shaped("X", X if frame is None else frame.X, (n, p))
        matrix = matrix if divisors is None else matrix / divisors
        training = Training(matrix, Y) if frame is None else training_of(frame, matrix)
    usual = (frame.labels, frame.response_names, frame.design) if frame else (None, None, None)
    names = ModelDimnames(
        pd.Index(_first(rows, usual[0], range(n))),
        tuple(_first(responses, usual[1], [f"Y{j + 1}" for j in range(m)])),
        _first(predictors, usual[2], [f"X{j + 1}" for j in range(p)]),
    )
    own = {name: arguments[name] for name in METHODS[method].options if name in arguments}
    center = bool(_scalar(fields, "center", True))
    arrays["validation"] = _validation(fields.get("validation"), sizes)
    options = ReadOnlyMapping(checked_options(method, own))
    recipe = Recipe(method, ncomp, center, by_deviations, False, options)
    coder = RowCoder(usual[2], arguments.get("formula"), names, p)
    return Mvr(
        ModelArrays(arrays),
        names,
        differs_from_r=(),
        call=ModelCall(call.function, arguments),
        recipe=recipe.replaying(arguments.get("as_r", False)),
        training=TrainingData(
            coder, Y if training is None else training.Y, training, frame, divisors
        ),
        seed=None,
    )


def _arrays(
    given: Mapping[str, Any], declared: Iterable[Field[Any]], sizes: Mapping[str, int]
) -> dict[str, Any]:
    """Copies of the fields that have axes. An axis that ``sizes`` lacks may have any length."""
    arrays = {}
    for field in (field for field in declared if field.axes):
        if (values := given.get(field.name)) is not None:
            found = dict(zip(field.axes, np.shape(values), strict=False)) | dict(sizes)
            shape = tuple(found.get(axis, 1) for axis in field.axes)
            arrays[field.name] = _shaped(field.name, values, shape)
        elif not field.optional:
            raise DataError(f"The model lacks its {field.name}.")
    return arrays


def _without_axes(fields: Mapping[str, Any], n: int) -> dict[str, Any]:
    """Each of these has a type or a default of its own."""
    used_up = fields.get("smallNorm")
    return {
        "Xtotvar": float(_scalar(fields, "Xtotvar")),
        "smallNorm": None if used_up is None else np.array(used_up),
        "trunc_pow": _scalar(fields, "trunc_pow", None),
        "fit_time": float(_scalar(fields, "fit_time", 0.0)),
        "nobjOrig": int(_scalar(fields, "nobjOrig", n)),
    }


def _validation(fields: Mapping[str, Any] | None, sizes: dict[str, int]) -> ValidationArrays | None:
    if fields is None:
        return None
    members = partition("segments", fields["segments"], sizes["row"])
    segments = Segments.of(members, type=fields.get("segment_type", "user supplied"))
    arrays = _arrays(fields, fields_of(Validation).values(), sizes | {"segment": len(segments)})
    return ValidationArrays(arrays | {"segments": segments})


def _shaped(name: str, given: Any, shape: tuple[int, ...]) -> Array:
    values = np.array(given, np.float64, ndmin=1)
    if values.shape != shape:
        raise DataError(f"The model's {name} has the shape {values.shape}, not {shape}.")
    return values


def _scalar(fields: Mapping[str, Any], name: str, *default: Any) -> Any:
    """R's scalars are vectors of length 1."""
    if fields.get(name) is None and default:
        return default[0]
    if fields.get(name) is None or np.size(fields[name]) != 1:
        raise DataError(f"The model must have one value of {name}.")
    return np.ravel(fields[name]).tolist()[0]


def _first(*candidates: Any) -> Any:
    return next(candidate for candidate in candidates if candidate is not None)
