"""The joint methods, hard and fuzzy, as clusterers that also transform."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import Tags

from clustrd_py.arguments import whole_number
from clustrd_py.cluster.fits import clusmca, cluspca, cluspcamix
from clustrd_py.cluster.methods.table import METHODS
from clustrd_py.cluster.results.partition import Partition
from clustrd_py.estimators.partitions import (
    EmbeddingEstimator,
    MembershipEstimator,
    store_parameters,
)
from clustrd_py.fuzzy.joint import fuzzyclus


class _JointClusterer(EmbeddingEstimator):
    """Parameters that are not renamed here go to the function under their own names."""

    _function: ClassVar[Callable[..., Partition]]

    def _clustered(self, X: Any, **options: Any) -> Partition:
        k, d = whole_number("n_clusters", options.pop("n_clusters")), options.pop("n_components")
        options |= {"nstart": options.pop("n_init"), "smartStart": options.pop("init")}
        return type(self)._function(X, k, self._usual_dimensions(k) if d is None else d, **options)

    def _usual_dimensions(self, n_clusters: int) -> int | None:
        return max(1, n_clusters - 1)


class ClusPCA(_JointClusterer):
    """Reduced or factorial k-means of numeric data, by ``cluspca``.

    A fitted estimator has ``labels_``, ``embedding_``, ``cluster_centers_``, ``criterion_``, and
    the function's own ``result_``.

    Args:
        n_clusters: the number of clusters (R's ``nclus``).
        n_components: the number of dimensions (R's ``ndim``). By default ``n_clusters - 1``.
        alpha: the weight of the reduction, from 0 (factorial k-means) through 0.5 (reduced k-means)
            to 1 (PCA, then k-means). It overrides ``method``.
        method: ``"RKM"`` (reduced k-means) or ``"FKM"`` (factorial k-means).
        center: subtract the means of the numeric columns.
        scale: divide the numeric columns by their standard deviations.
        rotation: ``"none"``, ``"varimax"`` or ``"promax"``, applied to the loadings.
        n_init: the number of random starts (R's ``nstart``).
        init: a cluster label for each row, to start from (R's ``smartStart``).
        random_state: R's ``seed``. An ``RRandom`` or a NumPy ``RandomState`` will also do.
        as_r: give R's numbers even where they are wrong, or a release's, such as ``"1.3.9"``.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.estimators import ClusPCA
        >>> model = ClusPCA(4, 2, random_state=1).fit(datasets.load("USArrests"))
        >>> model.labels_[:3].tolist(), model.embedding_.shape
        ([3, 3, 2], (50, 2))
    """

    _function = cluspca
    _array_checks: ClassVar[dict[str, Any]] = {"dtype": np.float64}

    def __init__(
        self,
        n_clusters: int = 3,
        n_components: int | None = None,
        *,
        alpha: float | None = None,
        method: str = "RKM",
        center: bool = True,
        scale: bool = True,
        rotation: str = "none",
        n_init: int = 100,
        init: Any = None,
        random_state: Any = None,
        as_r: bool | str = False,
        n_jobs: int | None = None,
    ) -> None:
        store_parameters(self, locals())

    def _usual_dimensions(self, n_clusters: int) -> int:
        return int(min(max(1, n_clusters - 1), self.n_features_in_))


class ClusMCA(_JointClusterer):
    """Clustering of categorical data, by ``clusmca``. Every column is taken as categories.

    A fitted estimator has ``labels_``, ``embedding_``, ``cluster_centers_``, ``criterion_``, and
    the function's own ``result_``.

    Args:
        n_clusters: the number of clusters (R's ``nclus``).
        n_components: the number of dimensions (R's ``ndim``). By default ``n_clusters - 1``.
        method: ``"clusCA"`` (cluster correspondence analysis), ``"iFCB"`` or ``"MCAk"``.
        alphak: for MCAk, the weight of MCA against k-means, by default 0.5. 1 is MCA, then k-means.
        gamma: rescale rows and categories to a like spread, for a biplot.
        handle_unknown: ``"error"``, or ``"ignore"`` to count a level that ``fit`` has not seen as
            missing.
        n_init: the number of random starts (R's ``nstart``).
        init: a cluster label for each row, to start from (R's ``smartStart``).
        random_state: R's ``seed``. An ``RRandom`` or a NumPy ``RandomState`` will also do.
        as_r: give R's numbers even where they are wrong, or a release's, such as ``"1.3.9"``.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.estimators import ClusMCA
        >>> cars = datasets.load("mtcars")[["cyl", "vs", "am", "gear"]]
        >>> ClusMCA(3, random_state=1).fit(cars).result_.size.tolist()
        [15, 12, 5]
    """

    _function = clusmca
    _array_checks: ClassVar[dict[str, Any]] = {"dtype": None, "ensure_all_finite": "allow-nan"}

    def __init__(
        self,
        n_clusters: int = 3,
        n_components: int | None = None,
        *,
        method: str = "clusCA",
        alphak: float = 0.5,
        gamma: bool = True,
        handle_unknown: str = "error",
        n_init: int = 100,
        init: Any = None,
        random_state: Any = None,
        as_r: bool | str = False,
        n_jobs: int | None = None,
    ) -> None:
        store_parameters(self, locals())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        method = METHODS.get(str(self.get_params()["method"]))
        tags.input_tags.allow_nan = method is None or method.allows_missing_levels
        return tags


class ClusPCAMix(_JointClusterer):
    """Clustering of numeric and categorical columns, by ``cluspcamix``. Their dtypes say which.

    A fitted estimator has ``labels_``, ``embedding_``, ``cluster_centers_``, ``criterion_``, and
    the function's own ``result_``.

    Args:
        n_clusters: the number of clusters (R's ``nclus``).
        n_components: the number of dimensions (R's ``ndim``). By default ``n_clusters - 1``.
        alpha: the weight of the reduction, from 0 (factorial k-means) through 0.5 (reduced k-means)
            to 1 (PCA, then k-means). It overrides ``method``.
        method: ``"mixedRKM"`` (reduced k-means) or ``"mixedFKM"`` (factorial k-means).
        center: subtract the means of the numeric columns.
        scale: divide the numeric columns by their standard deviations.
        rotation: ``"none"``, ``"varimax"`` or ``"promax"``, applied to the loadings.
        handle_unknown: ``"error"``, or ``"ignore"`` to count a level that ``fit`` has not seen as
            missing.
        n_init: the number of random starts (R's ``nstart``).
        init: a cluster label for each row, to start from (R's ``smartStart``).
        random_state: R's ``seed``. An ``RRandom`` or a NumPy ``RandomState`` will also do.
        as_r: give R's numbers even where they are wrong, or a release's, such as ``"1.3.9"``.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.estimators import ClusPCAMix
        >>> ClusPCAMix(3, random_state=1).fit(datasets.load("iris")).result_.size.tolist()
        [50, 50, 50]
    """

    _function = cluspcamix

    def __init__(
        self,
        n_clusters: int = 3,
        n_components: int | None = None,
        *,
        alpha: float | None = None,
        method: str = "mixedRKM",
        center: bool = True,
        scale: bool = True,
        rotation: str = "none",
        handle_unknown: str = "error",
        n_init: int = 100,
        init: Any = None,
        random_state: Any = None,
        as_r: bool | str = False,
        n_jobs: int | None = None,
    ) -> None:
        store_parameters(self, locals())


class FuzzyClus(MembershipEstimator, _JointClusterer):
    """Fuzzy joint clustering of numeric, categorical or mixed data, by ``fuzzyclus``.

    A fitted estimator has ``labels_``, ``membership_``, ``embedding_``, ``cluster_centers_``,
    ``criterion_``, and the function's own ``result_``.

    Args:
        n_clusters: the number of clusters.
        n_components: the number of dimensions. By default ``n_clusters - 1``.
        m: the fuzziness, above 1. By default it is chosen from the data.
        scale: divide the numeric columns by their standard deviations.
        rotation: ``"none"``, ``"varimax"`` or ``"promax"``, applied to the loadings.
        handle_unknown: ``"error"``, or ``"ignore"`` to count a level that ``fit`` has not seen as
            missing.
        n_init: the number of random starts.
        init: a cluster label for each row, to start from.
        random_state: the seed. An ``RRandom`` or a NumPy ``RandomState`` will also do.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.estimators import FuzzyClus
        >>> FuzzyClus(3, random_state=1).fit(datasets.load("iris")).membership_.shape
        (150, 3)
    """

    _function = fuzzyclus

    def __init__(
        self,
        n_clusters: int = 3,
        n_components: int | None = None,
        *,
        m: float | None = None,
        scale: bool = True,
        rotation: str = "none",
        handle_unknown: str = "error",
        n_init: int = 100,
        init: Any = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        store_parameters(self, locals())

    def _usual_dimensions(self, n_clusters: int) -> None:
        return None  # the function knows how many the data have
