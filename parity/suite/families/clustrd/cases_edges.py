"""Calls that reach what the usual cases miss. Each fails on some small change to the numerics."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.extend import Call, Case, Stream, call, generated
from parity.suite.families.clustrd.cases import FACTORS, blobs, mixture, survey
from parity.suite.families.stats import points

# The seed, rows, columns, clusters, step of the grid, and most iterations.
_KMEANS = [
    (36, 7, 2, 3, 1.0, 1),
    (69, 20, 1, 4, 2**-16, 1),
    (88, 30, 3, 6, 1.0, 10),
    (103, 10, 3, 3, 0.5, 2),
    (128, 14, 3, 4, 0.5, 2),
    (175, 10, 1, 2, 0.5, 1),
    (241, 10, 2, 5, 1.0, 1),
    (243, 20, 3, 3, 1.0, 10),
    (315, 20, 1, 2, 1.0, 2),
    (337, 10, 2, 3, 1.0, 2),
    (353, 45, 3, 5, 1.0, 10),
    (433, 10, 3, 4, 1.0, 2),
    (458, 14, 3, 5, 1.0, 2),
    (487, 10, 2, 6, 0.5, 1),
]
# Points on a line and their starting centres. With tenths, rounding breaks the ties.
_LINES = {
    "last-row-moves": ([28, 8, 24, 20], [20, 24]),
    "last-row-moves-again": ([0.5, 0.8, 0.9, 0.1, 0.7], [0.8, 0.7, 0.9]),
    "row-left-alone": ([0.6, 0.2, 0.1, 0.3], [0.3, 0.1]),
    "tied-runners-up": ([1, 2, 0, 0, 2, 4], [1, 2, 0]),
    "from-the-means": ([16, 8, 11, 5], [8, 16]),
    "from-near-the-means": ([8, 0, 5, 3, 6, 1, 7, 4], [6.5, 2]),
    "unchanged-in-a-full-pass": ([27, 28, 0, 22, 25, 23], [22, 28, 25]),
    "unchanged-in-a-quick-pass": (
        [0.9, 2.6, 2.7, 1.6, 0.1, 2.8, 0, 2.1, 1.4, 1.5, 2.8, 0.8],
        [1.5, 0.8, 2.6, 2.8],
    ),
}


def cases() -> Iterator[Case]:
    for name, made in (_fits() | _defaults() | _kmeans() | _caps()).items():
        yield Case(f"edges/{name}", made)


def _with_gaps(table: pd.DataFrame) -> pd.DataFrame:
    return table.mask(np.arange(table.size).reshape(table.shape) % 17 == 4)


def _wide_mixture(seed: int, rows: int) -> pd.DataFrame:
    return blobs(seed, rows, rows).join(mixture(seed, rows)[["colour", "clarity"]])


def _fits() -> dict[str, Call]:
    one: dict[str, Any] = {"nstart": 1, "seed": 1}
    rare = FACTORS.map(
        "a level with one row",
        lambda t: t.assign(item1=t["item1"].cat.add_categories("z").mask(t.index == 3, "z")),
    )
    return {
        "mca-gaps": call("clusmca", generated(survey, 3, 20, 4).map("gaps", _with_gaps), 1),
        "mca-gaps-two-columns": call(
            "clusmca", generated(survey, 3, 20, 2).map("gaps", _with_gaps), 1
        ),
        "level-with-one-row": call("clusmca", rare, 3, 2, **one),
        "wide-mixed": call("cluspcamix", generated(_wide_mixture, 1, 11), 3, 2, alpha=0.75, **one),
        "two-columns-700-rows": call(
            "cluspca", generated(blobs, 5, 700, 2), 3, 1, method="FKM", **one
        ).then("cluster_of"),
    }


def _defaults() -> dict[str, Call]:
    """The number of starts shows in where a call leaves the stream."""
    table, calls = generated(blobs, 2, 24, 3), {}
    for function, sizes in [("global_bootclus", ()), ("local_bootclus", (3,))]:
        stream = Stream(3)
        made = call(function, table, *sizes, nboot=1, seed=stream)
        calls[f"{function}-default-nstart"] = made.then("next_uniforms", seed=stream)
    calls["tuneclus-default-nstart"] = call("tuneclus", table, 3, 1, seed=1)
    return calls


def _kmeans() -> dict[str, Call]:
    """On a coarse grid distances tie, so the strictness and order of each comparison show."""
    calls = {}
    for seed, rows, columns, k, step, iter_max in _KMEANS:
        x = generated(points, seed, rows, columns, step)
        centers = x.map(f"{k} distinct rows", partial(_distinct, count=k))
        calls[f"kmeans-{rows}x{columns}-k={k}-seed={seed}"] = call("kmeans", x, centers, iter_max)
    for name, line in _LINES.items():
        calls[f"kmeans-{name}"] = call("kmeans", *(np.array(x, float)[:, None] for x in line))
    return calls


def _caps() -> dict[str, Call]:
    """These run out of steps, and one step more or less changes the result."""
    calls = {"varimax-cap": call("varimax", np.array([[17.0, 12], [6, -2], [-11, -8]]))}
    line = generated(points, 1408, 3000, 1)
    lowest = line.map("the lowest ten", lambda x: np.sort(x, axis=0)[:10])
    swapped = line.map("the last two swapped", lambda x: np.vstack([x[:-2], x[:-3:-1]]))
    calls["kmeans-move-at-the-cap"] = call("kmeans", line, lowest)
    calls["kmeans-move-after-the-cap"] = call("kmeans", swapped, lowest)
    return calls


def _distinct(x: Any, count: int) -> Any:
    return x[np.sort(np.unique(x, return_index=True, axis=0)[1])[:count]]
