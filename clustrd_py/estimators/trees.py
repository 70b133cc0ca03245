"""``HCPC`` and ``FactoClass`` as clusterers, each with the factor analysis that comes before it."""

import math
from typing import Any

from clustrd_py import tandem
from clustrd_py.arguments import choice, whole_number
from clustrd_py.cluster.engine.reading import read_table
from clustrd_py.cluster.results.partition import Partition
from clustrd_py.estimators.partitions import EmbeddingEstimator, store_parameters

_ANALYSES = {"PCA": tandem.PCA, "CA": tandem.CA, "MCA": tandem.MCA, "FAMD": tandem.FAMD}
_BY_KIND = {"numeric": "PCA", "categorical": "MCA", "mixed": "FAMD"}


class HCPC(EmbeddingEstimator):
    """A factor analysis, Ward's tree and k-means, by ``clustrd_py.tandem.HCPC``.

    A fitted estimator has ``labels_``, ``embedding_``, ``cluster_centers_``, ``criterion_``, and
    the function's own ``result_``, with the tree.

    Args:
        n_clusters: the number of clusters (R's ``nb.clust``). By default the tree suggests one.
        n_components: the most dimensions to keep (R's ``ncp``).
        analysis: ``"PCA"``, ``"CA"``, ``"MCA"`` or ``"FAMD"``. By default the columns' types say.
        consol: improve the cut of the tree by k-means.
        kk: first gather the rows into this many groups by k-means. By default the tree is exact.
        handle_unknown: ``"error"``, or ``"ignore"`` to count a level that ``fit`` has not seen as
            missing.
        random_state: the seed for ``kk``. An ``RRandom`` or a NumPy ``RandomState`` will also do.
        as_r: give R's numbers even where they are wrong.
        n_jobs: the number of workers, as for the function. The result is the same.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.estimators import HCPC
        >>> HCPC(4).fit(datasets.load("USArrests")).result_.size.tolist()
        [13, 16, 8, 13]
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        n_components: int = 5,
        *,
        analysis: str | None = None,
        consol: bool = True,
        kk: int | None = None,
        handle_unknown: str = "error",
        random_state: Any = None,
        as_r: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        store_parameters(self, locals())

    def _clustered(self, X: Any, **options: Any) -> Partition:
        name = options.pop("analysis") or _BY_KIND[read_table(X, "mixed").reading]
        analyse: Any = _ANALYSES[choice("analysis", name, _ANALYSES)]
        X = X.astype("category") if analyse is tandem.MCA else X
        axes = analyse(X, ncp=options.pop("n_components"), as_r=options["as_r"])
        k, kk = options.pop("n_clusters"), options.pop("kk")
        k = -1 if k is None else whole_number("n_clusters", k, 2)
        return tandem.HCPC(axes, k, kk=math.inf if kk is None else kk, **options)


class FactoClass(EmbeddingEstimator):
    """A factor analysis, Ward's tree and weighted k-means, by ``clustrd_py.tandem.FactoClass``.

    A fitted estimator has ``labels_``, ``embedding_``, ``cluster_centers_``, ``criterion_``, and
    the function's own ``result_``, with the tree.

    Args:
        n_clusters: the number of clusters (R's ``k.clust``).
        n_components: the most dimensions to keep (R's ``nfcl``).
        metodo: ``"pca"`` for numbers, ``"coa"`` for counts, or ``"acm"`` for categories.
        conso: improve the cut of the tree by weighted k-means.
        n_max: from this many rows on, k-means first gathers them into groups.
        n_clus: the number of those groups.
        handle_unknown: ``"error"``, or ``"ignore"`` to count a level that ``fit`` has not seen as
            missing.
        random_state: the seed for the groups. An ``RRandom`` or a ``RandomState`` will also do.
        as_r: give R's numbers even where they are wrong.
        n_jobs: the number of workers, as for the function. The result is the same.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.estimators import FactoClass
        >>> FactoClass(4, 2).fit(datasets.load("USArrests")).embedding_.shape
        (50, 2)
    """

    def __init__(
        self,
        n_clusters: int = 3,
        n_components: int = 10,
        *,
        metodo: str = "pca",
        conso: bool = True,
        n_max: float = 5000,
        n_clus: int = 1000,
        handle_unknown: str = "error",
        random_state: Any = None,
        as_r: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        store_parameters(self, locals())

    def _clustered(self, X: Any, **options: Any) -> Partition:
        sizes = {"k_clust": options.pop("n_clusters"), "nfcl": options.pop("n_components")}
        X = X.astype("category") if options["metodo"] == "acm" else X
        return tandem.FactoClass(X, **sizes, **options)
