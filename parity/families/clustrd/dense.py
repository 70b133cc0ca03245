"""The methods' matrices and indexes from their definitions, sharing no numerics with the port."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.columns import as_factor, kind_of
from clustrd_py.rbase.arrays import Floats


def indicators(data: pd.DataFrame, *, keep_unused: bool = False) -> list[Floats]:
    """One 0/1 matrix for each column."""
    factors = [as_factor(name, column, trusted=True) for name, column in data.items()]
    blocks = [(f.codes[:, None] == np.arange(len(f.levels))).astype(float) for f in factors]
    return blocks if keep_unused else [block[:, block.any(axis=0)] for block in blocks]


def standardised(data: pd.DataFrame, *, mixed: bool, center: bool, scale: bool) -> Floats:
    """The matrix of cluspca or cluspcamix."""
    numeric = np.array([not mixed or kind_of(*item) == "numeric" for item in data.items()])
    x = data.loc[:, numeric].to_numpy(float)
    x = x - x.mean(axis=0) * center
    if scale:
        x = x / np.sqrt((x**2).sum(axis=0) / (len(x) - (not mixed)))
    blocks = [(z - z.mean(0)) / np.sqrt(z.mean(0)) for z in indicators(data.loc[:, ~numeric])]
    return np.hstack([x, *blocks])


def cluster_means(values: Any, labels: Any) -> Floats:
    """Each row replaced by the mean of its cluster."""
    return pd.DataFrame(np.asarray(values)).groupby(np.asarray(labels)).transform("mean").to_numpy()


def euclidean(points: Any) -> Floats:
    from scipy.spatial.distance import cdist

    return cdist(points, points)


def gower(data: pd.DataFrame) -> Floats:
    total, usable = np.zeros((2, len(data), len(data)))
    for name, column in data.items():
        kind, factor = kind_of(name, column), as_factor(name, column, trusted=True)
        values = np.where(factor.codes < 0, np.nan, factor.codes)
        if kind in ("numeric", "logical"):
            values = column.to_numpy(float, na_value=np.nan)
        gaps = np.abs(values[:, None] - values)
        counts = ~np.isnan(gaps) & ((values[:, None] + values > 0) | (kind != "logical"))
        graded = kind == "numeric" or factor.ordered
        total += np.where(counts, gaps / (np.nanmax(gaps) or 1) if graded else gaps > 0, 0)
        usable += counts
    return total / np.maximum(usable, 1)


def silhouette(distances: Floats, labels: Any) -> float:
    labels, widths = np.asarray(labels), []
    for row, label in zip(distances, labels, strict=True):
        own = row[labels == label]
        other = min(row[labels == rival].mean() for rival in set(labels) - {label})
        inside = own.sum() / (len(own) - 1) if len(own) > 1 else other
        widths.append(0.0 if inside == other else (other - inside) / max(inside, other))
    return float(np.mean(widths))


def calinski_harabasz(distances: Floats, labels: Any) -> float:
    labels, squares = np.asarray(labels), distances**2
    groups = [labels == label for label in set(labels)]
    within = sum(squares[np.ix_(rows, rows)].sum() / (2 * rows.sum()) for rows in groups)
    between = squares.sum() / (2 * len(labels)) - within
    if within <= 1e-20 * between:
        return np.inf
    return between / (len(groups) - 1) / (within / (len(labels) - len(groups)))


def adjusted_rand(first: Any, second: Any) -> float:
    pairs = np.triu_indices(len(first), 1)
    one, other = (np.equal.outer(labels, labels)[pairs] for labels in (first, second))
    chance = one.mean() * other.mean()
    best = (one.mean() + other.mean()) / 2
    return 1.0 if (one == other).all() else ((one & other).mean() - chance) / (best - chance)


def concordance(first: Any, second: Any) -> float:
    table = pd.crosstab(first, second).to_numpy()
    overlap = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum()
    return 1.0 if table.size == 1 else (overlap - 1) / (np.sqrt(table.size) - 1)


def best_jaccard(reference: Any, labels: Any) -> list[float]:
    ours, theirs = (
        [set(np.flatnonzero(x == k)) for k in np.unique(x)] for x in (reference, labels)
    )
    return [max(len(a & b) / len(a | b) for b in theirs) for a in ours]
