"""What the clustering estimators share: checks of input, labels, scores and memberships."""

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

from clustrd_py.arguments import choice
from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.cluster.results.partition import Partition
from clustrd_py.columns import name_rows
from clustrd_py.errors import DataError
from clustrd_py.estimators.labels import checked_columns
from clustrd_py.estimators.names import scikit_learn_names
from clustrd_py.rbase.random import MAX_SEED


class PartitionEstimator(ClusterMixin, BaseEstimator):
    """An estimator over one of the clustering functions."""

    # How scikit-learn checks an array. A DataFrame is left to the function, with its dtypes.
    _array_checks: ClassVar[dict[str, Any]] = {"dtype": None}
    handle_unknown = "error"

    labels_: np.ndarray
    """Each row's cluster, from 0."""
    criterion_: float
    """The value of the method's objective."""
    result_: Any
    """The function's own result, with its summary, description and plots."""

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
        X, options = as_frame(self._checked(X, reset=True)), self.get_params()
        self._unseen_as_gap()  # so that a bad handle_unknown is refused before the fit
        options.pop("handle_unknown", None)
        seed = options.pop("random_state")
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(MAX_SEED)
        with scikit_learn_names():
            result = self._clustered(X, **options, seed=seed)
        if len(result.cluster) < len(X):  # labels_ would be out of step with the rows
            lost = ~np.isin(np.arange(len(X)), getattr(result._taken(), "positions", ()))
            raise DataError(
                f"No cluster can be given to {name_rows(X.index, lost)}. Drop such rows."
            )
        self._columns = X.columns
        self._keep(result)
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
        return self._of_new_rows("predict", X) - 1

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = self._array_checks["dtype"] is None
        return tags

    def _clustered(self, X: Any, **options: Any) -> Partition:
        """The function's result, given the estimator's parameters with ``seed`` for its state."""
        raise NotImplementedError

    def _keep(self, result: Any) -> None:
        self.result_, self.criterion_ = result, result.criterion
        self.labels_ = result.cluster.to_numpy() - 1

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

    def _of_new_rows(self, method: str, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        # Any names have been checked, so the columns are in the order of the fit's.
        rows = pd.DataFrame(X, copy=False).set_axis(self._columns, axis=1)
        as_gap = self._unseen_as_gap()
        with scikit_learn_names():
            return np.array(getattr(self.result_, method)(rows, unseen_as_gap=as_gap))


class EmbeddingEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, PartitionEstimator):
    """One whose clusters lie in a reduced space."""

    embedding_: np.ndarray
    """The scores of the training rows."""
    cluster_centers_: np.ndarray
    """The centroids, among the scores."""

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
        return self._of_new_rows("transform", X)

    def _keep(self, result: Any) -> None:
        super()._keep(result)
        self.cluster_centers_ = result.centroid.to_numpy(copy=True)
        self.embedding_ = result.obscoord.to_numpy()
        self._n_features_out = self.embedding_.shape[1]


class MembershipEstimator(PartitionEstimator):
    """One whose rows belong to each cluster in part."""

    membership_: np.ndarray
    """The memberships of the training rows."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """The membership of rows in each cluster.

        Args:
            X: rows with the columns that ``fit`` saw.

        Returns:
            A column for each cluster. Each row sums to 1.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.estimators import FuzzyClus
            >>> arrests = datasets.load("USArrests")
            >>> FuzzyClus(3, random_state=1).fit(arrests).predict_proba(arrests.head(2)).shape
            (2, 3)
        """
        return self._of_new_rows("predict_proba", X)

    def _keep(self, result: Any) -> None:
        super()._keep(result)
        self.membership_ = result.membership.to_numpy()


def store_parameters(estimator: BaseEstimator, arguments: dict[str, Any]) -> None:
    """scikit-learn wants each parameter in the signature, and kept as it is under its name."""
    vars(estimator).update({name: value for name, value in arguments.items() if name != "self"})
