"""Start-up time, and how time and memory grow with the rows."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import clustrd_py
from benchmarks import stored_arrays
from benchmarks.clustering import mixed
from benchmarks.measure import best_time, peak_bytes
from clustrd_py.cluster.engine import search
from clustrd_py.pls import plsr

_CARS = "import clustrd_py as c; cars = c.datasets.load('mtcars')"
_FIRST_CLUSTERING = f"{_CARS}; c.cluspca(cars, 3, 2, seed=1)"
_FIRST_PLS = f"{_CARS}; from clustrd_py.pls import plsr; plsr('mpg ~ .', 3, data=cars)"


def _in_a_new_process(program: str, runs: int = 5, **environment: str) -> float:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", program], check=True, env=os.environ | environment)
        times.append(time.perf_counter() - started)
    return min(times)


def start_up() -> None:
    print("\n| a new process, to | seconds |\n|---|--:|")
    for label, program in [
        ("import pandas", "import pandas"),
        ("import clustrd_py", "import clustrd_py"),
        ("the first plsr", _FIRST_PLS),
        ("the first cluspca", _FIRST_CLUSTERING),
    ]:
        print(f"| {label} | {_in_a_new_process(program):.2f} |")
    with tempfile.TemporaryDirectory() as empty:
        seconds = _in_a_new_process(_FIRST_CLUSTERING, 1, NUMBA_CACHE_DIR=empty)
    print(f"| the same, compiling the kernels | {seconds:.2f} |")


def harness() -> None:
    from parity.cli import main

    with contextlib.redirect_stdout(io.StringIO()):
        seconds, (status,) = best_time(lambda: main(["check"]))
    print(f"\nclustrd-parity check: {seconds:.1f} s, exit status {status:.0f}")


def _rounds(run: Callable[[], Any]) -> int:
    with mock.patch.object(search, "stop_if_abandoned") as each_round:
        run()
    return max(each_round.call_count, 1)


def growth() -> None:
    fit: dict[str, Any] = {"nclus": 4, "ndim": 3, "nstart": 2, "seed": 1}
    calls: dict[str, tuple[int, Callable[[Any], Any]]] = {
        "cluspca": (0, lambda data: clustrd_py.cluspca(data, **fit).criterion),
        "clusmca": (20, lambda data: clustrd_py.clusmca(data, **fit).criterion),
        "cluspcamix": (10, lambda data: clustrd_py.cluspcamix(data, **fit).criterion),
        "plsr": (0, lambda data: plsr("x1 ~ .", 10, data=data, validation="CV").validation.PRESS),
    }
    print("\n| 20 columns, 100,000 and 1,000,000 rows | s | time a round | MB | memory |")
    print("|---|--:|--:|--:|--:|")
    for name, (factors, call) in calls.items():
        runs = [partial(call, mixed(rows, 20, factors)) for rows in (100_000, 1_000_000)]
        seconds = [best_time(run)[0] for run in runs]
        small, large = (total / _rounds(run) for total, run in zip(seconds, runs, strict=True))
        less, more = map(peak_bytes, runs)
        print(
            f"| {name} | {seconds[0]:.2f}, {seconds[1]:.2f} | {large / small:.1f}x "
            f"| {less / 1e6:.0f}, {more / 1e6:.0f} | {more / less:.1f}x |"
        )


def silhouettes() -> None:
    print("\n| tuneclus on 20 columns, 5,000 and 50,000 rows | s | MB |\n|---|--:|--:|")
    for method, factors in (("RKM", 0), ("mixedRKM", 10)):

        def tune(data: Any, method: str = method) -> float:
            return clustrd_py.tuneclus(data, method=method, nstart=2, seed=1).critbest

        runs = [partial(tune, mixed(rows, 20, factors)) for rows in (5000, 50_000)]
        seconds = ", ".join(f"{best_time(run)[0]:.2f}" for run in runs)
        print(f"| {method} | {seconds} | {', '.join(f'{peak_bytes(r) / 1e6:.0f}' for r in runs)} |")


def beyond_memory_runs(megabytes: int, kinds: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Write a file of this size, and fit it in a new process for each kind of array."""
    with tempfile.TemporaryDirectory() as folder:
        if shutil.disk_usage(folder).free < 1.5e6 * megabytes:
            raise OSError(f"{folder} lacks the room for {megabytes:,} MB. Set TMPDIR.")
        stored_arrays.write(Path(folder), megabytes)
        for kind in kinds:
            command = [sys.executable, "-m", stored_arrays.__name__, folder, kind]
            root = Path(__file__).parents[1]
            ended = subprocess.run(command, check=True, stdout=subprocess.PIPE, cwd=root)
            yield from map(json.loads, ended.stdout.splitlines())


def beyond_memory() -> None:
    if sys.platform != "linux":
        return
    cap = stored_arrays.CAP // 10**9
    print(f"\n| 8 GB, 100 columns, under a cap of {cap} GB | s | peak resident MB | error |")
    print("|---|--:|--:|--:|")
    for run in beyond_memory_runs(8_000, ["memmap", "dask"]):
        print(f"| {run['work']} | {run['seconds']:.1f} | {run['peak']:.0f} | {run['error']:.0e} |")


REPORTS = {
    "start-up": start_up,
    "harness": harness,
    "growth": growth,
    "silhouettes": silhouettes,
    "beyond memory": beyond_memory,
}
