"""How far two partitions of the same rows agree. Labels count from 0."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustrd_py.rbase.arrays import Floats


def cross_table(first: NDArray[Any], second: NDArray[Any]) -> Floats:
    """Counts of rows by both labels, without the clusters that have no rows."""
    width = int(second.max()) + 1
    cells = first.astype(np.intp) * width + second
    table = np.bincount(cells, minlength=(int(first.max()) + 1) * width).reshape(-1, width)
    return table[table.any(axis=1)][:, table.any(axis=0)].astype(float)


def adjusted_rand(table: Floats) -> float:
    """Hubert and Arabie's index: 1 for the same partition, and 0 on average by chance."""
    parts = table, table.sum(axis=1), table.sum(axis=0), table.sum()
    both, first, second, everything = ((part * (part - 1)).sum() / 2 for part in parts)
    if both == first == second:
        return 1.0
    chance = first * second / everything
    return float((both - chance) / ((first + second) / 2 - chance))


def concordance(table: Floats) -> float:
    """The measure of concordance, chi-squared over n (sqrt(k1 k2) - 1)."""
    if table.size == 1:
        return 1.0
    return scaled_chi_squared(table, expected_counts(table))


def expected_counts(table: Floats) -> Floats:
    return np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()


def scaled_chi_squared(table: Floats, expected: Floats, correction: float = 0.0) -> float:
    chi_squared = (np.maximum(np.abs(table - expected) - correction, 0) ** 2 / expected).sum()
    return float(chi_squared / (table.sum() * (np.sqrt(table.size) - 1)))


def best_jaccard(table: Floats) -> Floats:
    """For each cluster of the first partition, its overlap with the likest one of the second."""
    unions = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    return (table / unions).max(axis=1)
