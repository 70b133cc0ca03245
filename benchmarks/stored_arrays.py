"""PLSR and PCR on a file that is larger than the memory which the process may use.

The kernel refuses to allocate more than the cap. That does not count the pages of a mapped file,
so the peak of the resident memory, which does, is reported too.
"""

import json
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from clustrd_py.pls import RMSEP

CAP = 2 * 10**9
COLUMNS, SOURCES, ROWS_AT_ONCE = 100, 5, 50_000


def write(folder: Path, megabytes: int) -> None:
    """Five sources give X, and give y up to an error with a standard deviation of 1."""
    rng = np.random.default_rng(1)
    loadings = rng.normal(size=(SOURCES, COLUMNS))
    with (folder / "X").open("wb") as X, (folder / "y").open("wb") as y:
        for _ in range(megabytes * 10**6 // (8 * COLUMNS * ROWS_AT_ONCE)):
            sources = rng.normal(size=(ROWS_AT_ONCE, SOURCES))
            (sources @ loadings + 0.1 * rng.random((ROWS_AT_ONCE, COLUMNS)) + 1e3).tofile(X)
            (sources.sum(axis=1) + rng.normal(size=ROWS_AT_ONCE)).tofile(y)


def _read(folder: Path, block_id: tuple[int, ...]) -> np.ndarray:
    cells = ROWS_AT_ONCE * COLUMNS
    return np.fromfile(folder / "X", count=cells, offset=8 * cells * block_id[0]).reshape(
        -1, COLUMNS
    )


def _peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1e3


def main(folder: Path, kind: str) -> None:
    """Print a line for each work. Its error is how far the RMSEP is from 1."""
    import resource

    from clustrd_py.estimators import PCR, PLSR

    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    y = np.memmap(folder / "y", np.float64, "r")
    X: Any = np.memmap(folder / "X", np.float64, "r", shape=(len(y), COLUMNS))
    if kind == "dask":
        import dask.array as da

        chunks = da.core.normalize_chunks((ROWS_AT_ONCE, -1), X.shape)
        X = da.map_blocks(_read, folder, chunks=chunks, meta=np.empty((0, 0)))
    plain = PLSR(SOURCES)

    def rmsep(estimator: Any) -> float:
        return RMSEP(estimator.fit(X, y).result_).val[0, 0, -1].item()

    works: dict[str, Callable[[], float]] = {
        "PLSR": partial(rmsep, plain),
        "PLSR, 10-fold": partial(rmsep, PLSR(SOURCES, segments=10)),
        "PCR, 10-fold": partial(rmsep, PCR(SOURCES, segments=10)),
        "predict": lambda: float((plain.predict(X) - y).std()),
    }
    before = _peak_megabytes()
    for name, work in works.items():
        started = time.perf_counter()
        error, seconds, peak = abs(work() - 1), time.perf_counter() - started, _peak_megabytes()
        facts = {"error": error, "seconds": seconds, "peak": peak, "grown": peak - before}
        print(json.dumps({"work": f"{name}, {kind}", **facts}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
