"""clustrd's functions beside R's and, for RKM and FKM, beside drclust's C++."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import clustrd_py
from benchmarks.measure import InR, Peer, Work

# drclust has other starts and another k-means, so it is held only to a like loss.
_LOSS_MARGIN = 0.02
_ANSWERS = {"tuneclus": "critbest", "global_bootclus": "rand", "local_bootclus": "Jaccard"}


def numbers(rows: int, columns: int, groups: int = 5, seed: int = 1) -> pd.DataFrame:
    """Gaussian noise, with cluster means of deviation 2 in three columns."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    x[:, :3] += 2 * rng.normal(size=(groups, 3))[rng.integers(groups, size=rows)]
    return pd.DataFrame(x, columns=[f"x{at + 1}" for at in range(columns)])


def mixed(rows: int, columns: int, factors: int, seed: int = 1) -> pd.DataFrame:
    """Four groups that show in every column. The first ``factors`` are cut into four levels."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns)) + rng.normal(size=(4, columns))[rng.integers(4, size=rows)]
    table = pd.DataFrame(x, columns=[f"x{at + 1}" for at in range(columns)])
    for name in table.columns[:factors]:
        table[name] = pd.qcut(table[name], 4, labels=list("abcd")).cat.as_unordered()
    return table


def _work(function: str, data: pd.DataFrame, k: Any, d: Any, method: str, **options: Any) -> Work:
    # Both sides do the same work only where the port replays R's defects.
    run = partial(getattr(clustrd_py, function), data, k, d, method=method, seed=1, as_r=True)
    field = _ANSWERS.get(function, "criterion")
    given = ", ".join(f"{name} = {value!r}" for name, value in options.items())
    sizes = ", ".join(f"c({', '.join(map(str, np.ravel(size)))})" for size in (k, d))
    source = f"{function}(data, {sizes}, method = '{method}', seed = 1, {given})${field}"
    shown = ", ".join(f"{name}={value}" for name, value in options.items())
    return Work(
        "clustrd",
        f"{function} {method}, {len(data):,} x {data.shape[1]}, {shown}",
        data,
        lambda: getattr(run(**options), field),
        InR("clustrd", source),
    )


def _with_drclust(data: pd.DataFrame, k: int, d: int, method: str, nstart: int, in_r: bool) -> Work:
    function, alpha = {"RKM": ("redkm", 0.5), "FKM": ("factkm", 0.0)}[method]
    loss = f"{alpha} * sum(x^2) - {alpha} * sum(g^2) + {1 - alpha} * sum((g - f$U %*% y)^2)"
    source = (
        f"{{f <- {function}(x, {k}, {d}, Rndstart = {nstart}, prep = 0); g <- x %*% f$A; "
        f"y <- crossprod(f$U, g) / colSums(f$U); {loss}}}"
    )
    peer = Peer(
        "drclust",
        InR("drclust", source, "{set.seed(1); x <- scale(data)}"),
        lambda ours, theirs: float(ours[0] / theirs[0] - 1),
        _LOSS_MARGIN,
    )
    work = _work("cluspca", data, k, d, method, nstart=nstart)
    fit = partial(clustrd_py.cluspca, data, k, d, method=method, nstart=nstart, seed=1)
    return Work(
        "clustrd", work.name, data, lambda: fit().criterion, work.r if in_r else None, [peer]
    )


def _uses(data: pd.DataFrame) -> Iterator[Work]:
    """R has no working predict or fitted, and its summary gives no value to check."""
    fit = clustrd_py.cluspcamix(data, 4, 2, nstart=2, seed=1)
    size = f"{len(data):,} x {data.shape[1]}"
    yield Work("clustrd", f"predict, {size}", data, lambda: fit.predict(data))
    yield Work("clustrd", f"fitted, {size}", data, fit.fitted)
    yield Work("clustrd", f"summary, {size}", data, lambda: len(repr(fit.summary())))


def works() -> Iterator[Work]:
    tiny, medium = numbers(20, 6, 3), numbers(600, 12)
    for method in ("RKM", "FKM"):
        yield _with_drclust(tiny, 3, 2, method, 100, True)
        yield _with_drclust(medium, 5, 3, method, 100, True)
        # From 700 rows on, R's FKM stops after a round in the wrong subspace (C2).
        yield _with_drclust(numbers(5000, 20), 5, 3, method, 10, method == "RKM")
        yield _with_drclust(numbers(50_000, 10), 5, 3, method, 4, False)
    yield _with_drclust(numbers(100, 400), 4, 2, "RKM", 20, True)
    for method in ("clusCA", "iFCB", "MCAk"):
        yield _work("clusmca", mixed(60, 5, 5), 3, 2, method, nstart=100)
        yield _work("clusmca", mixed(1000, 32, 32), 3, 2, method, nstart=20)
        yield _work("clusmca", mixed(20_000, 12, 12), 4, 3, method, nstart=5)
    yield _work("cluspcamix", mixed(300, 7, 3), 3, 2, "mixedRKM", nstart=100)
    yield _work("cluspcamix", mixed(5000, 12, 6), 4, 3, "mixedRKM", nstart=10)
    yield _work("tuneclus", medium, [3, 4, 5], 2, "RKM", nstart=10)
    yield _work("tuneclus", mixed(3000, 10, 10), [3, 4], [1, 2], "clusCA", nstart=10)
    yield _work("tuneclus", mixed(300, 7, 3), [3, 4], 2, "mixedRKM", nstart=20, criterion="ch")
    for function, k in (("global_bootclus", [3, 4]), ("local_bootclus", 3)):
        yield _work(function, numbers(40, 6, 3), k, 2, "RKM", nstart=100, nboot=10)
        yield _work(function, medium, k, 2, "RKM", nstart=5, nboot=4)
        yield _work(function, mixed(500, 8, 8), k, 2, "clusCA", nstart=10, nboot=4)
    yield from _uses(mixed(300, 7, 3))
    yield from _uses(mixed(100_000, 12, 6))
