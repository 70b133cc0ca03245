"""The numbers of a fit under R's names and in R's shapes. The large ones are made on first use."""

from contextlib import nullcontext
from functools import cached_property

import numpy as np

from clustrd_py.parallel import one_blas_thread
from clustrd_py.pls.algorithms import components
from clustrd_py.pls.algorithms.centred import Centred
from clustrd_py.pls.algorithms.passes import StoredProblem
from clustrd_py.pls.algorithms.problem import Array, Problem, Rows
from clustrd_py.pls.readonly import ReadOnlyArrays
from clustrd_py.pls.validation.result import ValidationArrays

_FEWEST_CELLS_TO_WAKE_BLAS = 2**13


class ModelArrays(ReadOnlyArrays):
    """A fit's fields as read-only NumPy arrays. One that is not given is derived, or is None."""

    projection: Array
    loadings: Array
    Yloadings: Array
    Xmeans: Array
    Ymeans: Array
    Xvar: Array
    Xtotvar: float
    scale: Array | None = None
    loading_weights: Array | None = None
    gammas: Array | None = None
    canonical_correlations: Array | None = None
    nits: Array | None = None
    A: Array | None = None
    smallNorm: Rows | None = None
    validation: ValidationArrays | None = None

    _X: Array | Centred  # centred and scaled
    _Y: Array  # centred, with NaN for gaps
    _Yweights: Array | None = None
    _from_projection = False

    @classmethod
    def of(cls, problem: Problem, found: components.Components, with_gaps: bool) -> "ModelArrays":
        """A method ``with_gaps`` fits its rows as it predicts new ones, and not by its scores."""
        return cls(
            {
                "projection": found.projection.T,
                "loadings": found.loadings.T,
                "Yloadings": found.Yloadings.T,
                "loading_weights": None if found.weights is None else found.weights.T,
                "Xmeans": problem.Xmeans,
                "Ymeans": problem.Ymeans,
                "scale": problem.scale,
                "Xvar": found.sizes * np.einsum("ap,ap->a", found.loadings, found.loadings),
                "Xtotvar": float(problem.x_squares.sum()),
                "_X": problem.centred,
                "_Y": _responses_of(problem),
                "_Yweights": found.Yweights,
                "_from_projection": with_gaps,
                **found.fields,
            }
        )

    def with_validation(self, validation: ValidationArrays) -> "ModelArrays":
        """A copy with another cross-validation."""
        return ModelArrays(vars(self) | {"validation": validation})

    def without_data(self) -> "ModelArrays":
        """A copy that holds the scores in place of X."""
        made = {"scores": self.scores, "_fitting_scores": self._fitting_scores}
        return ModelArrays({k: v for k, v in vars(self).items() if k != "_X"} | made)

    def without_rows(self) -> "ModelArrays":
        """A copy that holds nothing with a value for each row."""
        dropped = "_X", "_Y", "_fitting_scores", "scores", "Yscores", "fitted_values", "residuals"
        return ModelArrays({k: v for k, v in vars(self).items() if k not in dropped})

    @cached_property
    def coefficients(self) -> Array:
        wakes = self.projection.size * len(self.Ymeans) >= _FEWEST_CELLS_TO_WAKE_BLAS
        # BLAS's threads gain nothing here, and would still spin during the next fit's pass.
        with one_blas_thread() if wakes else nullcontext():
            return _locked(components.coefficients(self.projection.T, self.Yloadings.T).T)

    @cached_property
    def scores(self) -> Array:
        return _locked(self._X @ self.projection)

    @cached_property
    def Yscores(self) -> Array | None:
        if self._Yweights is None:
            return None
        already_fitted = np.triu(self.Yloadings.T @ self._Yweights.T, 1)
        return _locked(self._Y @ self._Yweights.T - self.scores @ already_fitted)

    @cached_property
    def fitted_values(self) -> Array:
        fitted = self._centred_fit()
        fitted += self.Ymeans[:, None]
        return _locked(fitted)

    @cached_property
    def residuals(self) -> Array:
        fitted = self._centred_fit()
        return _locked(np.subtract(self._Y[:, :, None], fitted, out=fitted))

    @cached_property
    def residual_squares(self) -> Array:
        return _locked(sums_of_squares(self.residuals))

    @cached_property
    def score_squares(self) -> Array:
        return _locked(np.square(self.scores).sum(axis=0))

    @cached_property
    def _fitting_scores(self) -> Array:
        return self._X @ self.projection if self._from_projection else self.scores

    def _centred_fit(self) -> Array:
        scores = np.ascontiguousarray(self._fitting_scores.T)
        return components.predictions(scores, self.Yloadings.T).T


def _responses_of(problem: Problem) -> Array | None:
    if isinstance(problem, StoredProblem):
        return None
    return problem.Y if problem.y_seen is None else np.where(problem.y_seen, problem.Y, np.nan)


def sums_of_squares(residuals: Array) -> Array:
    """Over the rows, less any gaps: response x model."""
    sums = np.einsum("ija,ija->ja", residuals, residuals)
    return np.asarray(np.nansum(residuals * residuals, axis=0) if np.isnan(sums).any() else sums)


def _locked(values: Array) -> Array:
    values.setflags(write=False)
    return values
