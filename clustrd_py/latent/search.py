"""R's random starts, each taken to its maximum, and the best of them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from clustrd_py.latent import kernels
from clustrd_py.latent.patterns import ClassModel, Patterns
from clustrd_py.parallel import interruptible, run_tasks, stop_flag, stop_if_abandoned, worker_count
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.random import RRandom

# R replaces a start that fails, without end. After this many in a row, we mend them instead.
MOST_RESTARTS = 100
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


@dataclass(frozen=True)
class BestOfStarts:
    """``restarted``: a start was replaced before the winner. ``beyond_r``: R's numbers ran out."""

    best: Ascent
    attempts: Floats
    restarted: bool
    beyond_r: bool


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
    """Every start takes as many draws, so one that fails is simply followed by one more."""
    attempts: list[float] = []
    best, given = None, [] if plan.start is None else [plan.start]
    failures, any_failed, restarted, beyond_r, persist = 0, False, False, False, False
    at_once = max(workers, _MOST_DRAWS_AT_ONCE // (patterns.levels * plan.nclass))
    while wanted := plan.nrep - len(attempts):
        persist = persist or failures >= MOST_RESTARTS
        # The batches must not decide which start is the first to be mended.
        count = min(wanted, at_once, wanted if persist else MOST_RESTARTS - failures)
        starts = given + [_drawn(patterns, plan.nclass, stream) for _ in range(count - len(given))]
        given, each = [], partial(_ascend, patterns, plan, persist)
        for ascent in run_tasks(each, starts, count=count, workers=workers, label="starts"):
            beyond_r |= ascent.underflowed or persist
            if np.isnan(ascent.llik):
                failures, any_failed = failures + 1, True
                continue
            failures = 0
            attempts.append(ascent.llik)
            if best is None or ascent.llik > best.llik:
                best, restarted = ascent, any_failed
    assert best
    return BestOfStarts(best, np.array(attempts), restarted, beyond_r)


def _drawn(patterns: Patterns, nclass: int, stream: RRandom) -> Floats:
    draws = stream.runif(patterns.levels * nclass).reshape(-1, nclass)
    return draws / np.repeat(np.add.reduceat(draws, patterns.firsts), patterns.sizes, axis=0)


def _ascend(patterns: Patterns, plan: Plan, persist: bool, start: Floats) -> Ascent:
    nclass = plan.nclass
    table = patterns.as_table(ClassModel(start, np.full(nclass, 1 / nclass)))
    tables = np.array([table, table])
    llik, gain, steps, underflowed = kernels.climb(
        *patterns.slots, nclass, plan.as_r, tables, *patterns.workspace(table),
        plan.maxiter, plan.tol, persist, stop_flag(),
    )  # fmt: skip
    stop_if_abandoned()
    previous, model = (patterns.as_model(tables[at % 2], nclass) for at in (steps - 1, steps))
    converged = gain <= plan.tol or nclass == 1
    return Ascent(start, previous, model, llik, steps, converged, underflowed)
