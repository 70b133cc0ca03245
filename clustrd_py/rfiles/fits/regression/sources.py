"""Where a saved ``mvr`` finds its rows: a model frame, a table, or a predictor matrix."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.columns import kind_of, quote_some
from clustrd_py.errors import DataError
from clustrd_py.pls.formula.terms import TERM_OPERATORS
from clustrd_py.rbase.factors import factor
from clustrd_py.rbase.recursion import Steps, descend
from clustrd_py.rbase.syntax import Call, Symbol, is_call_of
from clustrd_py.rfiles.fits.fields import Unsupported
from clustrd_py.rfiles.fits.regression.scope import Scope
from clustrd_py.rfiles.objects import attributes

# Two origins of rows, as they read in "The model was fitted again to ...".
MODEL_FRAME, PREDICTOR_MATRIX = "its model frame", "its x"
_UNITS: dict[str, Any] = {"secs": "s", "mins": "min", "hours": "h", "days": "D", "weeks": "W"}


@dataclass(frozen=True)
class Source:
    """A place where the model's rows were found. ``arguments`` give them to ``mvr``.

    ``computed`` has the columns that are named after the code that made them, each with the
    arguments that R saved for prediction. ``contrasts`` has those that columns carry.
    """

    origin: str
    arguments: dict[str, Any]
    computed: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    contrasts: Mapping[str, Any] = field(default_factory=dict)


def of_model_frame(model: Any, terms: Call, scope: Scope) -> Source:
    """The rows of R's model frame, whose columns have been through the formula's code."""
    of_terms = terms_attributes(model, terms)
    variables, for_prediction = of_terms.get("variables"), of_terms.get("predvars")
    if not (isinstance(model, pd.DataFrame) and isinstance(variables, Call)):
        raise DataError("Its model is no model frame.")
    if not isinstance(for_prediction, Call):
        for_prediction = variables
    keys = model.columns.unique(0)
    if not len(keys) == len(variables.arguments) == len(for_prediction.arguments):
        raise DataError("Its model frame does not have one column for each variable.")
    computed = {
        str(variable): _argument_values(code, scope)
        for variable, code in zip(variables.arguments, for_prediction.arguments, strict=True)
        if isinstance(variable, Call)
    }
    data: Any = _with_factors(model)
    names = variable_names(variables)
    contrasts = {name: _contrasts(model, key) for name, key in zip(names, keys, strict=True)}
    if computed:
        data = {name: data[key] for name, key in zip(names, keys, strict=True)}
    formula = formula_of_names(terms)
    return Source(MODEL_FRAME, {"formula": formula, "data": data}, computed, contrasts)


def of_predictor_matrix(arrays: Mapping[str, Any]) -> Source:
    """The rows of a model that was fitted with ``x = TRUE``."""
    try:
        Y = arrays.get("y", (arrays["fitted_values"] + arrays["residuals"])[:, :, 0])
        data = {"Y": Y, "X": arrays["x"] * arrays.get("scale", 1.0)}
    except (LookupError, ValueError):
        raise DataError("Its x does not fit its other fields.") from None
    return Source(PREDICTOR_MATRIX, {"formula": "Y ~ X", "data": data})


def of_table(origin: str, data: Any, terms: Call, rows: pd.Index, *, is_subset: bool) -> Source:
    """The rows are found by their names. Transforms learn from those that ``subset`` left out."""
    arguments = {"formula": str(terms), "data": data}
    if isinstance(data, pd.DataFrame):
        contrasts = {name: _contrasts(data, name) for name in data.columns.unique(0)}
        labels = data.index + 1 if isinstance(data.index, pd.RangeIndex) else data.index
        arguments["data"] = data = _with_factors(data)
    elif isinstance(data, dict):
        contrasts = {name: _contrasts(column) for name, column in data.items()}
        lengths = [len(x) for x in data.values() if isinstance(x, pd.Series | pd.DataFrame)]
        labels = pd.RangeIndex(1, max(lengths, default=0) + 1)
    else:
        raise Unsupported(f"{origin.capitalize()} must be a data frame or a list.")
    positions = labels.astype(str).drop_duplicates().get_indexer(rows.astype(str))
    if (positions < 0).any() and len(labels) != len(rows):
        raise Unsupported(
            f"{origin.capitalize()} lacks the rows {quote_some(rows[positions < 0])}."
        )
    if (positions >= 0).all() and (is_subset or isinstance(data, dict)):
        arguments["subset"] = positions
    elif (positions >= 0).all():
        arguments["data"] = data.iloc[positions]
    return Source(origin, arguments, contrasts=contrasts)


def with_levels(data: Any, levels: Mapping[str, tuple[tuple[str, ...], bool]]) -> Any:
    """The data with these columns as factors, each with its levels and whether they are ordered."""
    data = data.copy()
    for name, (order, ordered) in levels.items():
        if name in data:
            found = factor(data[name])
            column = pd.Categorical.from_codes(found.codes, found.levels)
            column = column.set_categories(order, ordered)
            data[name] = pd.Series(column, getattr(data[name], "index", None))
    return data


def terms_attributes(model: Any, terms: Call) -> dict[str, Any]:
    """The attributes of a model frame's own terms, or else those of the fit's."""
    return attributes(attributes(model).get("terms")) or attributes(terms)


def variable_names(variables: Call) -> list[str]:
    """What a model frame calls its columns, from the ``variables`` of its terms."""
    return [x.name if isinstance(x, Symbol) else str(x) for x in variables.arguments]


def formula_of_names(formula: Call) -> str:
    """The formula's text, in which each variable that is code has become a name."""
    return str(descend(_with_names(formula)))


def as_number(times: pd.Series) -> pd.Series:
    """As R models them: a Date in days since 1970, and a POSIXct, which has a zone, in seconds."""
    zone = times.dt.tz
    return (times - pd.Timestamp(0, tz=zone and "UTC")) / pd.Timedelta(1, "s" if zone else "D")


def _contrasts(value: Any, column: str | None = None) -> Any:
    return attributes(value, column).get("contrasts")


def _with_factors(table: pd.DataFrame) -> pd.DataFrame:
    """R takes any text for categories, even text that looks like numbers, and dates for numbers."""
    saved, table = table, table.copy()
    for at, (name, column) in enumerate(saved.items()):
        unit = str(attributes(saved, str(name)).get("units"))
        if column.dtype.kind == "M":
            table.isetitem(at, as_number(column))
        elif column.dtype.kind == "m" and unit in _UNITS:
            table.isetitem(at, column / pd.Timedelta(1, _UNITS[unit]))
    for at in np.flatnonzero([dtype.kind in "OU" for dtype in table.dtypes]).tolist():
        column = table.iloc[:, at]
        is_text = pd.api.types.infer_dtype(column) == "string"
        if is_text and kind_of(str(column.name), column) == "text":
            table.isetitem(at, pd.Categorical(column, factor(column).levels))
    return table


def _argument_values(code: Any, scope: Scope) -> dict[str, Any]:
    values = {}
    for name, argument in (code.keywords if isinstance(code, Call) else {}).items():
        try:
            values[name] = scope.value(argument)
        except LookupError:
            values[name] = None
    return values


def _with_names(part: Any) -> Steps:
    if not isinstance(part, Call):
        return part
    if not is_call_of(part, "~", *TERM_OPERATORS):
        return 1.0 if is_call_of(part, "offset") else Symbol(str(part))  # pls ignores offsets
    arguments = []
    for argument in part.arguments:
        arguments.append((yield _with_names(argument)))
    return Call(part.function, tuple(arguments), part.names)
