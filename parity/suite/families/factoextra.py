"""The elbow and Hopkins's statistic, from R's package factoextra."""

from collections.abc import Iterator
from typing import Any

from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.evaluation import elbow, hopkins
from parity.extend import Case, Family, Function, call, dataset, generated, one_of
from parity.references import evaluation as references
from parity.suite.families.stats import points

FUNCTIONS = (
    Function(
        "hopkins",
        hopkins,
        r="function(...) get_clust_tendency(..., graph = FALSE)",
        traced_as="get_clust_tendency",
        seed="argument",
        to_r={"data": as_frame},
        view=lambda found: {"hopkins_stat": found.hopkins_stat},
        tolerances={"hopkins_stat": "criterion"},
        not_compared={"plot": "It is a picture."},
        reference=references.hopkins,
    ),
    Function(
        "elbow",
        elbow,
        r='function(x, method = "wss", ...) fviz_nbclust(x, kmeans, method, ...)$data$y',
        seed="set.seed",
        to_r={"x": as_frame, "method": one_of("wss", "silhouette")},
        view=lambda found: found.values.to_numpy(),
    ),
)


def cases() -> Iterator[Case]:
    arrests, grid = dataset("USArrests"), generated(points, 1, 60, 3, 0.25)
    yield Case("hopkins/exact-squares", call(hopkins, grid, 20, seed=1))
    yield Case("hopkins/one-column", call(hopkins, generated(points, 2, 40, 1), 9, seed=2))
    yield Case("hopkins/own-neighbour", call(hopkins, arrests, 30, seed=3))
    wide = generated(points, 3, 30, 400, 1.0)
    yield Case("hopkins/overflow", call(hopkins, wide, 10, seed=4))
    yield Case("hopkins/all-rows", call(hopkins, grid, 60, seed=1), refused="n must be")
    yield Case("elbow/defaults", call(elbow, arrests, seed=1))
    yield Case("elbow/starts", call(elbow, grid, k_max=6, nstart=3, iter_max=2, seed=2))
    yield Case("elbow/silhouette", call(elbow, arrests, method="silhouette", k_max=5, seed=3))


def strategies() -> dict[str, Any]:
    from hypothesis import strategies as st

    from parity.strategies import numeric_tables, seeds

    tables = numeric_tables()
    return {
        "hopkins": st.builds(call, st.just(hopkins), tables, st.integers(1, 7), seed=seeds),
        "elbow": st.builds(
            call, st.just(elbow), tables, method=st.sampled_from(["wss", "silhouette"]),
            k_max=st.integers(2, 5), nstart=st.sampled_from([1, 3]), seed=seeds,
        ),
    }  # fmt: skip


FAMILY = Family(
    "factoextra",
    "factoextra",
    FUNCTIONS,
    cases,
    release="2.0.0",
    module="clustrd_py.evaluation",
    strategies=strategies,
)
