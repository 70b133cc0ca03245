"""The gap statistic and silhouettes, beside R's package cluster."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import silhouette_samples

from benchmarks.clustering import numbers
from benchmarks.measure import InR, Peer, Work
from clustrd_py.evaluation import clusGap, silhouette


def _gap(rows: int, columns: int, most: int, samples: int) -> Work:
    x = numbers(rows, columns)
    in_r = f"{{set.seed(1); clusGap(data, kmeans, {most}, {samples}, nstart=10)$Tab}}"
    return Work(
        "gap statistic",
        f"clusGap, {rows:,} x {columns} ({most} clusters, B = {samples}, 10 starts)",
        x,
        lambda: clusGap(x, K_max=most, B=samples, nstart=10, seed=1).Tab,
        InR("cluster", in_r),
    )


def works() -> Iterator[Work]:
    yield _gap(150, 4, 6, 100)
    yield _gap(1000, 20, 8, 50)
    yield _gap(4000, 5, 6, 20)
    x, labels = numbers(8000, 10), np.arange(8000) % 5 + 1
    yield Work(
        "silhouette",
        "silhouette, 8,000 x 10",
        x,
        lambda: silhouette(labels, x).sil_width,
        InR("cluster", "silhouette(rep(1:5, 1600), dist(data))[, 3]"),
        [Peer("scikit-learn", lambda: silhouette_samples(x, labels))],
    )
