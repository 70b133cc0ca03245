"""Ward's tree beside fastcluster's, and HCPC and FactoClass beside R's."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.clustering import mixed, numbers
from benchmarks.measure import InR, Peer, Work
from clustrd_py.tandem import HCPC, MCA, PCA, FactoClass, ward


def _fastcluster(x: np.ndarray) -> Any:
    import fastcluster

    return fastcluster.linkage_vector(x, "ward")[:, 2]


def _ward(data: pd.DataFrame, about: str = "") -> Work:
    x = data.to_numpy()
    peers = [Peer("fastcluster", partial(_fastcluster, x))] if find_spec("fastcluster") else []
    name = f"ward, {len(x):,} x {x.shape[1]}{about}"
    return Work("ward", name, data, lambda: ward(x).linkage[:, 2], peers=peers)


def _hcpc(analysis: Any, data: pd.DataFrame) -> Work:
    """With the analysis and all three descriptions, which R always makes."""

    def run() -> Any:
        fit: Any = HCPC(analysis(data), -1)
        tests = fit.desc_axes.quanti["1"]["v.test"]
        return [*fit.cluster, *tests, *fit.desc_ind.para["1"], len(repr(fit.desc_var)) > 0]

    source = (
        f"{{h <- HCPC({analysis.__name__}(data, graph = FALSE), -1, graph = FALSE); "
        "c(as.integer(h$data.clust$clust), h$desc.axes$quanti[[1]][, 1], h$desc.ind$para[[1]], 1)}"
    )
    name = f"HCPC of {analysis.__name__}, {len(data):,} x {data.shape[1]}"
    return Work("HCPC", name, data, run, InR("FactoMineR", source))


def _factoclass(data: pd.DataFrame) -> Work:
    def run() -> Any:
        fit: Any = FactoClass(data, "pca", nfcl=5, k_clust=5)
        return [*fit.cluster, *fit.carac_cont["1"]["Test.Value"]]

    source = (
        "{x <<- data; f <- FactoClass(x, dudi.pca, nfcl = 5, k.clust = 5, scanFC = FALSE); "
        "graphics.off(); c(as.integer(f$cluster), f$carac.cont[[1]]$Test.Value)}"
    )
    in_r = InR("FactoClass", source, "options(device = function(...) pdf(NULL))")
    return Work("HCPC", f"FactoClass, {len(data):,} x {data.shape[1]}", data, run, in_r)


def works() -> Iterator[Work]:
    for shape in ((8000, 5), (30_000, 2), (30_000, 5), (30_000, 50), (100_000, 5)):
        yield _ward(numbers(shape[0], max(shape[1], 3)).iloc[:, : shape[1]])
    yield _ward(pd.DataFrame({"x": np.arange(30_000.0)[::-1] ** 1.5}), ", a chain")
    yield _hcpc(PCA, numbers(300, 10))
    yield _hcpc(PCA, numbers(4000, 10))
    # The size of FactoMineR's hobbies, on which a tie gives R either of two partitions.
    yield _hcpc(MCA, mixed(8403, 18, 18))
    yield _factoclass(numbers(3000, 10))
