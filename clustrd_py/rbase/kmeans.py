"""R's ``kmeans``, from given centres or from random rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clustrd_py.rbase.arrays import Flag, Floats, Labels
from clustrd_py.rbase.hartigan_wong import BAD_CLUSTER_COUNT, EMPTY_CLUSTER, hartigan_wong
from clustrd_py.rbase.random import RRandom

_MOST_CELLS_AT_ONCE = 2**20


@dataclass(frozen=True)
class KMeans:
    """R's fields of the same names. ``cluster`` counts from 1."""

    cluster: NDArray[np.intp]
    centers: Floats
    withinss: Floats
    size: NDArray[np.intp]
    ifault: int


def kmeans(x: ArrayLike, centers: ArrayLike, iter_max: int = 10) -> KMeans:
    """Cluster the rows of ``x``, starting from the rows of ``centers``."""
    points = np.array(x, np.float64, order="C")
    centres = np.array(centers, np.float64, order="C")
    if points.ndim != 2 or centres.ndim != 2 or not 0 < points.shape[1] == centres.shape[1]:
        raise ValueError("x and centers must be matrices with the same columns.")
    if not (np.isfinite(points).all() and np.isfinite(centres).all()):
        raise ValueError("x and centers must be finite.")
    labels, (status,) = hartigan_wong(points[None], centres[None], iter_max)
    if status == BAD_CLUSTER_COUNT:
        raise ValueError("centers needs at least 2 rows, and fewer than x has.")
    if status == EMPTY_CLUSTER:
        raise ValueError("One of the centers is nearest to no row. Start from other centers.")
    cluster = labels[0].astype(np.intp)
    means = np.array([points[cluster == label].mean(axis=0) for label in range(len(centres))])
    withinss = np.bincount(cluster, ((points - means[cluster]) ** 2).sum(axis=1))
    return KMeans(cluster + 1, means, withinss.astype(float), np.bincount(cluster), int(status))


def distinct_rows(points: Floats) -> NDArray[np.intp]:
    """The position at which each distinct row first appears, in order."""
    if len(np.unique(points[:, 0])) == len(points):
        return np.arange(len(points))
    return np.sort(np.unique(points + 0.0, axis=0, return_index=True)[1])


def starting_rows(
    points: Floats, distinct: NDArray[np.intp], k: int, nstart: int, stream: RRandom
) -> NDArray[np.intp]:
    """The (nstart, k) rows that R starts from, given at least k ``distinct`` ones.

    A single start is drawn from all the rows, and drawn again only if two of them are equal.
    """
    if nstart == 1:
        rows = stream.positions(len(points), k)
        if len(distinct_rows(points[rows])) == k:
            return rows[None]
    return np.array([distinct[stream.positions(len(distinct), k)] for _ in range(nstart)])


def best_kmeans(
    points: Floats, starts: NDArray[np.intp], iter_max: int = 10, stop: Flag | None = None
) -> Labels:
    """The clusters, from 0, of the first start with the least within-cluster sum of squares."""
    n, k = len(points), starts.shape[1]
    if k in (1, n):
        return np.zeros(n, np.uint32) if k == 1 else np.argsort(starts[0]).astype(np.uint32)
    columns, best, least = np.ascontiguousarray(points.T), np.zeros(n, np.uint32), np.inf
    centred = points - points.mean(axis=0)
    at_once = max(1, _MOST_CELLS_AT_ONCE // points.size)
    for batch in np.split(starts, range(at_once, len(starts), at_once)):
        stack = columns[None].repeat(len(batch), axis=0).mT
        for labels in hartigan_wong(stack, points[batch], iter_max, stop)[0]:
            within = sum_of_squares(centred, labels)
            # A later start with the same partition must not win by rounding.
            if within < least * (1 - 1e-13):
                best, least = labels, within
    return best


def sum_of_squares(points: Floats, labels: Labels) -> float:
    """The sum of squared distances from the rows to the means of their clusters."""
    sizes = np.bincount(labels)
    if len(sizes) > max(points.shape[1], 32):  # a table of clusters by rows would be too large
        sums = np.column_stack([np.bincount(labels, column) for column in points.T])
    else:
        sums = (labels == np.arange(len(sizes))[:, None]).astype(float) @ points
    means = sums / np.maximum(sizes, 1)[:, None]
    deviations = (points - means[labels]).ravel()
    return float(deviations @ deviations)
