"""When fuzzy clusters merge: the fuzziness at which all do, and the test for any two."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.spatial.distance import cdist

from clustrd_py.cluster.engine.design import Design
from clustrd_py.fuzzy.steps import squared_distances, weighted_sums
from clustrd_py.rbase.arrays import Floats

# Clusters that overlap by more than this are one.
COLLAPSED_OVERLAP = 0.95


def critical_m(design: Design) -> float:
    """The m above which equal memberships are a local minimum of the loss, for a centred X.

    Move the centres a little from the mean. To first order, a step multiplies their differences by
    2m / (m - 1) times C, the mean of xx' / x'x over the rows. So they die away if C's largest
    eigenvalue L is below (m - 1) / 2m, which is for m above 1 / (1 - 2L). C's eigenvalues add up to
    1, so each column of noise lowers L.
    """
    if design.width <= 2:
        return math.inf
    squares = squared_distances(design, np.zeros((1, design.width)))[0]
    shares = np.divide(1 / design.n, squares, out=np.zeros(design.n), where=squares > 0)

    def times(axis: Floats) -> Floats:
        scores = design.project(axis.reshape(1, 1, -1))[0].T
        return weighted_sums(design, scores * shares)[0]

    operator = LinearOperator((design.width,) * 2, times, dtype=float)
    guess = np.cos(np.arange(design.width))
    largest = eigsh(operator, 1, which="LA", v0=guess, tol=1e-9, return_eigenvectors=False)[0]
    return float(1 / (1 - 2 * largest)) if largest < 0.5 - 1e-12 else math.inf


def overlaps(membership: Floats) -> Floats:
    """For each pair of clusters, the rows' lesser memberships over their mean memberships.

    That is 0 for hard clusters, and 1 for two with one centre.
    """
    masses = membership.sum(axis=1)
    both = masses[:, None] + masses
    apart = cdist(membership, membership, "cityblock")
    return 1 - np.divide(apart, both, out=np.zeros_like(both), where=both > 0)


@dataclass(frozen=True)
class Collapse:
    """What is wrong with some memberships. Clusters count from 1."""

    k: int
    merged: tuple[int, ...]  # those that another cluster all but equals
    empty: tuple[int, ...]  # those of the rest in which no row has its largest membership
    is_whole: bool

    @classmethod
    def of(cls, membership: Floats) -> "Collapse":
        k, alike = len(membership), overlaps(membership) > COLLAPSED_OVERLAP
        has_twin = alike.sum(axis=1) > 1
        no_rows = (np.bincount(membership.argmax(axis=0), minlength=k) == 0) & ~has_twin
        merged, empty = (tuple((np.flatnonzero(x) + 1).tolist()) for x in (has_twin, no_rows))
        return cls(k, merged, empty, bool(alike.all()))

    def __bool__(self) -> bool:
        return bool(self.merged or self.empty)

    def __str__(self) -> str:
        if self.is_whole:
            return (
                f"The fit has collapsed: the memberships are all close to 1/{self.k}, so the "
                "clusters mean nothing."
            )
        faults = [
            f"{_listed(self.merged)} have centres that coincide" * bool(self.merged),
            f"no row has its largest membership in {_listed(self.empty)}" * bool(self.empty),
        ]
        return f"The fit has collapsed in part: {', and '.join(filter(None, faults))}."


def _listed(clusters: tuple[int, ...]) -> str:
    return f"cluster{'s' * (len(clusters) > 1)} {', '.join(map(str, clusters))}"
