"""R's ``mvr`` object, with R's generic functions as its methods."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, overload

import pandas as pd

from clustrd_py.arguments import choice
from clustrd_py.display import Summary
from clustrd_py.errors import ArgumentTypeError
from clustrd_py.fields import Cube
from clustrd_py.pls import prediction
from clustrd_py.pls.covariance import pcr_covariance
from clustrd_py.pls.detached import with_table
from clustrd_py.pls.fitting import fit_model, updated_arguments
from clustrd_py.pls.formula.rows import gap_policy
from clustrd_py.pls.inputs import Data, Dropped, PlotLabels, Values, Whole, Wholes
from clustrd_py.pls.metrics import Metrics, metrics
from clustrd_py.pls.mvr_fields import MvrFields
from clustrd_py.pls.notation import Notation, in_notation
from clustrd_py.pls.outliers.diagnostics import Diagnostics, diagnose
from clustrd_py.pls.summary import description, explained_variance, summary

if TYPE_CHECKING:
    from clustrd_py.plots.panels import Drawn
    from clustrd_py.plots.style import PlotOptions


@dataclass(frozen=True, eq=False, repr=False)
class Mvr(MvrFields):
    """A fitted model. R's list fields are attributes, and R's generics are methods.

    With ``scale``, ``coefficients`` and ``Xmeans`` refer to X divided by it, as in R.
    ``coef(raw=True)`` gives the coefficients of X itself.
    """

    # fmt: off
    @overload
    def coef(self, ncomp: Wholes | None = None, comps: Wholes | None = None,
             intercept: bool = False, *, raw: bool = False,
             drop: Literal[False] = False) -> Cube: ...
    @overload
    def coef(self, ncomp: Wholes | None = None, comps: Wholes | None = None,
             intercept: bool = False, *, raw: bool = False, drop: bool) -> Dropped: ...
    # fmt: on
    def coef(
        self,
        ncomp: Wholes | None = None,
        comps: Wholes | None = None,
        intercept: bool = False,
        *,
        raw: bool = False,
        drop: bool = False,
    ) -> Cube | Dropped:
        """The regression coefficients.

        Args:
            ncomp: one or more model sizes. By default the largest.
            comps: instead, single components, each with what it adds to the coefficients.
            intercept: put the intercept before the predictors.
            raw: undo ``scale``, so that the coefficients apply to ``model_matrix()``.
            drop: give a Series or a DataFrame with a row for each predictor, as ``predict`` does.

        Returns:
            An array, predictor x response x model.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> fit.coef(intercept=True, raw=True, drop=True).round(2).to_dict()
            {'(Intercept)': 33.93, 'wt': -3.82, 'hp': -0.03, 'qsec': 0.17}
        """
        return prediction.coefficients(self, ncomp, comps, intercept, raw, drop)

    # fmt: off
    @overload
    def predict(self, newdata: Data | None = None, ncomp: Wholes | None = None, comps: None = None,
                type: Literal["response"] = "response", na_action: str = "pass", *,
                predictors: Values | None = None, drop: Literal[False] = False) -> Cube: ...
    @overload
    def predict(self, newdata: Data | None = None, ncomp: Wholes | None = None,
                comps: Wholes | None = None, type: str = "response", na_action: str = "pass", *,
                predictors: Values | None = None, drop: bool = False) -> pd.DataFrame | Any: ...
    # fmt: on
    def predict(
        self,
        newdata: Data | None = None,
        ncomp: Wholes | None = None,
        comps: Wholes | None = None,
        type: str = "response",
        na_action: str = "pass",
        *,
        predictors: Values | None = None,
        drop: bool = False,
    ) -> Cube | Dropped:
        """Predict the responses or the scores of new rows.

        Args:
            newdata: rows whose variables are matched by name and go through the formula. A matrix
                column may come as plain columns with its names. An array will do only if the
                formula takes its variables as they are. By default the training rows.
            ncomp: one or more model sizes. By default all.
            comps: instead, the components whose sum makes one model.
            type: "response", or "scores".
            na_action: for rows with gaps: "pass" keeps them, "omit" drops them, "fail" refuses.
            predictors: in place of ``newdata``, a finished matrix like ``model_matrix()``.
            drop: give a Series for one response and one model size. Otherwise give a DataFrame,
                with a column for each response, each size, or each pair of the two. The rows
                always stay, even if there is only one.

        Returns:
            An array, row x response x model. With ``comps`` it is a table, row x response, and
            for "scores" a table, row x component.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> new = {"wt": [2.5], "hp": [120], "qsec": [18]}
            >>> fit.predict(new, ncomp=2, drop=True).round(1)
            0    23.7
            Name: mpg, dtype: float64
        """
        wants_scores = choice("type", type, ("response", "scores")) == "scores"
        new = prediction.given_rows(self, newdata, predictors, gap_policy(na_action, "pass"))
        return prediction.predicted(self, new, ncomp, comps, wants_scores, drop)

    def diagnostics(
        self,
        newdata: Data | None = None,
        ncomp: Whole | None = None,
        alpha: float = 0.05,
        lim_type: str | None = None,
        *,
        predictors: Values | None = None,
        data: Data | None = None,
        n_jobs: int | None = None,
    ) -> Diagnostics:
        """Find the rows whose predictors are unlike those that the model was fitted to.

        Args:
            newdata: new rows, as for ``predict``. By default the training rows.
            ncomp: the size of the model. By default the largest.
            alpha: the share of good rows that pass each limit. For new rows the limits come from
                cross-validation, on the model's own segments if it has any.
            lim_type: "ddmoments", "ddrobust" or "chisq" gives the limits of mdatools instead.
                They come from the fit's own rows, and flag too many new ones.
            predictors: in place of ``newdata``, a finished matrix like ``model_matrix()``.
            data: the training table, for a model that was fitted with ``model=False``.
            n_jobs: how many folds to fit at once; -1 uses all cores. It never changes a result.

        Returns:
            A table with a ``plot`` method. It has Hotelling's ``T2``, the squared residual ``Q``,
            the ``leverage``, their limits, and a ``flag`` for a row that passes a limit or cannot
            be predicted. If the formula corrects spectra, their raw ``magnitude`` is checked too.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> new = {"wt": [2.5, 2500], "hp": [120, 120], "qsec": [18, 18]}
            >>> fit.diagnostics(new)["flag"].tolist()
            [False, True]
        """
        return diagnose(with_table(self, data), newdata, predictors, ncomp, alpha, lim_type, n_jobs)

    def metrics(self, newdata: Data | None = None, ncomp: Whole | None = None) -> Metrics:
        """The errors on the training rows, in any cross-validation, and on a test set.

        Args:
            newdata: a test set, with its responses. A row counts for each response that it has.
            ncomp: the size of the model. By default the largest.

        Returns:
            A table with a ``plot`` method, and the rows "train", "CV" and "test" for each
            response. An error is measured less predicted: ``bias`` is their mean, ``SEP`` their
            standard deviation, and ``RMSEP`` their root mean square. ``slope`` is that of predicted
            on measured, and ``R2`` is as in ``R2``. ``RPD`` is the standard deviation of the
            measured values over SEP, and ``RPIQ`` their interquartile range over RMSEP.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True, validation="LOO")
            >>> fit.metrics()["RMSEP"].round(2).to_dict()
            {'train': 2.44, 'CV': 2.76}
        """
        return metrics(self, newdata, ncomp)

    def explained_variance(self) -> pd.DataFrame:
        """The cumulative percentages of variance explained in the training rows.

        Returns:
            A row for X and one for each response, with a column for each model size.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> fit.explained_variance().round(1)
                 1 comps  2 comps
            X       67.3     96.1
            mpg     78.0     83.0
        """
        return explained_variance(self)

    def summary(self, what: str = "all", digits: int = 4, print_gap: int = 2) -> Summary:
        """The dimensions, the cross-validated errors and the variance explained, as R prints them.

        Args:
            what: "all", "validation" for the errors, or "training" for the variance explained.
            digits: the significant digits to show.
            print_gap: the spaces between columns.

        Returns:
            Text, which shows as tables in a notebook.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> print(*str(fit.summary()).splitlines()[-4:], sep="\\n")
            TRAINING: % variance explained
                 1 comps  2 comps
            X      67.29    96.08
            mpg    77.96    83.02
        """
        return summary(self, what, digits, print_gap)

    def vcov(self, ncomp: Whole | None = None) -> pd.DataFrame | Cube:
        """The covariance matrix of the coefficients of a principal component regression.

        Args:
            ncomp: the size of the model. By default the largest, with a warning.

        Returns:
            A table, predictor x predictor. Several responses make it an array with one for each.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> pls.pcr("mpg ~ wt + qsec", data=cars).vcov(2).round(3)
                     wt   qsec
            wt    0.234  0.022
            qsec  0.022  0.070
        """
        return pcr_covariance(self, ncomp)

    def notation(self, source: str) -> Notation:
        """The model in the letters and the scaling of another account of PLS.

        Args:
            source: "abdi", "mevik", "sas" or "sklearn".

        Returns:
            That source's matrices under its own names.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> list(fit.notation("mevik"))
            ['W', 'T', 'P', 'Q_weights', 'U', 'Q', 'R', 'B']
        """
        return in_notation(self, source)

    def update(self, formula: str | None = None, **changes: Any) -> Self:
        """Fit again with some arguments changed.

        Args:
            formula: a new formula, in which a dot stands for that side of the old one.
            **changes: new values for any other arguments of the call.

        Returns:
            A new model. This one stays as it is.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> fit.update(". ~ . - qsec", ncomp=1).terms
            ['wt', 'hp']
        """
        arguments, options = updated_arguments(self, formula, changes)
        return fit_model(
            type(self), self.call.function, arguments, options, has_new_formula=formula is not None
        )

    def plot(self, plottype: str = "prediction", *first: Any, **arguments: Any) -> Drawn:
        """Draw one of pls's plots.

        Args:
            plottype: "prediction" (``predplot``), "validation" (``validationplot``),
                "coefficients" (``coefplot``), "scores" (``scoreplot``), "loadings"
                (``loadingplot``), "biplot" (``fit.biplot``) or "correlation" (``corrplot``).
                "vip" and "selratio" draw those functions' values. They also take ``labels``, and
                ``top`` to show only so many of the largest.
            *first: that function's arguments after the model, by position.
            **arguments: its arguments by name.

        Returns:
            The matplotlib Axes of a lone panel, or the Figure of several.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> fit.plot("coefficients").get_title()
            'mpg, 2 comps'
        """
        from clustrd_py.plots.pls.models import plot_function

        return plot_function(plottype)(self, *first, **arguments)

    def biplot(
        self,
        comps: Wholes = (1, 2),
        which: str = "x",
        var_axes: bool = False,
        xlabs: PlotLabels = None,
        ylabs: PlotLabels = None,
        **options: Unpack[PlotOptions],
    ) -> Drawn:
        """Draw two sets of points together. The second set reads on the top and right axes.

        Args:
            comps: two components, counted from 1.
            which: "x" (X scores and loadings), "y" (Y scores and loadings), "scores" (of X and
                of Y) or "loadings" (likewise).
            var_axes: draw the second set as arrows.
            xlabs: a label for each point of the first set, or False. By default their names.
            ylabs: likewise for the second set.
            **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

        Returns:
            The matplotlib Axes.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True)
            >>> fit.biplot(var_axes=True).get_title()
            'X scores and X loadings'
        """
        from clustrd_py.plots.pls.biplots import biplot

        return biplot(self, comps, which, var_axes, xlabs, ylabs, **options)

    def __repr__(self) -> str:
        return repr(description(self))

    def _repr_html_(self) -> str:
        return description(self)._repr_html_()


def fitted_model(object: Any) -> Mvr:
    """``object``, which must be a model."""
    if not isinstance(object, Mvr):
        raise ArgumentTypeError(
            f"object must be a model from plsr, pcr, cppls or mvr, not {type(object).__name__}."
        )
    return object
