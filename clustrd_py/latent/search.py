"""R's random starts, each taken to its maximum, and the best of them."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from clustrd_py.latent import kernels
from clustrd_py.latent.patterns import ClassModel, Patterns
from clustrd_py.parallel import interruptible, run_tasks, stop_flag, stop_if_abandoned, worker_count
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.random import RRandom

_MOST_DRAWS_AT_ONCE = 10**7
_WORK_FOR_THREADS = 2_000  # rows times items, from which a start outlasts the handing over


@dataclass(frozen=True)
class SearchPlan:
    """What to fit, and how hard to try. ``start`` (levels, classes) replaces the first draw."""

    nclass: int
    maxiter: int
    tol: float
    nrep: int
    as_r: bool
    start: Floats | None = None


@dataclass(frozen=True)
class Ascent:
    """Where one start ended. R's posteriors are those of the ``previous`` step's model."""

    start: Floats
    previous: ClassModel
    model: ClassModel
    llik: float
    steps: int
    converged: bool
    underflowed: bool
    emptied: bool
    is_void: bool  # R's overflow, if replayed, can make the gain NaN


@dataclass(frozen=True)
class BestOfStarts:
    """``restarted`` is of the starts before the best one, and the last two fields of all."""

    best: Ascent
    attempts: Floats
    restarted: bool
    underflowed: bool
    emptied: bool


def best_of_starts(
    patterns: Patterns, plan: SearchPlan, stream: RRandom, n_jobs: int | None
) -> BestOfStarts:
    size = len(patterns.of_row) * len(patterns.sizes)
    workers = worker_count(n_jobs, large=size >= _WORK_FOR_THREADS)
    if plan.nclass == 1:  # one step from anywhere gives the margins, and R draws nothing
        plan = SearchPlan(1, 1, 0.0, 1, plan.as_r, np.ones((patterns.levels, 1)))
    search = partial(_search, patterns, plan, stream, workers)
    return interruptible(search, size * plan.nclass * plan.maxiter)


def _search(patterns: Patterns, plan: SearchPlan, stream: RRandom, workers: int) -> BestOfStarts:
    """Every start takes as many draws, so a void one is simply followed by one more."""
    given = [] if plan.start is None else [plan.start]
    at_once = max(workers, _MOST_DRAWS_AT_ONCE // (patterns.levels * plan.nclass))
    each = partial(_ascend, patterns, plan)
    attempts: list[float] = []
    best, any_void, restarted, underflowed, emptied = None, False, False, False, False
    while count := min(plan.nrep - len(attempts), at_once):
        starts = given + [_drawn(patterns, plan.nclass, stream) for _ in range(count - len(given))]
        given = []
        for ascent in run_tasks(each, starts, count=count, workers=workers, label="starts"):
            underflowed |= ascent.underflowed
            emptied |= ascent.emptied
            any_void |= ascent.is_void
            if not ascent.is_void:
                attempts.append(ascent.llik)
                if best is None or ascent.llik > best.llik:
                    best, restarted = ascent, any_void
    assert best
    return BestOfStarts(best, np.array(attempts), restarted, underflowed, emptied)


def _drawn(patterns: Patterns, nclass: int, stream: RRandom) -> Floats:
    draws = stream.runif(patterns.levels * nclass).reshape(-1, nclass)
    return draws / np.repeat(np.add.reduceat(draws, patterns.firsts), patterns.sizes, axis=0)


def _ascend(patterns: Patterns, plan: SearchPlan, start: Floats) -> Ascent:
    nclass = plan.nclass
    table = patterns.as_table(ClassModel(start, np.full(nclass, 1 / nclass)))
    tables = np.array([table, table])
    llik, gain, steps, underflowed, emptied = kernels.climb(
        *patterns.slots, nclass, plan.as_r, tables, *patterns.workspace(table),
        plan.maxiter, plan.tol, stop_flag(),
    )  # fmt: skip
    stop_if_abandoned()
    previous, model = (patterns.as_model(tables[at % 2], nclass) for at in (steps - 1, steps))
    converged, is_void = gain <= plan.tol or nclass == 1, math.isnan(gain)
    return Ascent(start, previous, model, llik, steps, converged, underflowed, emptied, is_void)
