"""clustrd's k-means step: Hartigan-Wong, or Lloyd's method where that leaves a cluster empty."""

import math
from typing import Any

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from clustrd_py.parallel import stop_flag, stop_if_abandoned
from clustrd_py.rbase.arrays import Flag, Floats, Labels
from clustrd_py.rbase.compiled import helper, inlined, kernel
from clustrd_py.rbase.hartigan_wong import (
    BAD_CLUSTER_COUNT,
    EMPTY_CLUSTER,
    coarsened,
    hartigan_wong,
)

_ITERATIONS = 10
_FAILURES = EMPTY_CLUSTER, BAD_CLUSTER_COUNT
_MOST_LLOYD_ROUNDS = 1001
# R takes this as the loss before the first round, so data in large units get only one.
_LOSS_BEFORE_LLOYD = 1e7


def kmeans_step(scores: Floats, centres: Floats, *, lloyd: bool = False) -> Labels:
    """Labels (starts, n) that use every cluster, from scores and starting centres."""
    offsets = np.empty(len(scores))
    _find_offsets(np.ascontiguousarray(scores.mT), offsets)
    labels, failed = np.empty(scores.shape[:2], np.uint32), list(range(len(scores)))
    if not lloyd:
        labels, status = hartigan_wong(scores, centres, _ITERATIONS, offsets, stop_flag())
        stop_if_abandoned()
        failed = [start for start, code in enumerate(status.tolist()) if code in _FAILURES]
    for start in failed:
        rounded = (coarsened(x[start], offsets[start]) for x in (scores, centres))
        labels[start] = lloyd_with_refill(*rounded)
    return labels


@kernel
def _find_offsets(stack: Floats, offsets: Floats) -> None:
    """The offsets that round each start's scores to about 12 digits of their range.

    Repeated rows and balanced tables make distances tie exactly. The last bits, which vary with
    the machine, would then choose between them.
    """
    starts, d, n = stack.shape
    for start in range(starts):
        spread = 0.0
        for axis in range(d):
            low = high = stack[start, axis, 0]
            for row in range(0, n, 1 + n // 32):
                score = stack[start, axis, row]
                low, high = score if score < low else low, score if score > high else high
            spread = high - low if high - low > spread else spread
        # The odd factor keeps a round spread off the boundary between two powers of 2.
        offsets[start] = math.ldexp(1.5 * (spread > 0), math.frexp(0.77 * spread)[1] + 12)


def lloyd_with_refill(points: Floats, centres: Floats) -> Labels:
    """clustrd's fallback for k-means. It ends with the first round whose loss fails to fall."""
    labels = np.empty(len(points), np.uint32)
    _lloyd(
        np.ascontiguousarray(points),
        centres.copy(),
        labels,
        np.empty(len(centres), int),
        np.empty(len(points)),
        stop_flag(),
    )
    stop_if_abandoned()
    return labels


@kernel
def _lloyd(
    points: Floats,
    means: Floats,
    labels: Labels,
    sizes: NDArray[Any],
    distances: Floats,
    stop: Flag,
) -> None:
    previous = _LOSS_BEFORE_LLOYD
    for _ in range(_MOST_LLOYD_ROUNDS):
        for cluster in range(len(means)):
            sizes[cluster] = 0
        for row in range(len(points)):
            if stop[0]:
                return
            nearest, least = 0, np.inf
            for cluster in range(len(means)):
                distance = np.sqrt(_squared_distance(points, uintp(row), means, uintp(cluster)))
                if distance < least:
                    nearest, least = cluster, distance
            labels[row] = nearest
            sizes[nearest] += 1
        loss = _recentre(points, labels, sizes, means, distances)
        if _refill(labels, sizes, distances, stop):
            loss = _recentre(points, labels, sizes, means, distances)
        if loss >= previous:
            return
        previous = loss


@inlined
def _squared_distance(points: Floats, row: Any, centres: Floats, cluster: Any) -> float:
    """Summed in column order. The first columns are spelt out, as there are seldom more."""
    d = points.shape[1]
    total = (points[row, 0] - centres[cluster, 0]) ** 2
    if d > 1:
        total += (points[row, 1] - centres[cluster, 1]) ** 2
    if d > 2:
        total += (points[row, 2] - centres[cluster, 2]) ** 2
    for column in range(3, d):
        total += (points[row, uintp(column)] - centres[cluster, uintp(column)]) ** 2
    return total


@helper
def _recentre(
    points: Floats, labels: Labels, sizes: NDArray[Any], means: Floats, distances: Floats
) -> float:
    """Update the means and each row's distance from its own. Gives the within sum of squares."""
    n, d = points.shape
    for cluster in range(len(means)):
        for column in range(d):
            means[cluster, column] = 0.0
    for row in range(n):
        # R inverts the sizes through their square roots. The last bit of that settles which
        # row of a pair is the closer to its mean.
        share = (1 / np.sqrt(sizes[labels[row]])) ** 2
        for column in range(d):
            means[labels[row], column] += share * points[row, column]
    loss = 0.0
    for row in range(n):
        squared = _squared_distance(points, uintp(row), means, uintp(labels[row]))
        distances[row] = np.sqrt(squared)
        loss += squared
    return loss


@helper
def _refill(labels: Labels, sizes: NDArray[Any], distances: Floats, stop: Flag) -> bool:
    """Give each empty cluster a row that is not alone. Gives whether any was empty.

    R tries the rows from the closest to their mean, striking each off a list, and takes a
    position in the shortened list for a row number (C8). We do the same. Where the
    list runs out R fails, and we take the first row that is not alone.
    """
    listed, refilled = len(labels), False
    for empty in range(len(sizes)):
        spare = 0
        while sizes[empty] == 0 and not stop[0]:
            if listed:
                row = 0
                for at in range(listed):
                    row = at if distances[at] < distances[row] else row
                listed -= 1
                for at in range(row, listed):
                    distances[at] = distances[at + 1]
            else:
                row, spare = spare, spare + 1
            if sizes[labels[row]] > 1:
                sizes[labels[row]] -= 1
                labels[row], sizes[empty], refilled = empty, 1, True
    return refilled
