"""How well a partition fits a set of distances, and how far two partitions agree."""

from typing import Any

import numpy as np
import pandas as pd

from parity.references.clustrd.arrays import Floats, indicators
from parity.references.clustrd.tables import FactorColumn, as_floats, kind_of
from parity.references.expected import NoReference

MOST_ROWS = 6_000


def euclidean(points: Any) -> Floats:
    from scipy.spatial.distance import cdist

    _require_few_rows(points)
    return cdist(points, points)


def gower(data: pd.DataFrame) -> Floats:
    """The mean difference over the columns that two rows can be compared on."""
    _require_few_rows(data)
    total, usable = np.zeros((2, len(data), len(data)))
    for _, column in data.items():
        kind = kind_of(column)
        if kind in ("number", "logical"):
            values, graded = as_floats(column), True
        else:
            factor = FactorColumn.of(column)
            values, graded = np.where(factor.codes < 0, np.nan, factor.codes), factor.ordered
        differences = np.abs(values[:, None] - values)
        counts = ~np.isnan(differences)
        if kind == "logical":
            counts &= (values[:, None] == 1) | (values == 1)
        total += np.where(
            counts, differences / (np.nanmax(differences) or 1) if graded else differences > 0, 0
        )
        usable += counts
    return total / np.maximum(usable, 1)


def silhouettes(distances: Floats, labels: Any) -> Floats:
    """Each row's silhouette width. It is 0 for a row that is alone."""
    members = _members(labels)
    sums, sizes = distances @ members, members.sum(axis=0)
    others = members @ sizes - 1
    inside = (sums * members).sum(axis=1) / np.maximum(others, 1)
    outside = np.where(members > 0, np.inf, sums / sizes).min(axis=1)
    defined = (others > 0) & (inside != outside)
    return np.divide(
        outside - inside, np.maximum(inside, outside), np.zeros(len(sums)), where=defined
    )


def calinski_harabasz(distances: Floats, labels: Any, no_spread: float = 1e-20) -> float:
    """The index, which is infinite if the share within the clusters is at most ``no_spread``."""
    members, squares = _members(labels), distances**2
    n, k = members.shape
    within = (np.diag(members.T @ squares @ members) / (2 * members.sum(axis=0))).sum()
    total = squares.sum() / (2 * n)
    if within <= no_spread * total:
        return np.inf
    return float((total - within) / (k - 1) / (within / (n - k)))


def adjusted_rand(first: Any, second: Any) -> float:
    """The index, from the pairs that are together in both partitions, in one, and in neither."""
    table, n = _crossed(first, second), len(first)
    both, in_first, in_second = (
        int(np.square(counts).sum() - n) // 2 for counts in (table, table.sum(1), table.sum(0))
    )
    one, other = in_first - both, in_second - both
    neither = n * (n - 1) // 2 - both - one - other
    if one == other == 0:
        return 1.0
    scale = in_first * (one + neither) + in_second * (other + neither)
    return 2 * (both * neither - one * other) / scale


def concordance(first: Any, second: Any, *, as_r: bool = False) -> float:
    """The measure of concordance: chi-squared over its largest possible value.

    R applies Yates' correction to a 2 x 2 table, and tests a single row for uniformity.
    """
    table = _crossed(first, second)
    if table.size == 1:
        return 1.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    if as_r and 1 in table.shape:
        expected = np.full(table.shape, table.mean())
    deviations = np.abs(table - expected)
    if as_r and table.shape == (2, 2):
        deviations -= min(0.5, deviations.min())
    return float((deviations**2 / expected).sum() / table.sum() / (np.sqrt(table.size) - 1))


def best_jaccard(assessed: Any, labels: Any) -> list[float]:
    """For each assessed cluster, its overlap with the most similar cluster in ``labels``."""
    ours, theirs = (_members(x).T > 0 for x in (assessed, labels))
    return [max((a & b).sum() / (a | b).sum() for b in theirs) for a in ours]


def _members(labels: Any) -> Floats:
    return indicators(np.unique(labels, return_inverse=True)[1])


def _crossed(first: Any, second: Any) -> Floats:
    return _members(first).T @ _members(second)


def _require_few_rows(rows: Any) -> None:
    if len(rows) > MOST_ROWS:
        raise NoReference(f"The reference holds all distances, for up to {MOST_ROWS:,} rows.")
