"""The passes over the rows that every method makes, each for a stack of starts at once."""

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.compiled import kernel
from clustrd_py.rbase.hartigan_wong import add_rows

Codes = NDArray[np.uint32]


# Rows to a block, which then stays in the fastest cache for all the axes.
_BLOCK = 128


def project(numbers: Floats, codes: Codes, weights: Floats, shift: Floats) -> Floats:
    """Scores (starts, n, d) of ``[numbers | indicators]`` on ``weights`` (starts, d, m).

    Equal rows get equal bits, which BLAS does not promise. Each axis is contiguous in memory.
    """
    (starts, d, width), (n, p) = weights.shape, numbers.shape
    axes = np.zeros((starts * d, width + 1))  # a gap points past the last column
    axes[:, :width] = weights.reshape(-1, width)
    scores = np.empty((starts * d, n))
    scores[:] = shift.reshape(-1, 1)
    if p:
        _add_numbers(numbers, axes, scores, np.empty((min(p, _BLOCK), _BLOCK)))
    if codes.size:
        _add_categories(codes, axes, scores)
    return scores.reshape(starts, d, n).mT


@kernel
def _add_numbers(numbers: Floats, axes: Floats, scores: Floats, block: Floats) -> None:
    n, p = numbers.shape
    for start in range(0, n, _BLOCK):
        rows = min(_BLOCK, n - start)
        for first in range(0, p, len(block)):
            columns = min(len(block), p - first)
            for row in range(rows):
                for column in range(columns):
                    block[column, row] = numbers[uintp(start + row), uintp(first + column)]
            for axis in range(len(axes)):
                out = scores[axis, start : start + rows]
                for column in range(columns):
                    weight = axes[axis, first + column]
                    for row in range(rows):
                        out[row] += weight * block[column, row]


@kernel
def _add_categories(codes: Codes, axes: Floats, scores: Floats) -> None:
    last = len(axes) - 1
    # Three axes at a time share their loads. Past the end, the last axis stands in.
    for a in range(0, len(axes), 3):
        b, c = uintp(min(a + 1, last)), uintp(min(a + 2, last))
        for row in range(len(codes)):
            on_a, on_b, on_c = scores[uintp(a), row], scores[b, row], scores[c, row]
            for factor in range(codes.shape[1]):
                code = codes[row, factor]
                on_a, on_b, on_c = (
                    on_a + axes[uintp(a), code],
                    on_b + axes[b, code],
                    on_c + axes[c, code],
                )
            scores[uintp(a), row], scores[b, row], scores[c, row] = on_a, on_b, on_c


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
def add_weighted(
    numbers: Floats, codes: Codes, labels: Labels, weights: Floats, sums: Floats
) -> None:
    """As ``add_by_cluster`` for one partition, with each row multiplied by its weight."""
    for row in range(len(labels)):
        cluster, weight = labels[row], weights[row]
        for column in range(numbers.shape[1]):
            sums[cluster, column] += weight * numbers[row, column]
        for factor in range(codes.shape[1]):
            sums[cluster, codes[row, factor]] += weight


def cluster_means(scores: Floats, labels: Labels, k: int) -> tuple[Floats, Floats]:
    """The means (starts, k, d), zero where a cluster is empty, and the sizes."""
    starts, _, d = scores.shape
    sums, sizes = np.zeros((starts, k, d)), np.zeros((starts, k))
    _add_scores(np.ascontiguousarray(scores.mT), labels, sums, sizes)
    return sums / np.maximum(sizes, 1)[..., None], sizes


@kernel
def _add_scores(stack: Floats, labels: Labels, sums: Floats, sizes: Floats) -> None:
    for start in range(len(stack)):
        add_rows(stack[start], labels[start], sums[start], sizes[start])


def within(scores: Floats, labels: Labels, centres: Floats) -> Floats:
    """For each start, the sum of squared distances from the rows to their centres."""
    totals = np.empty(len(scores))
    _within(np.ascontiguousarray(scores.mT), labels, np.ascontiguousarray(centres.mT), totals)
    return totals


@kernel
def _within(stack: Floats, labels: Labels, centres: Floats, totals: Floats) -> None:
    starts, d, n = stack.shape
    for start in range(starts):
        total = 0.0
        for axis in range(d):
            for row in range(n):
                total += (stack[start, axis, row] - centres[start, axis, labels[start, row]]) ** 2
        totals[start] = total


def scatter(scores: Floats, labels: Labels, k: int) -> tuple[Floats, Floats, Floats]:
    """Cluster means, sizes, and within-cluster sums of squares."""
    means, sizes = cluster_means(scores, labels, k)
    return means, sizes, within(scores, labels, means)


def means_and_within(scores: Floats, labels: Labels, k: int) -> tuple[Floats, float]:
    """The cluster means and the within-cluster sum of squares of a single partition."""
    means, _, within = scatter(scores[None], labels[None], k)
    return means[0], float(within[0])


def nearest(points: Floats, centres: Floats) -> Labels:
    """The nearest of ``centres`` to each row, and the first of them on a tie."""
    labels, least = np.zeros(len(points), np.uint32), np.full(len(points), np.inf)
    for cluster, centre in enumerate(centres):
        offsets = points - centre
        distances = np.einsum("ij,ij->i", offsets, offsets)
        labels[distances < least] = cluster
        np.minimum(least, distances, out=least)
    return labels
