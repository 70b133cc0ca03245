"""What the calls of pls need beyond their arguments: model frames, options, and rows from 0."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial, wraps
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import pls
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.formula.terms import computed_predictors
from clustrd_py.rfiles import r_class
from parity.calls.pair import CallPair
from parity.calls.steps import Step
from parity.comparing.values import Array, List, Value
from parity.oracles.traces.format import TracedFrame
from parity.references.pls.models import SETTINGS, WRAPPERS
from parity.tracing.draft import CannotRepeat, Draft, Given, NothingToCompare
from parity.tracing.inputs import Inputs, as_list, plain

_USUAL_CONTRASTS = ["contr.treatment", "contr.poly"]
_POLICIES = ("omit", "exclude", "fail", "pass")
_OF_FOLDS = ("segments", "segment_type", "length_seg", "jackknife")
_OF_PRINTING = {"print.mvrVal": ["digits", "print_gap"], "print.jacktest": ["P_values"]}
# These only show something while the call runs.
_SHOWING = ("trace", "plot")
_TAKE_NEW_DATA = ("predict", "scores", "MSEP", "RMSEP", "R2", "mvrValstats")


def amend(draft: Draft, inputs: Inputs) -> None:
    name, frame = draft.function.name, draft.traced.model_frame
    settings = plain(inputs.read(draft.traced.settings)) if draft.traced.settings else {}
    changed = {key.replace(".", "_"): value for key, value in (settings.get("pls") or {}).items()}
    draft.settings = {k: v for k, v in changed.items() if k != "parallel" and SETTINGS.get(k) != v}
    for argument in _SHOWING:
        draft.arguments.pop(argument, None)
    if (subject := "x" if name == "as_data_frame" else "object") in draft.arguments:
        _check_object(draft, draft.arguments[subject].value)
    if name == "pls_options":
        _amend_options(draft)
    elif name == "print":
        draft.accepted += _OF_PRINTING.get(draft.traced.name, [])
    elif name in WRAPPERS and frame:
        _amend_fit(draft, frame, inputs)
    elif draft.traced.name == "predict.mvr" and _is_matrix(draft.arguments.get("newdata")):
        _amend_matrix(draft, inputs)
    elif name == "selectNcomp":  # its other arguments are for its plot
        draft.arguments = {k: v for k, v in draft.arguments.items() if k in draft.accepted}
    elif name in _TAKE_NEW_DATA and frame and (frame.outside or frame.computed):
        draft.arguments["newdata"] = _table_of(draft, frame, inputs, "newdata")
    if frame and (frame.has_contrasts or settings["contrasts"] != _USUAL_CONTRASTS):
        draft.doubts.append("The script sets contrasts, and the port has only R's default ones.")
    if name == "crossval":
        _doubt_crossval(draft, inputs)
    _count_from_zero(draft)
    if draft.has_computed:
        align = partial(_align_without_backticks, draft.function.align)
        draft.function = replace(draft.function, align=align)
    if draft.settings and draft.function.python:
        draft.function = replace(
            draft.function, python=_under(draft.settings, draft.function.python)
        )


def as_compared(step: Step, result: Value) -> Value:
    """R's result in the form that the function's own R code would have given it."""
    if not isinstance(result, List):
        return result
    if step.function.name == "model_frame":
        return List(result.items, result.names)
    return _without_echoed_names(result, isinstance(step.arguments.get("segments"), list))


def _without_echoed_names(result: List, segments_were_listed: bool) -> List:
    """R hands ncomp and a user's segments back with whatever names the script had put on them."""
    items = list(result.items)
    for at, (name, item) in enumerate(zip(result.names or (), items, strict=False)):
        if name in ("ncomp", "comps"):
            items[at] = _unnamed(item)
        elif name == "validation" and isinstance(item, List):
            items[at] = _without_echoed_names(item, segments_were_listed)
        elif name == "segments" and isinstance(item, List) and segments_were_listed:
            items[at] = List(tuple(map(_unnamed, item.items)))
    return replace(result, items=tuple(items))


def _unnamed(value: Value) -> Value:
    return replace(value.reshaped(-1), attributes={}) if isinstance(value, Array) else value


def _check_object(draft: Draft, fit: Any) -> None:
    if isinstance(fit, Step):
        return
    if not isinstance(fit, pls.Mvr):
        raise CannotRepeat(
            "It is given an object that no repeated call made, and that is not a model of pls "
            "which read_r can restore."
        )
    draft.function = replace(draft.function, reference=None)
    draft.notes.append("No repeated call made this model, so it was restored from R's numbers.")
    draft.doubts.append(
        "The model was not fitted in this script, or was changed since, so there is no "
        "independent reference to say which side is right."
    )


def _amend_options(draft: Draft) -> None:
    wanted = draft.arguments.pop("", None)
    if wanted and isinstance(wanted.value, dict):
        draft.arguments = {k.replace(".", "_"): Given(v) for k, v in wanted.value.items()}
    elif wanted:
        draft.arguments["wanted"] = wanted
    if draft.arguments.pop("parallel", None) and not draft.arguments:
        raise NothingToCompare("It says how R spreads its work, which changes no result.")
    draft.accepted += SETTINGS
    left_out = {"parallel": "It says how R spreads its work, which changes no result."}
    draft.function = replace(draft.function, reference=None, not_compared=left_out)


def _amend_fit(draft: Draft, frame: TracedFrame, inputs: Inputs) -> None:
    arguments, name = draft.arguments, draft.function.name
    usual = (SETTINGS | draft.settings).get(f"{name}alg", WRAPPERS[name][0])
    asked = arguments["method"].value if "method" in arguments else usual
    method = next((known for known in METHODS if known.startswith(str(asked))), usual)
    draft.accepted += METHODS[method].options
    _complete_names(draft)
    arguments["formula"] = Given(frame.formula)
    arguments["data"] = _table_of(draft, frame, inputs, frame.data_variable)
    if frame.subset:
        arguments["subset"] = _rows(inputs.given(frame.subset, frame.subset_variable), draft)
    if frame.Y_add:
        arguments["Y_add"] = Given(frame.Y_add)
    if not frame.na_action.startswith("na.") or frame.na_action[3:] not in _POLICIES:
        draft.doubts.append(f"The port does not have its na.action, {frame.na_action}.")
    elif frame.na_action != ("na.pass" if METHODS[method].allows_gaps else "na.omit"):
        arguments["na_action"] = Given(frame.na_action[3:])
    validation = str(arguments["validation"].value) if "validation" in arguments else "none"
    unused = [
        *(() if method == "cppls" else ("weights", "Y_add")),
        *(_OF_FOLDS if "none".startswith(validation) else ()),
    ]
    for argument in unused:
        if argument in arguments:
            draft.leave_out(argument)
    if not frame.has_table:
        _do_not_compare(draft, "nobjOrig", "R counts it only for a data frame.")
    reference = draft.function.reference
    assert reference
    draft.function = replace(draft.function, reference=partial(reference, settings=draft.settings))


def _is_matrix(given: Given | None) -> bool:
    value = given and given.value
    return isinstance(value, pd.DataFrame) and "data.frame" not in r_class(value)


def _amend_matrix(draft: Draft, inputs: Inputs) -> None:
    """R takes a matrix for the finished predictors. Its names count only if they are the fit's."""
    assert draft.traced.arguments
    given, fit = draft.arguments.pop("newdata"), draft.arguments["object"].value
    predictors = inputs.fields(draft.traced.arguments[0].value)["coefficients"].names[0]
    matrix = given.value
    named_apart = set(predictors or ()).isdisjoint(matrix.columns) or draft.has_computed
    if named_apart and not isinstance(matrix.columns, pd.RangeIndex):
        given = replace(
            given, value=matrix.set_axis(range(matrix.shape[1]), axis=1), by_position=True
        )
    draft.arguments["predictors"] = given
    draft.accepted.insert(1, "predictors")
    formula = _formula_of(fit)
    quoted = re.findall(r"`([^`]*\([^`]*)`", formula.partition("~")[2]) if formula else []
    if skipped := [*(computed_predictors(formula) if formula else ()), *quoted]:
        draft.notes.append(
            f"R takes a matrix for the finished predictors, and skips {_listed(skipped)}, as "
            "predictors= does in Python. If the matrix holds raw data, both are wrong."
        )


def _formula_of(fit: Step | pls.Mvr) -> str | None:
    while isinstance(fit, Step) and "formula" not in fit.arguments:
        fit = fit.arguments["object"]
    return (fit.arguments if isinstance(fit, Step) else fit.call.arguments).get("formula")


def _complete_names(draft: Draft) -> None:
    """R matches the beginning of a name, also in the arguments that it passes on."""
    for name in [name for name in draft.arguments if name and name not in draft.accepted]:
        passed_on = (*_OF_FOLDS, *draft.accepted[draft.accepted.index("as_r") + 1 :], "weights")
        taken = (x for x in passed_on if x.startswith(name) and x not in draft.arguments)
        if len(completions := set(taken)) == 1:
            draft.arguments[completions.pop()] = draft.arguments.pop(name)


def _table_of(draft: Draft, frame: TracedFrame, inputs: Inputs, variable: str | None) -> Given:
    if frame.outside and (frame.has_table or variable == "newdata"):
        draft.notes.append(
            f"R did not find {_listed(frame.outside)} in the data, and took that from the script."
        )
    if frame.computed:
        draft.has_computed = True
        draft.notes.append(
            f"The port's formulas cannot work out {_listed(frame.computed)}, so that was taken "
            "as R computed it."
        )
    is_own = not (frame.outside or frame.computed)
    return Given(inputs.read(frame.data), variable if is_own else None, frame.data)


def _rows(subset: Given, draft: Draft) -> Given:
    rows = as_list(subset.value)
    if None in rows:
        draft.doubts.append("Its subset has gaps, for which R makes rows of NA.")
        _do_not_compare(draft, "na_action", "R lists a row for each gap in the subset.")
    if all(isinstance(row, bool | None) for row in rows):
        return replace(subset, value=[bool(row) for row in rows])
    return replace(subset, value=[row - 1 for row in rows if row is not None])


def _doubt_crossval(draft: Draft, inputs: Inputs) -> None:
    """R evaluates the model's call again, on whatever its variables hold by now."""
    fit, frame = draft.arguments["object"].value, draft.traced.model_frame
    if not (isinstance(fit, Step) and frame):
        return
    if frame.computed:
        draft.doubts.append(f"R computes {_listed(frame.computed)} afresh in each fold.")
    while "data" not in fit.arguments and isinstance(fit.arguments.get("object"), Step):
        fit = fit.arguments["object"]
    then, now = fit.arguments.get("data"), inputs.read(frame.data)
    if isinstance(then, pd.DataFrame) and "subset" in fit.arguments:
        then = then.iloc[fit.arguments["subset"]].reset_index(drop=True)
        now = now.reset_index(drop=True)
    if isinstance(then, pd.DataFrame) and not then.equals(now):
        draft.doubts.append("R validates on the data as they are now, which have changed.")


def _count_from_zero(draft: Draft) -> None:
    for name in ("segments", "stratify"):
        given = draft.arguments.get(name)
        listed = given.value if given else None
        listed = list(listed.values()) if isinstance(listed, dict) else listed
        is_list_in_r = name == "segments" or any(isinstance(x, list) for x in as_list(listed))
        if given and isinstance(listed, list) and is_list_in_r:
            rows = [[row - 1 for row in as_list(segment)] for segment in listed]
            draft.arguments[name] = replace(given, value=rows)
            if name == "segments":
                _do_not_compare(draft, "validation.segments@*", "R repeats what it was given.")


def _align_without_backticks(align: Callable[[CallPair], None] | None, pair: CallPair) -> None:
    """A variable that R worked out, such as d$x, is a column here, and so is named `d$x`."""
    bare = np.frompyfunc(lambda text: text and text.replace("`", ""), 1, 1)
    for side in (pair.ours, pair.theirs):
        for name, array in side.items():
            names = tuple(axis and tuple(map(bare, axis)) for axis in array.names)
            values = bare(array.values) if array.type == "character" else array.values
            side[name] = replace(array, values=values, names=names)
    if align:
        align(pair)


def _do_not_compare(draft: Draft, field: str, reason: str) -> None:
    left_out = {**draft.function.not_compared, field: reason}
    draft.function = replace(draft.function, not_compared=left_out)


def _under(settings: Mapping[str, Any], function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def with_settings(*args: Any, **kwargs: Any) -> Any:
        with pls.pls_options(settings):
            return function(*args, **kwargs)

    return with_settings


def _listed(names: Any) -> str:
    return ", ".join(names)
