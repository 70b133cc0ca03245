"""One piece of work, timed for the port, for R and for the peers, with each answer checked."""

import math
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

SECONDS_PER_TIMING = 0.4
LARGEST_ERROR = 1e-6


def relative_error(ours: np.ndarray, theirs: np.ndarray) -> float:
    if ours.shape != theirs.shape:
        return math.inf
    return float(np.abs(ours - theirs).max() / (np.abs(theirs).max() or 1))


@dataclass(frozen=True)
class InR:
    """R source that sees the table as ``data``. ``setup`` runs first, and is not timed."""

    package: str
    source: str
    setup: str = "NULL"


@dataclass(frozen=True)
class Peer:
    """``run`` gives the same numbers as the port, to ``error`` within ``limit``."""

    name: str
    run: InR | Callable[[], Any]
    error: Callable[[np.ndarray, np.ndarray], float] = relative_error
    limit: float = LARGEST_ERROR


@dataclass(frozen=True)
class Work:
    """``ours()`` and ``r`` give the same numbers, compared flat and column by column.

    ``group`` names the target that the ratios count towards. Two-level columns of ``data``
    reach R as matrix columns.
    """

    group: str
    name: str
    data: pd.DataFrame
    ours: Callable[[], Any]
    r: InR | None = None
    peers: Sequence[Peer] = ()


@dataclass
class Timing:
    """Seconds, for the port and by name for the others. ``wrong`` names those that disagree."""

    ours: float
    megabytes: float
    others: dict[str, float] = field(default_factory=dict)
    wrong: list[str] = field(default_factory=list)


def measure(work: Work, *, with_r: bool = True) -> Timing:
    seconds, answer = best_time(work.ours)
    timing = Timing(seconds, peak_bytes(work.ours) / 1e6)
    for peer in [*([Peer("R", work.r)] if work.r else []), *work.peers]:
        if not isinstance(peer.run, InR):
            seconds, theirs = best_time(peer.run)
        elif with_r and r_has(peer.run.package):
            seconds, theirs = time_in_r(peer.run, work.data)
        else:
            continue
        timing.others[peer.name] = min(seconds, timing.others.get(peer.name, math.inf))
        if not (error := peer.error(answer, theirs)) <= peer.limit:
            timing.wrong.append(f"{peer.name} by {error:.0e}")
    return timing


def best_time(run: Callable[[], Any]) -> tuple[float, np.ndarray]:
    """The least of repeated runs: at least three, unless they take over five seconds."""
    best, started, runs = math.inf, time.perf_counter(), 0
    while (spent := time.perf_counter() - started) < SECONDS_PER_TIMING or (runs < 3 and spent < 5):
        before = time.perf_counter()
        answer = run()
        best, runs = min(best, time.perf_counter() - before), runs + 1
    return best, np.ravel(np.asarray(answer, float), order="F")


def peak_bytes(run: Callable[[], Any]) -> int:
    """The most that Python and NumPy hold at once during ``run``, beyond its input."""
    tracemalloc.start()
    try:
        run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@cache
def r_has(package: str) -> bool:
    check = ["Rscript", "-e", "library(commandArgs(TRUE), character.only = TRUE)", package]
    try:
        return subprocess.run(check, capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


def time_in_r(work: InR, data: pd.DataFrame) -> tuple[float, np.ndarray]:
    """R times itself by the same rule, so that neither its start nor the transfer counts."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        layout = []
        for at, (column, values) in enumerate(_variables(data).items()):
            is_factor = isinstance(values, pd.Series) and values.dtype == "category"
            numbers = values.cat.codes if is_factor else values
            (folder / str(at + 1)).write_bytes(numbers.to_numpy(float).tobytes(order="F"))
            width = values.shape[1] if values.ndim == 2 else 0
            layout.append({"name": column, "width": width, "factor": int(is_factor)})
        pd.DataFrame(layout).to_csv(folder / "layout.csv", index=False)
        script = Path(__file__).with_name("timing.R")
        given = [script, folder, len(data), work.package, work.setup, work.source]
        command = ["Rscript", *map(str, given), str(SECONDS_PER_TIMING)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        found = np.fromfile(folder / "answer")
    return found[0], found[1:]


def _variables(data: pd.DataFrame) -> Mapping[str, Any]:
    return {name: data[name] for name in data.columns.unique(0)}
