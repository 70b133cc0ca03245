"""The labels along the axes of a model's fields."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import flag
from clustrd_py.fields import Cube, Dimnames
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.formula.design import FormulaDesign
from clustrd_py.pls.labels import component_labels, model_labels, segment_labels


@dataclass(frozen=True, eq=False, repr=False)
class ModelDimnames(Dimnames):
    """The labels of a model's rows, responses and predictors."""

    _rows: pd.Index
    _responses: tuple[str, ...] | pd.Index
    _predictors: labels.Names | FormulaDesign  # left to a design, as many names are slow to build

    @property
    def row(self) -> pd.Index:
        """The labels of the rows used."""
        return self._rows.view()  # an index of its own, as a user may set its name

    @property
    def response(self) -> labels.Names:
        """The names of the responses."""
        return self._responses if isinstance(self._responses, tuple) else self._responses.view()

    @property
    def predictor(self) -> pd.Index:
        """The names of the predictors."""
        return self._predictor_index.view()

    def along(self, axis: str, size: int) -> labels.Names:
        numbers = range(1, size + 1)
        if axis == "component":
            return component_labels(numbers)
        if axis == "model":
            return model_labels(numbers)
        if axis == "segment":
            return segment_labels(size)
        if axis == "predictor":
            return self._predictor_labels
        if axis == "candidate":
            return pd.RangeIndex(size)
        return {"row": self._rows, "response": self._responses}[axis]

    def by_model(self, values: Array, rows: pd.Index, sizes: Iterable[int]) -> Cube:
        """Label an array of any rows x the responses x the models of these sizes."""
        return labels.cube(values, row=rows, response=self._responses, model=model_labels(sizes))

    def shaped(
        self, values: Array, axis: str, rows: labels.Names, models: list[str], drop: bool
    ) -> "Cube | pd.DataFrame | pd.Series":
        """Label rows x responses x models. ``drop`` gives pandas, less a lone response or model."""
        if not flag("drop", drop):
            return labels.cube(values, **{axis: rows}, response=self._responses, model=models)
        if len(self._responses) == len(models) == 1:
            return labels.vector(values[:, 0, 0], rows).rename(self._responses[0])
        columns: labels.Names = self._responses if len(models) == 1 else models
        if len(self._responses) > 1 and len(models) > 1:
            both = [list(self._responses), models]
            columns = pd.MultiIndex.from_product(both, names=["response", "model"])
        return labels.table(values.reshape(len(values), len(columns)), rows, columns)

    @cached_property
    def _predictor_index(self) -> pd.Index:
        return pd.Index(self._predictor_labels)

    @property
    def _predictor_labels(self) -> labels.Names:
        return (
            self._predictors.names
            if isinstance(self._predictors, FormulaDesign)
            else self._predictors
        )
