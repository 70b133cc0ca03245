"""The rows that caret trained on, and the folds that it cut them into."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.errors import ClustrdError, DataError
from clustrd_py.pls.formula import functions
from clustrd_py.pls.formula.table import Numbers, as_table
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.syntax import Symbol
from clustrd_py.rfiles.fits.caret.coding import ByFormula
from clustrd_py.rfiles.fits.caret.read import SavedTrain
from clustrd_py.rfiles.fits.fields import MissingData, Unsupported, numbers
from parity.auditing.caret.dots import passed_on

OUTCOME = ".outcome"


@dataclass(frozen=True)
class TrainRows:
    """The predictors before preprocessing. For classes, ``Y`` has an indicator of each."""

    X: pd.DataFrame
    Y: Floats


@dataclass(frozen=True)
class Resample:
    name: str
    fitted: Any
    held_out: Any


def train_rows(saved: SavedTrain, given: Any) -> TrainRows:
    """From ``trainingData``, or from the table that the auditor gave in its place."""
    coding, call = saved.pipeline.coding, saved.fields["call"].keywords
    if isinstance(given, dict):  # a workspace
        given = given.get(str(call.get("data")))
    table = saved.fields.get("trainingData") if given is None else given
    if not isinstance(table, pd.DataFrame):
        raise MissingData("It does not keep its training data.")
    if "subset" in call or "subset" in passed_on(saved):
        raise Unsupported("It was fitted to a subset of its data, and does not save which.")
    try:
        if isinstance(coding, ByFormula):
            response = coding.design.plan.response
            name = _lacking_in(table, saved.fields["terms"].arguments[0])
            table = table.rename(columns={OUTCOME: name})
            evaluator = coding.design.evaluator(as_table(table, "The training data"))
            y = evaluator.value(response, bool(saved.levels))
        else:
            others = [name for name in table if name not in (*coding.names, ".weights")]
            name = others[0] if len(others) == 1 else OUTCOME
            y = as_table(table, "The training data").value(str(name), bool(saved.levels))
        X = coding.predictors(table, "The training data")
    except ClustrdError as error:
        raise Unsupported(f"We cannot rebuild its predictors. {error}") from None
    if saved.levels:
        codes = functions.recoded(functions.categories(y), saved.levels)[:, None]
        Y = np.where(codes < 0, np.nan, codes == np.arange(len(saved.levels)))
    elif isinstance(y, Numbers):
        Y = y.values.reshape(len(X), 1)
    else:
        raise DataError("It is a regression, but its outcome holds categories.")
    kept = np.ones(len(X), bool)
    if saved.fields.get("na.action") is not None:
        kept[positions(saved.fields["na.action"], "na.action", len(X))] = False
    return TrainRows(X[kept], Y[kept])


def resamples(saved: SavedTrain, count: int) -> list[Resample]:
    """caret pairs ``index`` and ``indexOut`` by position, and goes by the names of the first."""
    index, out = saved.control["index"], saved.control["indexOut"]
    if not (isinstance(index, dict) and all(isinstance(name, str) for name in index)):
        raise Unsupported("Its resamples do not each have a name of their own.")
    out = list(out.values() if isinstance(out, dict) else out)
    return [
        Resample(name, positions(rows, "index", count), positions(held, "indexOut", count))
        for (name, rows), held in zip(index.items(), out, strict=False)
    ]


def positions(rows: Any, name: str, count: int) -> Any:
    found = numbers({name: rows}, name).ravel()
    if not ((found >= 1) & (found <= count)).all():
        raise Unsupported(f"Its {name} names rows that are not among the {count} of its data.")
    return found.astype(np.intp) - 1


def _lacking_in(table: pd.DataFrame, response: Any) -> str:
    """The variable that caret renamed: the response, or an argument of it as in log(y)."""
    parts = [response] if isinstance(response, Symbol) else response.arguments
    return next((x.name for x in parts if isinstance(x, Symbol) and x.name not in table), OUTCOME)
