"""``cluspca``, ``clusmca`` and ``cluspcamix`` as clusterers that also transform."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from clustrd_py.arguments import choice, whole_number
from clustrd_py.cluster.fits import clusmca, cluspca, cluspcamix
from clustrd_py.cluster.methods.table import METHODS
from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.estimators.labels import checked_columns
from clustrd_py.estimators.names import scikit_learn_names
from clustrd_py.rbase.random import MAX_SEED


class _Clusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Parameters that are not renamed in ``fit`` go to the function under their own names."""

    _function: ClassVar[Callable[..., ClusterFit]]
    # How scikit-learn checks an array. A DataFrame is left to the function, with its dtypes.
    _array_checks: ClassVar[dict[str, Any]] = {"dtype": None, "ensure_all_finite": "allow-nan"}
    handle_unknown = "error"

    labels_: np.ndarray
    """Each row's cluster, from 0. Cluster 0 is the largest."""
    embedding_: np.ndarray
    """The scores of the training rows."""
    cluster_centers_: np.ndarray
    """The centroids, among the scores."""
    criterion_: float
    """The value of the method's objective."""
    result_: ClusterFit
    """The function's own result, with its loadings, summary and plots."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows.

        Args:
            X: a DataFrame or array with a row for each object.
            y: ignored, and only there for scikit-learn's pipelines.

        Returns:
            The estimator, fitted.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import ClusPCA
            >>> arrests = datasets.load("USArrests")
            >>> round(ClusPCA(4, 2, random_state=1).fit(arrests).criterion_, 2)
            29.04
        """
        X, options = self._checked(X, reset=True), self.get_params()
        self._unseen_as_gap()  # so that a bad handle_unknown is refused before the fit
        options.pop("handle_unknown", None)
        k, d = whole_number("n_clusters", options.pop("n_clusters")), options.pop("n_components")
        seed = options.pop("random_state")
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(MAX_SEED)
        options |= {"nstart": options.pop("n_init"), "smartStart": options.pop("init")}
        with scikit_learn_names():
            d = self._usual_dimensions(k) if d is None else d
            self.result_ = type(self)._function(X, k, d, seed=seed, **options)
        self.labels_ = self.result_.cluster.to_numpy() - 1
        self.cluster_centers_ = self.result_.centroid.to_numpy(copy=True)
        self.embedding_ = self.result_.obscoord.to_numpy()
        self.criterion_ = self.result_.criterion
        self._n_features_out = self.embedding_.shape[1]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Assign rows to the fitted clusters.

        Args:
            X: rows with the columns that ``fit`` saw.

        Returns:
            The cluster of each row, from 0.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import ClusPCA
            >>> arrests = datasets.load("USArrests")
            >>> ClusPCA(4, 2, random_state=1).fit(arrests).predict(arrests.head(3)).tolist()
            [3, 3, 2]
        """
        rows = self._new_rows(X)
        return self.result_.predict(rows, unseen_as_gap=self._unseen_as_gap()).to_numpy() - 1

    def transform(self, X: Any) -> np.ndarray:
        """Place rows in the fitted space.

        Args:
            X: rows with the columns that ``fit`` saw.

        Returns:
            The scores of each row, with a column for each component.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import ClusPCA
            >>> arrests = datasets.load("USArrests")
            >>> ClusPCA(4, 2, random_state=1).fit(arrests).transform(arrests.head(3)).shape
            (3, 2)
        """
        rows = self._new_rows(X)
        scores = self.result_.transform(rows, unseen_as_gap=self._unseen_as_gap())
        return np.array(scores)

    def _usual_dimensions(self, n_clusters: int) -> int:
        return max(1, n_clusters - 1)

    def _unseen_as_gap(self) -> bool:
        return choice("handle_unknown", self.handle_unknown, ("error", "ignore")) == "ignore"

    def _checked(self, X: Any, *, reset: bool) -> Any:
        X = checked_columns(self, X, reset=reset)
        if isinstance(X, pd.DataFrame):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        if isinstance(X, list) and self._array_checks["dtype"] is None:
            X = np.array(X, dtype=object)  # or else numbers beside text would become text
        return validate_data(
            self, X, reset=reset, ensure_min_samples=2 if reset else 1, **self._array_checks
        )

    def _new_rows(self, X: Any) -> Any:
        """Any names have been checked, so the columns are in the order of the fit's."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        return pd.DataFrame(X, copy=False).set_axis(self.result_.dimnames.columns, axis=1)


class ClusPCA(_Clusterer):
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
        _store(self, locals())

    def _usual_dimensions(self, n_clusters: int) -> int:
        return int(min(super()._usual_dimensions(n_clusters), self.n_features_in_))


class _WithCategories(_Clusterer):
    """A clusterer whose columns may hold text."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags


class ClusMCA(_WithCategories):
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
        _store(self, locals())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        method = METHODS.get(str(self.get_params()["method"]))
        tags.input_tags.allow_nan = method is None or method.allows_missing_levels
        return tags


class ClusPCAMix(_WithCategories):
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
    _array_checks: ClassVar[dict[str, Any]] = {"dtype": None}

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
        _store(self, locals())


def _store(estimator: BaseEstimator, arguments: dict[str, Any]) -> None:
    """scikit-learn wants each parameter in the signature, and kept as it is under its name."""
    vars(estimator).update({name: value for name, value in arguments.items() if name != "self"})
