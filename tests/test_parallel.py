import io
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest

from clustrd_py import parallel


def test_outcomes_come_in_order():
    outcomes = parallel.run_tasks(abs, range(-50, 0), count=50, workers=3, label="")
    assert list(outcomes) == list(range(50, 0, -1))


@pytest.mark.skipif(sys.platform == "win32", reason="Sends a POSIX signal.")
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_ends_the_tasks_that_are_running(workers):
    started, ended = [], threading.Semaphore(0)

    def endless(number):
        started.append(number)
        try:
            if number == 0:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            while not threading.Event().wait(0.005):
                parallel.stop_if_abandoned()
        finally:
            ended.release()

    with pytest.raises(KeyboardInterrupt):
        list(parallel.run_tasks(endless, range(100), count=100, workers=workers, label=""))
    assert all(ended.acquire(timeout=30) for _ in started)
    assert len(started) <= workers


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_in_a_terminal_only_and_for_the_outer_run_only(monkeypatch, terminal):
    screen = io.StringIO()
    monkeypatch.setattr(screen, "isatty", lambda: terminal)
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(parallel, "_SECONDS_BEFORE_PROGRESS", 0)

    def nested(_):
        return list(parallel.run_tasks(abs, range(2), count=2, workers=1, label="inner"))

    list(parallel.run_tasks(nested, range(3), count=3, workers=1, label="outer"))
    assert ("outer" in screen.getvalue()) == terminal
    assert "inner" not in screen.getvalue()


def test_blas_gets_its_threads_back():
    from threadpoolctl import threadpool_info

    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    before = threads()
    with parallel.one_blas_thread():
        with parallel.one_blas_thread():
            pass
        assert threads() <= {1}
    assert threads() == before

    def on_another_thread():
        with parallel.one_blas_thread():
            return threads()

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(on_another_thread).result() <= {1}
    assert threads() == before


def test_the_default_is_all_cores_for_large_jobs_unless_joblib_is_configured():
    assert parallel.worker_count(None, large=False) == 1
    assert parallel.worker_count(None, large=True) == joblib.cpu_count()
    with joblib.parallel_config(n_jobs=3):
        assert parallel.worker_count(None, large=False) == 3
        assert parallel.worker_count(2, large=True) == 2
