"""Hartigan and Wong's k-means (algorithm AS 136, 1979), making the decisions that R's makes.

Moving a row out of a cluster of size m saves m/(m-1) times its squared distance to the centre,
and moving it in costs m/(m+1) times that. A row moves whenever it saves more than it costs.
Full passes try every cluster; between them, quick passes try only each row's runner-up.
The order of the rows, the strictness of each comparison and the form of each update decide
ties, so they are R's.

Most rows lie so deep in their clusters that they cannot move unless the means drift far. The
passes leave those out, and are run again with more rows if the means did drift that far.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from clustrd_py.rbase.arrays import Flag, Floats, Labels
from clustrd_py.rbase.compiled import helper, inlined, kernel, merged_into_caller

# R's `ifault` codes.
CONVERGED, EMPTY_CLUSTER, ITERATION_CAP, BAD_CLUSTER_COUNT, TRANSFER_CAP = range(5)

_MOST_QUICK_PASSES = 50
_BLOCK = 256
# How far the means are expected to drift, in lengths of their first step from the centres.
_EXPECTED_DRIFT = 3.0


class _Nearest(NamedTuple):
    """Each row's nearest two centres, and the clusters that the nearest ones make."""

    runner_up: Labels
    least: Floats  # squared distances
    next_least: Floats
    sums: Floats
    sizes: Floats
    distances: Floats  # of one block of rows


class _Movable(NamedTuple):
    """The rows that might move, packed at the front of each array."""

    rows: Labels
    points: Floats
    own: Labels  # the cluster that each row is in
    runner_up: Labels


class _Clusters(NamedTuple):
    """The state of the clusters, which each move updates."""

    means: Floats
    size: Floats
    leave: Floats  # the factors on a squared distance, for leaving and for joining
    join: Floats
    # The step before which a cluster counts as changed, in a full and in a quick pass. The paper
    # calls such clusters the live set.
    live: NDArray[np.int64]
    live_quick: NDArray[np.int64]
    # Its mean's greatest squared distance from the starting centre so far, and its least size.
    drift: Floats
    least_size: Floats


def hartigan_wong(
    points: Floats, centres: Floats, iter_max: int, stop: Flag | None = None
) -> tuple[Labels, NDArray[Any]]:
    """Solve a stack of problems, (b, n, d) with centres (b, k, d). Gives labels and statuses.

    It saves a copy if each column of ``points`` is contiguous. If another thread sets ``stop``,
    it returns soon, and the result means nothing.
    """
    stop = np.zeros(1, bool) if stop is None else stop
    (count, n, d), k = points.shape, centres.shape[1]
    labels, status = np.zeros((count, n), np.uint32), np.full(count, BAD_CLUSTER_COUNT)
    if 1 < k < n:
        by_row, by_cluster = np.empty((4, n), np.uint32), np.empty((6, k))
        means, live = np.empty((2, k, d)), np.empty((2, k), np.int64)
        nearest = _Nearest(
            by_row[0], np.empty(n), np.empty(n), means[0], by_cluster[0], np.empty(_BLOCK)
        )
        movable = _Movable(by_row[1], np.empty((n, d)), by_row[2], by_row[3])
        clusters = _Clusters(means[1], *by_cluster[1:4], *live, *by_cluster[4:])
        columns, centres = np.ascontiguousarray(points.mT), np.ascontiguousarray(centres)
        _solve_each(columns, centres, iter_max, labels, status, nearest, movable, clusters, stop)
    return labels, status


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


@kernel
def _solve_each(
    stack: Floats,
    all_centres: Floats,
    iter_max: int,
    all_labels: Labels,
    status: NDArray[Any],
    nearest: _Nearest,
    movable: _Movable,
    clusters: _Clusters,
    stop: Flag,
) -> None:
    for problem in range(len(stack)):
        columns, centres, labels = stack[problem], all_centres[problem], all_labels[problem]
        _find_nearest(columns, centres, labels, nearest, stop)
        if stop[0]:
            return
        drift, least_size = _restart(nearest, centres, clusters)
        if least_size == 0:
            status[problem] = EMPTY_CLUSTER
            continue
        count = 0
        max_drift, min_size = -1.0, np.inf
        while drift > max_drift or least_size < min_size:
            max_drift = (_EXPECTED_DRIFT if max_drift < 0 else 2.0) * drift
            min_size = 0.75 * least_size
            _restart(nearest, centres, clusters)
            count = _find_movable(columns, labels, nearest, max_drift, min_size, movable)
            status[problem] = _transfer(movable, count, centres, clusters, iter_max, stop)
            drift, least_size = _extremes(clusters)
        for at in range(count):
            labels[movable.rows[at]] = movable.own[at]


@helper
def _find_nearest(
    columns: Floats, centres: Floats, labels: Labels, nearest: _Nearest, stop: Flag
) -> None:
    """Give each row its nearest centre and the next nearest, in blocks that vectorise."""
    (d, n), distances, sums, sizes = columns.shape, nearest.distances, nearest.sums, nearest.sizes
    for start in range(0, n, _BLOCK):
        if stop[0]:
            return
        block = slice(start, start + _BLOCK)
        first, second = labels[block], nearest.runner_up[block]
        least, next_least = nearest.least[block], nearest.next_least[block]
        for row in range(len(first)):
            least[row] = next_least[row] = np.inf
            distances[row] = 0.0
        for cluster in range(len(centres)):
            label = np.uint32(cluster)
            for column in range(d):
                values, centre = columns[column, block], centres[cluster, column]
                for row in range(len(first)):
                    distances[row] += (values[row] - centre) ** 2
            for row in range(len(first)):
                distance, low, high = distances[row], least[row], next_least[row]
                one, two = first[row], second[row]
                distances[row] = 0.0
                second[row] = one if distance < low else label if distance < high else two
                first[row] = label if distance < low else one
                next_least[row] = low if distance < low else distance if distance < high else high
                least[row] = distance if distance < low else low
    for cluster in range(len(centres)):
        sizes[cluster] = 0.0
        for column in range(d):
            sums[cluster, column] = 0.0
    add_rows(columns, labels, sums, sizes)


@inlined
def add_rows(columns: Floats, labels: Labels, sums: Floats, sizes: Floats) -> None:
    """Add each row to the sums of its cluster, in order."""
    d = len(columns)
    for row in range(len(labels)):
        cluster = labels[row]
        sizes[cluster] += 1.0
        sums[cluster, 0] += columns[0, row]
        if d > 1:
            sums[cluster, 1] += columns[1, row]
        if d > 2:
            sums[cluster, 2] += columns[2, row]
        for column in range(3, d):
            sums[cluster, uintp(column)] += columns[uintp(column), row]


@helper
def _restart(nearest: _Nearest, centres: Floats, clusters: _Clusters) -> tuple[float, float]:
    """Set the clusters to those of the nearest centres, and give their ``_extremes``."""
    for cluster in range(len(centres)):
        for column in range(centres.shape[1]):
            clusters.means[cluster, column] = nearest.sums[cluster, column] / nearest.sizes[cluster]
        clusters.drift[cluster], clusters.least_size[cluster] = 0.0, np.inf
        _resize(clusters, uintp(cluster), nearest.sizes[cluster], centres)
    return _extremes(clusters)


@inlined
def _extremes(clusters: _Clusters) -> tuple[float, float]:
    """The greatest drift of any mean, and the least size of any cluster."""
    drift, least_size = 0.0, np.inf
    for cluster in range(len(clusters.size)):
        drift = max(drift, clusters.drift[cluster])
        least_size = min(least_size, clusters.least_size[cluster])
    return np.sqrt(drift), least_size


@helper
def _find_movable(
    columns: Floats,
    labels: Labels,
    nearest: _Nearest,
    max_drift: float,
    min_size: float,
    movable: _Movable,
) -> int:
    """Pack the rows that could move into ``movable``, and give their count.

    Let no mean drift by more than r = ``max_drift``, and no size fall below m = ``min_size``.
    Then a row at a from its centre and at least b from the others stays if
    (b - r)^2 m / (m + 1) > (a + r)^2 m / (m - 1).
    """
    ratio = np.sqrt(max(min_size - 1, 0.0) / (min_size + 1)) * (1 - 1e-9)
    rows, least, next_least, stays = movable.rows, nearest.least, nearest.next_least, movable.own
    for row in range(len(labels)):
        stays[row] = (
            ratio * (np.sqrt(next_least[row]) - max_drift) > np.sqrt(least[row]) + max_drift
        )
    count = uintp(0)
    for row in range(len(labels)):
        rows[count] = row
        count += uintp(1 - stays[row])
    for at in range(count):
        row = rows[at]
        movable.own[at], movable.runner_up[at] = labels[row], nearest.runner_up[row]
        for column in range(len(columns)):
            movable.points[at, column] = columns[column, row]
    return int(count)


@merged_into_caller
def _transfer(
    movable: _Movable, count: int, centres: Floats, clusters: _Clusters, iter_max: int, stop: Flag
) -> int:
    """Alternate full and quick passes, and give R's status code."""
    n, k, since_move = len(movable.rows), len(centres), np.int64(0)
    for cluster in range(k):
        clusters.live[cluster] = n
    for _ in range(iter_max):
        for cluster in range(k):
            clusters.live_quick[cluster] = 0
        since_move = _full_pass(movable, count, centres, clusters, since_move, stop)
        if since_move == n or stop[0]:
            return CONVERGED
        for cluster in range(k):
            clusters.live[cluster] -= n
        moves = _quick_passes(movable, count, centres, clusters, stop)
        if moves < 0:
            return TRANSFER_CAP
        if k == 2:  # the runner-up is the only choice, so nothing is left to try
            return CONVERGED
        if moves:
            since_move = np.int64(0)
    return ITERATION_CAP


@helper
def _full_pass(
    movable: _Movable, count: int, centres: Floats, clusters: _Clusters, since_move: Any, stop: Flag
) -> Any:
    """Move each row to its cheapest cluster. ``since_move`` counts rows since the last move."""
    rows, points, labels, runner_up = movable
    means, size, leave, join, live, live_quick, _, _ = clusters
    n = len(rows)
    last_step = n - 1 - since_move
    for at in range(count):
        step, own = np.int64(rows[at]), uintp(labels[at])
        if step > last_step or stop[0]:
            break
        if size[own] == 1:
            continue
        best = tried = uintp(runner_up[at])
        cost = squared_distance(points, uintp(at), means, best) * join[best]
        for number in range(len(means)):
            other = uintp(number)
            distance = squared_distance(points, uintp(at), means, other)
            # This rough test spares nearly all the divisions of the exact one.
            close = distance * join[other] <= cost * 1.000001
            if (
                close & (other != own) & (other != tried)
                and step < max(live[own], live[other])
                and distance < cost / join[other]
            ):
                best, cost = other, distance * join[other]
        runner_up[at] = best
        if cost < squared_distance(points, uintp(at), means, own) * leave[own]:
            _move(points, uintp(at), own, best, centres, clusters)
            labels[at], runner_up[at] = best, own
            live[own] = live[best] = last_step = n + step
            live_quick[own] = live_quick[best] = step
    return n if last_step < n else 2 * n - 1 - last_step


@helper
def _quick_passes(
    movable: _Movable, count: int, centres: Floats, clusters: _Clusters, stop: Flag
) -> int:
    """Swap rows with their runners-up until none gains. Gives the moves made, or -1 at the cap."""
    rows, points, labels, runner_up = movable
    means, size, leave, join, live, live_quick, _, _ = clusters
    n, moves = len(rows), 0
    last_step, cap = n - 1, _MOST_QUICK_PASSES * n - 2
    for sweep in range(_MOST_QUICK_PASSES):
        for at in range(count):
            step, own, other = sweep * n + int(rows[at]), uintp(labels[at]), uintp(runner_up[at])
            if step > min(last_step, cap):
                break
            if (step < max(live_quick[own], live_quick[other])) & (size[own] > 1):
                saving = squared_distance(points, uintp(at), means, own) * leave[own]
                if squared_distance(points, uintp(at), means, other) < saving / join[other]:
                    _move(points, uintp(at), own, other, centres, clusters)
                    labels[at], runner_up[at] = other, own
                    live[own] = live[other] = n
                    live_quick[own] = live_quick[other] = last_step = step + n
                    moves += 1
        if last_step < (sweep + 1) * n or stop[0]:
            break
    return moves if last_step <= cap else -1


@inlined
def _move(
    points: Floats, at: Any, own: Any, other: Any, centres: Floats, clusters: _Clusters
) -> None:
    means, left, joined = clusters.means, clusters.size[own], clusters.size[other]
    for column in range(points.shape[1]):
        means[own, column] = (means[own, column] * left - points[at, column]) / (left - 1)
        means[other, column] = (means[other, column] * joined + points[at, column]) / (joined + 1)
    _resize(clusters, own, left - 1, centres)
    _resize(clusters, other, joined + 1, centres)


@inlined
def _resize(clusters: _Clusters, cluster: Any, size: float, centres: Floats) -> None:
    clusters.size[cluster] = size
    clusters.leave[cluster], clusters.join[cluster] = size / (size - 1), size / (size + 1)
    drift = squared_distance(clusters.means, cluster, centres, cluster)
    clusters.drift[cluster] = max(clusters.drift[cluster], drift)
    clusters.least_size[cluster] = min(clusters.least_size[cluster], size)
