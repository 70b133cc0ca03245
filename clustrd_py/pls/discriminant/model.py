"""A PLS-DA model: a regression whose predictions and errors are classes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import choice, flag
from clustrd_py.display import Summary, difference_notes
from clustrd_py.errors import DataError
from clustrd_py.fields import Field
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.discriminant.classes import class_codes, softmax, wrong_class
from clustrd_py.pls.discriminant.labels import own_classes, with_indicators
from clustrd_py.pls.fitting import fit_model, updated_arguments
from clustrd_py.pls.inputs import Choices, Data, Values, Whole, Wholes
from clustrd_py.pls.labels import counts, model_labels, one_size
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.mvr_fields import required_validation
from clustrd_py.pls.summary import description
from clustrd_py.pls.text import number_table
from clustrd_py.pls.validation.sums import ESTIMATES, chosen_estimates, possible_estimates

if TYPE_CHECKING:
    from clustrd_py.plots.panels import Drawn


@dataclass(frozen=True, eq=False, repr=False)
class Plsda(Mvr):
    """A fitted ``plsda``. As in caret it is also the regression on the classes' indicators."""

    _classes: pd.CategoricalDtype | None = None  # the levels, in the type of the labels

    @Field[list[Any]]()
    def obsLevels(self) -> list[Any]:
        """The classes, in the order of the responses."""
        return list(self._dtype.categories)

    def predict(  # type: ignore[override]
        self,
        newdata: Data | None = None,
        ncomp: Wholes | None = None,
        type: str = "class",
        na_action: str = "pass",
        *,
        predictors: Values | None = None,
        drop: bool = True,
    ) -> Any:
        """Predict the classes of new rows, or their probabilities.

        Args:
            newdata: rows whose variables are matched by name and go through the formula. By
                default the training rows.
            ncomp: one or more model sizes. By default the largest.
            type: "class", or "prob" for the softmax of the responses. caret's "raw" and pls's
                "response" give the responses themselves, and "scores" the X scores.
            na_action: for rows with gaps: "pass" keeps them, "omit" drops them, "fail" refuses.
            predictors: in place of ``newdata``, a finished matrix like ``model_matrix()``.
            drop: False keeps the axis of the sizes, even if there is only one.

        Returns:
            A categorical Series of classes, or a table with a column for each class. Several
            sizes make the first a table, and the second an array, row x response x model.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> iris = datasets.load("iris")
            >>> fit = pls.plsda("Species ~ .", 2, data=iris)
            >>> fit.predict(iris[:1], type="prob").round(2).to_numpy().tolist()
            [[0.57, 0.24, 0.2]]
        """
        what = choice("type", type, ("class", "prob", "raw", "response", "scores"))
        given: dict[str, Any] = {"na_action": na_action, "predictors": predictors}
        if what == "scores":
            return super().predict(newdata, ncomp, type=what, **given)
        sizes = counts("ncomp", self.ncomp if ncomp is None else ncomp, self.ncomp)
        table: Any = super().predict(newdata, sizes, type="response", drop=True, **given)
        rows, values = table.index, table.to_numpy().reshape(-1, len(self.obsLevels), len(sizes))
        one = flag("drop", drop) and len(sizes) == 1
        if what == "class":
            found = [pd.Categorical.from_codes(x, dtype=self._dtype) for x in class_codes(values).T]
            if one:
                return pd.Series(found[0], rows)
            return pd.DataFrame(dict(enumerate(found)), rows).set_axis(model_labels(sizes), axis=1)
        values = softmax(values) if what == "prob" else values.copy()
        if one:
            return labels.table(values[:, :, 0], rows, self._dtype.categories)
        return self.dimnames.by_model(values, rows, sizes)

    def confusion(
        self, newdata: Data | None = None, ncomp: Whole | None = None, estimate: str | None = None
    ) -> pd.DataFrame:
        """Count the rows by their predicted and their true class.

        Args:
            newdata: a test set, with its labels. A row that has no label or gets no class is
                left out.
            ncomp: the size of the model. By default the largest.
            estimate: "train", "CV" or "test". By default the test set if there is one, else
                cross-validation, else "train".

        Returns:
            A table as caret's ``confusionMatrix`` has it: predictions in the rows, and the true
            classes in the columns.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> fit = pls.plsda("Species ~ .", 2, data=datasets.load("iris"), validation="LOO")
            >>> fit.confusion().to_numpy().tolist()
            [[49, 0, 0], [1, 31, 8], [0, 19, 42]]
        """
        size = one_size(self.ncomp, ncomp)
        name = choice("estimate", estimate or self._estimates("all", newdata)[-1], ESTIMATES)
        responses, Y = self._judged(self._estimates(name, newdata)[0], newdata)
        found = np.zeros((Y.shape[1],) * 2, np.int64)
        np.add.at(found, (class_codes(responses[:, :, size - 1]), class_codes(Y)), 1)
        classes = self._dtype.categories
        return labels.table(found, classes.rename("Prediction"), classes.rename("Reference"))

    def error_rate(
        self, newdata: Data | None = None, estimate: Choices = "all", *, balanced: bool = False
    ) -> pd.DataFrame:
        """The share of the rows that get a wrong class, at each model size.

        Args:
            newdata: a test set, with its labels. A row that has no label or gets no class is
                left out.
            estimate: "train", "CV", "test" or a list of those. By default all that there are.
            balanced: average the classes' own error rates, so that a small class counts fully.

        Returns:
            A row for each size, labelled by its number of components, and a column for each
            estimate.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> fit = pls.plsda("Species ~ .", 2, data=datasets.load("iris"), validation="LOO")
            >>> fit.error_rate().round(3).to_dict("list")
            {'train': [0.333, 0.18], 'CV': [0.333, 0.187]}
        """
        rates = {}
        for name in self._estimates(estimate, newdata):
            responses, Y = self._judged(name, newdata)
            wrong, Y = wrong_class(responses, Y[:, :, None]), Y[:, Y.any(axis=0)]
            by_class = (Y / Y.sum(axis=0)).T @ wrong
            rates[name] = (by_class if flag("balanced", balanced) else wrong).mean(axis=0)
        return pd.DataFrame(rates, pd.RangeIndex(1, self.ncomp + 1, name="ncomp"))

    def summary(self, what: str = "all", digits: int = 4, print_gap: int = 2) -> Summary:
        """The error rates of each size, and the confusion table of the largest.

        Args:
            what: "all", or only the rates of "validation" or of "training".
            digits: the significant digits to show.
            print_gap: the spaces between columns.

        Returns:
            Text, which shows as tables in a notebook.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> fit = pls.plsda("Species ~ .", 2, data=datasets.load("iris"))
            >>> print(*str(fit.summary()).splitlines()[-5:], sep="\\n")
            Predicted (rows) and true classes (columns): train, 2 comps
                       setosa versicolor virginica
            setosa         50          0         0
            versicolor      0         31         8
            virginica       0         19        42
        """
        estimates = {"all": "all", "validation": "CV", "training": "train"}
        rates = self.error_rate(estimate=estimates[choice("what", what, estimates)]).T
        last, sizes = rates.index[-1], model_labels(rates.columns)
        return Summary(
            (
                *self._description().blocks,
                "\n% wrong classes",
                number_table(100 * rates.to_numpy(), rates.index, sizes, digits, print_gap),
                f"\nPredicted (rows) and true classes (columns): {last}, {sizes[-1]}",
                self.confusion(estimate=last).map(str),
                *difference_notes(self.differs_from_r),
            )
        )

    def update(self, formula: str | None = None, **changes: Any) -> Self:
        """Fit again with some arguments changed.

        Args:
            formula: a new formula, in which a dot stands for that side of the old one.
            **changes: new values for any other arguments of the call.

        Returns:
            A new model. This one stays as it is.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> pls.plsda("Species ~ .", 2, data=datasets.load("iris")).update(ncomp=3).ncomp
            3
        """
        arguments, options = updated_arguments(self, formula, changes)
        arguments["formula"] = with_indicators(arguments["formula"])
        function = "mvr" if "method" in changes else self.call.function
        new: Any = fit_model(
            type(self), function, arguments, options, has_new_formula=formula is not None
        )
        new = with_classes(new, changes.get("data", arguments["data"]))
        same = "data" not in changes and new.dimnames.response == self.dimnames.response
        return replace(new, _classes=self._classes) if same else new

    def plot(self, plottype: str = "error", *first: Any, **arguments: Any) -> Drawn:
        """Draw the error rates, the confusion table, or one of pls's plots.

        Args:
            plottype: "error" takes the arguments of ``error_rate``, and "confusion" those of
                ``confusion``. "scores" colours the rows by their true class. The others are those
                of a regression.
            *first: that plot's arguments, by position.
            **arguments: its arguments by name, and ``ax`` and the others that pls's plots share.

        Returns:
            The matplotlib Axes of a lone panel, or the Figure of several.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> pls.plsda("Species ~ .", 2, data=datasets.load("iris")).plot().get_ylabel()
            'error rate'
        """
        from clustrd_py.plots.pls.classes import class_plot_function

        return class_plot_function(plottype)(self, *first, **arguments)

    @property
    def _dtype(self) -> pd.CategoricalDtype:
        return self._classes or pd.CategoricalDtype(list(self.dimnames.response))

    def _estimates(self, estimate: Any, newdata: Any) -> list[str]:
        possible = possible_estimates(self.validation is not None, newdata)
        return chosen_estimates(estimate, ESTIMATES, possible)

    def _judged(self, estimate: str, newdata: Any) -> tuple[Array, Array]:
        """The responses (row x class x size) and the true indicators of the labelled rows."""
        Y, values = self.training.Y, self.arrays.fitted_values
        if estimate == "CV":
            values = required_validation(self).pred
        elif estimate == "test":
            Y, values = self.training.coder.responses(newdata)[0], super().predict(newdata).values
        usable = ~np.isnan(Y[:, 0] + values[:, 0, 0])
        if not usable.any():
            raise DataError("newdata has no row with a label and all the predictors.")
        return values[usable], Y[usable]

    def _description(self) -> Summary:
        sizes = np.nansum(self.training.Y, axis=0)
        listed = ", ".join(f"{x} ({n:.0f})" for x, n in zip(self.obsLevels, sizes, strict=True))
        head = f"Discriminant analysis with {self.ncomp} comps. Classes: {listed}"
        return Summary((head, *description(self).blocks))

    def __repr__(self) -> str:
        return repr(self._description())

    def _repr_html_(self) -> str:
        return self._description()._repr_html_()


def with_classes(model: Plsda, data: Any) -> Plsda:
    """The model, once it is known to have classes, with those in the type of ``data``'s labels."""
    sizes = np.nansum(model.training.Y, axis=0)
    if np.count_nonzero(sizes) < 2:
        raise DataError("The rows in use all have the same class, and plsda needs at least 2.")
    if np.count_nonzero(sizes == 1) > model.nobj / 2:
        raise DataError(
            f"The response has {np.count_nonzero(sizes)} values in {model.nobj} rows, so most "
            "rows are a class of their own. For a measured response, use plsr."
        )
    formula = model.call.arguments["formula"]
    return replace(model, _classes=own_classes(formula, data, list(model.dimnames.response)))
