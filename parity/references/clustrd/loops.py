"""The loops that need compiling. Importing this module imports numba."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

from parity.references.clustrd.arrays import Floats, Labels


def _compiled(function: Callable[..., Any]) -> Any:
    try:
        return njit(function, cache=True)
    except RuntimeError:  # there is nowhere to write a cache
        return njit(function)


@_compiled
def _squared_distance(x: Floats, row: int, means: Floats, cluster: int) -> float:
    total = 0.0
    for column in range(x.shape[1]):
        total += (x[row, column] - means[cluster, column]) ** 2
    return total


@_compiled
def _move(
    x: Floats, row: int, labels: Labels, runner_up: Labels, means: Floats, size: Floats
) -> None:
    """Move a row to its second choice, which its first then becomes."""
    old, new = labels[row], runner_up[row]
    for column in range(x.shape[1]):
        means[old, column] = (means[old, column] * size[old] - x[row, column]) / (size[old] - 1)
        means[new, column] = (means[new, column] * size[new] + x[row, column]) / (size[new] + 1)
    size[old] -= 1
    size[new] += 1
    labels[row], runner_up[row] = new, old


@_compiled
def hartigan_wong(
    x: Floats,
    labels: Labels,
    runner_up: Labels,
    means: Floats,
    size: Floats,
    full_until: Labels,
    quick_until: Labels,
) -> None:
    """Algorithm AS 136 in place, with R's caps: ten full passes, fifty quick ones after each.

    ``runner_up`` has each row's second choice. A cluster that has changed is worth trying up to the
    step in ``full_until`` in a full pass, and up to that in ``quick_until`` in a quick one.
    """
    n, k, unmoved = len(x), len(means), 0
    for cluster in range(k):
        full_until[cluster] = n
    for _ in range(10):
        for cluster in range(k):
            quick_until[cluster] = 0
        for row in range(n):
            unmoved += 1
            old, second = labels[row], runner_up[row]
            if size[old] > 1:
                cost = _squared_distance(x, row, means, second) * (
                    size[second] / (size[second] + 1)
                )
                for other in range(k):
                    if (
                        other != old
                        and other != second
                        and row < max(full_until[old], full_until[other])
                    ):
                        share = size[other] / (size[other] + 1)
                        if _squared_distance(x, row, means, other) < cost / share:
                            runner_up[row], cost = (
                                other,
                                _squared_distance(x, row, means, other) * share,
                            )
                if cost < _squared_distance(x, row, means, old) * (size[old] / (size[old] - 1)):
                    full_until[old] = full_until[runner_up[row]] = n + row
                    quick_until[old] = quick_until[runner_up[row]] = row
                    _move(x, row, labels, runner_up, means, size)
                    unmoved = 0
            if unmoved == n:
                return
        for cluster in range(k):
            full_until[cluster] -= n
        step, last_move = 0, -1
        while step <= last_move + n:
            if step + 1 >= 50 * n:
                return
            row = step % n
            old, new = labels[row], runner_up[row]
            if size[old] > 1 and step < max(quick_until[old], quick_until[new]):
                saving = _squared_distance(x, row, means, old) * (size[old] / (size[old] - 1))
                if _squared_distance(x, row, means, new) < saving / (size[new] / (size[new] + 1)):
                    full_until[old] = full_until[new] = n
                    quick_until[old] = quick_until[new] = step + n
                    _move(x, row, labels, runner_up, means, size)
                    unmoved, last_move = 0, step
            step += 1
        if k == 2:
            return


@_compiled
def jacobi(matrix: Floats, vectors: Floats) -> None:
    """Rotate a symmetric matrix to a diagonal one, and the columns of ``vectors`` with it."""
    m = len(matrix)
    for _ in range(60):
        done = True
        for p in range(m):
            for q in range(p + 1, m):
                off, first, second = matrix[p, q], matrix[p, p], matrix[q, q]
                if abs(off) <= 1e-17 * np.sqrt(abs(first)) * np.sqrt(abs(second)):
                    continue
                done, half = False, (second - first) / 2
                tangent = off / (half + np.copysign(np.hypot(half, off), half))
                cosine = 1 / np.hypot(1.0, tangent)
                sine = tangent * cosine
                for at in range(m):
                    a, b = matrix[at, p], matrix[at, q]
                    matrix[at, p], matrix[at, q] = cosine * a - sine * b, sine * a + cosine * b
                    a, b = vectors[at, p], vectors[at, q]
                    vectors[at, p], vectors[at, q] = cosine * a - sine * b, sine * a + cosine * b
                for at in range(m):
                    matrix[p, at], matrix[q, at] = matrix[at, p], matrix[at, q]
                matrix[p, p], matrix[q, q] = first - tangent * off, second + tangent * off
                matrix[p, q] = matrix[q, p] = 0.0
        if done:
            return
