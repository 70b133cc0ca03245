"""Hartigan and Wong's k-means for rows with weights, which consolidates the cut of a tree.

A row of weight w saves W / (W - w) times its squared distance by leaving a cluster of weight W,
and costs W / (W + w) times it by joining one. The passes are those of ``rbase/hartigan_wong.py``.
The scores of an analysis are exact only to rounding, so a cost here is less only beyond a tie.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustrd_py.parallel import interruptible, stop_flag
from clustrd_py.rbase.arrays import Flag, Floats
from clustrd_py.rbase.compiled import helper, inlined, kernel
from clustrd_py.tandem.trees.neighbours import TIE

Clusters = NDArray[np.intp]  # from 0


class _Transfers(NamedTuple):
    points: Floats
    weights: Floats
    own: Clusters
    runner_up: Clusters
    means: Floats  # (column, cluster)
    mass: Floats
    size: NDArray[np.intp]
    # The step before which a cluster counts as changed, in a full and in a quick pass.
    live: NDArray[np.intp]
    live_quick: NDArray[np.intp]
    distances: Floats  # of one row


def means_of(points: Floats, weights: Floats, clusters: Clusters) -> Floats:
    """The weighted mean of each cluster."""
    sums = [np.bincount(clusters, weights * column) for column in points.T]
    return np.column_stack(sums) / np.bincount(clusters, weights)[:, None]


def within_inertia(points: Floats, weights: Floats, clusters: Clusters) -> Floats:
    """Each cluster's part of the mean squared distance from a row to its cluster's mean."""
    squares = ((points - means_of(points, weights, clusters)[clusters]) ** 2).sum(axis=1)
    return np.bincount(clusters, weights * squares) / weights.sum()


def weighted_kmeans(
    points: Floats,
    weights: Floats,
    centres: Floats,
    iter_max: int,
    most_quick_passes: int = 10**6,
    otherwise: Clusters | None = None,
) -> Clusters:
    """Start from the nearest ``centres``, or from ``otherwise`` if one is nearest to no row."""
    state, k = _state(points, weights, centres), len(centres)

    def run() -> Clusters:
        _find_nearest(state, stop_flag())
        if otherwise is not None and not np.bincount(state.own, minlength=k).all():
            state.runner_up[:] = np.where(state.own == otherwise, state.runner_up, state.own)
            state.own[:] = otherwise
        if not stop_flag()[0]:
            state.size[:] = np.bincount(state.own)
            state.mass[:] = np.bincount(state.own, state.weights)
            state.means[:] = means_of(points, weights, state.own).T
            _transfer(state, min(iter_max, 2**31), most_quick_passes, stop_flag())
        return state.own

    return interruptible(run, points.size * k * min(iter_max, 10))


def nearest(points: Floats, centres: Floats) -> Clusters:
    """Each row's nearest centre, and the first of those that tie."""
    state = _state(points, np.ones(len(points)), centres)
    interruptible(lambda: _find_nearest(state, stop_flag()), points.size * len(centres))
    return state.own


def _state(points: Floats, weights: Floats, centres: Floats) -> _Transfers:
    n, k = len(points), len(centres)
    (own, runner_up), (size, live, live_quick) = (
        np.empty((2, n), np.intp),
        np.empty((3, k), np.intp),
    )
    return _Transfers(
        np.array(points, order="C"), weights / weights.max(initial=0), own, runner_up,
        np.array(centres.T, order="C"), np.empty(k), size, live, live_quick, np.empty(k),
    )  # fmt: skip


@kernel
def _find_nearest(state: _Transfers, stop: Flag) -> None:
    for row in range(len(state.own)):
        _measure(state, row)
        first = second = 0
        least = next_least = np.inf
        for cluster in range(len(state.mass)):
            distance = state.distances[cluster]
            if distance * (1 + TIE) < least:
                first, least, second, next_least = cluster, distance, first, least
            elif distance * (1 + TIE) < next_least:
                second, next_least = cluster, distance
        state.own[row], state.runner_up[row] = first, second
        if stop[0]:
            return


@kernel
def _transfer(state: _Transfers, iter_max: int, most_quick_passes: int, stop: Flag) -> None:
    own, runner_up, live, live_quick = state.own, state.runner_up, state.live, state.live_quick
    n, k, unmoved = len(own), len(live), 0
    for cluster in range(k):
        live[cluster] = 2 * n
    for _ in range(iter_max):
        for cluster in range(k):
            live[cluster], live_quick[cluster] = live[cluster] - n, 0
        for row in range(n):
            unmoved += 1
            _choose_runner_up(state, row)
            if _moves(state, row):
                live[own[row]] = live[runner_up[row]] = n + row
                live_quick[own[row]] = live_quick[runner_up[row]] = row
                unmoved = 0
            if unmoved == n or stop[0]:
                return
        step, last_step = 0, n - 1
        while step <= last_step:
            if step + 1 >= most_quick_passes * n or stop[0]:
                return
            row = step % n
            if step < max(live_quick[own[row]], live_quick[runner_up[row]]) and _moves(state, row):
                live[own[row]] = live[runner_up[row]] = 2 * n
                live_quick[own[row]] = live_quick[runner_up[row]] = last_step = step + n
                unmoved = 0
            step += 1
        if k == 2:  # the runner-up is the only choice, so nothing is left to try
            return


@inlined
def _measure(state: _Transfers, row: Any) -> None:
    distances = state.distances
    for cluster in range(len(distances)):
        distances[cluster] = 0.0
    for column in range(len(state.means)):
        value = state.points[row, column]
        for cluster in range(len(distances)):
            distances[cluster] += (value - state.means[column, cluster]) ** 2


@inlined
def _choose_runner_up(state: _Transfers, row: Any) -> None:
    own, tried, weight, mass = state.own[row], state.runner_up[row], state.weights[row], state.mass
    if state.size[own] == 1:
        return
    _measure(state, row)
    least = state.distances[tried] * mass[tried] / (mass[tried] + weight)
    for other in range(len(mass)):
        cost = state.distances[other] * mass[other] / (mass[other] + weight)
        if (
            cost * (1 + TIE) < least
            and other != own
            and row < max(state.live[own], state.live[other])
        ):
            state.runner_up[row], least = other, cost


@helper
def _moves(state: _Transfers, row: Any) -> bool:
    """Swap a row's cluster and its runner-up, if that lowers the inertia."""
    points, weights, own, runner_up, means, mass, size = state[:7]
    old, new, weight = own[row], runner_up[row], weights[row]
    left, joined = mass[old] - weight, mass[new] + weight
    saving = cost = 0.0
    for column in range(len(means)):
        saving += (points[row, column] - means[column, old]) ** 2
        cost += (points[row, column] - means[column, new]) ** 2
    if (
        size[old] == 1
        or not left > 0
        or cost * mass[new] / joined * (1 + TIE) >= saving * mass[old] / left
    ):
        return False
    for column in range(len(means)):
        means[column, old] -= (points[row, column] - means[column, old]) * weight / left
        means[column, new] += (points[row, column] - means[column, new]) * weight / joined
    mass[old], mass[new], size[old], size[new] = left, joined, size[old] - 1, size[new] + 1
    own[row], runner_up[row] = new, old
    return True
