"""What descriptions read alike: row weights, other columns, and gaps among categories."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import Taken, in_row_order
from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.columns import as_factor, as_numbers, name_rows
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError, warn
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.factors import Factor
from clustrd_py.tables import row_labels

LARGEST_WEIGHT = 1e100
_MOST_TESTS = 1_000_000


def table_about(name: str, given: Any, rows: pd.Index, taken: Taken | None) -> pd.DataFrame:
    """A table about a fit's ``rows``, less any that the fit left out, and with row labels."""
    is_bare = isinstance(given, pd.Index | pd.api.extensions.ExtensionArray)
    frame = as_frame(pd.Series(given) if is_bare else given, name)
    parts = given.values() if isinstance(given, Mapping) else [given]
    is_labelled = any(row_labels(part) is not None for part in parts)
    if taken and len(frame) == taken.count != len(rows):
        numbers = np.arange(len(frame))
        order = pd.Series(numbers, frame.index) if is_labelled else numbers
        return frame.iloc[np.asarray(in_row_order(name, order, rows, taken))].set_axis(rows)
    if is_labelled:
        return frame
    require_length(name, frame, rows)
    return frame.set_axis(rows)


def require_length(name: str, frame: pd.DataFrame, rows: pd.Index) -> None:
    if len(frame) != len(rows):
        raise DataError(
            f"{name} has {len(frame):,} rows, and the fit has {len(rows):,}. Give it the fit's row "
            "labels, so that the rows can be matched."
        )


def read_weights(
    given: Any, rows: pd.Index, taken: Taken | None = None, name: str = "row_w"
) -> Floats:
    """A finite weight of 0 or more for each row, matched by label. None gives ones."""
    if given is None:
        return np.ones(len(rows))
    given = pd.Series(given) if isinstance(given, Mapping) else given
    weights = one_for_each(name, in_row_order(name, given, rows, taken), rows, "row")
    if (wrong := ~np.isfinite(weights) | (weights < 0)).any():
        raise ArgumentError(
            f"{name} is missing, negative or infinite in {name_rows(rows, wrong)}. "
            "To leave a row out, give it the weight 0."
        )
    if not 0 < weights.max() <= LARGEST_WEIGHT:
        raise ArgumentError(
            f"The largest of {name} must be more than 0 and at most {LARGEST_WEIGHT:g}, not "
            f"{weights.max():g}."
        )
    return weights


def one_for_each(name: str, given: Any, labels: pd.Index, kind: str) -> Floats:
    """Weights that are in the order of ``labels``, as a vector."""
    try:
        weights = np.array(given, float)
    except (TypeError, ValueError):
        raise ArgumentTypeError(f"{name} must hold numbers, one for each {kind}.") from None
    if weights.shape not in ((len(labels),), (len(labels), 1)):
        raise ArgumentError(
            f"{name} must have a weight for each of the {len(labels):,} {kind}s, but its shape is "
            f"{weights.shape}."
        )
    return weights.ravel()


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
