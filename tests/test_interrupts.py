"""Ctrl-C reaches the caller, and ends the work on its threads, whatever is running."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import CancelledError

import joblib
import numpy as np
import pytest

from clustrd_py import cluspca, parallel, pls
from clustrd_py.cluster.engine import kmeans
from clustrd_py.pls.algorithms import direct

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Sends a POSIX signal.")


def press_ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


@pytest.mark.parametrize("kernel", ["hartigan_wong", "_lloyd"])
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_cuts_a_compiled_loop_short(monkeypatch, kernel, n_jobs):
    """The loop starts only once Ctrl-C has got through, and must then place no row."""
    X = np.random.default_rng(0).normal(size=(20_000, 10))
    real, placed, ended = getattr(kmeans, kernel), [], threading.Event()
    first = threading.Lock()

    def watched(*arguments):
        if first.acquire(blocking=False):
            press_ctrl_c()
        for _ in range(6000):
            if arguments[-1][0] or threading.Event().wait(0.005):
                break
        if kernel == "_lloyd":
            arguments[2][:] = 0
        result = real(*arguments)
        placed.append((arguments[2] if result is None else result[0]).any())
        ended.set()
        return result

    monkeypatch.setattr(kmeans, kernel, watched)
    with pytest.raises(KeyboardInterrupt):
        cluspca(X, 200, 10, alpha=1, nstart=4, seed=1, n_jobs=n_jobs)
    assert ended.wait(60)
    assert not any(placed)


@pytest.mark.parametrize("validation", ["none", "CV"])
def test_ctrl_c_does_not_wait_for_lapack(monkeypatch, validation):
    X = np.random.default_rng(0).normal(size=(700, 600))
    released, threads = threading.Event(), []

    def blocked(*_, **__):
        threads.append(threading.current_thread())
        press_ctrl_c()
        released.wait(60)
        raise CancelledError

    monkeypatch.setattr(np.linalg, "svd", blocked)
    monkeypatch.setattr(direct, "eigen_rows", blocked)
    with pytest.raises(KeyboardInterrupt):
        pls.pcr("y ~ X", 2, data={"X": X, "y": X[:, 0]}, validation=validation, n_jobs=1)
    released.set()
    assert threading.main_thread() not in threads


def test_long_work_keeps_the_callers_settings_and_raises_its_errors():
    with joblib.parallel_config(n_jobs=3), np.errstate(divide="raise"):
        assert parallel.interruptible(lambda: parallel.worker_count(None, large=False), 1e12) == 3
        with pytest.raises(FloatingPointError):
            parallel.interruptible(lambda: np.ones(1) / 0, 1e12)
    with joblib.parallel_config("sequential"):
        assert parallel.interruptible(lambda: parallel.worker_count(2, large=True), 1e12) == 1


@pytest.mark.parametrize("caught", [True, False])
def test_python_can_exit_after_ctrl_c(caught):
    """A step that cannot be cut short is waited for, unless Ctrl-C itself ends the script."""
    script = f"""
import os, signal, time
from clustrd_py import parallel
signal.signal(signal.SIGINT, signal.default_int_handler)
def step():
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep({0.5 if caught else 600})
    print("finished")
try:
    parallel.interruptible(step, 1e12)
except {"KeyboardInterrupt" if caught else "()"}:
    pass
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    expected = (0, [b"finished"]) if caught else (-signal.SIGINT, [])
    assert (ended.returncode, ended.stdout.split()) == expected
