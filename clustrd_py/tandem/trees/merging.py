"""Ward's merges, exactly, in memory that grows with the rows.

Two clusters that are each other's cheapest partner merge sooner or later, whatever else merges
first (Bruynooghe, 1977). So it is enough to follow a chain of cheapest partners to such a pair,
and to sort the merges at the end. A cluster is named by its first row. Of tied merges, the one
with the least name comes first, and then the one whose other name is the less.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustrd_py.parallel import run_tasks, stop_if_abandoned
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.compiled import kernel
from clustrd_py.tandem.trees.neighbours import (
    TIE,
    Boxes,
    boxes_of,
    cheapest_partner,
    clusters_in,
    fit_boxes,
    merge,
)

_SEARCHES_AT_ONCE = 128  # between looks for Ctrl-C
_MERGES_IN_A_STEP = 1000  # of the progress bar
_SHARE_LEFT_AT_REBUILD = 0.7
_MERGES_FOR_EACH_LINK = 32  # that pay for the searches which a dropped chain wastes


class Merges(NamedTuple):
    """The names of the clusters of each merge, the less first, and the inertia that it costs."""

    pairs: NDArray[np.intp]
    heights: Floats
    tied: NDArray[np.bool_]  # by name: whether that cluster ever had two cheapest partners

    def cut(self, k: int) -> NDArray[np.intp]:
        """Each row's cluster among ``k``, numbered from 0 in the order of their first rows."""
        n = len(self.pairs) + 1
        name = np.arange(n)
        name[self.pairs[: n - k, 1]] = self.pairs[: n - k, 0]
        while not np.array_equal(name, further := name[name]):
            name = further
        return np.unique(name, return_inverse=True)[1]


class _Chain(NamedTuple):
    """Clusters of which each is the cheapest partner of the one before."""

    names: NDArray[np.intp]
    holds: NDArray[np.bool_]  # by name
    counts: NDArray[np.intp]  # its length, all merges, and the leaf and the merge of its start


def ward_merges(points: Floats, weights: Floats) -> Merges:
    """The merges of rows with positive weights, from the cheapest to the dearest."""
    n = len(points)
    first, copy_of = equal_rows(points)
    # A column far from 0 would leave its means few digits. A power of 2 changes none.
    centres = points[first] - np.clip(0, points.min(axis=0), points.max(axis=0))
    unit = 2.0 ** np.frexp(np.abs(centres).max())[1]
    shares = np.bincount(copy_of, weights / weights.max())
    found = _merge_distinct(centres / unit, shares.sum() / shares)
    copies = np.flatnonzero(first[copy_of] != np.arange(n))
    pairs = np.vstack([np.column_stack([first[copy_of[copies]], copies]), first[found.pairs]])
    heights = np.concatenate([np.zeros(len(copies)), found.heights])
    order = np.argsort(heights)
    pairs, heights = pairs[order], heights[order]
    level = np.cumsum(np.diff(heights, prepend=0) > TIE * heights)
    pairs = pairs[np.lexsort((pairs[:, 1], pairs[:, 0], level))]
    return Merges(pairs, heights * unit**2, found.tied[copy_of])


def equal_rows(points: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The positions of the rows that repeat no earlier one, and which of those each row is."""
    rows = np.ascontiguousarray(points + 0.0)  # which turns -0 into 0
    as_bytes = rows.view(np.dtype((np.void, rows[0].nbytes))).ravel()
    _, first, copy_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    return np.unique(first[copy_of], return_inverse=True)


def _merge_distinct(centres: Floats, lightness: Floats) -> Merges:
    n = len(centres)
    merges = Merges(np.empty((n - 1, 2), np.intp), np.empty(n - 1), np.zeros(n, bool))
    chain = _Chain(np.empty(n, np.intp), np.zeros(n, bool), np.zeros(4, np.intp))
    boxes, built_for, is_new = boxes_of(centres, lightness, np.arange(n)), n, True

    def merge_up_to(count: int) -> None:
        nonlocal boxes, built_for, is_new
        while chain.counts[1] < count:
            stop_if_abandoned()
            left = n - chain.counts[1]
            if left < _SHARE_LEFT_AT_REBUILD * built_for and len(boxes.filled) > 4:
                boxes, built_for, is_new = boxes_of(*clusters_in(boxes)), left, True
            _follow_chain(boxes, is_new, chain, merges)
            is_new = False

    steps = range(n - 1, 0, -_MERGES_IN_A_STEP)[::-1]
    for _ in run_tasks(merge_up_to, steps, count=len(steps), workers=1, label="thousand merges"):
        pass
    return merges


@kernel
def _follow_chain(boxes: Boxes, is_new: bool, chain: _Chain, merges: Merges) -> None:
    if is_new:
        for leaf in range(len(boxes.filled)):
            fit_boxes(boxes, leaf)
    names, holds, counts = chain
    length, done = counts[0], counts[1]
    for _ in range(_SEARCHES_AT_ONCE):
        if done == len(merges.heights):
            break
        # Chains start in each leaf in turn, and not for long, so that clusters grow evenly. A lone
        # large one would have to search the whole rim of small ones for each partner.
        if length == 0 or done - counts[3] > _MERGES_FOR_EACH_LINK * length:
            for at in range(length):
                holds[names[at]] = False
            counts[3] = done
            leaf = (counts[2] + 1) % len(boxes.filled)
            while not boxes.filled[leaf]:
                leaf = (leaf + 1) % len(boxes.filled)
            counts[2], names[0] = leaf, boxes.first[leaf, done % boxes.filled[leaf]]
            holds[names[0]], length = True, 1
        tip = names[length - 1]
        partner, cost, is_tied = cheapest_partner(boxes, tip)
        merges.tied[tip] |= is_tied
        if not holds[partner]:
            names[length], holds[partner] = partner, True
            length += 1
            continue
        # The partner is the one before the tip, unless costs at the edge of a tie made a loop.
        while holds[partner]:
            length -= 1
            holds[names[length]] = False
        merges.pairs[done, 0], merges.pairs[done, 1] = min(tip, partner), max(tip, partner)
        merges.heights[done] = cost
        merge(boxes, tip, partner)
        done += 1
    counts[0], counts[1] = length, done
