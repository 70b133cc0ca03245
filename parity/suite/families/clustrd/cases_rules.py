"""Cases that pin each stopping rule, and calls that R gets right when asked in another way."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from clustrd_py import RRandom
from parity.extend import Case, Stream, call, generated
from parity.suite.families.clustrd.cases import FACTORS, MIXED, NUMBERS, blobs, survey


def start_of(seed: int, number: int, rows: int, k: int) -> Any:
    """The labels of one of the random starts that ``seed`` gives."""
    sub_seed = round(2**31 * RRandom(seed).runif(number, -1, 1)[-1])
    return np.ceil(k * RRandom(sub_seed).runif(rows))


def _stopping() -> Iterator[Case]:
    """Each search has a round whose gain lies just above the least that counts, or just below."""
    noise, answers = generated(blobs, 7, 200, 6, 1), generated(survey, 7, 150, 5)

    def one_start(method: str, k: int, number: int, **options: Any) -> Any:
        start = generated(start_of, 1, number, 150, k)
        return call("clusmca", answers, k, 1, method, nstart=1, smartStart=start, seed=1, **options)

    calls = {
        "cluspca-goes-on": call("cluspca", noise, 10, 1, 0.9, nstart=1, seed=1),
        "cluspca-stops": call("cluspca", noise, 10, 1, 0.9, nstart=1, seed=4),
        "clusCA-goes-on": call("clusmca", generated(survey, 7, 100, 5), 6, 1, nstart=1, seed=10),
        "clusCA-stops": call("clusmca", answers, 7, 1, nstart=1, seed=7),
        "MCAk-goes-on": call(
            "clusmca", generated(survey, 20, 200, 8), 8, 2, "MCAk", 0.9, 1, seed=238
        ),
        "MCAk-stops": one_start("MCAk", 9, 4, alphak=0.95),
        "iFCB-goes-on": one_start("iFCB", 3, 626),
    }
    yield from (Case(f"stopping/{name}", search) for name, search in calls.items())


def _asked_otherwise() -> Iterator[Case]:
    def case(
        name: str, function: str, data: Any, *args: Any, instead: dict[str, Any], **options: Any
    ) -> Case:
        options = {"nstart": 2, "seed": 1} | options
        changed = options | instead
        in_r = call(function, changed.pop("data", data), *args, **changed)
        ours = call(function, data, *args, **options)
        return Case(f"r-instead/{name}", ours, r_instead=(name.partition("-")[0], in_r))

    yield case("C5", "cluspca", NUMBERS, 2, 1, rotation="varimax", instead={"rotation": "none"})
    yield case("C20", "cluspcamix", MIXED, 2, 1, rotation="promax", instead={"rotation": "none"})
    winner = {"smartStart": generated(start_of, 4, 2, 47, 5)}
    yield case("C6", "clusmca", FACTORS, 5, 2, method="MCAk", alphak=1.0, seed=4, instead=winner)
    # Each cell draws on from the stream, so the first has the starts of a plain seed.
    yield case("C27", "tuneclus", NUMBERS, 6, 2, seed=Stream(3), instead={"seed": 3})

    replay: dict[str, Any] = {"nboot": 2, "as_r": True}
    for name, data in {
        "C10": NUMBERS.map("times 2^20", lambda table: table * 2**20),
        "C34": NUMBERS.map("x1 as clu", lambda table: table.rename(columns={"x1": "clu"})),
    }.items():
        plain = {"data": NUMBERS}
        yield case(name, "local_bootclus", data, 3, 2, scale=False, instead=plain, **replay)
    codes = FACTORS.map("codes", lambda table: table.apply(lambda column: column.cat.codes * 5))
    as_factors, no_alpha = {"data": FACTORS}, {"alpha": None}
    yield case("C35-codes", "local_bootclus", codes, 3, 2, "clusCA", instead=as_factors, **replay)
    replay |= {"alpha": 0.5}
    yield case("C35-alpha", "local_bootclus", MIXED, 3, 2, "mixedRKM", instead=no_alpha, **replay)


def cases() -> Iterator[Case]:
    yield from _stopping()
    yield from _asked_otherwise()
