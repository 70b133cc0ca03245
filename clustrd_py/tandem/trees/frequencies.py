"""The columns of a table of counts that mark each cluster: FactoMineR's ``descfreq``."""

import numpy as np
import pandas as pd
from scipy.special import ndtri_exp

from clustrd_py.cluster.description.hypergeometric import log_lower_tail
from clustrd_py.rbase.arrays import Floats

# The space after "freq" is R's.
_COLUMNS = ["Intern %", "glob %", "Intern freq", "Glob freq ", "p.value", "v.test"]


def log_tails(counts: Floats, is_high: np.ndarray) -> Floats:
    """The log of the chance of a count as high, or else as low, given the table's margins.

    As in R's ``phyper``, a fraction of a count is dropped, and the margins are rounded.
    """
    column, row = counts.sum(axis=0), counts.sum(axis=1, keepdims=True).round()
    total = column.round() + (counts.sum() - column).round()
    both, column = np.floor(counts + 1e-7), column.round()
    both = np.clip(both, row + column - total, np.minimum(row, column))
    cells = np.array([both, column - both, row - both, total - row - column + both])
    cells = np.where(is_high, cells[[1, 0, 3, 2]], cells)
    return np.minimum(log_lower_tail(cells.reshape(4, -1)), 0).reshape(counts.shape)


def describe_frequencies(
    table: pd.DataFrame,
    cluster: np.ndarray,
    names: pd.Index,
    proba: float,
    as_r: bool,
    found: set[str],
) -> dict[str, pd.DataFrame | None]:
    """For each cluster, the columns with a two-sided p-value under ``proba``, by test value."""
    counts = table.astype(float).groupby(cluster).sum().to_numpy()
    column, row = counts.sum(axis=0), counts.sum(axis=1, keepdims=True)
    is_high = counts * counts.sum() > row * column
    log_p = np.log(2) + log_tails(counts, is_high)
    with np.errstate(divide="ignore"):
        folded = np.where(log_p > 0, np.log(np.maximum(2 - np.exp(log_p), 0)), log_p)
    if as_r:
        log_p = folded
    elif (np.exp(folded[log_p > 0]) < proba).any():
        found.add("F24")
    p_value, size = np.exp(log_p), -ndtri_exp(np.minimum(log_p, 0) - np.log(2))
    if (np.isfinite(log_p) & (p_value == 0)).any():
        found.add("F35")
    shares = 100 * counts / row, 100 * column / counts.sum()
    values = np.broadcast_arrays(*shares, counts, column, p_value, np.where(is_high, size, -size))
    columns = [str(name).replace(" ", ".") for name in table.columns]
    marks: dict[str, pd.DataFrame | None] = {}
    for name, rows in zip(names, np.stack(values, axis=-1), strict=True):
        tests = pd.DataFrame(rows, columns, _COLUMNS)
        kept = tests[tests["p.value"] < proba].sort_values("v.test", kind="stable")[::-1]
        marks[str(name)] = kept if len(kept) else None
    return marks
