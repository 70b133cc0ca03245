"""pls beside ikpls and R: the same work in one run, with each answer checked.

    python benchmarks/pls.py [--no-r] [PART OF A NAME ...]

Our time is the whole call, from a formula and a DataFrame. The time of ikpls is that of its
quickest setting, from arrays. R is timed inside R, and is skipped if there is no Rscript.
"""

import argparse
import contextlib
import io
import itertools
import math
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import DataError, datasets, pls

SECONDS_PER_TIMING = 0.5
LARGEST_ERROR = 1e-6

R_PROGRAM = """
suppressMessages(library(pls))
given <- commandArgs(TRUE)
size <- as.integer(given[2:4])
block <- function(name, columns) {
  matrix(readBin(file.path(given[1], name), "double", size[1] * columns), size[1])
}
data <- data.frame(X = I(block("X", size[2])), Y = I(block("Y", size[3])))
work <- str2lang(given[5])
best <- Inf
started <- Sys.time()
repeat {
  before <- Sys.time()
  answer <- suppressWarnings(eval(work))
  best <- min(best, as.double(Sys.time() - before, units = "secs"))
  if (as.double(Sys.time() - started, units = "secs") > as.double(given[6])) break
}
writeBin(c(best, as.double(answer)), file.path(given[1], "answer"))
"""


@dataclass
class Data:
    """Spectra-like predictors: thirty sources of falling size, and noise. Or R's gasoline."""

    n: int
    p: int
    m: int = 1

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        if (self.n, self.p, self.m) == (60, 401, 1):
            with contextlib.suppress(DataError):  # offline, generated data of its size will do
                gasoline = datasets.load("gasoline")
                return gasoline["NIR"].to_numpy(copy=True), gasoline[["octane"]].to_numpy(copy=True)
        rng = np.random.default_rng(1)
        sources = rng.normal(size=(self.n, 30)) * 0.85 ** np.arange(30)
        X = sources @ rng.normal(size=(30, self.p)) + 0.3 * rng.normal(size=(self.n, self.p))
        X += 5 + 3 * np.sin(np.linspace(0, 9, self.p))
        return X, sources @ rng.normal(size=(30, self.m)) + rng.normal(size=(self.n, self.m))

    @cached_property
    def table(self) -> pd.DataFrame:
        X, Y = self.arrays
        keys = [*(("X", j) for j in range(self.p)), *(("Y", j) for j in range(self.m))]
        return pd.DataFrame(np.hstack([X, Y]), columns=pd.MultiIndex.from_tuples(keys))


@dataclass
class Work:
    """``ours`` and the R source ``r`` give the same array. So does each of ``peers``."""

    name: str
    data: Data
    ours: Callable[[pd.DataFrame], Any]
    r: str | None
    peers: list[Callable[[np.ndarray, np.ndarray], Any]] = field(default_factory=list)


def fit(data: Data, ncomp: int) -> Work:
    def ikpls(algorithm: int) -> Callable[[np.ndarray, np.ndarray], Any]:
        def run(X: np.ndarray, Y: np.ndarray) -> Any:
            from ikpls.numpy import PLS

            return PLS(algorithm, scale_X=False, scale_Y=False).fit(X, Y, ncomp).B[-1]

        return run

    return Work(
        "fit",
        data,
        # The array behind .coefficients, as ikpls does not label its own.
        lambda d: pls.plsr("Y ~ X", ncomp, data=d)._arrays.coefficients[:, :, -1],
        f"plsr(Y ~ X, {ncomp}, data = data)$coefficients[, , {ncomp}]",
        [ikpls(algorithm) for algorithm in _algorithms(data)],
    )


def validated(data: Data, ncomp: int, folds: int | None, in_r: bool = True, **more: bool) -> Work:
    def ikpls(algorithm: int, n_jobs: int) -> Callable[[np.ndarray, np.ndarray], Any]:
        def run(X: np.ndarray, Y: np.ndarray) -> Any:
            from ikpls.fast_cross_validation.numpy import PLS

            model = PLS(algorithm, scale_X=more.get("scale", False), scale_Y=False, ddof=1)
            labels = np.arange(len(X)) % (folds or len(X))
            with contextlib.redirect_stdout(io.StringIO()):
                errors = model.cross_validate(X, Y, ncomp, labels, _press, None, n_jobs, 0)
            return sum(errors.values()).T

        return run

    given: dict[str, Any] = {"validation": "LOO", **more}
    if folds:
        given |= {"validation": "CV", "segments": folds, "segment_type": "interleaved"}
    name = " ".join([f"{folds}-fold" if folds else "LOO", *more])
    return Work(
        name,
        data,
        lambda d: pls.plsr("Y ~ X", ncomp, data=d, **given).validation.PRESS,
        f"plsr(Y ~ X, {ncomp}, data = data, {_in_r(given)})$validation$PRESS" if in_r else None,
        list(itertools.starmap(ikpls, itertools.product(_algorithms(data), (1, -1)))),
    )


def other(data: Data, method: str, ncomp: int, **more: Any) -> Work:
    given = {"method": method, "validation": "CV", "segment_type": "interleaved", **more}
    return Work(
        f"10-fold {method}{' powers' * bool(more)}",
        data,
        lambda d: pls.mvr("Y ~ X", ncomp, data=d, **given).validation.PRESS,
        f"mvr(Y ~ X, {ncomp}, data = data, {_in_r(given)})$validation$PRESS",
    )


def works() -> Iterator[Work]:
    small, wide, tall = Data(60, 401), Data(500, 2_000), Data(100_000, 200, 5)
    yield from (fit(small, 10), fit(Data(200, 20_000), 15), fit(tall, 20))
    for more in ({}, {"scale": True}, {"jackknife": True}):
        yield validated(small, 10, None, **more)
    yield validated(Data(60, 401, 3), 10, None)
    yield validated(wide, 20, 10)
    yield validated(wide, 20, None, in_r=False)
    yield validated(Data(5_000, 200), 20, None, in_r=False)
    yield validated(tall, 20, 10)
    several = Data(200, 50, 3)
    for method in ("svdpc", "simpls", "oscorespls", "widekernelpls", "cppls", "nipalspls"):
        yield from (other(small, method, 8), other(several, method, 5))
    yield other(small, "nipalspc", 4)
    yield other(small, "cppls", 4, lower=0.1, upper=0.9)
    yield Work(
        "crossval with msc",
        small,
        lambda d: pls.crossval(pls.plsr("Y ~ msc(X)", 10, data=d), seed=1).validation.PRESS,
        "{set.seed(1); crossval(plsr(Y ~ msc(X), 10, data = data))$validation$PRESS}",
    )
    yield Work(
        "LOO and selectNcomp",
        small,
        lambda d: pls.selectNcomp(pls.plsr("Y ~ X", 10, data=d, validation="LOO"), seed=1),
        '{set.seed(1); selectNcomp(plsr(Y ~ X, 10, data = data, validation = "LOO"))}',
    )


def best_time(run: Callable[[], Any]) -> tuple[float, np.ndarray]:
    """The least of repeated runs. A first run that is quick only warms up."""
    best, started, runs = math.inf, time.perf_counter(), 0
    while (spent := time.perf_counter() - started) < SECONDS_PER_TIMING or (runs < 3 and spent < 5):
        before = time.perf_counter()
        answer = run()
        best, runs = min(best, time.perf_counter() - before), runs + 1
    return best, np.ravel(np.asarray(answer, float), order="F")


def time_in_r(work: Work) -> tuple[float, np.ndarray]:
    data = work.data
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for label, block in zip("XY", data.arrays, strict=True):
            (folder / label).write_bytes(block.tobytes(order="F"))
        (folder / "work.R").write_text(R_PROGRAM)
        given = [folder / "work.R", folder, data.n, data.p, data.m, work.r, SECONDS_PER_TIMING]
        subprocess.run(["Rscript", *map(str, given)], check=True)
        found = np.fromfile(folder / "answer")
    return found[0], found[1:]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help='such as "LOO" or "60 x 401"')
    parser.add_argument("--no-r", action="store_true")
    options = parser.parse_args()
    with_r = not options.no_r and shutil.which("Rscript")
    warnings.simplefilter("ignore")
    print(f"{'work':<44}{'ours, ms':>10}{'ikpls':>10}{'ratio':>8}{'R':>10}{'ratio':>8}{'error':>9}")
    wrong = False
    for work in works():
        data = work.data
        label = f"{work.name}, {data.n} x {data.p}, {data.m}"
        if options.names and not any(name in label for name in options.names):
            continue
        table, arrays = data.table, data.arrays
        ours, answer = best_time(lambda work=work, table=table: work.ours(table))
        peers = [best_time(lambda peer=peer, arrays=arrays: peer(*arrays)) for peer in work.peers]
        others = [min(peers, key=lambda timed: timed[0], default=None)]
        others.append(time_in_r(work) if with_r and work.r else None)
        errors = [np.abs(answer - o[1]).max() / np.abs(o[1]).max() for o in others if o]
        cells = "".join(
            f"{1e3 * o[0]:>10.2f}{o[0] / ours:>7.1f}x" if o else " " * 18 for o in others
        )
        verdict = f"{max(errors):>9.0e}" if errors else "  unchecked"
        if errors and not max(errors) <= LARGEST_ERROR:
            wrong, verdict = True, f"{verdict} WRONG"
        print(f"{label:<44}{1e3 * ours:>10.2f}{cells}{verdict}", flush=True)
    return int(wrong)


def _algorithms(data: Data) -> tuple[int, ...]:
    """ikpls's second algorithm forms X'X, which is hopeless for very wide data."""
    return (1, 2) if data.p <= 500 else (1,)


def _press(truth: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    return np.square(predictions - truth).sum(axis=1)


def _in_r(given: dict[str, Any]) -> str:
    texts = {k: str(v).upper() if isinstance(v, bool) else repr(v) for k, v in given.items()}
    return ", ".join(f"{name.replace('_', '.')} = {text}" for name, text in texts.items())


if __name__ == "__main__":
    sys.exit(main())
