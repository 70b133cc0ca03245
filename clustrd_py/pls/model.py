"""R's ``mvr`` object: a fit, with its formula, its data and its validation."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import choice, flag
from clustrd_py.display import Summary
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError
from clustrd_py.fields import Field
from clustrd_py.pls import prediction
from clustrd_py.pls.algorithms.methods import Recipe, Training
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.call import ModelCall
from clustrd_py.pls.fits import Fit
from clustrd_py.pls.formula.frame import Frame, new_rows
from clustrd_py.pls.formula.rows import gap_policy
from clustrd_py.pls.formula.table import AbsentTable, as_table
from clustrd_py.pls.labels import INTERCEPT, component_labels, counts, model_labels
from clustrd_py.pls.newdata import raw_rows
from clustrd_py.pls.validation.result import Validation

if TYPE_CHECKING:
    from xarray import DataArray

    from clustrd_py.plots.panels import Drawn
    from clustrd_py.plots.style import Options
    from clustrd_py.pls.notation import Notation


@dataclass(frozen=True, eq=False, repr=False)
class Mvr(Fit):
    """A fitted model. R's list fields are attributes, and R's generics are methods.

    With ``scale``, ``coefficients`` and ``Xmeans`` refer to X divided by it, as in R.
    ``coef(raw=True)`` gives the coefficients of X itself.
    """

    call: ModelCall
    validation: Validation | None
    seed: int | None
    fit_time: float
    nobjOrig: int
    _recipe: Recipe
    _Y: Array
    _training: Training | None  # X divided by a given scale, but not by its own deviations
    _frame: Frame | None
    _draws_segments: bool = False

    scale = Field[pd.Series | None]("predictor")

    @property
    def ncomp(self) -> int:
        return self._recipe.ncomp

    @property
    def method(self) -> str:
        return self._recipe.method

    @property
    def center(self) -> bool:
        return self._recipe.center

    @property
    def nobj(self) -> int:
        return len(self._Y)

    @property
    def terms(self) -> list[str] | None:
        """The labels of the formula's terms, with any dot expanded."""
        return None if self._frame is None else self._frame.design.term_labels

    @property
    def na_action(self) -> pd.Series | None:
        """The positions in the subset of the rows dropped for gaps, under their labels."""
        frame = self._frame
        if frame is None or frame.dropped is None:
            return None
        return labels.vector(np.flatnonzero(frame.dropped), frame.offered[frame.dropped])

    @property
    def model(self) -> pd.DataFrame | None:
        wanted = self._frame is not None and self.call.arguments.get("model", True)
        return self.model_frame() if wanted else None

    @property
    def x(self) -> pd.DataFrame | None:
        """With ``x=True``, the predictor matrix divided by ``scale``."""
        if not self.call.arguments.get("x"):
            return None
        return self.model_matrix() / (1.0 if self.scale is None else self.arrays.scale)

    @property
    def y(self) -> pd.DataFrame | None:
        wanted = self.call.arguments.get("y")
        return self.dimnames.label(self._Y.copy(), "row", "response") if wanted else None

    def coef(
        self, ncomp: Any = None, comps: Any = None, intercept: bool = False, *, raw: bool = False
    ) -> "DataArray":
        """Coefficients, predictor x response x model, of the largest model by default.

        ``comps`` gives what single components add instead. ``raw`` undoes ``scale``, so that
        with ``intercept`` they turn a row of ``model_matrix()`` into its prediction.
        """
        solution, predictors = self.arrays, self.dimnames.predictor
        if flag("intercept", intercept) and comps is not None:  # P60
            raise ArgumentError(
                "A single component has no intercept. Drop intercept=True, or ask for whole "
                "models with ncomp."
            )
        numbers = self._sizes(self.ncomp if ncomp is None and comps is None else ncomp, comps, 0)
        if comps is None:
            B, models = prediction.of_sizes(solution, numbers), model_labels(numbers)
        else:
            B, models = (
                prediction.of_components(solution, numbers),
                component_labels(numbers),
            )
        intercepts = solution.Ymeans[:, None] - np.tensordot(solution.Xmeans, B, 1)
        if flag("raw", raw) and solution.scale is not None:
            B = B / solution.scale[:, None, None]
        if intercept:
            B, predictors = np.vstack([intercepts[None], B]), [INTERCEPT, *predictors]
        return labels.cube(B, predictor=predictors, response=self.dimnames.response, model=models)

    def fitted(self) -> "DataArray":
        """``fitted_values``, with NaN for the rows that ``na_action="exclude"`` dropped."""
        return self._by_model(*self._padded(self.arrays.fitted_values.copy()))

    def resid(self) -> "DataArray":
        """R's ``residuals(fit)``: ``residuals``, padded like ``fitted()``."""
        return self._by_model(*self._padded(self.arrays.residuals.copy()))

    def predict(
        self,
        newdata: Any = None,
        ncomp: Any = None,
        comps: Any = None,
        type: str = "response",
        na_action: str = "pass",
        *,
        predictors: Any = None,
    ) -> Any:
        """Predictions, row x response x model, for all model sizes by default.

        ``newdata`` is matched by name and goes through the formula. A bare array will do only if
        the formula takes its variables as they are. In its place, ``predictors`` is a finished
        matrix like ``model_matrix()``, to which the formula is not applied. ``comps`` gives one
        table, from the sum of those components, and ``type="scores"`` gives a table of scores.
        """
        wants_scores = choice("type", type, ("response", "scores")) == "scores"
        new = prediction.given_rows(self, newdata, predictors, gap_policy(na_action, "pass"))
        return prediction.predicted(self, new, ncomp, comps, wants_scores)

    def model_frame(self) -> pd.DataFrame:
        """The formula's variables on the rows used."""
        if self._frame is None or self._is_detached:
            raise self._without_data()
        return self._frame.as_table()

    def model_matrix(self, newdata: Any = None) -> pd.DataFrame:
        """The predictors in their own units, for the rows used or for ``newdata``."""
        if newdata is None:
            X, rows = self._raw_predictors(), self.dimnames.row
        else:
            X, rows = raw_rows(self, newdata, "pass")
        return labels.table(X.copy(), rows, self.dimnames.predictor)

    def model_response(self, newdata: Any = None) -> pd.DataFrame:
        """The responses as the formula gives them, for the rows used or for ``newdata``."""
        Y, rows = self._Y, self.dimnames.row
        if newdata is not None:
            if self._frame is None:
                raise self._without_data()
            table = as_table(newdata, "newdata")
            _, given, rows = new_rows(self._frame.design, table, "pass", with_response=True)
            if given is None or given.shape[1] != Y.shape[1]:
                raise DataError(f"newdata must have the model's {Y.shape[1]} response(s).")
            Y = given
        return labels.table(Y.copy(), rows, self.dimnames.response)

    # The modules below build on this class, so they are imported when they are needed.

    def explained_variance(self) -> pd.DataFrame:
        """The cumulative percentages of X and of each response that ``summary`` prints."""
        from clustrd_py.pls.summary import explained_variance

        return explained_variance(self)

    def summary(self, what: str = "all", digits: int = 4, print_gap: int = 2) -> Summary:
        """Dimensions, "validation" errors and "training" variance explained."""
        from clustrd_py.pls.summary import summary

        return summary(self, what, digits, print_gap)

    def vcov(self, ncomp: int | None = None) -> Any:
        """The covariance of PCR's coefficients: a table, or one for each response."""
        from clustrd_py.pls.inference import vcov

        return vcov(self, ncomp)

    def notation(self, source: str) -> "Notation":
        """The model in the letters and scaling of "abdi", "mevik", "sas" or "sklearn"."""
        from clustrd_py.pls.notation import notation

        return notation(self, source)

    def update(self, formula: str | None = None, **changes: Any) -> "Mvr":
        """Fit again with some arguments changed. In ``formula``, a dot is the old side."""
        from clustrd_py.pls.fitting import update

        return update(self, formula, changes)

    def plot(self, plottype: str = "prediction", *first: Any, **arguments: Any) -> "Drawn":
        """One of pls's plots. Returns the Axes of a lone panel, or the Figure of several.

        ``plottype`` is "prediction", "validation", "coefficients", "scores", "loadings",
        "biplot" or "correlation", or the beginning of one. The rest goes to ``predplot``,
        ``validationplot``, ``coefplot``, ``scoreplot``, ``loadingplot``, ``fit.biplot`` or
        ``corrplot``.
        """
        from clustrd_py.plots.pls.models import plot_function

        return plot_function(plottype)(self, *first, **arguments)

    def biplot(
        self,
        comps: Any = (1, 2),
        which: str = "x",
        var_axes: bool = False,
        xlabs: Any = None,
        ylabs: Any = None,
        **options: "Unpack[Options]",
    ) -> "Drawn":
        """Two sets of points on two ``comps``. The second set reads on the top and right axes.

        Args:
            which: "x" (X scores and loadings), "y" (Y scores and loadings), "scores" (of X and
                of Y) or "loadings" (likewise).
            var_axes: draw the second set as arrows.
            xlabs, ylabs: labels for the first and the second set, or False for none.
            options: ``ax``, ``main`` and the other keywords that pls's plots share.
        """
        from clustrd_py.plots.pls.components import biplot

        return biplot(self, comps, which, var_axes, xlabs, ylabs, **options)

    def __repr__(self) -> str:
        return repr(self._description())

    def _repr_html_(self) -> str:
        return self._description()._repr_html_()

    def _description(self) -> Summary:
        from clustrd_py.pls.summary import description

        return description(self)

    def _sizes(self, ncomp: Any, comps: Any = None, least: int = 1) -> list[int]:
        """``comps`` if given, as in R; else ``ncomp``; else all."""
        if comps is not None:
            return counts("comps", comps, self.ncomp)
        if ncomp is None:
            return list(range(1, self.ncomp + 1))
        return counts("ncomp", ncomp, self.ncomp, least)

    def _by_model(self, values: Array, rows: pd.Index, sizes: Any = None) -> "DataArray":
        models = model_labels(sizes or self._sizes(None))
        return labels.cube(values, row=rows, response=self.dimnames.response, model=models)

    def _padded(self, values: Array) -> tuple[Array, pd.Index]:
        frame = self._frame
        if frame is None or frame.dropped is None or not frame.pads:
            return values, self.dimnames.row
        padded = np.full((len(frame.offered), *values.shape[1:]), np.nan)
        padded[~frame.dropped] = values
        return padded, frame.offered

    def _raw_predictors(self) -> Array:
        X, given = self._needs_training().X, None if self._recipe.scale else self.arrays.scale
        if given is None:
            return X
        return X * given if self._frame is None or self._is_detached else self._frame.X

    def _needs_training(self) -> Training:
        if self._training is None:
            raise self._without_data()
        return self._training

    @property
    def _is_detached(self) -> bool:
        return isinstance(self.call.arguments.get("data"), AbsentTable)

    def _without_data(self) -> ArgumentError:
        if self._is_detached:
            return AbsentTable.refusal()
        return ArgumentError(
            "This needs the model's data, and the model was restored without them."
        )

    def _needs_validation(self) -> Validation:
        if self.validation is None:
            raise ArgumentError(
                "The model is not cross-validated. Fit it with validation='CV' or 'LOO', or use "
                "crossval(fit)."
            )
        return self.validation


def fitted_model(object: Any) -> Mvr:
    if not isinstance(object, Mvr):
        raise ArgumentTypeError(
            f"object must be a model from plsr, pcr, cppls or mvr, not {type(object).__name__}."
        )
    return object
