"""How far the numbers of a published table may have been rounded."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.rbase.arrays import Floats

# More digits than this are as good as all.
_MOST_DIGITS = 11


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
            apart = np.abs(own.to_numpy(float, na_value=np.nan) - values)
            noise = 1e-14 * np.abs(values)
            # Whole numbers may be counts or codes, in which a half is no rounding.
            halves = half_units(values) if (values % 1).any() or (own % 1).any() else 0.0
            if (apart <= halves + noise).all():
                table[name] = own.array
                rounded += [str(name)] if (apart > noise).any() else []
        elif own.astype(str).tolist() == shown.astype(str).tolist():
            table[name] = own.array
    return table, rounded


def may_be_rounded(table: pd.DataFrame) -> bool:
    columns = (x.to_numpy(float) for _, x in table.select_dtypes("number").items())
    return any(np.nan_to_num(x % 1).any() and half_units(x).any() for x in columns)
