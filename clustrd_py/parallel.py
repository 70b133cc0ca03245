"""Independent tasks on threads or a joblib backend, with progress and prompt interruption."""

import atexit
import sys
import threading
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from itertools import islice
from typing import Any, TypeVar
from weakref import WeakSet, WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from clustrd_py import blas
from clustrd_py.arguments import whole_number
from clustrd_py.errors import ArgumentError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_SECONDS_BEFORE_PROGRESS = 2.0
_MOST_WORKERS = 10**4
_SECONDS_BETWEEN_POLLS = 0.1
_TASKS_PER_WORKER_AT_ONCE = 16
_LONG_STEP = 2e8  # multiplications


class _Run:
    """One call's set of tasks, with a flag that tells its threads when the caller has gone."""

    def __init__(self) -> None:
        self.abandoned = np.zeros(1, bool)  # an array, so that compiled loops can watch it
        self.inner: list[_Run] = []

    def abandon(self) -> None:
        self.abandoned[0] = True
        for run in self.inner:
            run.abandon()


_NEVER_ABANDONED = _Run()
_current_run: ContextVar[_Run | None] = ContextVar("run", default=None)
# Outside any task, on a thread that works for `interruptible`.
_awaited_run: ContextVar[_Run] = ContextVar("awaited", default=_NEVER_ABANDONED)
_unfinished: WeakSet[Future[Any]] = WeakSet()
# In a worker process: the runs whose tasks it has, and the last few that it was told to stop.
_remote_runs: WeakValueDictionary[str, _Run] = WeakValueDictionary()
_stopped_runs: deque[_Run] = deque(maxlen=100)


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
        return 1 if _is_sequential(_joblib_setting()[0]) else n_jobs
    import joblib

    return int(joblib.effective_n_jobs(n_jobs))


def _joblib_setting() -> tuple[Any, int | None]:
    """The backend that the user chose, unless that is threads, and their ``n_jobs``."""
    if "joblib" not in sys.modules:
        return None, None
    from joblib.parallel import get_active_backend

    # With a preference for threads, joblib reports 1 in place of the configured number.
    backend, n_jobs = get_active_backend(prefer="threads")[0], get_active_backend()[1]
    is_threads = getattr(backend, "uses_threads", False) and not _is_sequential(backend)
    return None if is_threads else backend, n_jobs


def _is_sequential(backend: Any) -> bool:
    return type(backend).__name__ == "SequentialBackend"


def stop_flag() -> NDArray[np.bool_]:
    """The flag for a compiled loop, which should return once its one element is True."""
    return (_current_run.get() or _awaited_run.get()).abandoned


def stop_if_abandoned() -> None:
    """Call between the steps of a long task, so that it ends soon after Ctrl-C."""
    if stop_flag()[0]:
        raise CancelledError


def interruptible(function: Callable[[], Outcome], work: float) -> Outcome:
    """``function()``, whose longest compiled step takes about ``work`` multiplications.

    The main thread sees Ctrl-C only between such steps, so it leaves long ones to another thread.
    """
    if work < _LONG_STEP or threading.current_thread() is not threading.main_thread():
        return function()
    backend, n_jobs = _joblib_setting()
    if backend and not _is_sequential(backend):  # joblib stops its workers from this thread
        return function()
    run, outcome = _current_run.get() or _Run(), Future[Outcome]()

    def perform() -> None:
        outcome.set_running_or_notify_cancel()
        try:
            with ExitStack() as stack:
                if backend or n_jobs:  # joblib keeps its settings by thread
                    configure = sys.modules["joblib"].parallel_config
                    stack.enter_context(configure(backend or "threading", n_jobs=n_jobs))
                _awaited_run.set(run)
                blas.join_limit()
                outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    try:
        threading.Thread(target=copy_context().run, args=(perform,), daemon=True).start()
        _wait_for(outcome)
    except BaseException:
        run.abandon()
        _unfinished.add(outcome)
        raise
    return outcome.result()


@atexit.register
def _wait_for_unfinished() -> None:
    """Wait at exit for abandoned work, as OpenBLAS hangs if it is unloaded in mid-call.

    A script that Ctrl-C ends never unloads it, and so need not wait.
    """
    interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt)
    if hasattr(sys, "ps1") or not interrupted:
        wait([outcome for outcome in _unfinished if outcome.running()])


def _wait_for(future: Future[Any]) -> None:
    # A wait without end would miss Ctrl-C on Windows, or if another thread got the signal.
    while not future.done():
        wait([future], _SECONDS_BETWEEN_POLLS)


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
        stack.enter_context(one_blas_thread())
        if outer is None:
            stack.callback(run.abandon)
            if (awaited := _awaited_run.get()) is not _NEVER_ABANDONED:
                awaited.inner.append(run)
                stop_if_abandoned()
        if min(workers, count) <= 1:
            outcomes = (_perform(run, function, task) for task in tasks)
        elif backend := _joblib_setting()[0]:
            outcomes = stack.enter_context(closing(_on_backend(backend, function, tasks, workers)))
        else:
            on_threads = _on_threads(partial(_perform, run, function), tasks, workers)
            outcomes = stack.enter_context(closing(on_threads))
        yield from outcomes if outer or count == 1 else with_progress(outcomes, count, label)


def _on_threads(
    perform: Callable[[Task], Outcome], tasks: Iterable[Task], workers: int
) -> Generator[Outcome]:
    # joblib's own threads look for results only every 10 ms, which is most of a fit.
    pool = ThreadPoolExecutor(workers)
    try:
        futures = deque(pool.submit(perform, task) for task in tasks)
        while futures:
            _wait_for(futures[0])
            yield futures.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _on_backend(
    backend: Any, function: Callable[[Task], Outcome], tasks: Iterable[Task], workers: int
) -> Generator[Outcome]:
    """Yield the outcomes from the user's joblib backend.

    After an error or Ctrl-C, joblib ends its own worker processes. Dask's have to be told.
    """
    import joblib

    name, client = uuid.uuid4().hex, getattr(backend, "client", None)
    if client:  # Dask. Each worker has a copy, so any may die.
        (function,) = client.scatter([function], broadcast=True, hash=False)
    elif not backend.supports_return_generator:  # multiprocessing, whose pickle takes no closure
        function = joblib.wrap_non_picklable_objects(function, keep_wrapper=False)
    calls = (joblib.delayed(_perform_remotely)(name, function, task) for task in tasks)
    try:
        if backend.supports_return_generator:
            yield from joblib.Parallel(n_jobs=workers, return_as="generator")(calls)
            return
        with joblib.Parallel(n_jobs=workers) as pool:
            while some := list(islice(calls, workers * _TASKS_PER_WORKER_AT_ONCE)):
                yield from pool(some)
    except BaseException:
        if client:
            notifier = threading.Thread(target=_tell_workers, args=(client, name), daemon=True)
            notifier.start()
            notifier.join(5 * _SECONDS_BETWEEN_POLLS)  # a busy or dead worker may not answer
        raise


def _tell_workers(client: Any, name: str) -> None:
    with suppress(OSError, RuntimeError):  # the cluster is gone, and its tasks with it
        client.run(_stop_run, name, on_error="ignore")


def _stop_run(name: str) -> None:
    _stopped_runs.append(run := _remote_runs.setdefault(name, _Run()))
    run.abandon()


def _perform_remotely(name: str, function: Callable[[Task], Outcome], task: Task) -> Outcome:
    with blas.one_thread():
        return _perform(_remote_runs.setdefault(name, _Run()), function, task)


def _perform(run: _Run, function: Callable[[Task], Outcome], task: Task) -> Outcome:
    token = _current_run.set(run)
    try:
        stop_if_abandoned()
        blas.join_limit()
        return function(task)
    finally:
        _current_run.reset(token)


def with_progress(outcomes: Iterable[Outcome], count: int, label: str) -> Iterable[Outcome]:
    """``outcomes``, with a bar if they take long and there is a terminal or a notebook."""
    if not ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())):
        return outcomes
    from tqdm import tqdm

    return tqdm(outcomes, desc=label, total=count, delay=_SECONDS_BEFORE_PROGRESS, leave=False)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread, so that its rounding does not depend on the number of workers.

    A task leaves the limit to its run, so that a thread that outlives Ctrl-C cannot prolong it.
    """
    if _current_run.get() is None:
        with blas.one_thread():
            yield
    else:
        blas.join_limit()
        yield
