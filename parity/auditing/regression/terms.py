"""Whether R's ``predict`` would treat new rows as the fit treated its own.

It runs the ``predvars`` of the terms: each variable's code, with what that code learned.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.pls.formula.functions import OPERATORS, PLAIN
from clustrd_py.rbase.syntax import Call
from clustrd_py.rfiles.fits.regression.read import SavedModel
from clustrd_py.rfiles.objects import attributes
from clustrd_py.rfiles.results.record import record_of
from parity.comparing.verdicts import FieldResult, Verdict

_NAME = "terms$predvars"
_LEARNERS = ("poly", "scale", "stdize", "msc", "ns", "bs")
_LEARNED = ("coefs", "center", "scale", "reference", "knots", "Boundary.knots")
_LEARN_NOTHING = {*PLAIN, *OPERATORS, "cbind"}


def predvars_results(saved: SavedModel) -> Iterator[FieldResult]:
    """A result if the code for prediction contradicts the fit, or cannot be checked in full."""
    if (record := record_of(saved.fields)) and "terms" not in record.changed:
        detail = "It is the code that clustrd-py wrote, which also fixes the levels of factors."
        yield FieldResult(_NAME, Verdict.UNCHECKED, detail=detail)
        return
    model = saved.fields.get("model")
    own, of_frame = _predvars(saved.terms), _predvars(attributes(model).get("terms"))
    if not own:
        yield FieldResult(_NAME, Verdict.UNCHECKED, detail="The terms have none to check.")
        return
    columns = list(model.columns.unique(0)) if isinstance(model, pd.DataFrame) else []
    keys = dict(zip(of_frame, columns, strict=True)) if len(columns) == len(of_frame) else {}
    learned = []
    for name, (variable, code) in own.items():
        column = attributes(model, keys[name]) if name in keys else {}
        if not (
            _is_form_of(variable, code)
            and (not of_frame or (name in of_frame and _same(code, of_frame[name][1])))
            and _agrees_with_column(code, column)
        ):
            detail = f"R's predict would take {str(code)[:100]} for {name}, and the fit did not."
            # To take out Y.add, R drops a term, and some releases then misalign the rest.
            verdict = Verdict.UNCHECKED if "Y_add" in saved.given else Verdict.DIFFERENT
            yield FieldResult(_NAME, verdict, detail=detail)
            return
        if str(code) != name:
            learned.append(name)
    if learned:
        detail = (
            f"What {', '.join(learned)} learned is held only to the model frame's copies of it, "
            "and not to the untransformed data."
        )
        yield FieldResult(_NAME, Verdict.UNCHECKED, detail=detail)


def _predvars(terms: Any) -> dict[str, tuple[Any, Any]]:
    """By each variable's text, its code for the fit and for prediction."""
    variables, codes = (attributes(terms).get(name) for name in ("variables", "predvars"))
    if not (isinstance(variables, Call) and isinstance(codes, Call)):
        return {}
    pairs = zip(variables.arguments, codes.arguments, strict=False)
    return {str(variable): (variable, code) for variable, code in pairs}


def _is_form_of(variable: Any, code: Any) -> bool:
    """R changes only the settings of a transform. Other packages' may change more."""
    if str(variable) == str(code):
        return True
    if not (isinstance(variable, Call) and isinstance(code, Call)):
        return False
    function = variable.function_name
    if function not in _LEARNERS:
        return function not in _LEARN_NOTHING
    inputs = {str(argument) for argument in variable.arguments}
    has_input = any(str(argument) in inputs for argument in code.arguments[:1])
    return str(code.function) == str(variable.function) and has_input


def _agrees_with_column(code: Any, of_column: Mapping[str, Any]) -> bool:
    """A transform leaves what it learned on its column, as "coefs" or "scaled:center"."""
    learns = isinstance(code, Call) and code.function_name in _LEARNERS
    settings = {k: x for k, x in code.keywords.items() if k in _LEARNED} if learns else {}
    return all(
        _same(settings[name], value)
        for key, value in of_column.items()
        if (name := key.rpartition(":")[2]) in settings
        and isinstance(settings[name], float | pd.Series | dict)
    )


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, Call) and isinstance(b, Call):
        return str(a) == str(b) and all(
            _same(x, y) for x, y in zip(a.walk(), b.walk(), strict=False) if not isinstance(x, Call)
        )
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same(a[key], b[key]) for key in a)
    try:
        return np.array_equal(np.ravel(a).astype(float), np.ravel(b).astype(float), equal_nan=True)
    except (TypeError, ValueError):
        return str(a) == str(b)
