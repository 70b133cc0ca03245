"""The search of ``fuzzyclus``: the hard method's best partition, made fuzzy at a suitable m.

Only that partition is carried on. Others can end at a lower fuzzy loss, but often by giving up a
small cluster to split a large one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from clustrd_py.cluster.engine.agreement import best_jaccard, cross_table
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.search import refine
from clustrd_py.cluster.methods.analysis import MOST_CELLS, Analysis
from clustrd_py.cluster.methods.reduced import ReducedKMeans
from clustrd_py.errors import ArgumentError
from clustrd_py.fuzzy.collapse import critical_m, overlaps
from clustrd_py.fuzzy.descent import Descent
from clustrd_py.fuzzy.steps import FuzzyState
from clustrd_py.parallel import interruptible
from clustrd_py.rbase.arrays import Labels
from clustrd_py.rbase.random import RRandom

# The default tries so many values, each with this share of the m - 1 before it.
_MOST_TRIES, _SHRINKAGE = 25, 2 / 3
# The steps hold about so many tables of rows by clusters at once.
_TABLES_HELD = 8


class Softened(NamedTuple):
    """Where the descent from the hard partition ``start`` ended."""

    start: Labels
    m: float
    state: FuzzyState
    converged: bool

    @property
    def is_clear(self) -> bool:
        """No two clusters overlap by over a half, and none of the start's has dissolved.

        A Jaccard similarity of a half or less marks a dissolved cluster (Hennig, 2007). That
        befalls a small cluster whose centre a large one draws away.
        """
        membership = self.state.membership
        kept = best_jaccard(cross_table(self.start, self.state.labels))
        return bool(np.triu(overlaps(membership), 1).max() <= 0.5 < kept.min())


def refuse_large_memberships(name: str, k: int, n: int) -> None:
    """``name`` is the user's argument for the number of clusters."""
    if k > (most := MOST_CELLS // (_TABLES_HELD * max(n, k))):
        raise ArgumentError(
            f"{name} asks for {k:,} clusters, whose memberships would not fit in memory. "
            f"For {n:,} rows, use at most {most:,}."
        )


@dataclass(frozen=True)
class FuzzySearch:
    """The options of one call. ``hard`` is the method that it tends to, and ``m`` may be open."""

    hard: Analysis
    k: int
    d: int
    m: float | None

    def check_size(self, table: Table, design: Design) -> None:
        """Refuse numbers of clusters and dimensions that the data cannot bear."""
        # Unlike the hard methods we allow more dimensions than clusters, up to all there are.
        most = self.hard.most_dimensions(design)[0]
        d = self.d if self.d > most else min(self.d, self.k)
        self.hard.check_size(table, design, self.k, d, ("nclus", "ndim"))
        refuse_large_memberships("nclus", self.k, design.n)

    def run(self, design: Design, stream: RRandom, n_jobs: int | None) -> tuple[Softened, float]:
        """The best fit, and the critical m."""
        k_means = 100 * design.n * self.k * self.d
        both = partial(self._run, design, stream, n_jobs)
        return interruptible(both, k_means + design.work_to_decompose)

    def _run(self, design: Design, stream: RRandom, n_jobs: int | None) -> tuple[Softened, float]:
        start, critical = self._partition(design, stream, n_jobs), critical_m(design)
        for m in _falling_values(critical) if self.m is None else [self.m]:
            descent = Descent(design, self.d, m)
            found = Softened(start, m, *descent.settle(descent.start(start, self.k)))
            if found.is_clear:
                break
        return found, critical

    def _partition(self, design: Design, stream: RRandom, n_jobs: int | None) -> Labels:
        """The best that the hard method finds, from random starts or from the user's partition."""
        hard, d = self.hard, min(self.d, self.k)
        if hard.given is None:
            return hard.search(design, hard.draw(stream, design, self.k, d), d, n_jobs).best.labels
        used, labels = np.unique(hard.given, return_inverse=True)
        if len(used) < self.k:
            raise ArgumentError(
                f"smartStart has {len(used)} different labels, too few for {self.k} clusters. "
                "Give each cluster some rows, or ask for fewer clusters."
            )
        algorithm = ReducedKMeans(design, self.k, min(d, self.k - 1), 0.5, False)
        return refine(algorithm, algorithm.best_for(labels.astype(np.uint32)[None], self.k)).labels


def _falling_values(critical: float) -> Iterator[float]:
    """Values of m from halfway to the critical one, or the customary 2, down towards 1."""
    first = min((critical - 1) / 2, 1.0)
    for tries in range(_MOST_TRIES):
        # Two digits, so that the value can be quoted, and is the same on every machine.
        yield round(1 + float(f"{first * _SHRINKAGE**tries:.2g}"), 14)
