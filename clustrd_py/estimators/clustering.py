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
from clustrd_py.cluster.results import ClusterFit
from clustrd_py.estimators.labels import checked_columns
from clustrd_py.estimators.names import scikit_learn_names
from clustrd_py.rbase.random import MAX_SEED


class _Clusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Parameters that are not renamed in ``fit`` go to the function under their own names."""

    _function: ClassVar[Callable[..., ClusterFit]]
    # How scikit-learn checks an array. A DataFrame is left to the function, with its dtypes.
    _array_checks: ClassVar[dict[str, Any]] = {"dtype": None, "ensure_all_finite": "allow-nan"}
    handle_unknown = "error"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of ``X``. ``y`` is ignored."""
        X, options = self._checked(X, reset=True), self.get_params()
        self._unseen_as_gap()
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
        """The cluster of each row, from 0."""
        rows = self._new_rows(X)
        return self.result_.predict(rows, unseen_as_gap=self._unseen_as_gap()).to_numpy() - 1

    def transform(self, X: Any) -> np.ndarray:
        """The scores of the rows."""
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
            self, X, reset=reset, ensure_min_samples=1 + reset, **self._array_checks
        )

    def _new_rows(self, X: Any) -> Any:
        """Any names have been checked, so the columns are in the order of the fit's."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        return pd.DataFrame(X, copy=False).set_axis(self.result_.odata.columns, axis=1)


class ClusPCA(_Clusterer):
    """Reduced or factorial k-means of numeric data, by ``cluspca``.

    Args:
        n_clusters: R's ``nclus``.
        n_components: R's ``ndim``. By default one less than ``n_clusters``.
        n_init: R's ``nstart``.
        init: R's ``smartStart``, a label for each row.
        random_state: R's ``seed``. An ``RRandom`` or a NumPy ``RandomState`` will also do.

    The other parameters are those of ``cluspca``.

    Attributes:
        labels_: each row's cluster, from 0. Cluster 0 is the largest.
        embedding_: the scores of the training rows.
        cluster_centers_: the centroids, among the scores.
        criterion_: the value of the method's objective.
        result_: the function's own result, with its loadings, summary and plots.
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
        as_r: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        _store(self, locals())

    def _usual_dimensions(self, n_clusters: int) -> int:
        return int(min(super()._usual_dimensions(n_clusters), self.n_features_in_))


class _WithCategories(_Clusterer):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags


class ClusMCA(_WithCategories):
    """Clustering of categorical data, by ``clusmca``. Every column is taken as categories.

    ``handle_unknown="ignore"`` counts a level that ``fit`` has not seen as a missing one.
    The other parameters, and the attributes, are those of ``ClusPCA`` and ``clusmca``.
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
        as_r: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        _store(self, locals())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        tags.input_tags.allow_nan = self.get_params()["method"] != "MCAk"
        return tags


class ClusPCAMix(_WithCategories):
    """Clustering of numeric and categorical columns, by ``cluspcamix``. Their dtypes say which.

    The parameters and attributes are those of ``ClusMCA`` and ``cluspcamix``.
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
        as_r: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        _store(self, locals())


def _store(estimator: BaseEstimator, arguments: dict[str, Any]) -> None:
    """scikit-learn wants each parameter in the signature, and kept as it is under its name."""
    vars(estimator).update({name: value for name, value in arguments.items() if name != "self"})
