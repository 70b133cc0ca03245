"""The stored cases on all cores: this process and some more share them out as they go."""

import atexit
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache, partial

from clustrd_py import blas
from clustrd_py.remedies import command_line
from parity.calls.family import Case
from parity.comparing.verdicts import CaseResult
from parity.errors import ParityError
from parity.oracles.live import LiveR
from parity.oracles.store import read_recordings
from parity.suite import stored_cases

_CASES_IN_A_TASK = 6
# A process takes as long to start as so many cases take to check.
_CASES_FOR_A_PROCESS = 150
_check_cases = partial(stored_cases.check, read=lru_cache(2)(read_recordings))


def check_on_cores(
    cases: Sequence[Case], r: LiveR | None, jobs: int | None = None
) -> Iterator[CaseResult]:
    """As ``stored_cases.check``, but in the order in which the results come.

    Each further process has its own R, if there is one here.
    """
    import joblib
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    others = (jobs or min(joblib.cpu_count(), len(cases) // _CASES_FOR_A_PROCESS)) - 1
    if others < 1:
        yield from stored_cases.check(cases, r)
        return
    tasks = [cases[at : at + _CASES_IN_A_TASK] for at in range(0, len(cases), _CASES_IN_A_TASK)]
    pool = ProcessPoolExecutor(others, env={"OPENBLAS_NUM_THREADS": "1"})
    timeout = None if r is None else r.timeout

    def send(task: Sequence[Case]) -> list[CaseResult]:
        found: list[CaseResult] = pool.submit(_check, [c.name for c in task], timeout).result()
        return found

    # Tasks wait with threads, as the pool cannot end its processes once a task of its own has
    # been cancelled, and Python would then never exit.
    senders = ThreadPoolExecutor(others)
    waiting = [(senders.submit(send, task), task) for task in tasks]
    try:
        # The others start from the first task, and this process from the last.
        while waiting:
            if not waiting[0][0].done() and waiting[-1][0].cancel():
                with blas.one_thread():
                    found = list(_check_cases(waiting.pop()[1], r))
            else:
                found = waiting[0][0].result()
                del waiting[0]
            yield from found
    except BrokenProcessPool:
        raise ParityError(
            "A process died while it checked cases, perhaps for lack of memory. Try --jobs 1."
        ) from None
    finally:
        senders.shutdown(wait=False, cancel_futures=True)
        pool.shutdown(kill_workers=bool(waiting))


def _check(names: list[str], timeout: float | None) -> list[CaseResult]:
    """Cases hold functions, so they travel by name."""
    cases, r = _set_up(timeout)
    with command_line(["timeout"]):
        return list(_check_cases(map(cases.__getitem__, names), r))


@cache
def _set_up(timeout: float | None) -> tuple[dict[str, Case], LiveR | None]:
    r = None if timeout is None else LiveR(timeout)
    if r is not None:
        atexit.register(r.close)
    return {case.name: case for case in stored_cases.all_cases()}, r
