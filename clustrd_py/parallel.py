"""Independent tasks on threads or a joblib backend, with progress and prompt interruption."""

import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

from clustrd_py.arguments import whole_number
from clustrd_py.errors import ArgumentError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_SECONDS_BEFORE_PROGRESS = 2.0
_MOST_WORKERS = 10**4


class _Run:
    """Tells the threads of one run that its caller has gone."""

    abandoned = False


_current_run: ContextVar[_Run | None] = ContextVar("run", default=None)


def worker_count(n_jobs: int | None, *, large: bool) -> int:
    """Workers for ``n_jobs``, counted as joblib does.

    None follows ``joblib.parallel_config`` if that is in force, and otherwise means all cores
    for a large job. Work inside a task stays on that task's worker.
    """
    if n_jobs is None:
        backend, configured = _joblib_setting()
        if _current_run.get() is not None or not (large or backend or configured):
            return 1
        n_jobs = configured or -1
    n_jobs = whole_number("n_jobs", n_jobs, -_MOST_WORKERS, _MOST_WORKERS)
    if n_jobs == 0:
        raise ArgumentError("n_jobs must not be 0. Use 1 for one core, or -1 for all.")
    if n_jobs > 0:
        return n_jobs
    import joblib

    return int(joblib.effective_n_jobs(n_jobs))


def _joblib_setting() -> tuple[Any, int | None]:
    """The backend that the user chose, unless that is threads, and their ``n_jobs``."""
    if "joblib" not in sys.modules:
        return None, None
    from joblib.parallel import get_active_backend

    # With a preference for threads, joblib reports 1 in place of the configured number.
    backend, n_jobs = get_active_backend(prefer="threads")[0], get_active_backend()[1]
    return None if getattr(backend, "uses_threads", False) else backend, n_jobs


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

    Bind the data into ``function``, which a Dask worker receives only once, and keep the tasks
    small. Only the outermost run shows progress.
    """
    outer = _current_run.get()
    run = outer or _Run()
    outcomes: Iterable[Outcome]
    with ExitStack() as stack:
        if outer is None:
            stack.callback(setattr, run, "abandoned", True)
        stack.enter_context(one_blas_thread())
        if min(workers, count) <= 1:
            outcomes = (_perform(run, function, task) for task in tasks)
        elif backend := _joblib_setting()[0]:
            outcomes = stack.enter_context(closing(_on_backend(backend, function, tasks, workers)))
        else:
            # joblib's own threads look for results only every 10 ms, which is most of a fit.
            pool = ThreadPoolExecutor(workers)
            stack.callback(pool.shutdown, wait=False, cancel_futures=True)
            outcomes = pool.map(partial(_perform, run, function), tasks)
        yield from outcomes if outer or count == 1 else _with_progress(outcomes, count, label)


def _on_backend(
    backend: Any, function: Callable[[Task], Outcome], tasks: Iterable[Task], workers: int
) -> Generator[Outcome]:
    import joblib

    if client := getattr(backend, "client", None):  # Dask. Each has a copy, so any may die.
        (function,) = client.scatter([function], broadcast=True, hash=False)
    pool = joblib.Parallel(n_jobs=workers, return_as="generator")
    yield from pool(joblib.delayed(_perform)(_Run(), function, task) for task in tasks)


def _perform(run: _Run, function: Callable[[Task], Outcome], task: Task) -> Outcome:
    token = _current_run.set(run)
    try:
        stop_if_abandoned()
        with one_blas_thread():  # for a worker in another process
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

    In most builds the limit is process-wide, so overlapping users share it and the last to leave
    lifts it. In others each thread has its own, so each sets it.
    """
    global _blas_users, _blas_limit
    blas = _blas("scipy.linalg" in sys.modules)
    with _blas_lock:
        limit = blas.limit(limits=1, user_api="blas")
        _let_other_threads_set(blas)
        if _blas_users == 0:
            _blas_limit = limit
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.restore_original_limits()
                _let_other_threads_set(blas)


def _let_other_threads_set(blas: Any) -> None:
    """threadpoolctl heeds only the thread that last set a limit, until that leaves a block."""
    with blas.limit(limits=None):
        pass
