"""R's ``kmeans`` from given centres: Hartigan and Wong's method (algorithm AS 136, 1979).

Moving a row out of a cluster of size m saves m/(m-1) times its squared distance to the centre,
and moving it in costs m/(m+1) times that. A row moves whenever it saves more than it costs.
Full passes try every cluster; between them, quick passes try only each row's runner-up.

The order of the rows, the strictness of each comparison and the form of each update decide
ties, so they are R's.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import uintp
from numpy.typing import ArrayLike, NDArray

from clustrd_py.rbase.compiled import inlined, kernel

Floats = NDArray[np.float64]
# Unsigned, as are the indexes below, so that numba leaves out its test for negative ones.
Labels = NDArray[np.uint32]

# R's `ifault` codes.
CONVERGED, EMPTY_CLUSTER, ITERATION_CAP, BAD_CLUSTER_COUNT, TRANSFER_CAP = range(5)

_MOST_QUICK_PASSES = 50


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


def hartigan_wong(points: Floats, centres: Floats, iter_max: int) -> tuple[Labels, NDArray[Any]]:
    """Solve a stack of problems, (b, n, d) with centres (b, k, d). Gives labels and statuses."""
    (count, n, d), k = points.shape, centres.shape[1]
    labels, status = np.zeros((count, n), np.uint32), np.full(count, BAD_CLUSTER_COUNT)
    if 1 < k < n:
        scratch = np.empty(n, np.uint32), np.empty((k, d)), np.empty((3, k)), np.empty((2, k), int)
        _solve_each(points, np.ascontiguousarray(centres), iter_max, labels, status, *scratch)
    return labels, status


# Rows of `tally`: each cluster's size, and the factors for leaving and for joining it.
_SIZE, _LEAVE, _JOIN = range(3)
# Rows of `fresh`: the step before which a cluster counts as changed, in full and quick passes.
_FULL, _QUICK = range(2)


@inlined
def squared_distance(points: Floats, row: Any, centres: Floats, cluster: Any) -> float:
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


@inlined
def _resize(tally: Floats, cluster: Any, size: float) -> None:
    tally[_SIZE, cluster] = size
    tally[_LEAVE, cluster] = size / (size - 1)
    tally[_JOIN, cluster] = size / (size + 1)


@inlined
def _move(points: Floats, row: Any, home: Any, to: Any, means: Floats, tally: Floats) -> None:
    left, joined = tally[_SIZE, home], tally[_SIZE, to]
    for column in range(points.shape[1]):
        value = points[row, column]
        means[home, column] = (means[home, column] * left - value) / (left - 1)
        means[to, column] = (means[to, column] * joined + value) / (joined + 1)
    _resize(tally, home, left - 1)
    _resize(tally, to, joined + 1)


@kernel
def _seat(
    points: Floats, centres: Floats, labels: Labels, runner_up: Labels, means: Floats, tally: Floats
) -> bool:
    """Give each row its nearest centre and the next nearest. False if a cluster stays empty."""
    k, d = centres.shape
    for cluster in range(k):
        tally[_SIZE, cluster] = 0.0
        for column in range(d):
            means[cluster, column] = 0.0
    for row in range(len(points)):
        first = second = uintp(0)
        least = next_least = np.inf
        for cluster in range(k):
            distance = squared_distance(points, uintp(row), centres, uintp(cluster))
            # Selections in place of branches, which the processor could not predict.
            second = uintp(cluster) if distance < next_least else second
            second = first if distance < least else second
            first = uintp(cluster) if distance < least else first
            next_least = min(next_least, max(least, distance))
            least = min(least, distance)
        labels[row], runner_up[row] = first, second
        tally[_SIZE, first] += 1.0
        for column in range(d):
            means[first, column] += points[row, column]
    for cluster in range(k):
        size = tally[_SIZE, cluster]
        if size == 0:
            return False
        for column in range(d):
            means[cluster, column] /= size
        _resize(tally, uintp(cluster), size)
    return True


@kernel
def _full_pass(
    points: Floats,
    labels: Labels,
    runner_up: Labels,
    means: Floats,
    tally: Floats,
    fresh: NDArray[Any],
    calm: Any,
) -> int:
    """Move each row to its cheapest cluster. ``calm`` counts the rows seen since the last move."""
    n, k = len(points), len(means)
    for step in range(n):
        row, home = uintp(step), uintp(labels[step])
        calm += 1
        if tally[_SIZE, home] > 1:
            best = tried = uintp(runner_up[row])
            cost = squared_distance(points, row, means, best) * tally[_JOIN, best]
            home_changed = step < fresh[_FULL, home]
            for number in range(k):
                other = uintp(number)
                distance = squared_distance(points, row, means, other)
                # This rough test spares nearly all the divisions of the exact one.
                close = distance * tally[_JOIN, other] <= cost * 1.000001
                if (
                    close & (other != home) & (other != tried)
                    and (home_changed or step < fresh[_FULL, other])
                    and distance < cost / tally[_JOIN, other]
                ):
                    best, cost = other, distance * tally[_JOIN, other]
            runner_up[row] = best
            if cost < squared_distance(points, row, means, home) * tally[_LEAVE, home]:
                _move(points, row, home, best, means, tally)
                labels[row], runner_up[row] = best, home
                fresh[_FULL, home] = fresh[_FULL, best] = n + step
                fresh[_QUICK, home] = fresh[_QUICK, best] = step
                calm = 0
        if calm == n:
            break
    return calm


@kernel
def _quick_passes(
    points: Floats,
    labels: Labels,
    runner_up: Labels,
    means: Floats,
    tally: Floats,
    fresh: NDArray[Any],
) -> int:
    """Swap rows with their runners-up until none gains. Gives the moves made, or -1 at the cap."""
    n, moves, row = len(points), 0, uintp(0)
    last_step = n - 1
    for step in range(_MOST_QUICK_PASSES * n - 1):
        home, to = uintp(labels[row]), uintp(runner_up[row])
        if (step < max(fresh[_QUICK, home], fresh[_QUICK, to])) & (tally[_SIZE, home] > 1):
            saving = squared_distance(points, row, means, home) * tally[_LEAVE, home]
            if squared_distance(points, row, means, to) < saving / tally[_JOIN, to]:
                _move(points, row, home, to, means, tally)
                labels[row], runner_up[row] = to, home
                fresh[_FULL, home] = fresh[_FULL, to] = n
                fresh[_QUICK, home] = fresh[_QUICK, to] = last_step = step + n
                moves += 1
        if step == last_step:
            return moves
        row = uintp(0) if row == uintp(n - 1) else row + uintp(1)
    return -1


@kernel
def _solve_each(
    stack: Floats,
    centres: Floats,
    iter_max: int,
    all_labels: Labels,
    status: NDArray[Any],
    runner_up: Labels,
    means: Floats,
    tally: Floats,
    fresh: NDArray[Any],
) -> None:
    n, k = stack.shape[1], len(means)
    for problem in range(len(stack)):
        points, labels = stack[problem], all_labels[problem]
        if not _seat(points, centres[problem], labels, runner_up, means, tally):
            status[problem] = EMPTY_CLUSTER
            continue
        status[problem] = ITERATION_CAP
        calm = np.int64(0)
        for cluster in range(k):
            fresh[_FULL, cluster] = n
        for _ in range(iter_max):
            for cluster in range(k):
                fresh[_QUICK, cluster] = 0
            calm = np.int64(_full_pass(points, labels, runner_up, means, tally, fresh, calm))
            if calm == n:
                status[problem] = CONVERGED
                break
            for cluster in range(k):
                fresh[_FULL, cluster] -= n
            moves = _quick_passes(points, labels, runner_up, means, tally, fresh)
            # With two clusters the runner-up is the only choice, so nothing is left to try.
            if moves < 0 or k == 2:
                status[problem] = TRANSFER_CAP if moves < 0 else CONVERGED
                break
            if moves:
                calm = np.int64(0)
