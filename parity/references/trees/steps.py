"""Ward's tree and k-means.

Ties go by the port's stated rule. In a rerun they go by the nudged numbers, as they do in R.
"""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from parity.references.expected import NoReference, Rounding
from parity.references.random import Twister

_MOST_ROWS = 10_000


def first_least(values: Any, rounding: Rounding) -> int:
    tie = 1e-10 if rounding.random is None else 0
    return int(np.argmax(values <= np.nanmin(values) * (1 + tie)))


def settled(scores: Any, rounding: Rounding) -> Any:
    """Scores that differ only by rounding become equal, or in a rerun get other rounding."""
    scores, size = np.array(scores), np.median(np.abs(scores).max(axis=1))
    for column in scores.T:
        order = np.argsort(column)
        for before, row in itertools.pairwise(order):
            if column[row] - column[before] <= 1e-12 * (size + abs(column[row])):
                column[row] = column[before]
    return rounding.nudged(scores, size)


def means(x: Any, w: Any, labels: Any) -> Any:
    return np.array([np.average(x[labels == c], 0, w[labels == c]) for c in np.unique(labels)])


def inertia(x: Any, w: Any, labels: Any) -> float:
    """Within the clusters."""
    return float(np.average(((x - means(x, w, labels)[labels]) ** 2).sum(axis=1), weights=w))


class _Forest:
    """Clusters under the positions of their first rows, each with its cheapest later partner."""

    def __init__(self, x: Any, w: Any) -> None:
        if len(x) > _MOST_ROWS:
            raise NoReference(f"The plain tree would take too long above {_MOST_ROWS:,} rows.")
        self.x, self.w, self.left = np.array(x), w / w.sum(), np.ones(len(x), bool)
        self.least, self.partner = np.full(len(x), np.inf), np.zeros(len(x), int)
        self._search(range(len(x) - 1))

    def costs(self, a: int) -> Any:
        """Of merging with each later cluster."""
        x, w, later = self.x, self.w, slice(a + 1, None)
        squares = np.einsum("ij,ij->i", x[later] - x[a], x[later] - x[a])
        return np.where(self.left[later], squares * w[a] * w[later] / (w[a] + w[later]), np.inf)

    def merge(self, a: int, b: int) -> None:
        self.x[a] += (self.x[b] - self.x[a]) * self.w[b] / (self.w[a] + self.w[b])
        self.w[a] += self.w[b]
        self.left[b], self.least[b] = False, np.inf
        self._search({a, *np.flatnonzero(self.left & np.isin(self.partner, (a, b)))})

    def _search(self, clusters: Any) -> None:
        for a in clusters:
            if len(costs := self.costs(a)):
                self.least[a], self.partner[a] = costs.min(), a + 1 + costs.argmin()


@dataclass
class PlainTree:
    """R's ``hclust`` of the points ``x`` with the weights ``w``."""

    x: Any
    w: Any
    pairs: list[tuple[int, int]]
    height: Any

    @classmethod
    def of(cls, x: Any, w: Any, rounding: Rounding) -> "PlainTree":
        forest, pairs, height = _Forest(x, w), [], []
        for _ in range(len(x) - 1):
            a = first_least(forest.least, rounding)
            pairs.append((a, a + 1 + first_least(forest.costs(a), rounding)))
            height.append(forest.least[a])
            forest.merge(*pairs[-1])
        return cls(x, w, pairs, np.array(height))

    def allows(self, pairs: Any, height: Any) -> bool:
        """Whether these merges too are each the cheapest that is left, at these heights."""
        forest, noise = _Forest(self.x, self.w), 1e-14 * self.height.sum()
        for (a, b), claimed in zip(pairs, height, strict=True):
            if np.ptp([forest.costs(a)[b - a - 1], forest.least.min(), claimed]) > (
                1e-8 * abs(claimed) + noise
            ):
                return False
            forest.merge(a, b)
        return True

    def cut(self, k: int) -> Any:
        names = np.arange(len(self.x))
        for a, b in self.pairs[: len(names) - k]:
            names[names == b] = a
        return np.unique(names, return_inverse=True)[1]

    def merge_and_order(self) -> tuple[Any, Any]:
        """In R's form. A row comes before a cluster, and an earlier one before a later one."""
        node: dict[int, int] = {}
        rows: dict[int, list[int]] = {}
        merge = []
        for step, pair in enumerate(self.pairs, 1):
            parts = sorted((node.get(x, -1 - x) for x in pair), key=lambda x: (x > 0, abs(x)))
            rows[step] = [row for x in parts for row in (rows.pop(x) if x > 0 else [-x])]
            node[pair[0]] = step
            merge.append(parts)
        return np.array(merge), np.array(rows[len(merge)])

    @property
    def is_only_order(self) -> bool:
        """Whether no two merges are at one height, or at none."""
        return bool(
            (np.diff(self.height, prepend=0) > 1e-9 * self.height + 1e-14 * self.height[-1]).all()
        )

    def most_clusters(self) -> int:
        return min(int(np.count_nonzero(self.height)) + 1, len(self.height))


def distinct(x: Any) -> Any:
    return np.sort(np.unique(x + 0.0, axis=0, return_index=True)[1])


def random_centres(x: Any, k: int, starts: int, stream: Twister) -> list[Any]:
    if starts == 1 and len(distinct(centres := x[stream.sample(len(x), k)])) == k:
        return [centres]
    return [x[distinct(x)][stream.sample(len(distinct(x)), k)] for _ in range(starts)]


def nearest_two(x: Any, centres: Any, rounding: Rounding) -> tuple[Any, Any]:
    """Each row's cluster and runner-up."""
    squares = [((centres - row) ** 2).sum(axis=1) for row in x]
    own = np.array([first_least(row, rounding) for row in squares])
    if len(set(own.tolist())) < len(centres):
        raise NoReference("A centre is nearest to no row.")
    for row, cluster in zip(squares, own, strict=True):
        row[cluster] = np.inf
    return own, np.array([first_least(row, rounding) for row in squares])


def consolidated(x: Any, w: Any, labels: Any, rounding: Rounding, *limits: Any) -> Any:
    return hartigan_wong(x, w, *nearest_two(x, means(x, w, labels), rounding), rounding, *limits)


def hartigan_wong(
    x: Any, w: Any, own: Any, second: Any, rounding: Rounding, passes: int, quick: float = np.inf
) -> Any:
    """Algorithm AS 136 with weights. A cluster is worth trying up to a step after it changed."""
    n, k, margin = len(x), own.max() + 1, 1 + (1e-10 if rounding.random is None else 0)
    mass, size, centres = np.bincount(own, w), np.bincount(own), means(x, w, own)

    def cost(row: int, c: Any, sign: int = 1) -> Any:
        return ((centres[c] - x[row]) ** 2).sum(axis=-1) * mass[c] / (mass[c] + sign * w[row])

    def moved(row: int) -> bool:
        old, new = own[row], second[row]
        if size[old] == 1 or cost(row, new) * margin >= cost(row, old, -1):
            return False
        for c, sign in ((old, -1), (new, 1)):
            centres[c] = (centres[c] * mass[c] + sign * w[row] * x[row]) / (mass[c] + sign * w[row])
            mass[c], size[c] = mass[c] + sign * w[row], size[c] + sign
        own[row], second[row] = new, old
        return True

    full_until, unmoved = np.full(k, n), 0
    for _ in range(passes):
        quick_until = np.zeros(k, int)
        for row in range(n):
            costs = cost(row, np.arange(k))
            costs[own[row]] = np.inf
            open_to = np.where(row < np.maximum(full_until, full_until[own[row]]), costs, np.inf)
            if size[own[row]] > 1 and open_to.min() * margin < costs[second[row]]:
                second[row] = first_least(open_to, rounding)
            unmoved += 1
            if moved(row):
                both, unmoved = [own[row], second[row]], 0
                full_until[both], quick_until[both] = n + row, row
            if unmoved == n:
                return own
        full_until -= n
        step, last_move = 0, -1
        while step <= last_move + n:
            if step + 1 >= quick * n:
                return own
            both = [own[step % n], second[step % n]]
            if step < max(quick_until[both]) and moved(step % n):
                full_until[both], quick_until[both], unmoved, last_move = n, step + n, 0, step
            step += 1
        if k == 2:
            break
    return own
