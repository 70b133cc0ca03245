"""A k-d tree of weighted clusters, which finds the one that is cheapest to merge with another.

Merging clusters of weights a and b at a distance r costs r^2 / (1/a + 1/b). A node keeps a box
around its clusters and their least weight, which bound that cost from below. Node 1 is the root,
and node i has the children 2i and 2i + 1. A leaf holds its clusters by column, so that its costs
vectorise. That keeps the search quick in many dimensions, where the boxes rule out little.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uintp
from numpy.typing import NDArray

from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.compiled import helper, inlined

# Costs this close, relative to their size, are equal but for rounding.
TIE = 1e-10
_LEAF = 256
_ROWS_TO_CHOOSE_A_SPLIT = 32


class Boxes(NamedTuple):
    """The tree. A cluster's place is its leaf times the leaves' width, plus its slot there."""

    centres: Floats  # (leaf, column, slot)
    lightness: Floats  # (leaf, slot): one over the weight
    first: NDArray[np.intp]  # (leaf, slot): the cluster's first row, which is its name
    filled: NDArray[np.intp]  # the number of slots in use, at the front of each leaf
    place: NDArray[np.intp]  # by name
    low: Floats  # (node, column)
    high: Floats
    lightest: Floats  # by node, and 0 if it is empty
    # Room for one search.
    point: Floats
    costs: Floats
    waiting: NDArray[np.intp]
    bounds: Floats


def boxes_of(centres: Floats, lightness: Floats, first: NDArray[np.intp]) -> Boxes:
    """Halve the clusters along their widest column, until the parts fit in leaves."""
    n, d = centres.shape
    depth = ((n - 1) // _LEAF).bit_length()
    leaves = 2**depth
    width = -(-n // leaves)
    # Some clusters stand in twice, so that all halves are equal.
    source = np.arange(leaves * width) * n // (leaves * width)
    is_copy = np.diff(source, prepend=-1) == 0
    order = np.arange(leaves * width)[None]
    for _ in range(depth):
        size, rows = order.shape[1], source[order]
        sample = centres[rows[:, :: max(1, size // _ROWS_TO_CHOOSE_A_SPLIT)]]
        values = centres[rows, sample.var(axis=1).argmax(axis=1)[:, None]]
        halves = np.argpartition(values, size // 2, axis=1)
        order = np.take_along_axis(order, halves, 1).reshape(-1, size // 2)
    order = np.take_along_axis(order, np.argsort(is_copy[order], axis=1), 1)
    rows, in_use = source[order], ~is_copy[order]
    place = np.empty(first.max() + 1, np.intp)
    place[first[rows[in_use]]] = np.flatnonzero(in_use)
    return Boxes(
        np.ascontiguousarray(centres[rows].mT),
        lightness[rows],
        first[rows],
        in_use.sum(axis=1),
        place,
        np.empty((2 * leaves, d)),
        np.empty((2 * leaves, d)),
        np.empty(2 * leaves),
        np.empty(d),
        np.empty(width),
        np.empty(2 * depth + 2, np.intp),
        np.empty(2 * depth + 2),
    )


def clusters_in(boxes: Boxes) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """The clusters that are left, as ``boxes_of`` takes them."""
    in_use = np.arange(len(boxes.costs)) < boxes.filled[:, None]
    return boxes.centres.mT[in_use], boxes.lightness[in_use], boxes.first[in_use]


@helper
def cheapest_partner(boxes: Boxes, name: Any) -> tuple[Any, float, bool]:
    """The partner, its cost, and whether it won a tie, as the one with the first row."""
    centres, lightness, first, filled, place, _, _, _, point, costs, waiting, bounds = boxes
    leaves, (home, slot) = len(filled), divmod(place[name], len(costs))
    own = lightness[home, slot]
    for column in range(len(point)):
        point[column] = centres[home, column, slot]
    partner, least, is_tied = name, np.inf, False
    # Start in its own leaf, and whenever nothing is waiting, go on to the next larger box.
    searched = waiting[0] = leaves + home
    bounds[0], count = 0.0, 1
    while count or searched > 1:
        if count:
            count -= 1
            node, bound = waiting[count], bounds[count]
        else:
            node, searched = searched ^ 1, searched // 2
            bound = _least_cost(boxes, uintp(node), own)
        if not bound <= least * (1 + TIE):
            continue
        if node < leaves:
            left = _least_cost(boxes, uintp(2 * node), own)
            right = _least_cost(boxes, uintp(2 * node + 1), own)
            near = 2 * node + (right < left)
            waiting[count], bounds[count] = near ^ 1, left if right < left else right
            waiting[count + 1], bounds[count + 1] = near, right if right < left else left
            count += 2
            continue
        leaf = uintp(node - leaves)
        if _any_within(boxes, leaf, own, least * (1 + TIE)):
            for at in range(filled[leaf]):
                if costs[at] <= least * (1 + TIE) * (own + lightness[leaf, at]):
                    cost, other = costs[at] / (own + lightness[leaf, at]), first[leaf, at]
                    if other != name:
                        is_tied = cost * (1 + TIE) >= least
                        if not is_tied or other < partner:
                            partner, least = other, cost
    return partner, least, is_tied


@inlined
def _least_cost(boxes: Boxes, node: Any, own: float) -> float:
    total = 0.0
    for column in range(len(boxes.point)):
        value = boxes.point[column]
        total += (value - min(max(value, boxes.low[node, column]), boxes.high[node, column])) ** 2
    return total / (own + boxes.lightest[node]) if boxes.lightest[node] else np.nan


@inlined
def _any_within(boxes: Boxes, leaf: Any, own: float, limit: float) -> bool:
    """Put a leaf's squared distances in ``costs``, and say if any cost is within the limit."""
    centres, point, costs, d = boxes.centres, boxes.point, boxes.costs, len(boxes.point)
    for at in range(len(costs)):
        costs[at] = 0.0
    for column in range(0, d - 3, 4):
        a, b, c, e = uintp(column), uintp(column + 1), uintp(column + 2), uintp(column + 3)
        x, y, z, t = point[a], point[b], point[c], point[e]
        for at in range(len(costs)):
            costs[at] += ((centres[leaf, a, at] - x) ** 2 + (centres[leaf, b, at] - y) ** 2) + (
                (centres[leaf, c, at] - z) ** 2 + (centres[leaf, e, at] - t) ** 2
            )
    for column in range(d - d % 4, d):
        x = point[column]
        for at in range(len(costs)):
            costs[at] += (centres[leaf, uintp(column), at] - x) ** 2
    found = 0
    for at in range(boxes.filled[leaf]):
        found += costs[at] <= limit * (own + boxes.lightness[leaf, at])
    return found > 0


@helper
def merge(boxes: Boxes, one: Any, other: Any) -> None:
    """The union takes the place of the heavier cluster, which is the nearer to it."""
    centres, lightness, first, filled, place = boxes[:5]
    width = len(boxes.costs)
    (leaf, slot), (gone, hole) = divmod(place[one], width), divmod(place[other], width)
    if lightness[gone, hole] < lightness[leaf, slot]:
        leaf, slot, gone, hole = gone, hole, leaf, slot
    share = lightness[leaf, slot] / (lightness[leaf, slot] + lightness[gone, hole])
    lightness[leaf, slot] = share * lightness[gone, hole]
    first[leaf, slot] = min(one, other)
    place[min(one, other)] = leaf * width + slot
    last = filled[gone] = filled[gone] - 1
    for column in range(centres.shape[1]):
        step = centres[gone, column, hole] - centres[leaf, column, slot]
        centres[leaf, column, slot] += share * step
        centres[gone, column, hole] = centres[gone, column, last]
    if hole != last:
        lightness[gone, hole], first[gone, hole] = lightness[gone, last], first[gone, last]
        place[first[gone, hole]] = gone * width + hole
    fit_boxes(boxes, leaf)
    if gone != leaf:
        fit_boxes(boxes, gone)


@helper
def fit_boxes(boxes: Boxes, leaf: Any) -> None:
    """Fit the box of a leaf to its clusters, and then the boxes above it."""
    low, high, lightest = boxes.low, boxes.high, boxes.lightest
    node, lightness = uintp(len(boxes.filled) + leaf), 0.0
    for at in range(boxes.filled[leaf]):
        lightness = max(lightness, boxes.lightness[leaf, at])
    lightest[node] = lightness
    for column in range(len(boxes.point)):
        least, most = np.inf, -np.inf
        for at in range(boxes.filled[leaf]):
            value = boxes.centres[uintp(leaf), column, at]
            least, most = min(least, value), max(most, value)
        low[node, column], high[node, column] = least, most
    while node > 1:
        twin, parent = node ^ uintp(1), node >> uintp(1)
        lightest[parent] = max(lightest[node], lightest[twin])
        for column in range(len(boxes.point)):
            low[parent, column] = min(low[node, column], low[twin, column])
            high[parent, column] = max(high[node, column], high[twin, column])
        node = parent
