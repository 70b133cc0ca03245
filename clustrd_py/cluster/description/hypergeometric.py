"""The hypergeometric test of a count, in logarithms, so that no tail underflows.

SciPy's logarithmic tails take a pass over the whole support for each count.
"""

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from clustrd_py.rbase.arrays import Floats

# From here on, three terms of Stirling's series are exact to rounding.
_STIRLING_FROM = 100
_MOST_TERMS_AT_ONCE = 2**20


def log_mid_p(cells: Floats) -> Floats:
    """The log of the two-sided mid-p-value of each 2 x 2 table, given its margins.

    ``cells`` is (4, tables), by rows of the table. The value is twice the smaller tail, in which
    the table itself counts half.
    """
    a, b, c, d = cells
    # Swapping the columns turns an upper tail into a lower one.
    cells = np.where(a * d > b * c, [b, a, d, c], cells)
    log_p = _log_probability(cells) + np.log1p(2 * _tail_over_probability(cells))
    # Between the mean and the median, the other tail is the smaller.
    return np.where(log_p > 0, np.log1p(-np.expm1(log_p)), log_p)


def log_lower_tail(cells: Floats) -> Floats:
    """The log of the chance of so small a first cell, where that is no more than its mean."""
    return _log_probability(cells) + np.log1p(_tail_over_probability(cells))


def _log_probability(cells: Floats) -> Floats:
    """As a deviance plus small terms (Loader, 2000), since log factorials would cancel."""
    a, b, c, d = cells
    rows, columns, total = np.array([a + b, c + d]), np.array([a + c, b + d]), a + b + c + d
    expected = (rows[:, None] * columns).reshape(cells.shape) / np.maximum(total, 1)
    excess = cells - expected
    deviance = xlog1py(cells, excess / np.where(expected > 0, expected, 1)) - excess
    margins = _stirling(rows).sum(axis=0) + _stirling(columns).sum(axis=0) - _stirling(total)
    return margins - (deviance + _stirling(cells)).sum(axis=0)


def _stirling(n: Floats) -> Floats:
    """log n! - (n log n - n)."""
    m = np.maximum(n, _STIRLING_FROM)
    series = np.log(2 * np.pi * m) / 2 + (1 / 12 - (1 / 360 - 1 / (1260 * m**2)) / m**2) / m
    return np.where(n < _STIRLING_FROM, gammaln(n + 1) - xlogy(n, n) + n, series)


def _tail_over_probability(cells: Floats) -> Floats:
    """The chance of a smaller first cell, over that of this one, summed until the terms vanish."""
    total, term = np.zeros(cells.shape[1]), np.ones(cells.shape[1])
    active, done = np.arange(cells.shape[1]), 0
    while active.size:
        count = max(1, min(done + 16, _MOST_TERMS_AT_ONCE // active.size))
        step = np.arange(done, done + count)
        a, b, c, d = cells[:, active, None]
        ratios = np.maximum(a - step, 0) * (d - step) / ((b + step + 1) * (c + step + 1))
        terms = term[active, None] * np.cumprod(ratios, axis=1)
        total[active] += terms.sum(axis=1)
        term[active] = terms[:, -1]
        active, done = active[terms[:, -1] > 1e-20 * total[active]], done + count
    return total
