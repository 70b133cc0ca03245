"""Hartigan and Wong's k-means (algorithm AS 136, 1979), making the decisions that R's makes.

Moving a row out of a cluster of size m saves m/(m-1) times its squared distance to the centre,
and moving it in costs m/(m+1) times that. A row moves whenever it saves more than it costs.
Full passes try every cluster; between them, quick passes try only each row's runner-up.
The order of the rows, the strictness of each comparison and the form of each update decide
ties, so they are R's.

Few rows move, so the passes try several at once, one in each lane. The first of them that gains
is moved, and those after it are tried again.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from clustrd_py.rbase.arrays import Flag, Floats, Labels
from clustrd_py.rbase.compiled import helper, inlined, kernel, merged_into_caller
from clustrd_py.rbase.lanes import (
    WIDTH,
    Lanes,
    aligned,
    first_true,
    lane,
    lane_numbers,
    load,
    pick,
    repeated,
    store,
    where,
)

# R's `ifault` codes.
CONVERGED, EMPTY_CLUSTER, ITERATION_CAP, BAD_CLUSTER_COUNT, TRANSFER_CAP = range(5)

_MOST_QUICK_PASSES = 50
# The rows of `_Clusters.sizes`: the size, and its factors on a squared distance.
_SIZE, _LEAVE, _JOIN = range(3)
# The rows of `_Clusters.live`, for each kind of pass.
_FULL, _QUICK = range(2)


class _Rows(NamedTuple):
    """The ``n`` rows. Each array has room after them to fill the lanes."""

    n: int
    columns: Floats
    own: Labels  # the cluster that each row is in
    runner_up: Labels


class _Clusters(NamedTuple):
    """The ``k`` clusters. Each has a column in the tables, and spare ones fill the lanes."""

    k: int
    means: Floats
    sizes: Floats
    # The step before which a cluster counts as changed. The paper calls such clusters the live set.
    live: NDArray[np.int64]


def hartigan_wong(
    points: Floats,
    centres: Floats,
    iter_max: int,
    offsets: Floats | None = None,
    stop: Flag | None = None,
    within: Floats | None = None,
) -> tuple[Labels, NDArray[Any]]:
    """Solve a stack of problems, (b, n, d) with centres (b, k, d). Gives labels and statuses.

    One table of ``points`` may serve them all. It saves a copy if each column is contiguous.
    A table and its centres are first ``coarsened`` by its number in ``offsets``. Each problem's sum
    of squares within the clusters is written to ``within``. If another thread sets ``stop``, it
    returns soon, and the result means nothing.
    """
    (count, k, d), n = centres.shape, points.shape[1]
    labels, status = np.zeros((count, n), np.uint32), np.empty(count, np.int64)
    if not 1 < k < n:
        return labels, np.full(count, BAD_CLUSTER_COUNT)
    room, slots = n + WIDTH, k + -k % WIDTH
    _solve_each(
        np.ascontiguousarray(points.mT),
        np.ascontiguousarray(centres),
        np.zeros(len(points)) if offsets is None else offsets,
        iter_max,
        labels,
        status,
        np.empty(0) if within is None else within,
        np.empty((d, room)),
        np.zeros((2, room), np.uint32),
        aligned(d + 3, slots),
        np.empty((2, slots), np.int64),
        np.zeros(1, bool) if stop is None else stop,
    )
    return labels, status


@inlined
def coarsened(values: Any, offset: Any) -> Any:
    """The values without the last bits, which are lost when a large ``offset`` is added."""
    return values + offset - offset


@kernel
def _solve_each(
    stack: Floats,
    centres: Floats,
    offsets: Floats,
    iter_max: int,
    labels: Labels,
    status: NDArray[Any],
    within: Floats,
    columns: Floats,
    choices: Labels,
    tables: Floats,
    live: NDArray[np.int64],
    stop: Flag,
) -> None:
    (count, k, d), n = centres.shape, stack.shape[2]
    rows = _Rows(n, columns, choices[0], choices[1])
    clusters = _Clusters(k, tables[:d], tables[d:], live)
    for problem in range(count):
        offset = offsets[problem % len(stack)]
        for column in range(d):
            if problem < len(stack):
                for row in range(n):
                    columns[column, row] = coarsened(stack[problem, column, row], offset)
                store(columns, (column, n), repeated(0.0))
            for cluster in range(k):
                tables[column, cluster] = coarsened(centres[problem, cluster, column], offset)
        _find_nearest(rows, clusters, stop)
        if stop[0]:
            return
        status[problem] = EMPTY_CLUSTER
        if _find_means(rows, clusters):
            status[problem] = _transfer(rows, clusters, iter_max, stop)
        for row in range(n):
            labels[problem, row] = rows.own[row]
        if len(within):
            _find_means(rows, clusters)  # afresh, so that equal partitions get equal sums
            within[problem] = _sum_of_squares(rows, clusters)


@inlined
def distances_to(columns: Floats, at: int, means: Floats, cluster: int) -> Lanes:
    """The squared distances from the rows that begin ``at`` to one column of ``means``."""
    total = repeated(0.0)
    for column in range(len(columns)):
        apart = load(columns, (column, at)) - means[column, uintp(cluster)]
        total = total + apart * apart
    return total


@inlined
def _distances_to_two(
    columns: Floats, at: int, means: Floats, one: Lanes, two: Lanes
) -> tuple[Lanes, Lanes]:
    """The same, to two clusters that differ from row to row."""
    to_one = to_two = repeated(0.0)
    for column in range(len(columns)):
        values = load(columns, (column, at))
        first, second = values - pick(means, column, one), values - pick(means, column, two)
        to_one, to_two = to_one + first * first, to_two + second * second
    return to_one, to_two


@helper
def _find_nearest(rows: _Rows, clusters: _Clusters, stop: Flag) -> None:
    """Give each row its nearest cluster and the next nearest."""
    for at in range(0, rows.n, WIDTH):
        if stop[0]:
            return
        first = second = repeated(0)
        least = next_least = repeated(np.inf)
        for cluster in range(clusters.k):
            distance = distances_to(rows.columns, at, clusters.means, cluster)
            nearest, near = distance < least, distance < next_least
            second = where(nearest, first, where(near, cluster, second))
            next_least = where(nearest, least, where(near, distance, next_least))
            first, least = where(nearest, cluster, first), where(nearest, distance, least)
        store(rows.own, at, first)
        store(rows.runner_up, at, second)


@helper
def _find_means(rows: _Rows, clusters: _Clusters) -> bool:
    """Give each cluster the size and the mean of its rows. Gives whether none is empty."""
    filled = True
    for slot in range(0, clusters.k, WIDTH):
        sizes = means_in_lanes(rows.columns, rows.own, rows.n, slot, clusters.means)
        _resize(clusters, slot, sizes)
        filled &= first_true(sizes == 0.0) >= min(WIDTH, clusters.k - slot)
    return filled


@inlined
def means_in_lanes(columns: Floats, labels: Labels, n: int, slot: int, means: Floats) -> Lanes:
    """Write the means of the clusters from ``slot`` on, summed in order, and give their sizes.

    An empty cluster has a mean of zero.
    """
    last, sizes = len(columns) - 1, repeated(0.0)
    # Three columns at a time hide the wait for each sum. Past the end, the last stands in.
    for a in range(0, last + 1, 3):
        b, c = uintp(min(a + 1, last)), uintp(min(a + 2, last))
        of_a = of_b = of_c = sizes = repeated(0.0)
        for row in range(n):
            own = lane_numbers() + slot == labels[row]
            of_a = where(own, of_a + columns[uintp(a), row], of_a)
            of_b = where(own, of_b + columns[b, row], of_b)
            of_c = where(own, of_c + columns[c, row], of_c)
            sizes = where(own, sizes + 1.0, sizes)
        divisors = where(sizes == 0.0, 1.0, sizes)
        store(means, (a, slot), of_a / divisors)
        store(means, (b, slot), of_b / divisors)
        store(means, (c, slot), of_c / divisors)
    return sizes


@inlined
def _sum_of_squares(rows: _Rows, clusters: _Clusters) -> float:
    totals, total = repeated(0.0), 0.0
    for at in range(0, rows.n, WIDTH):
        own = load(rows.own, at)
        squares = _distances_to_two(rows.columns, at, clusters.means, own, own)[0]
        totals = where(lane_numbers() + at < rows.n, totals + squares, totals)
    for number in range(WIDTH):
        total += lane(totals, number)
    return total


@merged_into_caller
def _transfer(rows: _Rows, clusters: _Clusters, iter_max: int, stop: Flag) -> int:
    """Alternate full and quick passes, and give R's status code."""
    n, k, since_move = rows.n, clusters.k, np.int64(0)
    for cluster in range(k):
        clusters.live[_FULL, cluster] = n
    for _ in range(iter_max):
        for cluster in range(k):
            clusters.live[_QUICK, cluster] = 0
        since_move = _full_pass(rows, clusters, since_move, stop)
        if since_move == n or stop[0]:
            return CONVERGED
        for cluster in range(k):
            clusters.live[_FULL, cluster] -= n
        moves = _quick_passes(rows, clusters, stop)
        if moves < 0:
            return TRANSFER_CAP
        if k == 2:  # the runner-up is the only choice, so nothing is left to try
            return CONVERGED
        if moves:
            since_move = np.int64(0)
    return ITERATION_CAP


@helper
def _full_pass(rows: _Rows, clusters: _Clusters, since_move: Any, stop: Flag) -> Any:
    """Move each row to its cheapest cluster. ``since_move`` counts rows since the last move."""
    (n, columns, labels, runner_up), (k, means, sizes, live) = rows, clusters
    at, last_step = 0, n - 1 - since_move
    while at <= min(last_step, n - 1) and not stop[0]:
        steps, own, tried = lane_numbers() + at, load(labels, at), load(runner_up, at)
        to_own, to_tried = _distances_to_two(columns, at, means, own, tried)
        best, cost = tried, to_tried * pick(sizes, _JOIN, tried)
        own_is_live = steps < pick(live, _FULL, own)
        for other in range(k):
            distance, join = distances_to(columns, at, means, other), sizes[_JOIN, other]
            is_live = own_is_live | (steps < live[_FULL, other])
            better = is_live & (own != other) & (tried != other) & (distance < cost / join)
            best, cost = where(better, other, best), where(better, distance * join, cost)
        free = (steps <= min(last_step, n - 1)) & (pick(sizes, _SIZE, own) != 1.0)
        first = first_true(free & (cost < to_own * pick(sizes, _LEAVE, own)))
        store(runner_up, at, where(free & (lane_numbers() <= first), best, tried))
        if first == WIDTH:
            at += WIDTH
            continue
        step = at + first
        left, joined = uintp(lane(own, first)), uintp(lane(best, first))
        _move(rows, uintp(step), left, joined, clusters)
        live[_FULL, left] = live[_FULL, joined] = last_step = n + step
        live[_QUICK, left] = live[_QUICK, joined] = step
        at = step + 1
    return n if last_step < n else 2 * n - 1 - last_step


@helper
def _quick_passes(rows: _Rows, clusters: _Clusters, stop: Flag) -> int:
    """Swap rows with their runners-up until none gains. Gives the moves made, or -1 at the cap."""
    (n, columns, labels, runner_up), (_, means, sizes, live) = rows, clusters
    moves, last_step, cap = 0, n - 1, _MOST_QUICK_PASSES * n - 2
    for sweep in range(_MOST_QUICK_PASSES):
        at, last_row = 0, min(n - 1, min(last_step, cap) - sweep * n)
        while at <= last_row:
            own, other = load(labels, at), load(runner_up, at)
            to_own, to_other = _distances_to_two(columns, at, means, own, other)
            saving = to_own * pick(sizes, _LEAVE, own)
            first = first_true(to_other < saving / pick(sizes, _JOIN, other))
            if first == WIDTH:
                at += WIDTH
                continue
            at += first
            row, step = uintp(at), sweep * n + at
            left, joined = uintp(labels[row]), uintp(runner_up[row])
            is_live = step < max(live[_QUICK, left], live[_QUICK, joined])
            if (at <= last_row) & is_live & (sizes[_SIZE, left] > 1):
                _move(rows, row, left, joined, clusters)
                live[_FULL, left] = live[_FULL, joined] = n
                live[_QUICK, left] = live[_QUICK, joined] = last_step = step + n
                moves, last_row = moves + 1, min(n - 1, cap - sweep * n)
            at += 1
        if last_step < (sweep + 1) * n or stop[0]:
            break
    return moves if last_step <= cap else -1


@inlined
def _move(rows: _Rows, row: Any, left: Any, joined: Any, clusters: _Clusters) -> None:
    """Update the two clusters, each in its lane."""
    rows.own[row], rows.runner_up[row] = joined, left
    for slot in range(0, clusters.k, WIDTH):
        slots, before = lane_numbers() + slot, load(clusters.sizes, (_SIZE, slot))
        change = where(slots == left, -1.0, where(slots == joined, 1.0, repeated(0.0)))
        after = before + change
        for column in range(len(rows.columns)):
            means = load(clusters.means, (column, slot))
            moved = (means * before + change * rows.columns[column, row]) / after
            store(clusters.means, (column, slot), where(change != 0.0, moved, means))
        _resize(clusters, slot, after)


@inlined
def _resize(clusters: _Clusters, slot: int, sizes: Lanes) -> None:
    store(clusters.sizes, (_SIZE, slot), sizes)
    store(clusters.sizes, (_LEAVE, slot), sizes / (sizes - 1.0))
    store(clusters.sizes, (_JOIN, slot), sizes / (sizes + 1.0))
