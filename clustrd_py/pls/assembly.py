"""A model from plain arrays, such as those of an ``mvr`` object that R saved. Nothing is fitted."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import choice
from clustrd_py.errors import DataError
from clustrd_py.pls.algorithms.methods import METHODS, Recipe, Training, checked_options
from clustrd_py.pls.call import ModelCall
from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.fitting import frame_for, training_of
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.solution import Solution
from clustrd_py.pls.validation.result import Validation
from clustrd_py.pls.validation.segments import Segments, partition

# Shapes, in rows n, predictors p, responses m, components A and segments k.
_REQUIRED = {
    "coefficients": "pmA", "scores": "nA", "loadings": "pA", "Yloadings": "mA", "projection": "pA",
    "Xmeans": "p", "Ymeans": "m", "fitted_values": "nmA", "residuals": "nmA", "Xvar": "A",
}  # fmt: skip
_OPTIONAL = {
    "loading_weights": "pA", "Yscores": "nA", "scale": "p", "nits": "A", "gammas": "A",
    "canonical_correlations": "A",
}  # fmt: skip
_VALIDATION = {"pred": "nmA", "PRESS0": "m", "PRESS": "mA", "adj": "mA"}
_VALIDATION_OPTIONAL = {"coefficients": "pmAk", "gammas": "kA"}


def from_arrays(
    fields: Mapping[str, Any],
    call: ModelCall,
    *,
    rows: labels.Names | None = None,
    predictors: labels.Names | None = None,
    responses: labels.Names | None = None,
    X: Any = None,
    frame: Frame | None = None,
) -> Mvr:
    """A model that holds exactly the numbers given.

    ``fields`` has R's list fields under this package's names and in R's shapes, with "method"
    and, as a dict of its own, any "validation". Its "segments" count from 0, and "segment_type"
    may say how they were made.

    If ``call`` has a formula and data, the model can do all that a fitted one can. A ready
    ``frame`` stands in for them, except in ``update``. With only ``X``, the predictor matrix in
    its own units, the model can be cross-validated. With none of these, it predicts from matrices
    and gives the statistics that follow from its fields.
    """
    method, arguments = choice("method", _scalar(fields, "method"), METHODS), dict(call.arguments)
    fitted, loadings = (np.shape(fields.get(name, ())) for name in ("fitted_values", "loadings"))
    if len(fitted) != 3 or len(loadings) != 2:
        raise DataError("A model needs fitted_values with three dimensions, and loadings with two.")
    sizes = dict(zip("nmA", fitted, strict=True), p=loadings[0])
    arrays = _shaped(fields, _REQUIRED, _OPTIONAL, sizes)
    arrays |= {"Xtotvar": float(_scalar(fields, "Xtotvar"))}
    arrays |= {k: np.array(fields[k]) for k in ("A", "smallNorm") if fields.get(k) is not None}
    arrays |= {"trunc_pow": _scalar(fields, "trunc_pow", None)}
    Y = arrays["fitted_values"][:, :, 0] + arrays["residuals"][:, :, 0]

    by_deviations = arguments.get("scale") is True
    divisors = 1.0 if by_deviations else arrays.get("scale", 1.0)
    training = None
    if frame is None and arguments.get("data") is not None:
        frame = frame_for(arguments, method)
    if frame is not None:
        training = training_of(
            frame, _shaped({"X": frame.X}, {"X": "np"}, {}, sizes)["X"] / divisors
        )
    elif X is not None:
        training = Training(_shaped({"X": X}, {"X": "np"}, {}, sizes)["X"] / divisors, Y)
    usual = (frame.labels, frame.response_names, frame.design) if frame else (None, None, None)
    names = ModelDimnames(
        pd.Index(_first(rows, usual[0], range(sizes["n"]))),
        list(_first(responses, usual[1], [f"Y{j + 1}" for j in range(sizes["m"])])),
        _first(predictors, usual[2], [f"X{j + 1}" for j in range(sizes["p"])]),
    )
    own = {name: arguments[name] for name in METHODS[method].options if name in arguments}
    center = bool(_scalar(fields, "center", True))
    return Mvr(
        Solution(arrays),
        names,
        (),
        call=ModelCall(call.function, arguments),
        validation=_validation(fields.get("validation"), sizes, names),
        seed=None,
        fit_time=float(_scalar(fields, "fit_time", 0.0)),
        nobjOrig=int(_scalar(fields, "nobjOrig", sizes["n"])),
        _recipe=Recipe(
            method, sizes["A"], center, by_deviations, False, checked_options(method, own)
        ),
        _Y=Y if training is None else training.Y,
        _training=training,
        _frame=frame,
    )


def _scalar(fields: Mapping[str, Any], name: str, *default: Any) -> Any:
    """R's scalars are vectors of length 1."""
    if fields.get(name) is None and default:
        return default[0]
    if fields.get(name) is None or np.size(fields[name]) != 1:
        raise DataError(f"The model must have one value of {name}.")
    return np.ravel(fields[name]).tolist()[0]


def _first(*candidates: Any) -> Any:
    return next(candidate for candidate in candidates if candidate is not None)


def _validation(
    fields: Mapping[str, Any] | None, sizes: dict[str, int], names: ModelDimnames
) -> Validation | None:
    if fields is None:
        return None
    members = partition("segments", fields["segments"], sizes["n"])
    segments = Segments.of(members, type=fields.get("segment_type", "user supplied"))
    arrays = _shaped(fields, _VALIDATION, _VALIDATION_OPTIONAL, {**sizes, "k": len(segments)})
    return Validation(SimpleNamespace(**{"coefficients": None, **arrays}, segments=segments), names)


def _shaped(
    fields: Mapping[str, Any],
    required: dict[str, str],
    optional: dict[str, str],
    sizes: dict[str, int],
) -> dict[str, Any]:
    arrays = {}
    for name, axes in (required | optional).items():
        if fields.get(name) is None and name in optional:
            continue
        if fields.get(name) is None:
            raise DataError(f"The model lacks its {name}.")
        values = np.array(fields[name], np.float64, ndmin=1)
        if values.shape != (shape := tuple(sizes[axis] for axis in axes)):
            raise DataError(f"The model's {name} has the shape {values.shape}, not {shape}.")
        arrays[name] = values
    return arrays
