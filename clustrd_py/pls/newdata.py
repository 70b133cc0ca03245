"""The predictors of new rows: raw data through the formula, or a matrix that is finished."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import column_names, column_positions
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.formula.frame import new_rows
from clustrd_py.pls.formula.rows import rows_to_drop
from clustrd_py.pls.formula.table import as_table
from clustrd_py.pls.formula.terms import computed_predictors
from clustrd_py.pls.matrices import as_matrix, gaps_in
from clustrd_py.tables import as_pandas

if TYPE_CHECKING:
    from clustrd_py.pls.model import Mvr


def raw_rows(model: "Mvr", newdata: Any, gap_policy: str) -> tuple[Array, pd.Index]:
    """The predictors and row labels of ``newdata``, which never skips a transform (P59)."""
    given, newdata = newdata, as_pandas(newdata)
    if isinstance(newdata, pd.Series):  # one row of a table
        given = newdata = newdata.to_frame().T.infer_objects()
    frame, names = model._frame, None
    if isinstance(newdata, pd.DataFrame):
        names = column_names(newdata.columns)
    if frame is not None and not is_bare(newdata):
        table = as_table(newdata, "newdata")
        if frame.design.inputs <= set(table.names) or not _is_matrix(model, newdata, names):
            X, _, rows = new_rows(frame.design, table, gap_policy)
            return X, rows
    if (code := _code(model)) or _codes_variables(model):
        # Names such as "log(X)1" say that the work is done, and those of raw columns do not.
        predictors = list(map(str, model.dimnames.predictor))
        shown = all(any(label in name for name in predictors) for label in code)
        if not (shown and names and set(predictors) <= set(names)):
            raise _unclear(model, code)
    if frame is None and names and not all(map(pd.api.types.is_numeric_dtype, newdata.dtypes)):
        predictors = list(map(str, model.dimnames.predictor))
        if not set(predictors) <= set(names):
            raise _unclear(model, code)
        given = newdata.iloc[:, [names.index(name) for name in predictors]]
    return finished_rows(model, "newdata", given, gap_policy)


def finished_rows(model: "Mvr", name: str, given: Any, gap_policy: str) -> tuple[Array, pd.Index]:
    """A predictor matrix, or one row of it, and its row labels."""
    given, p = as_pandas(given), len(model.arrays.Xmeans)
    if isinstance(given, pd.Series) and p > 1:
        given = given.to_frame().T
    matrix = as_matrix(name, given)
    X, rows = matrix.values, matrix.rows
    if matrix.columns is not None and np.ndim(given) == 2:
        places = column_positions(name, matrix.columns, _predictor_labels(model, matrix.columns))
        X = X if places is None else X[:, places]
    elif np.ndim(given) == 1 and p > 1:
        X, rows = X.T, pd.RangeIndex(1)
    if X.shape[1] != p:
        raise DataError(f"{name} has {X.shape[1]} columns, but the model has {p} predictors.")
    gaps = gaps_in(name, X, rows) if len(X) else None
    dropped = rows_to_drop({} if gaps is None else {name: gaps}, rows, gap_policy)
    return (X, rows) if dropped is None else (X[~dropped], rows[~dropped])


def is_bare(newdata: Any) -> bool:
    if isinstance(newdata, np.ndarray):
        return newdata.dtype.names is None
    return isinstance(newdata, list | tuple)


def _predictor_labels(model: "Mvr", given: pd.Index) -> pd.Index:
    """A lone matrix whose columns are numbered in another order is matched by those numbers."""
    codings = () if model._frame is None else model._frame.design.codings
    own = codings[0].columns if len(codings) == 1 else None
    numbered = isinstance(own, pd.Index) and own.dtype.kind in "iu" and given.dtype.kind in "iu"
    return own if numbered else model.dimnames.predictor


def _is_matrix(model: "Mvr", newdata: Any, names: list[str] | None) -> bool:
    """Is this table one matrix, such as data["NIR"] or ``model_matrix()``, and not variables?"""
    if not isinstance(newdata, pd.DataFrame) or newdata.columns.nlevels > 1:
        return False
    if names is None:
        return newdata.shape[1] == len(model.arrays.Xmeans)
    matrices = model._frame.design.memory.matrices.values() if model._frame else ()
    known = [model.dimnames.predictor, *(column_names(columns) for _, columns in matrices)]
    return any(labels is not None and set(labels) <= set(names) for labels in known)


def _code(model: "Mvr") -> list[str]:
    """The formula's variables that are computed, such as log(X). A saved model has them too."""
    formula = model.call.arguments.get("formula")
    return [] if formula is None else computed_predictors(formula)


def _codes_variables(model: "Mvr") -> bool:
    """Are there factors or interactions?"""
    if model._frame is None:
        return False
    design = model._frame.design
    factors = any(coding.levels not in (None, ("FALSE", "TRUE")) for coding in design.codings)
    return factors or any(len(term) > 1 for term in design.plan.terms)


def _unclear(model: "Mvr", code: list[str]) -> ArgumentError:
    work = code[0] if code else "the coding of factors and interactions"
    raw = "This model was restored without its rows, so it cannot transform raw data."
    if model._frame is not None:
        names = sorted(model._frame.design.inputs)
        entries = [f"{name!r}: ..." for name in names[:3]] + ["..."] * (len(names) > 3)
        raw = f"Pass raw data under the formula's names, as newdata={{{', '.join(entries)}}}."
    return ArgumentError(
        f"newdata is a bare matrix, which would skip {work}. {raw} Pass a finished predictor "
        "matrix as predict(predictors=...)."
    )
