"""Fit each of caret's resamples again, and make its tables from the held-out predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.errors import DataError
from clustrd_py.pls.algorithms.components import predictions
from clustrd_py.pls.algorithms.methods import Recipe, Training
from clustrd_py.pls.discriminant.classes import class_codes, softmax
from clustrd_py.rbase.arrays import Floats
from parity.auditing.caret.figures import figures
from parity.auditing.caret.learning import Learner
from parity.auditing.caret.rows import Resample, TrainRows

# A column of the recomputed tables: whether R may rightly have other values in that row.
OPEN = "(open)"
_TIE = 1e-9
_LEAST_SHARE = 1e-13  # of X's variance, for a component that is more than rounding error
# In R, these methods lose the digits by which a squared covariance falls short of the largest.
_DRIFTING, _LEAST_COVARIANCE = ("simpls", "widekernelpls"), 1e-6
_LAST_DIGITS, _VISIBLE = 1e-14, 1e-8


@dataclass(frozen=True)
class FoldPredictions:
    """``responses`` is size x row x response. ``is_open`` has a flag for each size."""

    fold: Resample
    responses: Floats
    is_open: Any


@dataclass(frozen=True)
class Resampler:
    rows: TrainRows
    learner: Learner
    recipe: Recipe
    sizes: Any

    def predicted(self, fold: Resample) -> FoldPredictions:
        """Where the fit fails, caret goes on with no predictions."""
        try:
            responses, is_open = self._fitted_to(fold)
        except (DataError, np.linalg.LinAlgError):
            shape = len(self.sizes), len(fold.held_out), self.rows.Y.shape[1]
            return FoldPredictions(fold, np.full(shape, np.nan), np.ones(len(self.sizes), bool))
        is_open |= np.isnan(self.rows.Y[fold.held_out]).any()
        if responses.shape[2] > 1:
            is_open |= [_has_ties(each, self.rows.Y[fold.held_out]) for each in responses]
        return FoldPredictions(fold, responses, is_open)

    def _fitted_to(self, fold: Resample) -> tuple[Floats, Any]:
        X, Y = self.rows.X, self.rows.Y[fold.fitted]
        steps, tied = self.learner.learn(X.iloc[fold.fitted], Y)
        finished = steps.apply(X).to_numpy()
        old, new = finished[fold.fitted], finished[fold.held_out]
        complete = ~np.isnan(np.hstack([old, Y])).any(axis=1)
        # Only the largest size is lowered to the number of predictors.
        sizes = np.where(
            self.sizes == self.sizes.max(), self.sizes.clip(1, old.shape[1]), self.sizes
        )
        if not 0 < sizes.max() <= min(complete.sum() - 1, old.shape[1]) or np.isinf(old).any():
            raise DataError("The fold cannot have so many components.")
        recipe = replace(self.recipe, ncomp=int(sizes.max()))
        old, Y = old[complete], Y[complete]
        responses, is_open = _predicted(recipe, Training(old, Y), new)
        # If a change in the last digits moves our predictions, R's are as arbitrary.
        noise = 1 + _LAST_DIGITS * np.random.default_rng(0).standard_normal(old.shape)
        moved = np.abs(_predicted(recipe, Training(old * noise, Y), new)[0] - responses)
        is_open |= tied | (moved > _VISIBLE * np.abs(Y).max()).any(axis=(1, 2))
        return responses[sizes - 1], is_open[sizes - 1]

    def by_fold(self, folds: Sequence[FoldPredictions]) -> pd.DataFrame:
        return pd.DataFrame(
            figures(responses, self.rows.Y[each.fold.held_out])
            | {"Resample": each.fold.name, "ncomp": size, OPEN: is_open}
            for each in folds
            for size, responses, is_open in zip(
                self.sizes, each.responses, each.is_open, strict=True
            )
        )

    def pooled(self, folds: Sequence[FoldPredictions]) -> pd.DataFrame:
        """The figures of all the predictions together, as for leave-one-out."""
        held_out = np.concatenate([each.fold.held_out for each in folds])
        responses = np.concatenate([each.responses for each in folds], axis=1)
        is_open = np.any([each.is_open for each in folds], axis=0)
        if responses.shape[2] > 1:
            is_open |= [_has_ties(each, self.rows.Y[held_out]) for each in responses]
        whole = FoldPredictions(Resample("", None, held_out), responses, is_open)
        return self.by_fold([whole]).drop(columns="Resample")

    def by_row(self, folds: Sequence[FoldPredictions], levels: Sequence[str]) -> pd.DataFrame:
        """caret's ``pred``, with each class as its number from 1."""
        tables = []
        for each in folds:
            rows, (count, n, m) = each.fold.held_out, each.responses.shape
            responses = each.responses.reshape(count * n, m)
            Y = np.tile(self.rows.Y[rows], (count, 1))
            columns: dict[str, Any] = {"pred": responses[:, 0], "obs": Y[:, 0]}
            if levels:
                columns = dict(zip(levels, softmax(responses).T, strict=True))
                columns |= {"pred": class_codes(responses) + 1, "obs": class_codes(Y) + 1}
            columns |= {"rowIndex": np.tile(rows + 1, count), "ncomp": self.sizes.repeat(n)}
            columns |= {"Resample": each.fold.name, OPEN: each.is_open.repeat(n)}
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables, ignore_index=True)


def _predicted(recipe: Recipe, rows: Training, new: Floats) -> tuple[Floats, Any]:
    """For each size, the responses of new rows, and whether R's algorithm may give others."""
    problem = recipe.prepare(rows)
    found = recipe.fit(problem)
    centred = new / (1.0 if problem.scale is None else problem.scale) - problem.Xmeans
    responses = predictions(found.projection @ centred.T, found.Yloadings).mT + problem.Ymeans
    shares = found.sizes * np.vecdot(found.loadings, found.loadings) / problem.x_squares.sum()
    is_open = np.logical_or.accumulate(~(shares > _LEAST_SHARE))
    # Here an empty component can stop R, and caret then loses the smaller sizes too.
    if recipe.method == "widekernelpls" or rows.Y.shape[1] > 1:
        is_open |= is_open[-1]
    if recipe.method in _DRIFTING:
        squares = shares * found.sizes * np.vecdot(found.Yloadings, found.Yloadings)
        is_open |= np.minimum.accumulate(squares) < _LEAST_COVARIANCE * squares.max()
    scales_a_constant = problem.constant is not None and problem.constant.any()
    return responses, is_open | bool(scales_a_constant or found.unconverged)


def averaged(by_fold: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """For each size, the mean and the standard deviation of these figures over the folds."""
    groups = by_fold.groupby("ncomp")
    each = groups[[name for name in names if name in by_fold]]
    parts = [each.mean(), each.std().add_suffix("SD"), groups[[OPEN]].any()]
    return pd.concat(parts, axis=1).reset_index()


def with_apparent(
    results: pd.DataFrame, apparent: pd.DataFrame, names: Sequence[str], method: str
) -> pd.DataFrame:
    """Efron's .632 estimate mixes in the figures of the rows that the model was fitted to."""
    share, added = 1 - np.exp(-1), {OPEN: results[OPEN] | apparent[OPEN]}
    mixed: Mapping[str, str] = {"boot632": "", "boot_all": "_632"}
    names = [name for name in names if name in results]
    for name in names:
        added[f"{name}Apparent"] = apparent[name]
        if method in mixed:
            added[name + mixed[method]] = share * results[name] + (1 - share) * apparent[name]
    return results.assign(**added).drop(columns=[] if method in mixed else names)


def _has_ties(responses: Floats, Y: Floats) -> bool:
    """Whether rounding may decide a row's class, or the order of two rows of unlike classes."""
    ranked = np.sort(responses, axis=1)
    if not (ranked[:, -1] - ranked[:, -2] > _TIE).all():
        return True
    order = np.argsort(responses[:, 0])
    near = np.diff(responses[order, 0]) < _TIE
    return Y.shape[1] == 2 and bool((near & (np.diff(Y[order, 0]) != 0)).any())
