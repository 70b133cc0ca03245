"""The passes over the rows that every method makes, each for a stack of starts at once."""

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.compiled import kernel
from clustrd_py.rbase.hartigan_wong import means_in_lanes
from clustrd_py.rbase.lanes import WIDTH, aligned, load, store

Codes = NDArray[np.uint32]


# Rows to a block, whose scores stay in the fastest cache until they are written out.
_BLOCK = 64
_ROWS_IN_CACHE = 2**14


def project(numbers: Floats, codes: Codes, weights: Floats, shift: Floats) -> Floats:
    """Scores (starts, n, d) of ``[numbers | indicators]`` on ``weights`` (starts, d, m).

    Equal rows get equal bits, which BLAS does not promise. Each axis is contiguous in memory.
    """
    starts, d, width = weights.shape
    scores = np.empty((starts * d, len(numbers)))
    axes, shift = np.ascontiguousarray(weights).reshape(-1, width), shift.flatten()
    _project(numbers, codes, axes, shift, scores, aligned(width + 2 + _BLOCK, WIDTH))
    return scores.reshape(starts, d, len(numbers)).mT


@kernel
def _project(
    numbers: Floats, codes: Codes, axes: Floats, shift: Floats, scores: Floats, room: Floats
) -> None:
    """Each axis has a lane, so that a number or a category is read once for several."""
    (n, p), width = numbers.shape, axes.shape[1]
    table, block = room[: width + 2], room[width + 2 :]
    for first in range(0, len(axes), WIDTH):
        used = min(WIDTH, len(axes) - first)
        for lane in range(WIDTH):
            axis = uintp(first + lane % used)
            for column in range(width):
                table[column, lane] = axes[axis, column]
            table[width, lane], table[width + 1, lane] = 0.0, shift[axis]  # a gap points to the 0
        for start in range(0, n, _BLOCK):
            rows = min(_BLOCK, n - start)
            # Four rows at a time hide the wait for each sum. Past the end, the last stands in.
            for at in range(0, rows, 4):
                a, b = uintp(start + at), uintp(min(start + at + 1, n - 1))
                c, d = uintp(min(start + at + 2, n - 1)), uintp(min(start + at + 3, n - 1))
                of_a = of_b = of_c = of_d = load(table, (width + 1, 0))
                for column in range(p):
                    weights = load(table, (column, 0))
                    of_a = of_a + weights * numbers[a, column]
                    of_b = of_b + weights * numbers[b, column]
                    of_c = of_c + weights * numbers[c, column]
                    of_d = of_d + weights * numbers[d, column]
                for factor in range(codes.shape[1]):
                    of_a = of_a + load(table, (codes[a, factor], 0))
                    of_b = of_b + load(table, (codes[b, factor], 0))
                    of_c = of_c + load(table, (codes[c, factor], 0))
                    of_d = of_d + load(table, (codes[d, factor], 0))
                store(block, (at, 0), of_a)
                store(block, (at + 1, 0), of_b)
                store(block, (at + 2, 0), of_c)
                store(block, (at + 3, 0), of_d)
            for lane in range(used):
                for at in range(rows):
                    scores[uintp(first + lane), uintp(start + at)] = block[at, lane]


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
    found = np.empty((starts, d + 1, k + -k % WIDTH))
    _find_means(np.ascontiguousarray(scores.mT), labels, found)
    return found[:, :d, :k].mT.copy(), found[:, d, :k].copy()


@kernel
def _find_means(stack: Floats, labels: Labels, found: Floats) -> None:
    starts, d, n = stack.shape
    for start in range(starts):
        for slot in range(0, found.shape[2], WIDTH):
            sizes = means_in_lanes(stack[start], labels[start], n, slot, found[start])
            store(found, (start, d, slot), sizes)


def of_own_cluster(values: Floats, labels: Labels) -> Floats:
    """From ``values`` (starts, d, k), those (starts, n, d) of each row's cluster."""
    found = np.empty((*values.shape[:2], labels.shape[1]))
    _look_up(np.ascontiguousarray(values), labels, found)
    return found.mT


@kernel
def _look_up(values: Floats, labels: Labels, found: Floats) -> None:
    starts, d, n = found.shape
    for start in range(starts):
        for axis in range(d):
            for row in range(n):
                found[start, axis, row] = values[start, axis, labels[start, row]]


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
    labels = np.zeros(len(points), np.uint32)
    for first in range(0, len(points), _ROWS_IN_CACHE):
        rows = slice(first, first + _ROWS_IN_CACHE)
        some, found = points[rows], labels[rows]
        least = np.full(len(some), np.inf)
        for cluster, centre in enumerate(centres):
            offsets = some - centre
            distances = np.einsum("ij,ij->i", offsets, offsets)
            found[distances < least] = cluster
            np.minimum(least, distances, out=least)
    return labels
