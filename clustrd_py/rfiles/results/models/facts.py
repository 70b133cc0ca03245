"""The facts of a model, and the model that they give. Nothing is fitted or learned again."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.fields import fields_of
from clustrd_py.pls.algorithms.methods import Recipe
from clustrd_py.pls.call import ModelCall
from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.formula.design import ColumnRun, take
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.formula.table import AbsentTable, Numbers, Variables, as_table
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.newdata import RowCoder
from clustrd_py.pls.readonly import ReadOnlyMapping
from clustrd_py.pls.rowless import RowlessArrays, RowlessTraining, RowlessValidation, Totals
from clustrd_py.pls.solution import ModelArrays
from clustrd_py.pls.training import Training, TrainingData, training_of
from clustrd_py.pls.validation.result import Validation, ValidationArrays
from clustrd_py.pls.validation.segments import Segments
from clustrd_py.rbase.random import RRandom
from clustrd_py.rbase.syntax import names_in, parse
from clustrd_py.releases.pls import PLS
from clustrd_py.rfiles.results.kinds.formulas import UsedColumns
from clustrd_py.rfiles.results.models import rowless
from clustrd_py.rfiles.results.models.terms import written_out
from clustrd_py.tables import as_pandas

_OF_ROWS = ("subset", "weights", "Y_add")


def stored_fields(result: Any, *, with_rows: bool = True) -> dict[str, Any]:
    result_class: type = type(result)
    return {
        name: getattr(result.arrays, name, None)
        for name, field in fields_of(result_class).items()
        if not field.is_computed and (with_rows or field.axes[:1] != ("row",))
    }


def validation_fields(validation: Validation, *, with_rows: bool = True) -> dict[str, Any]:
    fields = stored_fields(validation, with_rows=with_rows) | {"gammas": validation.arrays.gammas}
    return fields if with_rows else fields | {"segments": _unlabelled(validation.segments)}


def label_facts(names: ModelDimnames) -> dict[str, Any]:
    return {"rows": names.row, "responses": names.response, "predictors": names.predictor}


def model_facts(model: Mvr) -> dict[str, Any]:
    with_rows, training, recipe = rowless.keeps_rows(model), model.training, model.recipe
    frame, labels = training._frame, label_facts(model.dimnames)
    arguments = _arguments(model, with_rows=with_rows)
    facts: dict[str, Any] = {
        "fields": stored_fields(model, with_rows=with_rows),
        "validation": model.validation and validation_fields(model.validation, with_rows=with_rows),
        "labels": labels if with_rows else labels | {"rows": pd.RangeIndex(model.nobj)},
        "function": model.call.function,
        "arguments": arguments,
        "method": recipe.method,
        "center": recipe.center,
        "by_deviations": recipe.scale,
        "options": dict(recipe.options),
        "release": recipe.release.name if recipe.as_r else None,
        "seed": model.seed,
        "differs_from_r": model.differs_from_r,
        "formula": frame and (frame.design if with_rows else rowless.without_points(frame.design)),
    }
    if not with_rows:
        return facts | {"totals": vars(Totals.of(model))}
    facts["Y"] = training.Y
    if training._rows is not None and not (frame and frame.values):
        rows = training._rows
        facts["matrices"] = {"X": rows.X, "Y_add": rows.Y_add, "weights": rows.weights}
    return facts | ({"frame": _frame_facts(frame, arguments)} if frame else {})


def _arguments(model: Mvr, *, with_rows: bool) -> dict[str, Any]:
    """Those that repeat the fit, with only as much of the data as that takes."""
    arguments = {name: as_pandas(value) for name, value in model.call.arguments.items()}
    frame = model.training._frame
    if isinstance(arguments.get("seed"), RRandom):  # it has moved on since
        del arguments["seed"]
    if frame and frame.design.plan.removed:  # as in y ~ . - id, which must not need id
        arguments["formula"] = str(written_out(frame.design))
        if frame.dropped is not None:
            arguments["subset"] = frame.rows
    if isinstance(segments := arguments.get("segments"), Segments) and not with_rows:
        arguments["segments"] = _unlabelled(segments)
    elif np.iterable(segments) and not with_rows:  # they may be given as labels
        arguments["segments"] = model.validation and _unlabelled(model.validation.segments)
    for name in () if with_rows else _OF_ROWS:
        if not isinstance(arguments.get(name, ""), str | slice | range):
            arguments[name] = rowless.WITHHELD
    if frame and "data" in arguments and not isinstance(arguments["data"], AbsentTable):
        arguments["data"] = _used_columns(as_table(arguments["data"]), frame, arguments)
    elif "data" in arguments and not frame:
        del arguments["data"]
    return arguments


def _unlabelled(segments: Segments) -> Segments:
    return Segments.of(segments, **vars(segments) | {"_rows": None})


def _used_columns(table: Variables, frame: Frame, arguments: dict[str, Any]) -> UsedColumns:
    plan, names = frame.design.plan, set()
    conditions = [parse(x) for name in _OF_ROWS if isinstance(x := arguments.get(name), str)]
    for code in (plan.response, *plan.variables, *conditions):
        names |= set(code.names) if isinstance(code, ColumnRun) else names_in(code)
    used = [name for name in table.names if name in names]
    if frame.table.names == table.names:  # it has a dict's variables in one order of rows
        table = frame.table
    return UsedColumns.of(table, used, frame.count)


def _frame_facts(frame: Frame, arguments: dict[str, Any]) -> dict[str, Any]:
    """Plain columns are left to the data, if the call has them."""
    pairs = zip(frame.design.plan.variables, frame.values, strict=False)
    in_data = isinstance(arguments.get("data"), UsedColumns)
    return {
        "variables": [
            None if in_data and isinstance(x, ColumnRun) else value for x, value in pairs
        ],
        "response_columns": frame.response.columns,
        "response_is_matrix": frame.response.values.ndim == 2,
        "extras": frame.extras,
        "positions": frame.rows,
        "dropped": frame.dropped,
        "offered": None if frame.dropped is None else frame.offered,
        "count": frame.count,
        "pads": frame.pads,
        "labelled": frame.labelled,
    }


def model_from(model_class: type, fields: Any, labels: Any, **facts: Any) -> Any:
    names = ModelDimnames(labels["rows"], labels["responses"], labels["predictors"])
    arguments, totals, (p, ncomp) = (
        facts["arguments"],
        facts.get("totals"),
        fields["loadings"].shape,
    )
    recipe = Recipe(
        facts["method"], ncomp, facts["center"], facts["by_deviations"], bool(facts["release"]),
        ReadOnlyMapping(facts["options"]), PLS.replayed(facts["release"] or False) or PLS.current,
    )  # fmt: skip
    coder = RowCoder(facts["formula"], arguments.get("formula"), names, p)
    divisors = None if recipe.scale else fields["scale"]
    if (validation := facts["validation"]) is not None:
        validation = (RowlessValidation if totals else ValidationArrays)(validation)
    fields = fields | {"validation": validation}
    if totals:
        sums = {"residual_squares": totals["residuals"], "score_squares": totals["scores"]}
        arrays: ModelArrays = RowlessArrays(fields | sums)
        Y = np.broadcast_to(np.nan, (len(names.row), len(names.response)))
        frame: Frame | None = _frame(facts, names.row, Y, _no_rows(names, len(Y)))
        training: TrainingData = RowlessTraining(coder, Y, None, frame, divisors, Totals(**totals))
    else:
        arrays, Y, rows = ModelArrays(fields), facts["Y"], None
        frame = _frame(facts, names.row, Y, facts["frame"]) if "frame" in facts else None
        if "matrices" in facts:
            rows = Training(Y=Y, **facts["matrices"])
        elif frame and frame.values:
            rows = training_of(frame, frame.X if divisors is None else frame.X / divisors)
        training = TrainingData(coder, Y, rows, frame, divisors)
    call = ModelCall(facts["function"], arguments)
    differences, seed = facts["differs_from_r"], facts["seed"]
    return model_class(arrays, names, differences, call, recipe, training, seed)


def _no_rows(names: ModelDimnames, count: int) -> dict[str, Any]:
    several = len(names.response) > 1
    return dict.fromkeys(("positions", "dropped", "offered", "pads", "labelled")) | {
        "variables": [],
        "response_columns": pd.Index(names.response) if several else None,
        "response_is_matrix": several,
        "extras": {},
        "count": count,
    }


def _frame(facts: dict[str, Any], labels: pd.Index, Y: Any, x: dict[str, Any]) -> Frame:
    design, rows = facts["formula"], x["positions"]
    table = facts["arguments"].get("data") or UsedColumns({}, labels, {}, "")
    values = [
        value or take(Numbers(table.numbers(variable.names), variable.names), rows)
        for variable, value in zip(design.plan.variables, x["variables"], strict=False)
    ]
    response = Numbers(Y if x["response_is_matrix"] else Y[:, 0], x["response_columns"])
    offered = labels if x["offered"] is None else x["offered"]
    return Frame(
        design, table, labels, rows, offered, x["dropped"], response, values, x["extras"],
        x["count"], bool(x["pads"]), bool(x["labelled"]),
    )  # fmt: skip
