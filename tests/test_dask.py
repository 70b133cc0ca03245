"""Work spread over a local cluster of worker processes gives what one core gives."""

import functools
import os
import signal
import threading
import time

import joblib
import pytest

from clustrd_py import cluspca, global_bootclus, parallel, pls, tuneclus
from parity.families.clustrd.cases import blobs, mixture

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60}
    local = distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options)
    with local, distributed.Client(local) as client:
        yield client


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


CALLS = {
    "starts": lambda: cluspca(blobs(1, 900, 6), 4, 2, seed=1).obscoord,
    "cells": lambda: tuneclus(blobs(1, 99, 6), [3, 4, 5], [1, 2], nstart=3, seed=1).critgrid,
    "replicates": lambda: global_bootclus(mixture(1, 99), 3, 2, "mixedRKM", nstart=3, seed=1).rand,
    "folds": lambda: (
        (
            pls.crossval(pls.plsr("x1 ~ stdize(x2) + x3", 2, data=blobs(1, 60, 3)), seed=1)
        ).validation.PRESS
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_results_are_identical(cluster, name):
    alone, before = CALLS[name](), tasks_run(cluster)
    with joblib.parallel_config(backend="dask"):
        assert CALLS[name]().equals(alone)
    assert tasks_run(cluster) > before


def test_each_worker_gets_the_data_once_and_one_blas_thread(cluster):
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
def test_a_worker_may_die_in_mid_run(cluster):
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
