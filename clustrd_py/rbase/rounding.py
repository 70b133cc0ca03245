"""Rounding to decimals, as R does it."""

import numpy as np

from clustrd_py.rbase.arrays import Floats


def rounded(values: Floats, decimals: int) -> Floats:
    """R's ``round``: the nearer of the two candidates as doubles, and the even one on a tie."""
    unit, sizes = 10.0**decimals, np.abs(values)
    low, high = np.floor(sizes * unit), np.ceil(sizes * unit)
    down, up = sizes - low / unit, high / unit - sizes
    goes_up = (up < down) | ((up == down) & (low % 2 == 1))
    return np.sign(values) * np.where(goes_up, high, low) / unit + 0.0
