"""One k-means step: Hartigan and Wong's method, or Lloyd's where a centre attracts no row."""

import numpy as np

from parity.references.clustrd.arrays import Floats, Labels
from parity.references.clustrd.solution import Event
from parity.references.expected import Rounding


def kmeans(
    scores: Floats, centres: Floats, rounding: Rounding, events: set[str], *, lloyd: bool = False
) -> Labels:
    """The partition that k-means reaches from ``centres``. Refills are recorded in ``events``."""
    from parity.references.clustrd.loops import hartigan_wong

    x, centres = _with_ties_settled(scores, centres, rounding)
    k = len(centres)
    choices = np.argsort(_squared_distances(x, centres), axis=1, kind="stable")
    labels, runner_up = choices[:, 0].copy(), choices[:, 1].copy()
    sizes = np.bincount(labels, minlength=k).astype(float)
    if lloyd or k == len(x) or not sizes.all():
        return _lloyd(x, centres, events)
    means = _sums(x, labels, k) / sizes[:, None]
    hartigan_wong(x, labels, runner_up, means, sizes, np.zeros(k, np.intp), np.zeros(k, np.intp))
    return labels


def _with_ties_settled(
    scores: Floats, centres: Floats, rounding: Rounding
) -> tuple[Floats, Floats]:
    """Ties between distances fall by rounding in R, and by a grid of 40 bits in the port.

    The grid is part of that rule: its unit comes from the range of some 32 evenly spaced rows.
    """
    if rounding.random is not None:
        size = np.abs(scores).max(axis=0)
        scores, centres = rounding.nudged(scores, size), rounding.nudged(centres, size)
    elif spread := np.ptp(scores[:: 1 + len(scores) // 32], axis=0).max():
        step = 2.0 ** (np.floor(np.log2(0.77 * spread)) - 39)
        scores, centres = np.round(scores / step) * step, np.round(centres / step) * step
    return np.ascontiguousarray(scores), centres


def _squared_distances(x: Floats, centres: Floats) -> Floats:
    total = np.zeros((len(x), len(centres)))
    for values, at in zip(x.T, centres.T, strict=True):
        total += np.square(values[:, None] - at)
    return total


def _sums(x: Floats, labels: Labels, k: int) -> Floats:
    """Each cluster's sums, added row after row so that no BLAS decides a tie."""
    return np.column_stack([np.bincount(labels, column, k) for column in x.T])


def _lloyd(x: Floats, centres: Floats, events: set[str]) -> Labels:
    """Iterate up to the first round whose loss does not fall. As in R, the loss starts at 1e7."""
    k, before = len(centres), 1e7
    for _ in range(1001):
        labels = np.sqrt(_squared_distances(x, centres)).argmin(axis=1)
        centres, squares = _means_and_squares(x, labels, k)
        if len(set(labels.tolist())) < k:
            _refill(labels, k, np.sqrt(squares).tolist(), events)
            centres, squares = _means_and_squares(x, labels, k)
        if squares.sum() >= before:
            break
        before = squares.sum()
    return labels


def _means_and_squares(x: Floats, labels: Labels, k: int) -> tuple[Floats, Floats]:
    # Which row of a pair is the closer to its mean turns on this way of taking 1 / size.
    shares = np.square(1 / np.sqrt(np.bincount(labels)[labels]))
    means = _sums(x * shares[:, None], labels, k)
    return means, _squared_distances(x, means)[np.arange(len(x)), labels]


def _refill(labels: Labels, k: int, distances: list[float], events: set[str]) -> None:
    """Give each empty cluster a row, by R's rule.

    R takes the position of the least distance left for a row number, although the list shrinks.
    """
    events.add(Event.EMPTY_CLUSTER)
    for empty in sorted(set(range(k)) - set(labels.tolist())):
        can_leave = np.bincount(labels)[labels] > 1
        while distances:
            row = distances.index(min(distances))
            del distances[row]
            if can_leave[row]:
                break
            events.add(Event.ROW_PASSED_OVER)
        else:
            events.add("C8")  # R's list of rows has run out
            row = int(can_leave.argmax())
        labels[row] = empty
