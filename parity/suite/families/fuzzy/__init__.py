"""Fuzzy clustering: ``cmeans`` against e1071's, and ``fuzzyclus`` against its definition in R."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import clustrd_py
from clustrd_py import RRandom
from clustrd_py.arguments import Seed
from parity.extend import (
    Call,
    CallPair,
    Case,
    Defect,
    Family,
    Function,
    Part,
    Stream,
    call,
    dataset,
    generated,
    normal,
)
from parity.references.fuzzy import dense_cmeans

_OF_CMEANS = ("centers", "size", "cluster", "membership", "iter", "withinerror")
_OF_FUZZYCLUS = ("membership", "cluster", "size", "criterion", "m", "critical_m", "overlap",
                 "obscoord", "centroid", "attcoord", "attcatcoord")  # fmt: skip
_FEW = [0] * 9 + [1, 2, 3]
_TWO_GROUPS = np.array([[0.0, 1], [1, 0], [-1, 0], [10, 1], [9, 0], [11, 0]])
_INDEXES = ["pc", "pe", "xb", "fs"]


def cmeans_indexes(x: Any, centers: Any, m: float = 2, *, seed: Seed = None) -> Any:
    return clustrd_py.cmeans(x, centers, m=m, seed=seed).indexes[["pc", "pe", "xb"]]


def _align_cmeans(pair: CallPair) -> None:
    pair.scale("membership", 1.0)


def _explain_cmeans(pair: CallPair) -> None:
    """Rounding decides whether a centre is on its equal rows, or so near that R's power is zero."""
    if np.isnan(pair.theirs["membership"].values).any():
        defect = Defect("E10", dict.fromkeys(_OF_CMEANS, Part.WHOLE))
        pair.r_is_wrong(defect, "Some of R's memberships are NaN.")


def _align_fuzzyclus(pair: CallPair) -> None:
    pair.flip("obscoord", dict.fromkeys(["obscoord", "att*", "centroid"], 1))
    pair.relabel("cluster", {"membership": 1, "centroid": 0, "size": 0, "overlap": (0, 1)})
    pair.scale(["membership", "overlap"], 1.0)


FUNCTIONS = (
    Function(
        "cmeans",
        clustrd_py.cmeans,
        seed="set.seed",
        view=lambda fit: {name: getattr(fit, name) for name in _OF_CMEANS},
        tolerances={"withinerror": "criterion", "*": "decomposition"},
        align=_align_cmeans,
        explain=_explain_cmeans,
        reference=dense_cmeans,
    ),
    Function("cmeans_size", lambda fit: fit.size, r="function(fit) fit$size"),
    Function(
        "cmeans_indexes",
        cmeans_indexes,
        seed="set.seed",
        tolerances={"*": "decomposition"},
        # With the total error in place of the mean, R's Xie-Beni index is right (E12).
        r="function(x, ...) { fit <- cmeans(x, ...); "
        "fit$withinerror <- nrow(x) * fit$withinerror; "
        "of <- function(index) fclustIndex(fit, x, index); "
        "c(of('partition.coefficient'), of('partition.entropy'), of('xie.beni')) }",
    ),
    Function(
        "fuzzyclus",
        clustrd_py.fuzzyclus,
        r=Path(__file__).with_name("dense.R").read_text("utf-8"),
        seed="set.seed",
        view=lambda fit: (
            {name: getattr(fit, name) for name in _OF_FUZZYCLUS}
            | {"indexes": fit.indexes[_INDEXES]}
        ),
        tolerances={"criterion": "criterion", "m": "arithmetic", "*": "decomposition"},
        align=_align_fuzzyclus,
    ),
)


def grouped(seed: int, rows: int, columns: int, groups: int, factors: int = 0) -> pd.DataFrame:
    """Row i is in group i % groups. The first ``factors`` columns are cut into three levels."""
    stream = RRandom(seed)
    x = 1.5 * normal(stream, groups, columns)[np.arange(rows) % groups]
    x += normal(stream, rows, columns)
    table = pd.DataFrame(x, columns=[f"x{at + 1}" for at in range(columns)])
    for name in table.columns[:factors]:
        table[name] = pd.cut(table[name].rank(method="first"), 3, labels=["a", "b", "c"])
    return table


def _from_groups(data: Any, rows: int, k: int, d: int, **options: Any) -> Call:
    return call("fuzzyclus", data, k, d, smartStart=np.arange(rows) % k + 1, seed=1, **options)


def _cmeans_cases() -> Iterator[Case]:
    arrests = dataset("USArrests").map("first rows", lambda table: table.head(24))
    x = generated(grouped, 1, 30, 3, 3)
    calls = {
        "defaults": call("cmeans", arrests, 3, seed=1),
        "m": call("cmeans", x, 4, m=1.3, seed=2),
        "matrix": call("cmeans", x.map("matrix", np.asarray), 2, m=3.5, seed=3),
        "one-column": call("cmeans", arrests.map("Murder", lambda x: x[["Murder"]]), 2, seed=1),
        "centers": call("cmeans", x, x.map("first rows", lambda x: x.head(3) / 2), seed=1),
        "iter_max": call("cmeans", x, 3, 2, False, "euclidean", "cmeans", seed=4),
        "control": call("cmeans", x, 3, control={"reltol": 0.01}, seed=4),
        "weights": call("cmeans", x, 3, weights=np.arange(30) % 4, seed=5),
        "equal-rows-drawn": call("cmeans", x.map("4 rows", lambda x: x.values[_FEW]), 3, seed=1),
        "E10-overflow": call("cmeans", arrests, 3, m=1.005, seed=1),
        "E13-tiny-units": call("cmeans", x.map("in billionths", lambda x: x * 1e-9), 3, seed=1),
        "E11-empty": call("cmeans", _TWO_GROUPS, np.array([[0.0, 0], [5, 9], [10, 0]]), 1, seed=1),
    }
    yield from (Case(f"cmeans/{name}", one) for name, one in calls.items())
    stream = Stream(6)
    first = call("cmeans", x, 2, seed=stream).then("cmeans_size")
    yield Case("cmeans/stream", call("list", a=first, b=call("runif", 2, seed=stream)))
    refusals = {
        "distinct rows": call("cmeans", np.array([[1.0, 2], [3, 4]] * 3), 3, seed=1),
        "are equal": call("cmeans", x, np.zeros((2, 3)), seed=1),
        "its shape": call("cmeans", x, np.eye(2), seed=1),
        "negative": call("cmeans", x, 2, weights=-1, seed=1),
        "at least 1": call("cmeans", x, 2, 0, seed=1),
    }
    for words, refused in refusals.items():
        yield Case(f"cmeans/refused-{words.replace(' ', '-')}", refused, refused=words)
    indexes = call("cmeans_indexes", x, 3, m=1.7, seed=1)
    yield Case("cmeans/indexes", indexes, r_instead=("E12", indexes))


def _with_gaps(x: pd.DataFrame) -> pd.DataFrame:
    return x.assign(x1=x.x1.mask(x.index % 7 == 0))


def cases() -> Iterator[Case]:
    yield from _cmeans_cases()
    kinds = {"numeric": 0, "mixed": 3, "categorical": 6}
    start = {"smartStart": np.arange(32) ** 2 // 11 % 4 + 1, "seed": 1}
    for kind, factors in kinds.items():
        x = generated(grouped, 2, 32, 6, 1, factors)  # one group, so that the start matters
        yield Case(f"fuzzyclus/{kind}-as-cmeans", call("fuzzyclus", x, 4, 3, 1.1, **start))
        yield Case(f"fuzzyclus/{kind}-reduced", call("fuzzyclus", x, 4, 2, **start))
    yield Case("fuzzyclus/gaps", call("fuzzyclus", x.map("gaps", _with_gaps), 4, 2, 1.05, **start))
    x = generated(grouped, 3, 30, 4, 3)
    yield Case("fuzzyclus/all-dimensions", _from_groups(x, 30, 3, 4, m=2, scale=False))
    yield Case("fuzzyclus/one-dimension", _from_groups(x, 30, 3, 1))
    for rotation in ("varimax", "promax"):
        yield Case(f"fuzzyclus/{rotation}", _from_groups(x, 30, 3, 2, rotation=rotation))
    yield Case("fuzzyclus/random-starts", call("fuzzyclus", x, 3, 2, nstart=20, seed=1))


def strategies() -> dict[str, Any]:
    from hypothesis import strategies as st

    from parity.strategies import numeric_tables, seeds

    @st.composite
    def plain(draw: st.DrawFn) -> Call:
        x, k = draw(numeric_tables()), draw(st.integers(2, 6))
        options = {
            "m": st.sampled_from([1.01, 1.1, 1.25, 1.5, 3]),
            "iter_max": st.sampled_from([1, 5, 500]),
            "weights": st.just(np.arange(len(x)) % 5 / 2),
            "control": st.just({"reltol": 1e-4}),
        }
        given = draw(st.fixed_dictionaries({}, optional=options))
        return call("cmeans", x, k, **given, seed=draw(seeds))

    @st.composite
    def joint(draw: st.DrawFn, reduced: bool) -> Call:
        rows, columns = draw(st.integers(30, 90)), draw(st.integers(5, 12))
        k = draw(st.integers(2 + reduced, 5))
        x = grouped(draw(seeds), rows, columns, k, draw(st.sampled_from([0, 2, columns])))
        d = draw(st.integers(max(1, k - 3), k - 2)) if reduced else k - 1
        m = draw(st.sampled_from([None, None, 1.05]))
        return _from_groups(x, rows, k, d, m=m, scale=draw(st.booleans()))

    return {"cmeans": plain(), "fuzzyclus-cmeans": joint(False), "fuzzyclus-reduced": joint(True)}


FAMILY = Family("fuzzy", "e1071", FUNCTIONS, cases, release="1.7-17", strategies=strategies)
