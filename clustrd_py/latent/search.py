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

# R replaces a start that fails, without end. We stop after this many in a row.
MOST_RESTARTS = 100
# Log-likelihoods this close are taken for one maximum.
SAME_MAXIMUM = 1e-3
_MOST_DRAWS_AT_ONCE = 10**7
_WORK_FOR_THREADS = 2_000  # rows times items, from which a start outlasts the handing over


@dataclass(frozen=True)
class Plan:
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
    fails_in_r: bool


@dataclass(frozen=True)
class BestOfStarts:
    """``restarted`` says that a start before the best one would have failed in R."""

    best: Ascent
    attempts: Floats
    restarted: bool
    underflowed: bool


def best_of_starts(
    patterns: Patterns, plan: Plan, stream: RRandom, n_jobs: int | None
) -> BestOfStarts:
    size = len(patterns.of_row) * len(patterns.sizes)
    workers = worker_count(n_jobs, large=size >= _WORK_FOR_THREADS)
    if plan.nclass == 1:  # one step from anywhere gives the margins, and R draws nothing
        plan = Plan(1, 1, 0.0, 1, plan.as_r, np.ones((patterns.levels, 1)))
    search = partial(_search, patterns, plan, stream, workers)
    return interruptible(search, size * plan.nclass * plan.maxiter)


def _search(patterns: Patterns, plan: Plan, stream: RRandom, workers: int) -> BestOfStarts:
    """R discards a start that fails, and draws one more. So do we, unless that start is better."""
    given = [] if plan.start is None else [plan.start]
    at_once = max(workers, _MOST_DRAWS_AT_ONCE // (patterns.levels * plan.nclass))
    each = partial(_ascend, patterns, plan)
    lliks: list[float] = []
    failed: list[bool] = []
    # The best of the starts that R finishes (False) and of those that it fails on, with its place.
    leaders: dict[bool, tuple[Ascent, int]] = {}
    in_a_row, underflowed = 0, False
    while (count := min(plan.nrep - failed.count(False), MOST_RESTARTS - in_a_row, at_once)) > 0:
        starts = given + [_drawn(patterns, plan.nclass, stream) for _ in range(count - len(given))]
        given = []
        for ascent in run_tasks(each, starts, count=count, workers=workers, label="starts"):
            fails = ascent.fails_in_r
            if fails not in leaders or ascent.llik > leaders[fails][0].llik:
                leaders[fails] = ascent, len(lliks)
            lliks.append(ascent.llik)
            failed.append(fails)
            in_a_row, underflowed = fails * (in_a_row + 1), underflowed or ascent.underflowed
    best, place = leaders.get(False) or leaders[True]
    if True in leaders and not plan.as_r and leaders[True][0].llik > best.llik + SAME_MAXIMUM:
        best, place = leaders[True]
    attempts = np.array(lliks)[~np.array(failed) | best.fails_in_r]
    return BestOfStarts(best, attempts, any(failed[:place]), underflowed)


def _drawn(patterns: Patterns, nclass: int, stream: RRandom) -> Floats:
    draws = stream.runif(patterns.levels * nclass).reshape(-1, nclass)
    return draws / np.repeat(np.add.reduceat(draws, patterns.firsts), patterns.sizes, axis=0)


def _ascend(patterns: Patterns, plan: Plan, start: Floats) -> Ascent:
    nclass = plan.nclass
    table = patterns.as_table(ClassModel(start, np.full(nclass, 1 / nclass)))
    tables = np.array([table, table])
    llik, gain, steps, underflowed, emptied = kernels.climb(
        *patterns.slots, nclass, plan.as_r, tables, *patterns.workspace(table),
        plan.maxiter, plan.tol, stop_flag(),
    )  # fmt: skip
    stop_if_abandoned()
    previous, model = (patterns.as_model(tables[at % 2], nclass) for at in (steps - 1, steps))
    converged, fails = gain <= plan.tol or nclass == 1, emptied or math.isnan(gain)
    return Ascent(start, previous, model, llik, steps, converged, underflowed, fails)
