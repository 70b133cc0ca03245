"""The passes over the rows that every method makes, each for a stack of starts at once."""

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from clustrd_py.rbase.compiled import kernel
from clustrd_py.rbase.kmeans import Floats, Labels, squared_distance

Codes = NDArray[np.uint32]


@kernel
def project(numbers: Floats, codes: Codes, weights: Floats, shift: Floats, out: Floats) -> None:
    """Write ``shift + [numbers | indicators] @ weights.T``. Equal rows get equal bits."""
    starts, n, d = out.shape
    for start in range(starts):
        # Two axes at a time share their loads. An odd last one pairs with itself.
        for first in range(0, d, 2):
            second = min(first + 1, d - 1)
            one, other = weights[start, first], weights[start, second]
            for row in range(n):
                along_one, along_other = shift[start, first], shift[start, second]
                for column in range(numbers.shape[1]):
                    along_one += numbers[row, column] * one[column]
                    along_other += numbers[row, column] * other[column]
                for factor in range(codes.shape[1]):
                    along_one += one[codes[row, factor]]
                    along_other += other[codes[row, factor]]
                out[start, row, uintp(first)] = along_one
                out[start, row, uintp(second)] = along_other


@kernel
def add_by_cluster(
    numbers: Floats, codes: Codes, labels: Labels, sums: Floats, sizes: Floats
) -> None:
    """Add each row of ``[numbers | indicators]`` to the sums of its cluster."""
    for start in range(len(labels)):
        for row in range(labels.shape[1]):
            cluster = labels[start, row]
            sizes[start, cluster] += 1.0
            for column in range(numbers.shape[1]):
                sums[start, cluster, column] += numbers[row, column]
            for factor in range(codes.shape[1]):
                sums[start, cluster, codes[row, factor]] += 1.0


@kernel
def _scatter(stack: Floats, labels: Labels, means: Floats, sizes: Floats, within: Floats) -> None:
    starts, n, d = stack.shape
    for start in range(starts):
        points, centres = stack[start], means[start]
        for row in range(n):
            cluster = labels[start, row]
            sizes[start, cluster] += 1.0
            for column in range(d):
                centres[cluster, column] += points[row, column]
        for cluster in range(len(centres)):
            for column in range(d):
                centres[cluster, column] /= max(sizes[start, cluster], 1.0)
        total = 0.0
        for row in range(n):
            total += squared_distance(points, uintp(row), centres, uintp(labels[start, row]))
        within[start] = total


def scatter(scores: Floats, labels: Labels, k: int) -> tuple[Floats, Floats, Floats]:
    """Cluster means (zero if empty), sizes, and within-cluster sums of squares."""
    starts, _, d = scores.shape
    means, sizes, within = np.zeros((starts, k, d)), np.zeros((starts, k)), np.empty(starts)
    _scatter(np.ascontiguousarray(scores), labels, means, sizes, within)
    return means, sizes, within


def nearest(points: Floats, centres: Floats) -> Labels:
    """The nearest of ``centres`` to each row, and the first of them on a tie."""
    labels, least = np.zeros(len(points), np.uint32), np.full(len(points), np.inf)
    for cluster, centre in enumerate(centres):
        gaps = points - centre
        distances = np.einsum("ij,ij->i", gaps, gaps)
        labels[distances < least] = cluster
        np.minimum(least, distances, out=least)
    return labels
