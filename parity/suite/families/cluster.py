"""Silhouettes and the gap statistic, from R's package cluster."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.evaluation import clusGap, maxSE, silhouette
from clustrd_py.evaluation.gap import RULES
from clustrd_py.rbase.factors import factor
from parity.extend import CallPair, Case, Family, Function, call, dataset, generated, one_of
from parity.references import evaluation as references
from parity.suite.families.stats import points

_SILHOUETTE_IN_R = """function(x, dist, dmatrix, scale = FALSE) {
  if (missing(dist)) return(silhouette(x, dmatrix = as.matrix(dmatrix))[, ])
  if (!is.data.frame(dist)) dist <- structure(dist, Size = length(x), class = "dist")
  else if (!all(sapply(dist, is.numeric))) dist <- daisy(dist, "gower")
  else dist <- stats::dist(if (scale) base::scale(dist) else dist)
  silhouette(x, dist)[, ]
}"""


def _as_codes(labels: Any) -> Any:
    """R takes whole numbers only."""
    column = pd.Series(labels)
    codes = (
        column.to_numpy() if column.dtype.kind in "iuf" else factor(column).drop_unused().codes + 1
    )
    return codes.astype(float)


def _widths_as_in_r(found: Any) -> pd.DataFrame:
    arrays, codes = found.arrays, np.sort(_as_codes(found.clus_avg_widths.index))
    columns = [codes[arrays.cluster], codes[arrays.neighbor], arrays.sil_width]
    return pd.DataFrame(np.column_stack(columns), columns=found.table.columns)


def _on_a_scale_of_one(pair: CallPair) -> None:
    """Widths are ratios, and gaps are differences of logarithms."""
    pair.scale(["value", "Tab"], 1.0)


FUNCTIONS = (
    Function(
        "silhouette",
        silhouette,
        r=_SILHOUETTE_IN_R,
        to_r={"x": _as_codes, "dist": lambda x: x if np.ndim(x) == 1 else as_frame(x)},
        view=_widths_as_in_r,
        align=_on_a_scale_of_one,
        reference=references.silhouette,
    ),
    Function(
        "clusGap",
        clusGap,
        r="function(x, K.max = 10, ...) clusGap(x, kmeans, K.max, verbose = FALSE, ...)",
        seed="set.seed",
        to_r={"x": as_frame, "spaceH0": one_of("scaledPCA", "original")},
        view=lambda gap: {name: getattr(gap, name) for name in ("Tab", "spaceH0", "n", "B")},
        tolerances={"Tab": "criterion"},
        align=_on_a_scale_of_one,
        reference=references.clusGap,
    ),
    Function("maxSE", maxSE, to_r={"method": one_of(*RULES)}),
)


def _distances(table: pd.DataFrame) -> Any:
    from scipy.spatial.distance import pdist

    return pdist(table, "cityblock")


def cases() -> Iterator[Case]:
    iris = dataset("iris").map("every third row", lambda table: table.iloc[::3])
    measures = iris.map("measures", lambda table: table.iloc[:, :4])
    species = iris.map("species", lambda table: table["Species"])
    odd = np.array([7, *[0, 3, 20] * 16, 0])  # the first row is alone
    grid = generated(points, 2, 50, 3, 1.0)
    yield Case("silhouette/labels", call(silhouette, species, measures))
    yield Case("silhouette/scale", call(silhouette, species, measures, scale=True))
    yield Case("silhouette/gower", call(silhouette, odd, iris))
    yield Case("silhouette/dist", call(silhouette, odd, grid.map("city blocks", _distances)))
    square = grid.map("city blocks", lambda x: np.abs(x[:, None] - x).sum(axis=2))
    yield Case("silhouette/dmatrix", call(silhouette, species, dmatrix=square))

    usual = {"K_max": 4, "B": 5, "seed": 1}
    yield Case("clusGap/defaults", call(clusGap, measures, B=3, seed=2))
    for name, value in [("nstart", 4), ("d_power", 2), ("d_power", 0.5), ("iter_max", 1), ("B", 1)]:
        yield Case(f"clusGap/{name}={value}", call(clusGap, measures, **usual | {name: value}))
    yield Case("clusGap/equal-rows", call(clusGap, generated(points, 3, 30, 1, 1.0), **usual))
    yield Case("clusGap/wide", call(clusGap, generated(points, 4, 8, 12), **usual))
    constant = measures.map("a constant", lambda x: x.assign(**{x.columns[1]: 1.0}))
    yield Case("clusGap/original", call(clusGap, constant, spaceH0="original", **usual))
    yield Case("clusGap/constant", call(clusGap, constant, **usual))
    few = generated(points, 3, 30, 1, 2.0)
    yield Case("clusGap/few-rows", call(clusGap, few, K_max=9, seed=1), refused="at most")

    gaps = [0.1, 0.42, 0.46, 0.5, 0.49, 0.6, 0.7, 0.75]
    errors = [0.01, 0.01, 0.05, 0.09, 0.01, 0.01, 0.01, 0.06]
    for rule in RULES:
        yield Case(f"maxSE/{rule}", call(maxSE, gaps, errors, rule))
    yield Case("maxSE/factor", call(maxSE, gaps, errors, SE_factor=0.5))


def strategies() -> dict[str, Any]:
    from hypothesis import strategies as st

    from parity.strategies import mixed_tables, numeric_tables, seeds

    def widths(table: pd.DataFrame, k: int, scale: bool) -> Any:
        return call(silhouette, np.arange(len(table)) ** 2 % (k + 5) % k + 1, table, scale=scale)

    def pick(pairs: list[tuple[int, int]], rule: str) -> Any:
        return call(maxSE, *np.array(pairs, float).T, rule)

    tables, small = numeric_tables(), st.integers(0, 4)
    curves = st.lists(st.tuples(small, small), min_size=1)
    return {
        "silhouette": st.builds(widths, tables | mixed_tables(), st.integers(2, 5), st.booleans()),
        "clusGap": st.builds(
            call, st.just(clusGap), tables, K_max=st.integers(2, 5), B=st.integers(2, 4),
            d_power=st.sampled_from([1, 2]), spaceH0=st.sampled_from(["scaledPCA", "original"]),
            nstart=st.sampled_from([1, 3]), seed=seeds,
        ),
        "maxSE": st.builds(pick, curves, st.sampled_from(RULES)),
    }  # fmt: skip


FAMILY = Family(
    "cluster",
    "cluster",
    FUNCTIONS,
    cases,
    release="2.1.8.3",
    module="clustrd_py.evaluation",
    traced_methods=["silhouette.default"],
    strategies=strategies,
)
