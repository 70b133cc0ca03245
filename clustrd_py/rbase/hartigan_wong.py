"""Hartigan and Wong's k-means (algorithm AS 136, 1979), making the decisions that R's makes.

Moving a row out of a cluster of size m saves m/(m-1) times its squared distance to the centre,
and moving it in costs m/(m+1) times that. A row moves whenever it saves more than it costs.
Full passes try every cluster; between them, quick passes try only each row's runner-up.
The order of the rows, the strictness of each comparison and the form of each update decide
ties, so they are R's.

Most rows lie so deep in their clusters that they cannot move unless the means stray far. The
passes leave those out, and are run again with more rows if the means did stray.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from clustrd_py.rbase.arrays import Flag, Floats, Labels
from clustrd_py.rbase.compiled import helper, inlined, kernel, pasted

# R's `ifault` codes.
CONVERGED, EMPTY_CLUSTER, ITERATION_CAP, BAD_CLUSTER_COUNT, TRANSFER_CAP = range(5)

_MOST_QUICK_PASSES = 50
_BLOCK = 256
# How far the means are expected to stray, in lengths of their first step from the centres.
_REACH = 3.0


class _Seats(NamedTuple):
    """Each row's nearest two centres, and the clusters that the nearest ones make."""

    runner_up: Labels
    least: Floats  # squared distances
    next_least: Floats
    sums: Floats
    sizes: Floats
    distances: Floats  # of one block of rows


class _Movers(NamedTuple):
    """The rows that might move, packed at the front of each array."""

    rows: Labels
    points: Floats
    home: Labels
    runner_up: Labels


class _Clusters(NamedTuple):
    means: Floats
    size: Floats
    leave: Floats  # the factors on a squared distance, for leaving and for joining
    join: Floats
    # The step before which a cluster counts as changed, in a full and in a quick pass.
    fresh: NDArray[np.int64]
    fresh_quick: NDArray[np.int64]
    # The furthest squared distance from its centre, and the least size, that it has had.
    strayed: Floats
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
        means, fresh = np.empty((2, k, d)), np.empty((2, k), np.int64)
        seats = _Seats(
            by_row[0], np.empty(n), np.empty(n), means[0], by_cluster[0], np.empty(_BLOCK)
        )
        movers = _Movers(by_row[1], np.empty((n, d)), by_row[2], by_row[3])
        clusters = _Clusters(means[1], *by_cluster[1:4], *fresh, *by_cluster[4:])
        columns, centres = np.ascontiguousarray(points.mT), np.ascontiguousarray(centres)
        _solve_each(columns, centres, iter_max, labels, status, seats, movers, clusters, stop)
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
    seats: _Seats,
    movers: _Movers,
    clusters: _Clusters,
    stop: Flag,
) -> None:
    for problem in range(len(stack)):
        columns, centres, labels = stack[problem], all_centres[problem], all_labels[problem]
        _seat(columns, centres, labels, seats, stop)
        if stop[0]:
            return
        strayed, least_size = _restart(seats, centres, clusters)
        if least_size == 0:
            status[problem] = EMPTY_CLUSTER
            continue
        count = 0
        reach, floor = -1.0, np.inf
        while strayed > reach or least_size < floor:
            reach, floor = (_REACH if reach < 0 else 2.0) * strayed, 0.75 * least_size
            _restart(seats, centres, clusters)
            count = _find_movers(columns, labels, seats, reach, floor, movers)
            status[problem] = _transfer(movers, count, centres, clusters, iter_max, stop)
            strayed, least_size = _extremes(clusters)
        for at in range(count):
            labels[movers.rows[at]] = movers.home[at]


@helper
def _seat(columns: Floats, centres: Floats, labels: Labels, seats: _Seats, stop: Flag) -> None:
    """Give each row its nearest centre and the next nearest, many rows to an instruction."""
    (d, n), distances, sums, sizes = columns.shape, seats.distances, seats.sums, seats.sizes
    for start in range(0, n, _BLOCK):
        if stop[0]:
            return
        block = slice(start, start + _BLOCK)
        first, second = labels[block], seats.runner_up[block]
        least, next_least = seats.least[block], seats.next_least[block]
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
def _restart(seats: _Seats, centres: Floats, clusters: _Clusters) -> tuple[float, float]:
    for cluster in range(len(centres)):
        for column in range(centres.shape[1]):
            clusters.means[cluster, column] = seats.sums[cluster, column] / seats.sizes[cluster]
        clusters.strayed[cluster], clusters.least_size[cluster] = 0.0, np.inf
        _resize(clusters, uintp(cluster), seats.sizes[cluster], centres)
    return _extremes(clusters)


@inlined
def _extremes(clusters: _Clusters) -> tuple[float, float]:
    strayed, least_size = 0.0, np.inf
    for cluster in range(len(clusters.size)):
        strayed = max(strayed, clusters.strayed[cluster])
        least_size = min(least_size, clusters.least_size[cluster])
    return np.sqrt(strayed), least_size


@helper
def _find_movers(
    columns: Floats, labels: Labels, seats: _Seats, reach: float, floor: float, movers: _Movers
) -> int:
    """The rows that could move while the means stay within ``reach`` and the sizes above ``floor``.

    A row at a from its centre and at least b from the others stays if
    (b - reach)^2 floor / (floor + 1) > (a + reach)^2 floor / (floor - 1).
    """
    ratio = np.sqrt(max(floor - 1, 0.0) / (floor + 1)) * (1 - 1e-9)
    rows, least, next_least, stays = movers.rows, seats.least, seats.next_least, movers.home
    for row in range(len(labels)):
        stays[row] = ratio * (np.sqrt(next_least[row]) - reach) > np.sqrt(least[row]) + reach
    count = uintp(0)
    for row in range(len(labels)):
        rows[count] = row
        count += uintp(1 - stays[row])
    for at in range(count):
        row = rows[at]
        movers.home[at], movers.runner_up[at] = labels[row], seats.runner_up[row]
        for column in range(len(columns)):
            movers.points[at, column] = columns[column, row]
    return int(count)


@pasted
def _transfer(
    movers: _Movers, count: int, centres: Floats, clusters: _Clusters, iter_max: int, stop: Flag
) -> int:
    n, k, calm = len(movers.rows), len(centres), np.int64(0)
    for cluster in range(k):
        clusters.fresh[cluster] = n
    for _ in range(iter_max):
        for cluster in range(k):
            clusters.fresh_quick[cluster] = 0
        calm = _full_pass(movers, count, centres, clusters, calm, stop)
        if calm == n or stop[0]:
            return CONVERGED
        for cluster in range(k):
            clusters.fresh[cluster] -= n
        moves = _quick_passes(movers, count, centres, clusters, stop)
        if moves < 0:
            return TRANSFER_CAP
        if k == 2:  # the runner-up is the only choice, so nothing is left to try
            return CONVERGED
        if moves:
            calm = np.int64(0)
    return ITERATION_CAP


@helper
def _full_pass(
    movers: _Movers, count: int, centres: Floats, clusters: _Clusters, calm: Any, stop: Flag
) -> Any:
    """Move each row to its cheapest cluster. ``calm`` counts the rows seen since the last move."""
    rows, points, homes, runner_up = movers
    means, size, leave, join, fresh, fresh_quick, _, _ = clusters
    n = len(rows)
    last_step = n - 1 - calm
    for at in range(count):
        step, home = np.int64(rows[at]), uintp(homes[at])
        if step > last_step or stop[0]:
            break
        if size[home] == 1:
            continue
        best = tried = uintp(runner_up[at])
        cost = squared_distance(points, uintp(at), means, best) * join[best]
        for number in range(len(means)):
            other = uintp(number)
            distance = squared_distance(points, uintp(at), means, other)
            # This rough test spares nearly all the divisions of the exact one.
            close = distance * join[other] <= cost * 1.000001
            if (
                close & (other != home) & (other != tried)
                and step < max(fresh[home], fresh[other])
                and distance < cost / join[other]
            ):
                best, cost = other, distance * join[other]
        runner_up[at] = best
        if cost < squared_distance(points, uintp(at), means, home) * leave[home]:
            _move(points, uintp(at), home, best, centres, clusters)
            homes[at], runner_up[at] = best, home
            fresh[home] = fresh[best] = last_step = n + step
            fresh_quick[home] = fresh_quick[best] = step
    return n if last_step < n else 2 * n - 1 - last_step


@helper
def _quick_passes(
    movers: _Movers, count: int, centres: Floats, clusters: _Clusters, stop: Flag
) -> int:
    """Swap rows with their runners-up until none gains. Gives the moves made, or -1 at the cap."""
    rows, points, homes, runner_up = movers
    means, size, leave, join, fresh, fresh_quick, _, _ = clusters
    n, moves = len(rows), 0
    last_step, cap = n - 1, _MOST_QUICK_PASSES * n - 2
    for lap in range(_MOST_QUICK_PASSES):
        for at in range(count):
            step, home, to = lap * n + int(rows[at]), uintp(homes[at]), uintp(runner_up[at])
            if step > min(last_step, cap):
                break
            if (step < max(fresh_quick[home], fresh_quick[to])) & (size[home] > 1):
                saving = squared_distance(points, uintp(at), means, home) * leave[home]
                if squared_distance(points, uintp(at), means, to) < saving / join[to]:
                    _move(points, uintp(at), home, to, centres, clusters)
                    homes[at], runner_up[at] = to, home
                    fresh[home] = fresh[to] = n
                    fresh_quick[home] = fresh_quick[to] = last_step = step + n
                    moves += 1
        if last_step < (lap + 1) * n or stop[0]:
            break
    return moves if last_step <= cap else -1


@inlined
def _move(
    points: Floats, at: Any, home: Any, to: Any, centres: Floats, clusters: _Clusters
) -> None:
    means, left, joined = clusters.means, clusters.size[home], clusters.size[to]
    for column in range(points.shape[1]):
        means[home, column] = (means[home, column] * left - points[at, column]) / (left - 1)
        means[to, column] = (means[to, column] * joined + points[at, column]) / (joined + 1)
    _resize(clusters, home, left - 1, centres)
    _resize(clusters, to, joined + 1, centres)


@inlined
def _resize(clusters: _Clusters, cluster: Any, size: float, centres: Floats) -> None:
    clusters.size[cluster] = size
    clusters.leave[cluster], clusters.join[cluster] = size / (size - 1), size / (size + 1)
    strayed = squared_distance(clusters.means, cluster, centres, cluster)
    clusters.strayed[cluster] = max(clusters.strayed[cluster], strayed)
    clusters.least_size[cluster] = min(clusters.least_size[cluster], size)
