"""R's ``kmeans`` from given centres."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.hartigan_wong import BAD_CLUSTER_COUNT, EMPTY_CLUSTER, hartigan_wong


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
