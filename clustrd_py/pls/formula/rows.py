"""Which rows a model uses: ``subset``, and what ``na_action`` does about gaps."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import in_row_order, named_rows
from clustrd_py.arguments import choice, short_range
from clustrd_py.columns import name_rows
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError
from clustrd_py.pls.algorithms.problem import Mask, Rows
from clustrd_py.pls.formula.evaluation import Evaluator
from clustrd_py.pls.formula.table import Numbers, Value
from clustrd_py.pls.matrices import gaps_in
from clustrd_py.rbase.factors import Factor
from clustrd_py.rbase.syntax import parse
from clustrd_py.tables import as_pandas


def gap_policy(na_action: Any, default: str) -> str:
    """One of omit, exclude, fail and pass, with or without R's "na." in front."""
    if na_action is None:
        return default
    if isinstance(na_action, str):
        na_action = na_action.removeprefix("na.").removeprefix("na_")
    return choice("na_action", na_action, ("omit", "exclude", "fail", "pass"))


def chosen_rows(subset: Any, evaluator: Evaluator, labels: pd.Index) -> Rows | None:
    """Positions, from flags, positions, an index of labels, or a condition in formula syntax."""
    n, wanted = len(labels), labels if evaluator.table.labelled else None
    if subset is None:
        return None
    if isinstance(subset, slice):
        return np.arange(n)[subset]
    if isinstance(subset, str):
        value = evaluator.value(parse(subset))
        if not (isinstance(value, Numbers) and value.logical):
            raise ArgumentError(f"subset={subset!r} must be a condition, such as 'x > 0'.")
        subset = value.values == 1
    if isinstance(subset, pd.Index) and subset.dtype.kind != "b":
        if (named := named_rows("subset", subset, wanted)) is not None:
            return named
    elif isinstance(flags := as_pandas(subset), pd.Series) and _are_flags(flags):
        flags = in_row_order("subset", subset, wanted)
        subset = flags.astype("boolean").to_numpy(bool, na_value=False)
    short_range("subset", subset, n)
    values = np.asarray(subset)
    if values.ndim != 1 or values.dtype.kind not in "biuf":
        raise ArgumentTypeError(
            "subset must be a flag for each row, row positions, or a condition such as 'train'."
        )
    if values.dtype.kind == "b":
        if len(values) != n:
            raise ArgumentError(f"subset has {len(values)} flags for {n} rows.")
        return np.flatnonzero(values)
    if (outside := values[~np.isin(values, np.arange(n))]).size:
        raise ArgumentError(f"subset holds {outside[0]}, but row positions run from 0 to {n - 1}.")
    if n > 2 and len(values) == n and values.max() == 1:
        raise ArgumentError("subset holds only 0 and 1. If these are flags, use .astype(bool).")
    return values.astype(np.intp)


def _are_flags(values: pd.Series) -> bool:
    return bool(pd.api.types.infer_dtype(values) == "boolean")


def incomplete_rows(variables: list[tuple[str, Value]], labels: pd.Index) -> dict[str, Mask]:
    """The rows with a gap, for each variable that has any. Infinities are refused."""
    found: dict[str, Mask] = {}
    for label, value in variables:
        if isinstance(value, Factor):
            gaps: Mask | None = value.codes < 0
        else:
            gaps = gaps_in(label, value.values, labels, value.columns)
        if gaps is None or not gaps.any():
            continue
        if isinstance(value, Numbers) and isinstance(value.columns, tuple):  # a run of columns
            cells = zip(value.columns, np.isnan(value.values).T, strict=True)
            found.update({name: rows for name, rows in cells if rows.any()})
        else:
            found[label] = gaps
    return found


def describe_gaps(gaps: dict[str, Mask], labels: pd.Index) -> str:
    """Names the variable with the most gaps."""
    label = max(gaps, key=lambda name: gaps[name].sum())
    return f"{label} is missing in {name_rows(labels, gaps[label])}"


def rows_to_drop(gaps: dict[str, Mask], labels: pd.Index, policy: str) -> Mask | None:
    if not gaps or policy == "pass":
        return None
    if policy in ("omit", "exclude"):
        return np.asarray(np.logical_or.reduce(list(gaps.values())))
    raise DataError(
        f"{describe_gaps(gaps, labels)}. Use na_action='omit' to drop such rows, or nipals() "
        "to fit with gaps."
    )
