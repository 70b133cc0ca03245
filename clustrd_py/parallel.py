"""Independent tasks on several cores, through joblib, with progress and prompt interruption."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from clustrd_py.arguments import whole_number
from clustrd_py.errors import ArgumentError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_SECONDS_BEFORE_PROGRESS = 2.0


class _Run:
    """Tells the threads of one run that its caller has gone. Other processes get a copy."""

    abandoned = False


_current_run: ContextVar[_Run | None] = ContextVar("run", default=None)


def worker_count(n_jobs: int | None, *, large: bool) -> int:
    """Workers for ``n_jobs`` as joblib counts them; None is all cores if the job is large."""
    if n_jobs is None:
        if not large or _current_run.get() is not None:
            return 1
        n_jobs = -1
    n_jobs = whole_number("n_jobs", n_jobs, -(os.cpu_count() or 1))
    if n_jobs == 0:
        raise ArgumentError("n_jobs must not be 0. Use 1 for one core, or -1 for all.")
    if n_jobs > 0:
        return n_jobs
    import joblib

    return int(joblib.effective_n_jobs(n_jobs))


def stop_if_abandoned() -> None:
    """Call between the steps of a long task, so that it ends soon after Ctrl-C."""
    run = _current_run.get()
    if run is not None and run.abandoned:
        raise CancelledError


def run_tasks(
    function: Callable[[Task], Outcome],
    tasks: Iterable[Task],
    *,
    count: int,
    workers: int,
    label: str,
) -> Iterator[Outcome]:
    """Yield ``function(task)`` for each of ``count`` tasks, in order.

    Tasks are taken from ``tasks`` only as workers need them. ``function`` must pickle, for
    joblib's process backends. Only the outermost run shows progress.
    """
    outer = _current_run.get()
    run = outer or _Run()
    if min(workers, count) <= 1:
        outcomes = (_perform(run, function, task) for task in tasks)
    else:
        import joblib

        pool = joblib.Parallel(n_jobs=workers, prefer="threads", return_as="generator")
        outcomes = pool(joblib.delayed(_perform)(run, function, task) for task in tasks)
    try:
        with one_blas_thread():
            yield from outcomes if outer or count == 1 else _with_progress(outcomes, count, label)
    finally:
        if outer is None:
            run.abandoned = True


def _perform(run: _Run, function: Callable[[Task], Outcome], task: Task) -> Outcome:
    token = _current_run.set(run)
    try:
        stop_if_abandoned()
        return function(task)
    finally:
        _current_run.reset(token)


def _with_progress(outcomes: Iterable[Outcome], count: int, label: str) -> Iterable[Outcome]:
    if not ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())):
        return outcomes
    from tqdm import tqdm

    return tqdm(outcomes, desc=label, total=count, delay=_SECONDS_BEFORE_PROGRESS, leave=False)


_blas_lock = threading.Lock()
_blas_users = 0
_blas_limit: Any = None


@cache
def _blas(scipy_is_loaded: bool) -> Any:
    """The search for libraries is slow, so it is repeated only when SciPy brings its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread, so that its rounding does not depend on the number of workers.

    The limit is process-wide, so overlapping users share one and the last to leave lifts it.
    """
    global _blas_users, _blas_limit
    with _blas_lock:
        if _blas_users == 0:
            _blas_limit = _blas("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.restore_original_limits()
