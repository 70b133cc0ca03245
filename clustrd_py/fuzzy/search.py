"""The search of ``fuzzyclus``: the hard method's starts, the best few softened, and the default m."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from clustrd_py.cluster.engine.agreement import best_jaccard, cross_table
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.search import is_large
from clustrd_py.cluster.methods.analysis import MOST_CELLS, Analysis
from clustrd_py.errors import ArgumentError
from clustrd_py.fuzzy.collapse import critical_m, overlaps
from clustrd_py.fuzzy.descent import Descent
from clustrd_py.fuzzy.steps import FuzzyState
from clustrd_py.parallel import interruptible, run_tasks, worker_count
from clustrd_py.rbase.arrays import Labels
from clustrd_py.rbase.random import RRandom

# So many of the best hard partitions are softened. The fuzzy loss has far fewer local minima.
_SOFTENED = 5
# How little a round must move the memberships: to compare starts, and to finish the best.
_ROUGHLY, _CLOSELY = 1e-4, 1e-10
# Rough losses this close, relatively, are of one minimum.
_SAME_MINIMUM = 1e-7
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
        too_many = self.d > self.hard.most_dimensions(design)[0]
        d = self.d if too_many else min(self.d, self.k)
        self.hard.check_size(table, design, self.k, d, ("nclus", "ndim"))
        refuse_large_memberships("nclus", self.k, design.n)

    def run(self, design: Design, stream: RRandom, n_jobs: int | None) -> tuple[Softened, float]:
        """The best fit, and the critical m."""
        k_means = 100 * design.n * self.k * self.d
        both = partial(self._run, design, stream, n_jobs)
        return interruptible(both, k_means + design.work_to_decompose)

    def _run(self, design: Design, stream: RRandom, n_jobs: int | None) -> tuple[Softened, float]:
        starts, critical = self._partitions(design, stream, n_jobs), critical_m(design)
        if self.m is not None:
            return self._best(design, self.m, starts, n_jobs), critical
        *tries, last = _falling_values(critical)
        for m in tries:
            first = self._softened(design, m, starts[0])
            if first.is_clear and (best := self._best(design, m, starts, n_jobs, first)).is_clear:
                return best, critical
        return self._best(design, last, starts, n_jobs), critical

    def _partitions(self, design: Design, stream: RRandom, n_jobs: int | None) -> list[Labels]:
        """The user's partition, or else the best different ones that the hard method finds."""
        hard, d = self.hard, min(self.d, self.k)
        if hard.given is not None:
            used, labels = np.unique(hard.given, return_inverse=True)
            if len(used) < self.k:
                raise ArgumentError(
                    f"smartStart has {len(used)} different labels, too few for {self.k} clusters. "
                    "Give each cluster some rows, or ask for fewer clusters."
                )
            return [labels.astype(np.uint32)]
        starts = hard.draw(stream, design, self.k, d)
        found = hard.search(design, starts, d, n_jobs)
        # The search keeps only its winner, so the next best starts are run once more.
        losses = found.losses.round(9 - int(np.log10(design.squares.sum())))
        values, numbers = np.unique(losses, return_index=True)
        others = numbers[values > losses[found.number]][: _SOFTENED - 1]
        single = replace(hard, nstart=1)
        again = (replace(starts, seeds=starts.seeds[[number]]) for number in others)
        return [found.best.labels, *(single.search(design, s, d, 1).best.labels for s in again)]

    def _softened(self, design: Design, m: float, start: Labels) -> Softened:
        descent = Descent(design, self.d, m)
        return Softened(start, m, *descent.settle(descent.start(start, self.k), _ROUGHLY))

    def _best(
        self,
        design: Design,
        m: float,
        starts: list[Labels],
        n_jobs: int | None,
        best: Softened | None = None,
    ) -> Softened:
        """The least loss from any of the starts. ``best`` is the first one's end, if known."""
        rest = starts[1:] if best else starts
        workers = worker_count(n_jobs, large=is_large(design, self.k, 10))
        soften = partial(self._softened, design, m)
        for end in run_tasks(soften, rest, count=len(rest), workers=workers, label="fuzzy starts"):
            if best is None or end.state.loss < best.state.loss * (1 - _SAME_MINIMUM):
                best = end
        assert best
        return Softened(best.start, m, *Descent(design, self.d, m).settle(best.state, _CLOSELY))


def _falling_values(critical: float) -> Iterator[float]:
    """Values of m from halfway to the critical one, or the customary 2, down towards 1."""
    first = min((critical - 1) / 2, 1.0)
    for tries in range(_MOST_TRIES):
        # Two digits, so that the value can be quoted, and is the same on every machine.
        yield round(1 + float(f"{first * _SHRINKAGE**tries:.2g}"), 14)
