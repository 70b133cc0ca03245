"""R's list fields as labelled, read-only attributes."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Self, TypeAlias, TypeVar, overload

import numpy as np
import pandas as pd

from clustrd_py.pls import labels
from clustrd_py.pls.formula.design import Design

if TYPE_CHECKING:
    from xarray import DataArray

Cube: TypeAlias = "DataArray"  # in quotes, as xarray is slow to import
Value = TypeVar("Value")


@dataclass(frozen=True)
class Dimnames:
    """The predictors' names may be left to a design, as many names are slow to build."""

    row: pd.Index
    response: labels.Labels
    predictors: labels.Labels | Design

    @cached_property
    def predictor(self) -> pd.Index:
        return pd.Index(self._predictor_labels)

    @property
    def _predictor_labels(self) -> labels.Labels:
        return self.predictors.names if isinstance(self.predictors, Design) else self.predictors

    def along(self, axis: str, size: int) -> labels.Labels:
        numbers = range(1, size + 1)
        if axis == "component":
            return labels.component_labels(numbers)
        if axis == "model":
            return labels.model_labels(numbers)
        if axis == "segment":
            return labels.segment_labels(size)
        if axis == "predictor":
            return self._predictor_labels
        return pd.RangeIndex(size) if axis == "position" else getattr(self, axis)

    def label(self, values: Any, *axes: str) -> Any:
        """A Series, a DataFrame or a DataArray, by the number of axes."""
        names = [self.along(axis, size) for axis, size in zip(axes, values.shape, strict=True)]
        if len(axes) > 2:
            return labels.cube(values, **dict(zip(axes, names, strict=True)))
        return labels.vector(values, *names) if len(axes) == 1 else labels.table(values, *names)


class Field(Generic[Value]):
    """An attribute that labels the array of the same name in its owner's ``_arrays``."""

    def __init__(self, *axes: str) -> None:
        self._axes = axes

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, result: None, owner: type | None = None) -> Self: ...

    @overload
    def __get__(self, result: object, owner: type | None = None) -> Value: ...

    def __get__(self, result: Any, owner: type | None = None) -> Any:
        if result is None:
            return self
        values = getattr(result._arrays, self._name, None)
        if not isinstance(values, np.ndarray):
            return values
        values = labels.read_only(values)
        return result._names.label(values, *self._axes) if self._axes else values
