"""caret's filters, which drop predictors before any other step."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.errors import DataError
from clustrd_py.rbase.arrays import Floats

_FEWEST_FOR_ONE_PASS = 100
_TIE = 1e-12


def filtered_out(
    table: pd.DataFrame, Y: Floats, steps: Collection[str], options: Mapping[str, Any]
) -> tuple[tuple[str, ...], bool]:
    """The columns to drop, and whether rounding may have chosen among them."""
    X, dropped, tied = table.to_numpy(), np.zeros(table.shape[1], bool), False
    if "zv" in steps:
        dropped |= _is_constant(X)
    if "nzv" in steps:
        cuts = options.get("freqCut", 19), options.get("uniqueCut", 10)
        dropped |= [_is_nearly_constant(x, *cuts) for x in X.T]
    if "conditionalX" in steps and Y.shape[1] > 1:
        dropped |= np.any([_is_constant(X[y == 1]) for y in Y.T if y.any()], axis=0)
    if "corr" in steps:
        left = X[:, ~dropped]
        if left.shape[1] < 2:
            raise DataError("The filter corr needs two predictors.")
        r = pd.DataFrame(left).corr().to_numpy() if np.isnan(left).any() else np.corrcoef(left.T)
        r = np.where(np.eye(len(r), dtype=bool) | _is_constant(left), np.nan, np.abs(r))
        dropped[~dropped], tied = _correlated(r, options.get("cutoff", 0.9))
    return tuple(table.columns[dropped]), tied


def _is_constant(X: Floats) -> Any:
    return ~(np.fmax.reduce(X) > np.fmin.reduce(X))


def _is_nearly_constant(x: Floats, ratio: float, percent: float) -> bool:
    """One value far outnumbers the next, and few values are distinct."""
    counts = np.sort(np.unique(x[~np.isnan(x)], return_counts=True)[1])
    return len(counts) < 2 or bool(
        counts[-1] / counts[-2] > ratio and 100 * len(counts) / len(x) <= percent
    )


def _correlated(r: Floats, cutoff: float) -> tuple[Any, bool]:
    """Of each pair above the cutoff, the one goes that correlates more with all the others."""
    typical, dropped = np.nanmean(r, axis=0).round(13), np.zeros(len(r), bool)
    first, second = np.nonzero(np.triu(r > cutoff))
    undefined = DataError("A constant predictor has no correlations.")
    tied = bool((abs(typical[first] - typical[second]) < _TIE).any())
    tied |= bool((abs(r - cutoff) < _TIE).any())
    if len(r) >= _FEWEST_FOR_ONE_PASS:
        if np.isnan(typical).any():
            raise undefined
        dropped[np.where(typical[second] > typical[first], second, first)] = True
        return dropped, tied
    # With few columns, the most correlated come first, and the means are of those still left.
    order = np.argsort(-typical, kind="stable")
    r, reached = r[np.ix_(order, order)], 0
    for i, j in np.argwhere(np.triu(r > cutoff)):
        if not np.isnan(r[i, j]):
            excess = np.nanmean(r[i]) - np.nanmean(np.delete(r, j, axis=0))
            tied |= bool(abs(excess) < _TIE)
            loser, reached = i if excess > 0 else j, i + 1
            r[loser] = r[:, loser] = np.nan
            dropped[order[loser]] = True
    # R stops if a column stays long enough to be compared with a constant one.
    if np.isnan(typical).any() and not dropped[order[:reached]].all():
        raise undefined
    return dropped, tied
