"""A limit of one thread on BLAS, shared by overlapping calls and lifted by the last to leave.

In most builds a limit is process-wide. In others each thread has its own, so each sets it.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_open_blocks: set[object] = set()
# By its file, each library that is limited and the threads that it had. SciPy's may come late.
_limited: dict[str, tuple[Any, int]] = {}


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS to one thread until this block, and all that overlap it, have ended."""
    block = object()
    try:
        with _lock:
            _open_blocks.add(block)
        join_limit()
        yield
    finally:
        with _lock:
            _open_blocks.discard(block)
            if not _open_blocks:
                for library, threads in _limited.values():
                    library.set_num_threads(threads)
                _limited.clear()
                _let_other_threads_set()


def threads() -> int:
    """How many threads BLAS has when it is not limited here, as by OMP_NUM_THREADS."""
    with _lock:
        own = [count for _, count in _limited.values()]
        return min(own or [x.get_num_threads() for x in _controller(False).lib_controllers] or [1])


def join_limit() -> None:
    """Extend a limit that is in force to this thread, and to libraries that were loaded since."""
    with _lock:
        if not _open_blocks:
            return
        # scipy.linalg is listed as soon as its import starts, but has svd only once BLAS is there.
        scipy_is_loaded = hasattr(sys.modules.get("scipy.linalg"), "svd")
        for library in _controller(scipy_is_loaded).lib_controllers:
            threads = library.get_num_threads()
            _limited.setdefault(library.filepath, (library, threads))
            if threads != 1:
                library.set_num_threads(1)
                _let_other_threads_set()


@cache
def _controller(scipy_is_loaded: bool) -> Any:
    """The BLAS libraries. The search is slow, so it is repeated only when SciPy brings its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _let_other_threads_set() -> None:
    """threadpoolctl heeds only the thread that last set a limit, until that leaves a block."""
    with _controller(False).limit(limits=None):
        pass


def _renew_lock() -> None:
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):  # another thread may hold the lock when a worker is forked
    os.register_at_fork(after_in_child=_renew_lock)
