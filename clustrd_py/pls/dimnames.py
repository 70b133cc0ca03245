"""The labels along the axes of a model's fields."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from clustrd_py import labels
from clustrd_py.fields import Dimnames
from clustrd_py.pls.formula.design import Design
from clustrd_py.pls.labels import component_labels, model_labels, segment_labels


@dataclass(frozen=True)
class ModelDimnames(Dimnames):
    """The predictors' names may be left to a design, as many names are slow to build."""

    row: pd.Index
    response: labels.Names
    predictors: labels.Names | Design

    @cached_property
    def predictor(self) -> pd.Index:
        return pd.Index(self._predictor_labels)

    @property
    def _predictor_labels(self) -> labels.Names:
        return self.predictors.names if isinstance(self.predictors, Design) else self.predictors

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
        return pd.RangeIndex(size) if axis == "position" else getattr(self, axis)
