"""Every backend of joblib gives the same results, stops at Ctrl-C, and leaves no limit behind."""

import functools
import os
import signal
import subprocess
import sys
import threading
import time

import joblib
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from clustrd_py import cluspca, global_bootclus, parallel, pls, tuneclus
from parity.suite.families.clustrd.cases import blobs, mixture

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")

CALLS = {
    "starts": lambda: cluspca(blobs(1, 900, 6), 4, 2, seed=1).obscoord,
    "cells": lambda: tuneclus(blobs(1, 99, 6), [3, 4, 5], [1, 2], nstart=3, seed=1).critgrid,
    "replicates": lambda: global_bootclus(mixture(1, 99), 3, 2, "mixedRKM", nstart=3, seed=1).rand,
    "folds": lambda: (
        pls.crossval(
            pls.plsr("x1 ~ stdize(x2) + x3", 2, data=blobs(1, 60, 3)), seed=1
        ).validation.PRESS
    ),
    "powers": lambda: (
        pls.cppls(
            "x1 ~ .", 2, data=blobs(1, 20, 4), lower=0.1, upper=0.9, validation="LOO"
        ).validation.PRESS
    ),
}


@pytest.fixture(params=["sequential", "threading", "multiprocessing", "loky", "dask"])
def backend(request):
    """Makes the block in which joblib uses the backend."""
    if request.param == "dask":
        request.getfixturevalue("cluster")
    return functools.partial(joblib.parallel_config, backend=request.param, n_jobs=2)


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60}
    local = distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options)
    with local, distributed.Client(local) as client:
        yield client


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize("name", CALLS)
def test_results_are_identical(backend, name, request):
    dask = request.getfixturevalue("cluster") if backend.keywords["backend"] == "dask" else None
    alone, before = CALLS[name](), dask and tasks_run(dask)
    with backend():
        assert CALLS[name]().equals(alone)
    assert dask is None or tasks_run(dask) > before


def test_the_sequential_backend_uses_one_worker():
    with joblib.parallel_config(backend="sequential"):
        assert parallel.worker_count(None, large=True) == parallel.worker_count(4, large=True) == 1


def test_an_error_in_a_task_arrives_and_lifts_the_limit(backend):
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        with backend(), pytest.raises(ZeroDivisionError):
            list(parallel.run_tasks(lambda x: 1 / x, [1, 0, 2], count=3, workers=2, label=""))
        assert blas_threads() == before


@pytest.mark.skipif(sys.platform == "win32", reason="Sends a POSIX signal.")
def test_ctrl_c_ends_the_workers_and_lifts_the_limit(backend, tmp_path):
    pulse = tmp_path / "pulse"

    def endless(_):
        with parallel.one_blas_thread():
            for _ in range(3000):
                parallel.stop_if_abandoned()
                with pulse.open("a") as file:
                    file.write(".")
                time.sleep(0.01)
        (tmp_path / "finished").touch()

    def interrupt():
        while not pulse.exists():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        with backend(), pytest.raises(KeyboardInterrupt):
            list(parallel.run_tasks(endless, range(8), count=8, workers=2, label=""))
        assert blas_threads() == before
        size = -1
        while size < (size := pulse.stat().st_size):
            time.sleep(0.3)
        assert blas_threads() == before
    assert not (tmp_path / "finished").exists()


FIRST_CALL = """
import sys
from threadpoolctl import threadpool_info
from clustrd_py import datasets, parallel, pls

def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

def load_scipy(_):
    import scipy.linalg

cars, before = datasets.load("mtcars"), threads()
assert "scipy.linalg" not in sys.modules
%s
assert "scipy.linalg" in sys.modules and threads() == before, (before, threads())
"""


@pytest.mark.parametrize(
    "call",
    [
        "pls.cppls('mpg ~ .', 2, data=cars, lower=0.1, upper=0.9, validation='LOO'); load_scipy(0)",
        "list(parallel.run_tasks(load_scipy, range(9), count=9, workers=2, label=''))",
    ],
)
def test_no_limit_stays_on_a_blas_that_was_loaded_inside_the_call(call):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", FIRST_CALL % call], check=True, env=environment)


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_each_dask_worker_gets_the_data_once_and_one_blas_thread(cluster):
    def look(data, _):
        from threadpoolctl import threadpool_info

        data.append(None)  # a fresh copy would forget this
        threads = {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}
        return os.getpid(), len(data), threads

    with joblib.parallel_config(backend="dask"):
        shared = functools.partial(look, [])
        seen = list(parallel.run_tasks(shared, range(40), count=40, workers=2, label=""))
    first_uses = [pid for pid, uses, _ in seen if uses == 1]
    assert sorted(first_uses) == sorted({pid for pid, _, _ in seen})
    assert all(threads <= {1} for _, _, threads in seen)


@pytest.mark.skipif(os.name != "posix", reason="Kills a worker with a POSIX signal.")
def test_a_dask_worker_may_die_in_mid_run(cluster):
    def fit():
        return cluspca(blobs(1, 4000, 6, groups=1), 5, 3, nstart=120, seed=1).start_criteria

    alone, before = fit(), tasks_run(cluster)
    victim, running, killed = min(cluster.run(os.getpid).values()), threading.Event(), []

    def kill_once_it_is_busy():
        while running.is_set() and tasks_run(cluster) < before + 2:
            time.sleep(0.01)
        if running.is_set():
            os.kill(victim, signal.SIGKILL)
            killed.append(victim)

    running.set()
    threading.Thread(target=kill_once_it_is_busy, daemon=True).start()
    with joblib.parallel_config(backend="dask"):
        shared = fit()
    running.clear()
    assert killed
    assert shared.equals(alone)
