"""The labels along the axes of a clustering's fields."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py import labels
from clustrd_py.cluster.engine.design import Coding
from clustrd_py.fields import Dimnames
from clustrd_py.rbase.abbreviation import abbreviate


@dataclass(frozen=True)
class ClusterDimnames(Dimnames):
    """An axis has the labels in ``given``, or else numbers: from 0 for positions, or from 1."""

    given: Mapping[str, pd.Index]

    def along(self, axis: str, size: int) -> labels.Names:
        if axis in self.given:
            return self.given[axis]
        if axis == "dimension":
            return [f"Dim.{number + 1}" for number in range(size)]
        return pd.RangeIndex(size) if axis == "position" else pd.RangeIndex(1, size + 1)

    @property
    def segments(self) -> pd.Index | None:
        """The names that the user gave the clusters, if any."""
        return self.given.get("segment")

    def with_segments(self, names: pd.Index | None) -> Self:
        """With these names along the axis "cluster". None changes nothing."""
        if names is None:
            return self
        return replace(self, given={**self.given, "cluster": names, "segment": names})

    def named(self, name: str, values: Any, axis: str) -> pd.Series:
        """A Series with a name, to join a table. It is a copy, so that it can be edited there."""
        series = self.label(np.array(values), axis)
        series.name = name
        return series


@dataclass(frozen=True)
class FitDimnames(ClusterDimnames):
    """Also names the data's numeric columns and categories, which together are its attributes."""

    columns: pd.Index
    is_number: NDArray[np.bool_]
    coding: Coding
    abbreviates: bool  # R shortens the names of the factors in mixed data

    def along(self, axis: str, size: int) -> labels.Names:
        if axis == "category":
            return self._categories
        if axis != "attribute":
            return super().along(axis, size)
        numeric = self.columns if self.is_number.all() else self.columns[self.is_number]
        if size == len(numeric):
            return numeric
        return numeric.append(self._categories) if len(numeric) else self._categories

    @cached_property
    def _categories(self) -> pd.Index:
        factors = [str(name) for name in self.columns[~self.is_number]]
        names = abbreviate(factors, 3) if self.abbreviates else factors
        return pd.Index(self.coding.category_labels(names))
