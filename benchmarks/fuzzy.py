"""Fuzzy clustering beside e1071's cmeans, which is compiled C."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from benchmarks.clustering import mixed, numbers
from benchmarks.measure import InR, Peer, Work
from clustrd_py import clusmca, cmeans, fuzzyclus


def _cmeans(data: pd.DataFrame, k: int, m: float) -> Work:
    source = f"{{set.seed(1); cmeans(x, {k}, m = {m})$centers}}"
    return Work(
        "fuzzy",
        f"cmeans, {len(data):,} x {data.shape[1]}, {k} clusters, m={m}",
        data,
        lambda: cmeans(data, k, m=m, seed=1).centers,
        InR("e1071", source, "x <- as.matrix(data)"),
    )


def _fuzzyclus(data: pd.DataFrame, k: int, m: float, nstart: int) -> Work:
    """R keeps the best of as many random starts. On clear data, both end at one loss."""
    best = f"min(replicate({nstart}, cmeans(x, {k}, m = {m})$withinerror))"
    return Work(
        "fuzzy",
        f"fuzzyclus, {len(data):,} x {data.shape[1]}, m={m}, nstart={nstart}",
        data,
        lambda: fuzzyclus(data, k, m=m, nstart=nstart, seed=1).criterion,
        InR("e1071", f"{{set.seed(1); nrow(x) * {best}}}", "x <- scale(data)"),
    )


def _beside_the_hard_method(data: pd.DataFrame, k: int) -> Work:
    """The ratio shows what the memberships and the choice of m cost. Sizes must be within 2%."""
    hard = partial(clusmca, data, k, k - 1, seed=1)
    return Work(
        "fuzzy beside hard",
        f"fuzzyclus, {len(data):,} x {data.shape[1]} factors, default m",
        data,
        lambda: fuzzyclus(data, k, seed=1).size,
        peers=[Peer("clusmca", lambda: hard().size, limit=0.02)],
    )


def works() -> Iterator[Work]:
    yield _cmeans(numbers(1_000, 5), 5, 2)
    yield _cmeans(numbers(100_000, 10), 5, 1.5)
    yield _cmeans(numbers(20_000, 100), 5, 1.1)
    yield _fuzzyclus(mixed(10_000, 20, 0), 4, 1.3, 20)
    yield _beside_the_hard_method(mixed(20_000, 20, 20), 4)
