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
def _apart(x: Floats, row: int, means: Floats, cluster: int) -> float:
    total = 0.0
    for column in range(x.shape[1]):
        total += (x[row, column] - means[cluster, column]) ** 2
    return total


@_compiled
def _move(x: Floats, row: int, home: Labels, spare: Labels, means: Floats, size: Floats) -> None:
    """Move a row to its second choice, which its first then becomes."""
    old, new = home[row], spare[row]
    for column in range(x.shape[1]):
        means[old, column] = (means[old, column] * size[old] - x[row, column]) / (size[old] - 1)
        means[new, column] = (means[new, column] * size[new] + x[row, column]) / (size[new] + 1)
    size[old] -= 1
    size[new] += 1
    home[row], spare[row] = new, old


@_compiled
def hartigan_wong(
    x: Floats, home: Labels, spare: Labels, means: Floats, size: Floats, live: Labels, hot: Labels
) -> None:
    """Algorithm AS 136 in place, with R's caps: ten full passes, fifty quick ones after each.

    A cluster is worth trying up to the step in ``live`` (full passes) or ``hot`` (quick ones).
    """
    n, k, unmoved = len(x), len(means), 0
    for cluster in range(k):
        live[cluster] = n
    for _ in range(10):
        for cluster in range(k):
            hot[cluster] = 0
        for row in range(n):
            unmoved += 1
            old, second = home[row], spare[row]
            if size[old] > 1:
                cost = _apart(x, row, means, second) * (size[second] / (size[second] + 1))
                for other in range(k):
                    if other != old and other != second and row < max(live[old], live[other]):
                        share = size[other] / (size[other] + 1)
                        if _apart(x, row, means, other) < cost / share:
                            spare[row], cost = other, _apart(x, row, means, other) * share
                if cost < _apart(x, row, means, old) * (size[old] / (size[old] - 1)):
                    live[old] = live[spare[row]] = n + row
                    hot[old] = hot[spare[row]] = row
                    _move(x, row, home, spare, means, size)
                    unmoved = 0
            if unmoved == n:
                return
        for cluster in range(k):
            live[cluster] -= n
        step, last_move = 0, -1
        while step <= last_move + n:
            if step + 1 >= 50 * n:
                return
            row = step % n
            old, new = home[row], spare[row]
            if size[old] > 1 and step < max(hot[old], hot[new]):
                saving = _apart(x, row, means, old) * (size[old] / (size[old] - 1))
                if _apart(x, row, means, new) < saving / (size[new] / (size[new] + 1)):
                    live[old] = live[new] = n
                    hot[old] = hot[new] = step + n
                    _move(x, row, home, spare, means, size)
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
