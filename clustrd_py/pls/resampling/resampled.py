"""The result of ``resample``."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import choice, flag, real_number
from clustrd_py.display import Printable, Summary
from clustrd_py.errors import ArgumentError
from clustrd_py.fields import Cube, Field
from clustrd_py.pls.algorithms.components import check_cells
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.algorithms.problem import Array, Rows, column_moments
from clustrd_py.pls.discriminant.model import Plsda
from clustrd_py.pls.importance import vip
from clustrd_py.pls.inputs import Data, PlotLabels
from clustrd_py.pls.labels import INTERCEPT
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.resampling.dimnames import ResamplingDimnames
from clustrd_py.pls.resampling.intervals import half_widths
from clustrd_py.pls.resampling.refits import Counts, Refitter
from clustrd_py.pls.validation.run import map_folds

if TYPE_CHECKING:
    from clustrd_py.plots.panels import Drawn
    from clustrd_py.plots.style import PlotOptions


@dataclass(frozen=True, eq=False, repr=False)
class Resampled(Printable):
    """A model's refits to resamples of its rows, which are called its replicates."""

    arrays: Any
    """The fields as read-only NumPy arrays, without labels."""
    dimnames: ResamplingDimnames
    """The labels of the rows, the predictors and the responses."""
    model: Mvr
    """The model that was resampled."""

    coefficients = Field[Cube]("predictor", "response", "replicate")
    """Each replicate's coefficients. With ``scale=True`` they are for X over its own ``scales``."""
    intercepts = Field[pd.DataFrame]("response", "replicate")
    """Each replicate's intercepts."""
    scales = Field[pd.DataFrame | None]("predictor", "replicate", optional=True)
    """With ``scale=True``, each replicate's standard deviations."""
    PRESS = Field[Cube]("response", "model", "replicate")
    """Each replicate's sum of squared errors on the rows that it left out, for every size."""
    counts = Field[pd.DataFrame]("row", "replicate")
    """How often each replicate has each row."""
    residuals = Field[pd.DataFrame]("row", "response")
    """Each row's mean residual in the replicates that left it out. NaN unless two or more did."""
    inflation = Field[float]()
    """What turns a standard deviation over the replicates into a standard error."""
    df = Field[int]()
    """The degrees of freedom of the standard errors."""
    ncomp = Field[int]()
    """The size of the model."""
    times = Field[int]()
    """The number of replicates."""
    fraction = Field[float]()
    """The share of the rows that each replicate drew."""
    replace = Field[bool]()
    """Whether they were drawn with replacement, as in the bootstrap."""
    seed = Field[int | None](optional=True)
    """The seed, whether it was given or picked. None for a stream."""

    @Field[pd.DataFrame]("predictor", "replicate")
    def vip(self) -> Any:
        """Each replicate's VIP. The replicates are fitted again for it, on its first use."""
        return self.dimnames.label(labels.read_only(self._vip), "predictor", "replicate")

    def coef(self, intercept: bool = False, *, raw: bool = False, drop: bool = False) -> Any:
        """The coefficients of each replicate, with the choices of the model's own ``coef``.

        Args:
            intercept: put the intercept before the predictors.
            raw: undo ``scale``, so that the coefficients apply to the predictors themselves.
            drop: give a table with a column for each replicate, if there is one response.

        Returns:
            An array, predictor x response x replicate.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=datasets.load("mtcars"), scale=True)
            >>> pls.resample(fit, 50, seed=1).coef(intercept=True, raw=True, drop=True).shape
            (4, 50)
        """
        B, names = self._coefficients(intercept, raw)
        return self._by_replicate(B.copy(), "predictor", names, drop)

    def summary(
        self,
        what: str = "coefficients",
        level: float = 0.95,
        *,
        intercept: bool = False,
        raw: bool = False,
    ) -> pd.DataFrame:
        """The model's coefficients or VIP, with their standard errors and confidence limits.

        Args:
            what: "coefficients" or "vip".
            level: the confidence level of the limits, which are Student's.
            intercept: put the intercept before the predictors' coefficients.
            raw: undo ``scale`` in the coefficients.

        Returns:
            A row for each predictor, and the columns "estimate", "se", "lwr" and "upr". With
            several responses, each has these four under its name.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=datasets.load("mtcars"), scale=True)
            >>> pls.resample(fit, 500, fraction=0.7, seed=1).summary().round(2)
                  estimate    se   lwr   upr
            wt       -3.74  0.65 -5.07 -2.41
            hp       -2.10  0.37 -2.86 -1.34
            qsec      0.30  0.39 -0.49  1.08
        """
        if (what := choice("what", what, ("coefficients", "vip"))) == "coefficients":
            replicates, names = self._coefficients(intercept, raw)
            estimates = self.model.coef(self.ncomp, None, intercept, raw=raw).to_numpy()[:, :, 0]
        elif intercept or raw:
            raise ArgumentError("intercept and raw are for the coefficients, and not for 'vip'.")
        else:
            replicates, names = self._vip[:, None], self.model.dimnames.predictor
            estimates = vip(self.model, self.ncomp).to_numpy()[:, None]
        errors = self.inflation * replicates.std(axis=-1, ddof=1)
        table = self._limits("estimate", estimates, errors, self._t(level) * errors, names)
        return table.clip(lower=0.0) if what == "vip" else table

    def predict(
        self, newdata: Data, level: float = 0.95, interval: str = "prediction"
    ) -> pd.DataFrame:
        """The model's predictions, with their standard errors and limits.

        Args:
            newdata: rows whose variables are matched by name and go through the formula.
            level: the share of new rows that the intervals should hold.
            interval: "prediction" for a new measurement. "confidence" is the narrower one for
                the prediction itself, which leaves out the noise and any bias of the model.

        Returns:
            A row for each new row, and the columns "fit", "se", "lwr" and "upr". With several
            responses, each has these four under its name.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=datasets.load("mtcars"), scale=True)
            >>> new = {"wt": [2.5], "hp": [120], "qsec": [18]}
            >>> pls.resample(fit, 500, fraction=0.7, seed=1).predict(new, 0.9).round(1)
                fit   se   lwr   upr
            0  23.7  0.7  18.3  29.1
        """
        interval, t = choice("interval", interval, ("prediction", "confidence")), self._t(level)
        if isinstance(self.model, Plsda):
            raise ArgumentError(
                "Classes have no prediction intervals. Use the model's own predict, or "
                "predictions(newdata) for the responses of each replicate."
            )
        each, rows = self._predictions(newdata)
        fit = self.model.predict(newdata, self.ncomp).to_numpy()[:, :, 0]
        errors, arrays = self.inflation * each.std(axis=-1, ddof=1), self.arrays
        reach = t * errors
        if interval == "prediction":
            known = arrays.residuals, self.inflation**2 * arrays.variances, arrays.unit_of_row
            reach = half_widths(*known, errors**2, level)
        return self._limits("fit", fit, errors, reach, rows)

    def predictions(self, newdata: Data, *, drop: bool = False) -> Any:
        """Each replicate's predictions, through the transforms that it learned.

        Args:
            newdata: rows whose variables are matched by name and go through the formula.
            drop: give a table with a column for each replicate, if there is one response.

        Returns:
            An array, row x response x replicate.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> pls.resample(fit, 50, seed=1).predictions(cars[:3], drop=True).shape
            (3, 50)
        """
        each, rows = self._predictions(newdata)
        return self._by_replicate(each, "row", rows, drop)

    def plot(
        self,
        plottype: str = "coefficients",
        newdata: Data | None = None,
        level: float = 0.95,
        *,
        labels: PlotLabels = None,
        **options: Unpack[PlotOptions],
    ) -> Drawn:
        """Draw estimates with their limits.

        Args:
            plottype: "coefficients", "vip", or "prediction" for the prediction intervals of
                ``newdata`` against its measured responses.
            newdata: for "prediction", a test set with its responses.
            level: the level of the limits.
            labels: for the variables: "names", a label for each, or "numbers", which puts the
                number in each name, such as a wavelength, on the axis.
            **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

        Returns:
            The matplotlib Axes of a lone panel, or the Figure of several.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=datasets.load("mtcars"), scale=True)
            >>> pls.resample(fit, 50, seed=1).plot("vip").get_ylabel()
            'VIP'
        """
        from clustrd_py.plots.pls.resampling import plot_intervals, plot_limits

        what = choice("plottype", plottype, ("coefficients", "vip", "prediction"))
        if (what == "prediction") != (newdata is not None) or (
            what == "prediction" and labels is not None
        ):
            raise ArgumentError("plottype='prediction' needs newdata, and the others take labels.")
        if newdata is not None:
            return plot_intervals(self, newdata, level, options)
        return plot_limits(self, what, level, labels, options)

    @cached_property
    def _vip(self) -> Array:
        recipe, training = replace(self.model.recipe, ncomp=self.ncomp), self.model.training
        refit = Refitter(recipe, training.rows(), training.relearner(), "vip")
        tasks, work = refit.batches(self.arrays.counts.T), self.times * refit.work
        found = map_folds(partial(_vip_of, refit), tasks, work, self.arrays.n_jobs, "VIP")
        return np.concatenate(list(found)).T

    def _coefficients(self, intercept: bool, raw: bool) -> tuple[Array, labels.Names]:
        B, names = self.arrays.coefficients, self.model.dimnames.predictor
        if flag("raw", raw) and (divisors := self.model.arrays.scale) is not None:
            B = B / getattr(self.arrays, "scales", divisors[:, None])[:, None]
        if flag("intercept", intercept):
            return np.vstack([self.arrays.intercepts[None], B]), [INTERCEPT, *names]
        return B, names

    def _predictions(self, newdata: Any) -> tuple[Array, pd.Index]:
        training, B = self.model.training, self._coefficients(intercept=False, raw=True)[0]
        X, rows = training.coder.raw_rows(newdata, "pass")
        check_cells("The predictions", len(X) * B[0].size, "fewer rows at a time")
        gaps, relearn = np.isnan(X) & METHODS[self.model.method].allows_gaps, training.relearner()
        if not (relearn or gaps.any()):
            return np.tensordot(X, B, 1) + self.arrays.intercepts, rows
        each = np.empty((len(X), *B.shape[1:]))
        for j, counts in enumerate(self.arrays.counts.T):
            drawn = np.repeat(np.arange(len(counts)), counts)
            coder = training.relearned_coder(drawn)
            X = coder.raw_rows(newdata, "pass")[0] if relearn else X
            each[:, :, j] = (
                np.where(gaps, self._means(drawn) if gaps.any() else 0.0, X) @ B[:, :, j]
            )
        return each + self.arrays.intercepts, rows

    def _means(self, drawn: Rows) -> Array:
        """Those of a replicate's predictors, which NIPALS puts in a gap."""
        model, relearn = self.model, self.model.training.relearner()
        X = relearn(drawn) if relearn else model.training.rows().X
        divisors = 1.0 if model.recipe.scale or model.arrays.scale is None else model.arrays.scale
        return np.asarray(column_moments(X[drawn])[1] * divisors * model.center)

    def _t(self, level: float) -> float:
        from scipy.special import stdtrit

        if not 0 < real_number("level", level) < 1:
            raise ArgumentError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
        return float(stdtrit(self.df, (1 + level) / 2))

    def _limits(
        self, name: str, middle: Array, errors: Array, reach: Array, rows: labels.Names
    ) -> pd.DataFrame:
        values = np.stack([middle, errors, middle - reach, middle + reach], axis=-1)
        columns: Any = [name, "se", "lwr", "upr"]
        if values.shape[1] > 1:
            columns = pd.MultiIndex.from_product([self.model.dimnames.response, columns])
        return labels.table(values.reshape(len(values), len(columns)), rows, columns)

    def _by_replicate(self, values: Array, axis: str, names: labels.Names, drop: bool) -> Any:
        replicates, responses = pd.RangeIndex(self.times), self.model.dimnames.response
        if not flag("drop", drop):
            return labels.cube(values, **{axis: names}, response=responses, replicate=replicates)
        if len(responses) > 1:
            replicates = pd.MultiIndex.from_product([responses, replicates])
        return labels.table(values.reshape(len(values), len(replicates)), names, replicates)

    def _printed(self) -> Summary:
        kind = "bootstrap samples" if self.replace else "subsamples"
        kind += f" of {100 * self.fraction:g}%" * (self.fraction < 1)
        n, units = len(self.arrays.unit_of_row), self.arrays.unit_of_row.max() + 1
        of = f"{n} rows" if units == n else f"{units} groups ({n} rows)"
        return Summary(
            (
                f"{self.times} {kind} of {of}, with {self.ncomp} comps, of\n{self.model.call}",
                f"A standard error is {self.inflation:.3g} times the standard deviation of the "
                "replicates.",
            )
        )


def _vip_of(refit: Refitter, counts: Counts) -> Array:
    return refit(counts, scored=slice(0)).extras["vip"]
