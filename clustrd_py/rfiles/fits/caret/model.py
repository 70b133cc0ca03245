"""A pls model that caret fitted, as ``read_r`` restores it."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice
from clustrd_py.display import Printable, Summary
from clustrd_py.errors import ArgumentError
from clustrd_py.fields import Field
from clustrd_py.pls.discriminant.classes import class_codes, softmax
from clustrd_py.pls.inputs import Data
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.readonly import ReadOnlyArrays, ReadOnlyMapping
from clustrd_py.rfiles.fits.caret.pipeline import Pipeline
from clustrd_py.rfiles.fits.fields import Unsupported


@dataclass(frozen=True, eq=False, repr=False)
class FinalModel(Mvr):
    """The model inside a ``train`` object, whose predictors have been preprocessed."""

    @classmethod
    def of(cls, model: Mvr) -> "FinalModel":
        return cls(**{part.name: getattr(model, part.name) for part in fields(model) if part.init})

    def predict(self, newdata: Data | None = None, *arguments: Any, **options: Any) -> Any:
        if newdata is not None:
            raise ArgumentError(
                "newdata would skip caret's preprocessing, as finalModel takes no raw data. Use "
                "the train object's own predict, or pass predictors=model.transform(newdata)."
            )
        return super().predict(None, *arguments, **options)


@dataclass(frozen=True, eq=False, repr=False)
class CaretModel(Printable):
    """A ``train`` or ``plsda`` object of R's caret, with R's numbers. ``read_r`` makes it."""

    arrays: ReadOnlyArrays
    """The values of the fields that are no tables."""
    _tables: ReadOnlyMapping
    _pipeline: Pipeline | str  # or why there is none
    _obstacle: str  # why it cannot predict

    method = Field[str]()
    """caret's name for the method, or "plsda" for an object of that function."""
    modelType = Field[str]()
    """Either "Regression" or "Classification"."""
    metric = Field[str | None](optional=True)
    """The figure by which the number of components was chosen."""
    levels = Field[tuple[str, ...] | None](optional=True)
    """The classes, or None for a regression."""
    finalModel = Field[Mvr]()
    """The model of the chosen size. Its predictors are those that ``transform`` gives."""
    steps = Field[tuple[str, ...]](in_r=False)
    """The preprocessing, by caret's names. "remove" stands for the filters, such as nzv."""
    resampling = Field[str | None](optional=True, in_r=False)
    """caret's name for the way of resampling, such as "repeatedcv"."""

    @Field[pd.DataFrame | None](optional=True)
    def results(self) -> Any:
        """The resampled figures, with a row for each number of components."""
        return self._tables.get("results")

    @Field[pd.DataFrame | None](optional=True)
    def bestTune(self) -> Any:
        """The number of components that was chosen, in the column ``ncomp``."""
        return self._tables.get("bestTune")

    @Field[pd.DataFrame | None](optional=True)
    def resample(self) -> Any:
        """The figures of each resample, if caret kept them."""
        return self._tables.get("resample")

    @Field[pd.DataFrame | None](optional=True)
    def pred(self) -> Any:
        """The predictions of the held-out rows, if caret kept them. ``rowIndex`` counts from 1."""
        return self._tables.get("pred")

    def transform(self, newdata: Data) -> pd.DataFrame:
        """Take raw rows through the formula and the preprocessing.

        Args:
            newdata: rows with the variables of the training data, which are matched by name.

        Returns:
            The predictors of ``finalModel``, with a row for each of ``newdata``.

        Examples:
            >>> from clustrd_py import datasets, read_r
            >>> model = read_r("caret.rds")
            >>> model.transform(datasets.load("mtcars"))["wt"].round(2).tolist()[:3]
            [-0.61, -0.35, -0.92]
        """
        return self._usable_pipeline().predictors(newdata)

    def predict(self, newdata: Data, type: str = "raw") -> pd.Series | pd.DataFrame:
        """Predict raw rows, as caret does.

        Args:
            newdata: rows with the variables of the training data, which are matched by name.
            type: "raw" for the numbers or the classes, or "prob" for the classes' probabilities.

        Returns:
            A value for each row, or for "prob" a table with a column for each class. A row with
            gaps that no step fills gets a missing value.

        Examples:
            >>> from clustrd_py import datasets, read_r
            >>> model = read_r("caret.rds")
            >>> model.predict(datasets.load("mtcars").iloc[:3]).round(2).tolist()
            [21.68, 21.58, 26.46]
        """
        if choice("type", type, ("raw", "prob")) == "prob" and self.levels is None:
            raise ArgumentError('type="prob" is for classes, and this model is a regression.')
        if self._obstacle:
            raise Unsupported(f"The model cannot predict. {self._obstacle}")
        X, final = self.transform(newdata), self.finalModel
        coefficients = np.asarray(final.coef(intercept=True, raw=True))[:, :, -1]
        responses = coefficients[0] + X.to_numpy() @ coefficients[1:]
        if self.levels is None:
            return pd.Series(np.clip(responses[:, 0], *self._usable_pipeline().limits), X.index)
        classes = pd.Index(self.levels)
        if type == "prob":
            return pd.DataFrame(softmax(responses), X.index, classes)
        return pd.Series(pd.Categorical.from_codes(class_codes(responses), classes), X.index)

    def _usable_pipeline(self) -> Pipeline:
        if isinstance(self._pipeline, str):
            raise Unsupported(f"The model cannot take raw data. {self._pipeline}")
        return self._pipeline

    def _printed(self) -> Summary:
        blocks: list[str | pd.DataFrame] = [f"{self.modelType} by caret's {self.method}"]
        if self.levels:
            blocks.append(f"Classes: {', '.join(self.levels)}")
        blocks.append(f"Preprocessing: {', '.join(self.steps) or 'none'}")
        if self.resampling:
            blocks.append(f"Resampling: {self.resampling}")
        chosen = ""
        if (results := self.results) is not None and len(results) and "ncomp" in results:
            cells = results.map(lambda x: f"{x:.4g}" if isinstance(x, float) else str(x))
            blocks += ["", cells.set_index(cells.pop("ncomp") + " comps"), ""]
            chosen = f" (tuned on {self.metric})"
        blocks.append(f"Components in the final model: {self.finalModel.ncomp}{chosen}")
        if self._obstacle:
            blocks.append(f"It cannot predict. {self._obstacle}")
        return Summary(tuple(blocks))
