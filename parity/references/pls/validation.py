"""Cross-validation, by fitting each fold afresh."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from parity.references.expected import Defect, Part, Rounding
from parity.references.pls import fit_defects
from parity.references.pls.fit import DenseFit, FitMatrices, FitSettings
from parity.references.pls.results import Array, FitDefect, Quantity, labelled, model_names, ratio
from parity.references.pls.segments import ExpectedSegments


@dataclass(frozen=True)
class ExpectedValidation:
    """The cross-validation that a model should have.

    ``predictors`` gives X of all rows, as the training rows of a fold would make it.
    """

    data: FitMatrices
    recipe: FitSettings
    segments: ExpectedSegments
    jackknife: bool
    rounding: Rounding
    predictors: Callable[[Array], Array] | None = None
    refit_differences: tuple[str, ...] = ()  # by these ids, R fits other folds

    @cached_property
    def folds(self) -> list[tuple[DenseFit, Array]]:
        """Each fold's fit, and X of all rows."""
        found = []
        for held in self.segments.rows:
            training = np.delete(np.arange(len(self.data.X)), held)
            X = self.data.X if self.predictors is None else self.predictors(training)
            data = replace(self.data, X=X).take(training)
            found.append((DenseFit(data, self.recipe, self.rounding), X))
        return found

    @cached_property
    def fold_of_row(self) -> Array:
        found = np.empty(len(self.data.X), int)
        for j, held in enumerate(self.segments.rows):
            found[held] = j
        return found

    @cached_property
    def _outcome(self) -> tuple[Array, Array]:
        Y = self.data.Y[..., None]
        predicted, adj = np.empty((*self.data.Y.shape, self.recipe.ncomp)), 0.0
        for held, (fit, X) in zip(self.segments.rows, self.folds, strict=True):
            everywhere = fit.predicted(X)
            predicted[held] = everywhere[held]
            adj = adj + np.isfinite(Y[held]).sum(axis=0) * np.nansum((everywhere - Y) ** 2, axis=0)
        return predicted, adj / np.isfinite(Y).sum(axis=0) ** 2

    @property
    def pred(self) -> Array:
        return self._outcome[0]

    @property
    def adj(self) -> Array:
        return self._outcome[1]

    @property
    def PRESS(self) -> Array:
        return np.asarray(np.nansum((self.pred - self.data.Y[..., None]) ** 2, axis=0))

    @property
    def PRESS0(self) -> Array:
        """That of leaving out one row at a time, whatever the segments."""
        n = np.isfinite(self.data.Y).sum(axis=0)
        return np.asarray(np.nanvar(self.data.Y, axis=0, ddof=1) * n**2 / (n - 1))

    @property
    def replicates(self) -> Array:
        return np.stack([fit.coefficients for fit, _ in self.folds], axis=-1)

    def __str__(self) -> str:
        return f"Cross-validated using {len(self.segments.rows)} {self.segments.type} segments."

    def fields(self, rows: Any, predictors: Any, responses: Any) -> dict[str, Any]:
        models = model_names(range(1, self.recipe.ncomp + 1))
        found = {
            "method": "CV",
            "pred": labelled(self.pred, rows, responses, models),
            "PRESS0": labelled(self.PRESS0, responses),
            "PRESS": labelled(self.PRESS, responses, models),
            "adj": labelled(self.adj, responses, models),
            "segments": self.segments.fields(),
            "ncomp": self.recipe.ncomp,
        }
        if self.jackknife:
            folds = [f"Seg {j + 1}" for j in range(len(self.folds))]
            found["coefficients"] = labelled(self.replicates, predictors, responses, models, folds)
        if self.recipe.method == "cppls":
            found["gammas"] = [fit.found.extras["gammas"] for fit, _ in self.folds]
        return found

    def quantities(self, fit: DenseFit) -> dict[str, Quantity]:
        sizes, spreads = np.arange(1, self.recipe.ncomp + 1), fit.y_spreads[:, None]
        slopes = ratio(spreads[..., None], fit.x_spreads[:, None, None, None])
        each = np.arange(len(self.segments.rows))
        found = {
            "pred": Quantity(
                "predictions", 0, sizes, self.fold_of_row[:, None, None], spreads, offset_gain(fit)
            ),
            "coefficients": Quantity("slopes", 0, sizes[:, None], each, slopes, by_predictor=True),
            "PRESS0": Quantity("own"),
            "PRESS": Quantity("squares", 0, sizes, size=len(fit.Y) * spreads**2),
            "adj": Quantity("squares", 0, sizes, size=spreads**2),
            **{f"gammas.{j + 1}": Quantity("powers", 0, sizes, j, 1.0) for j in each},
        }
        return {f"validation.{name}": quantity for name, quantity in found.items()}

    @cached_property
    def fit_defects(self) -> list[FitDefect]:
        found = list(fit_defects.of_folds(self.folds))
        for id_ in (*self.segments.differences, *self.refit_differences):
            caps = FitDefect.onwards(id_, 0, self.recipe.ncomp).caps
            every = {kind: np.tile(cap, (len(self.folds), 1)) for kind, cap in caps.items()}
            found.append(FitDefect(id_, every, in_folds=True))
        return found

    def defects(self) -> Iterator[Defect]:
        x_gaps, y_gaps = np.isnan(self.data.X).any(axis=1), np.isnan(self.data.Y).any(axis=0)
        if x_gaps.any():
            sums = dict.fromkeys(("validation.PRESS", "validation.adj"), True)
            yield Defect("P2", {"validation.pred": x_gaps[:, None, None], **sums})
        if y_gaps.any():
            yield Defect("P5", {"validation.PRESS0": y_gaps, "validation.adj": y_gaps[:, None]})
        for id_ in self.segments.differences:
            by_fold = ("validation.segments", "validation.coefficients", "validation.gammas")
            yield Defect(id_, dict.fromkeys(by_fold, Part.WHOLE))
        for defect in self.segments.defects():
            if "value@incomplete" in defect.reach:
                yield Defect(defect.id, {"validation.segments@incomplete": True})
        if "P7" in self.refit_differences:
            too_few = "too large for cross|More segments|Invalid number of components"
            yield Defect("P7", {"validation": Part.WHOLE}, too_few)


def offset_gain(fit: DenseFit) -> Array:
    """A prediction holds the mean too, so its relative error is that much smaller."""
    spreads = fit.y_spreads
    return np.asarray(ratio(spreads, np.maximum(spreads, np.abs(fit.Ymeans))))[:, None]
