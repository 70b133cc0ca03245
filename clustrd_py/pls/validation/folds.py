"""What the fits of some folds give, and the plain way to get it: fit each fold afresh."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from clustrd_py.pls.algorithms.components import Components, coefficients, predictions
from clustrd_py.pls.algorithms.methods import Recipe, Training
from clustrd_py.pls.algorithms.problem import Array, Mask, Problem, Rows


@dataclass
class Replicates:
    """The jackknife's share of k folds. Each is in the units of its own fold."""

    coefficients: Array  # k x A x m x p
    intercepts: Array  # k x A x m
    scales: Array | None  # k x p


@dataclass
class FoldFits:
    predictions: Array  # held-out rows, fold after fold, x m x A
    errors: Array  # k x A x m: each fold's sum of squared errors on its training rows
    accurate: Mask  # k: False for a fold that must be fitted afresh
    replicates: Replicates | None = None
    gammas: Array | None = None
    differences: set[str] = field(default_factory=set)
    unconverged: list[int] = field(default_factory=list)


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

    def __call__(self, segment: Rows) -> FoldFits:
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
