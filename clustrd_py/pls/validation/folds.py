"""What the fits of some folds give, and the plain way to get it: fit each fold afresh."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from clustrd_py.pls.algorithms.blocks import RowBlocks
from clustrd_py.pls.algorithms.components import Components, coefficients, predictions
from clustrd_py.pls.algorithms.methods import Recipe, StoredTraining, Training
from clustrd_py.pls.algorithms.problem import Array, Mask, Problem, Rows
from clustrd_py.pls.validation.equations import Equations


@dataclass
class Replicates:
    """The jackknife's share of k folds. Each is in the units of its own fold."""

    coefficients: Array  # k x A x m x p
    intercepts: Array  # k x A x m
    scales: Array | None  # k x p


@dataclass
class FoldFits:
    """Folds that give ``misses`` have their predictions in the order of the rows, or have none."""

    predictions: Array | None  # held-out rows, fold after fold, x m x A
    errors: Array  # k x A x m: each fold's sum of squared errors on its training rows
    accurate: Mask  # k: False for a fold that must be fitted afresh
    replicates: Replicates | None = None
    gammas: Array | None = None
    differences: set[str] = field(default_factory=set)
    unconverged: list[int] = field(default_factory=list)
    misses: Array | None = None  # k x A x m: as ``errors``, but on the held-out rows


@dataclass(frozen=True)
class Refit:
    """Fits the rows that a segment leaves. ``relearn`` gives X as those rows would make it."""

    recipe: Recipe
    rows: Training
    jackknife: bool = False
    relearn: Callable[[Rows], Array] | None = None

    def fit(self, segment: Rows) -> tuple[Array, Problem, Components]:
        """X of all rows, and the fold's problem and components."""
        training = np.delete(np.arange(len(self.rows.X)), segment)
        rows = self.rows if self.relearn is None else replace(self.rows, X=self.relearn(training))
        taken = rows.take(training)
        problem = self.recipe.prepare(taken)
        return rows.X, problem, self.recipe.fit(problem, taken.Y_add)

    def __call__(self, segment: Rows | range) -> FoldFits:
        if isinstance(segment, range):
            return self._of_stored_rows(segment)
        X, problem, found = self.fit(segment)
        fitted = predictions(found.projection @ problem.standardise(X).T, found.Yloadings)
        residuals = (self.rows.Y - problem.Ymeans).T - fitted
        residuals[:, :, segment] = 0.0
        replicates = None
        if self.jackknife:
            B = coefficients(found.projection, found.Yloadings)[None]
            scales = None if problem.scale is None else problem.scale[None]
            replicates = Replicates(B, problem.Ymeans - B @ problem.Xmeans, scales)
        return FoldFits(
            fitted[:, :, segment].T + problem.Ymeans[:, None],
            np.nansum(residuals * residuals, axis=-1)[None],
            np.ones(1, bool),
            replicates,
            found.fields.get("gammas"),
            found.differences,
            found.unconverged,
        )

    def _of_stored_rows(self, segment: range) -> FoldFits:
        X, Y = self.rows.X, self.rows.Y
        problem = self.recipe.prepare(StoredTraining(X, Y, left_out=segment))
        found = self.recipe.fit(problem)
        equations = Equations.of_fit(problem, found)
        errors = equations.errors(RowBlocks(X, Y, left_out=segment), None)
        misses = equations.errors(RowBlocks(X, Y), [segment])
        return FoldFits(
            None, errors, np.ones(1, bool), differences=found.differences, misses=misses
        )
