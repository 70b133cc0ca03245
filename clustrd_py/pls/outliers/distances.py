"""How far rows lie from the centre of a model (T2), and off its components (Q)."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from clustrd_py.errors import ArgumentError
from clustrd_py.pls.algorithms.components import ratio
from clustrd_py.pls.algorithms.problem import ROUNDING, Array, Rows
from clustrd_py.pls.mvr_fields import MvrFields
from clustrd_py.pls.validation.folds import Refit
from clustrd_py.pls.validation.run import map_folds

MOST_FOLDS = 20
# A residual below 1e-10 of its row is what rounding leaves of a row that the model fits exactly.
_LEAST_Q = 1e-20
# Spectra often arrive one at a time, and each would otherwise pay for all the folds.
_held_out: WeakKeyDictionary[MvrFields, dict[int, Array]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Subspace:
    """The first components of a fit. ``projection`` and ``loadings`` are p x A."""

    projection: Array
    loadings: Array
    Xmeans: Array
    precision: Array  # A x A: the inverse of the training scores' covariance

    @classmethod
    def of(cls, X: Array, projection: Array, loadings: Array, Xmeans: Array) -> "Subspace":
        """``X`` is standardised. With gaps or weights its scores are not orthogonal."""
        scores = X @ projection
        factors = ratio(1.0, np.linalg.norm(scores, axis=0))
        scores *= factors
        precision = (len(X) - 1) * np.linalg.pinv(scores.T @ scores, hermitian=True)
        return cls(projection * factors, ratio(loadings, factors), Xmeans, precision)

    @property
    def rank(self) -> int:
        """The number of components, less any that had nothing left to fit."""
        return int(self.projection.any(axis=0).sum())

    def distances(self, X: Array, raw: Array) -> Array:
        """T2 and Q, n x 2, of standardised rows. A cell that ``raw`` lacks adds nothing to Q."""
        scores = X @ self.projection
        residuals = X - scores @ self.loadings.T
        residuals[np.isnan(raw)] = 0.0
        Q = np.vecdot(residuals, residuals)
        Q[np.isnan(scores[:, 0])] = np.nan
        noise = _LEAST_Q * np.vecdot(X, X) + ROUNDING**2 * (self.Xmeans @ self.Xmeans)
        T2 = np.vecdot(scores @ self.precision, scores)
        return np.column_stack([T2, np.where(noise >= Q, 0.0, Q)])


def held_out_distances(model: MvrFields, ncomp: int, n_jobs: int | None) -> Array:
    """T2 and Q of each training row, in a fit that has not seen it."""
    known = _held_out.setdefault(model, {})
    if ncomp not in known:
        training, segments = model.training, _segments(model)
        rows = training.rows()
        if ncomp > (most := len(rows.X) - max(map(len, segments)) - 1):
            raise ArgumentError(
                f"The limits for new rows come from fits without some of the {len(rows.X)} "
                f"training rows, which allow at most {most} components. Use a smaller ncomp."
            )
        relearn = training.relearner() if training.raw_frame() else None
        fold = _FoldDistances(Refit(replace(model.recipe, ncomp=ncomp), rows, relearn=relearn))
        found, work = np.empty((len(rows.X), 2)), len(segments) * rows.X.size * ncomp
        found[np.concatenate(segments)] = np.vstack(list(map_folds(fold, segments, work, n_jobs)))
        known[ncomp] = found
    return known[ncomp]


def _segments(model: MvrFields) -> list[Rows]:
    """The model's own segments, or else its rows, dealt into at most ``MOST_FOLDS`` folds."""
    validation = model.arrays.validation
    parts = list(np.arange(model.nobj)[:, None] if validation is None else validation.segments)
    return [np.concatenate(parts[j::MOST_FOLDS]) for j in range(min(len(parts), MOST_FOLDS))]


@dataclass(frozen=True)
class _FoldDistances:
    refit: Refit

    def __call__(self, segment: Rows) -> Array:
        X, problem, found = self.refit.fit(segment)
        subspace = Subspace.of(problem.X, found.projection.T, found.loadings.T, problem.Xmeans)
        return subspace.distances(problem.standardise(X[segment]), X[segment])
