"""How far the numbers of a published table may have been rounded."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.rbase.arrays import Floats

# More digits than this are as good as all.
_MOST_DIGITS = 11
# A change of this share of a column's spread can move a correlation by about as much.
_MATERIAL_SHARE = 0.01


def half_units(values: Floats) -> Floats:
    """Half a unit in each value's last digit, for a column of fixed or of significant digits."""
    sizes = np.abs(np.nan_to_num(values))
    if not sizes.any():
        return np.zeros(len(values))
    leading = 10.0 ** np.floor(np.log10(np.where(sizes > 0, sizes, sizes[sizes > 0].min())))
    fixed = np.full(len(sizes), min(leading.max(), 1.0))
    return np.maximum(*(_last_digit(sizes, first) for first in (leading, fixed))) / 2


def _last_digit(sizes: Floats, first: Floats) -> Floats:
    for digits in range(_MOST_DIGITS):
        units = first / 10.0**digits
        if (np.abs(np.rint(sizes / units) * units - sizes) <= 1e-14 * sizes).all():
            return units
    return np.zeros(len(sizes))


def with_saved_digits(table: pd.DataFrame, saved: Any) -> tuple[pd.DataFrame, list[str]]:
    """The table, with the fit's own copy of each column that it is a rounding or a text form of.

    Also gives the columns that gained digits.
    """
    if not isinstance(saved, pd.DataFrame) or len(saved) != len(table):
        return table, []
    table, rounded = table.copy(), []
    for name, own in saved.items():
        if name not in table.columns:
            continue
        shown = table[name]
        if own.dtype.kind in "fiu" and shown.dtype.kind in "fiu":
            values = shown.to_numpy(float)
            exact = own.to_numpy(float, na_value=np.nan)
            apart = np.where(np.isnan(exact) & np.isnan(values), 0, np.abs(exact - values))
            noise = 1e-14 * np.abs(np.nan_to_num(values))
            # Whole numbers may be counts or codes, in which a half is no rounding.
            halves = half_units(values) if np.nan_to_num([values % 1, exact % 1]).any() else 0.0
            if (apart <= halves + noise).all():
                table[name] = own.array
                rounded += [str(name)] if (apart > noise).any() else []
        elif own.astype(str).tolist() == shown.astype(str).tolist():
            table[name] = own.array
    return table, rounded


def is_coarse(values: Floats) -> bool:
    """Whether a material change could hide behind the last digit."""
    values = values[np.isfinite(values)]
    between_quartiles = np.ptp(np.percentile(values, [25, 75]))  # an outlier does not widen it
    spread = min(values.std(), between_quartiles or np.inf)
    return bool(np.sqrt(np.mean(half_units(values) ** 2)) > _MATERIAL_SHARE * spread)


def unroundings(table: pd.DataFrame, rounded: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The table with the ``rounded`` columns moved within their last digit: up, down, at random."""
    random = np.random.default_rng(0)
    for share in (0.99, -0.99, None, None, None):
        moved = table.copy()
        for name, column in rounded.select_dtypes("number").items():
            values = column.to_numpy(float)
            moved[name] = values + half_units(values) * (
                share or random.uniform(-1, 1, len(values))
            )
        yield moved


def may_be_rounded(table: pd.DataFrame) -> bool:
    columns = (x.to_numpy(float) for _, x in table.select_dtypes("number").items())
    return any(np.nan_to_num(x % 1).any() and half_units(x).any() for x in columns)
