"""Scores of rows that a model has not seen, and how much of those rows they explain."""

import numpy as np

from clustrd_py.pls.algorithms.methods import PCR_METHODS
from clustrd_py.pls.algorithms.problem import Array, Rows
from clustrd_py.pls.mvr_fields import MvrFields, required_validation
from clustrd_py.pls.validation.folds import Refit
from clustrd_py.pls.validation.run import map_folds


def explained(X: Array, scores: Array, loadings: Array) -> Array:
    """How much each component in turn lowers the sum of squares of X. ``loadings`` is p x A.

    On new rows the scores are not orthogonal, so their cross-products count too.
    """
    overlaps = (scores.T @ scores) * (loadings.T @ loadings)
    along = np.vecdot(scores.T, (X @ loadings).T)
    return np.asarray(2 * (along - np.triu(overlaps, 1).sum(axis=0)) - overlaps.diagonal())


def cross_validated_scores(model: MvrFields, n_jobs: int | None) -> tuple[Array, Array]:
    """Each row's scores in the fold that held it out, and the percentages of X explained."""
    segments, rows = required_validation(model).segments, model.training.rows()
    # Plain PLS of one response has q > 0 in every fold; other signs are an accident.
    by_response = rows.Y.shape[1] == 1 and model.method not in PCR_METHODS
    reference = model.arrays.Yloadings if by_response else model.arrays.loadings
    fold = _FoldScores(Refit(model.recipe, rows), reference.T, by_response)
    work = len(segments) * rows.X.size * model.ncomp
    scores, reductions, total = np.empty((len(rows.X), model.ncomp)), np.zeros(model.ncomp), 0.0
    for segment, result in zip(segments, map_folds(fold, segments, work, n_jobs), strict=True):
        scores[segment] = result[0]
        reductions, total = reductions + result[1], total + result[2]
    return scores, percentages(reductions, total)


def percentages(parts: Array, total: float) -> Array:
    return 100 * parts / total if total > 0 else np.full(len(parts), np.nan)


class _FoldScores:
    """Scores a segment's rows by its fold, with each component's sign matched to the model's."""

    def __init__(self, refit: Refit, reference: Array, by_response: bool) -> None:
        self._refit, self._reference, self._by_response = refit, reference, by_response

    def __call__(self, segment: Rows) -> tuple[Array, Array, float]:
        X, problem, found = self._refit.fit(segment)
        held = problem.standardise(X[segment])
        scores = held @ found.projection.T
        own = found.Yloadings if self._by_response else found.loadings
        signs = np.where(np.vecdot(own, self._reference) < 0, -1.0, 1.0)
        return scores * signs, explained(held, scores, found.loadings.T), float(np.vdot(held, held))
