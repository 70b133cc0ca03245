"""The labels along the axes of the results of resampling."""

from dataclasses import dataclass

import pandas as pd

from clustrd_py import labels
from clustrd_py.fields import Dimnames
from clustrd_py.pls.dimnames import ModelDimnames

_ENDINGS_IN_R = {"repetition": "repl", "segment": "segm"}


@dataclass(frozen=True, eq=False, repr=False)
class ResamplingDimnames(Dimnames):
    """The labels of a model, and those of its refits."""

    model: ModelDimnames

    def along(self, axis: str, size: int) -> labels.Names:
        if axis in _ENDINGS_IN_R:
            return [f"{j} {_ENDINGS_IN_R[axis]}" for j in range(1, size + 1)]
        return pd.RangeIndex(size) if axis == "replicate" else self.model.along(axis, size)
