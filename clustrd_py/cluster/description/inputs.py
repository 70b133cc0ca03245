"""What both descriptions read alike: row weights, numeric columns, and gaps among categories."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import in_row_order
from clustrd_py.columns import as_factor, as_numbers, name_rows
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError, warn
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.factors import Factor

# The exact test sums a number of terms that grows with the root of this.
_MOST_WEIGHT = 1e12
_MOST_TESTS = 1_000_000


def read_weights(row_w: Any, rows: pd.Index) -> Floats:
    """A weight for each row, matched by label. None gives ones."""
    if row_w is None:
        return np.ones(len(rows))
    ordered = in_row_order("row_w", row_w, rows)
    try:
        weights = np.array(ordered, float)
    except (TypeError, ValueError):
        raise ArgumentTypeError("row_w must hold numbers, one for each row.") from None
    if weights.shape not in ((len(rows),), (len(rows), 1)):
        raise ArgumentError(
            f"row_w must have a weight for each of the {len(rows):,} rows, but its shape is "
            f"{weights.shape}."
        )
    weights = weights.ravel()
    if (wrong := ~np.isfinite(weights) | (weights < 0)).any():
        raise ArgumentError(
            f"row_w is missing, negative or infinite in {name_rows(rows, wrong)}. "
            "To leave a row out, give it the weight 0."
        )
    if not 0 < weights.sum() <= _MOST_WEIGHT:
        raise ArgumentError(
            f"row_w must add up to more than 0 and at most {_MOST_WEIGHT:g}, not "
            f"{weights.sum():g}. Each weight is the number of times that its row counts."
        )
    return weights


def averaging_one(weights: Floats) -> Floats:
    """The weights, scaled to add up to the number of rows that have any."""
    return weights if (weights == 1).all() else weights / weights.sum() * np.count_nonzero(weights)


def finite_numbers(name: Any, column: pd.Series) -> Floats:
    """A numeric column, which may have gaps."""
    values = as_numbers(column)
    if (infinite := np.isinf(values)).any():
        raise DataError(
            f"Column {name!r} is infinite in {name_rows(column.index, infinite)}. "
            "Replace those values, for example with NaN."
        )
    return values


def lenient_factor(name: str, column: pd.Series) -> Factor:
    """Text that a fit would refuse is only warned of, as it does no harm to the other columns."""
    try:
        return as_factor(name, column)
    except DataError as error:
        warn(f"{error} Here each value counts as a category.")
        return as_factor(name, column, trusted=True)


def with_gap_level(factor: Factor, label: str, *, first: bool = False) -> Factor:
    """The factor with a level for its gaps, if it has any. Brackets tell it from a real level."""
    if not (gaps := factor.codes < 0).any():
        return factor
    while label in factor.levels:
        label = f"<{label}>"
    codes = factor.codes.astype(np.intp)
    if first:
        return Factor(codes + 1, (label, *factor.levels))
    return Factor(np.where(gaps, len(factor.levels), codes), (*factor.levels, label))


def refuse_many_tests(features: int, groups: int) -> None:
    """Call before tabulating this many means and categories by this many groups."""
    if features * groups > _MOST_TESTS:
        raise DataError(
            f"{features:,} means and categories in {groups:,} groups need more than the limit of "
            f"{_MOST_TESTS:,} tests. Drop the columns with the most categories."
        )
