"""The types of what users pass to pls's functions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


class HasColumns(Protocol):
    """A pandas, polars or Arrow table."""

    @property
    def columns(self) -> Any: ...


Whole: TypeAlias = int | np.integer[Any]
"""A whole number, which may come from NumPy, as from ``argmin``."""
Wholes: TypeAlias = Whole | Iterable[Whole]
"""One whole number or several."""
Values: TypeAlias = ArrayLike | HasColumns | Sequence[Any]
"""A number, a vector or a matrix, with or without labels."""
Data: TypeAlias = Values | Mapping[Any, Any]
"""A table, a matrix, or a dict of vectors and matrices."""
Folds: TypeAlias = Whole | Iterable[Any]
"""A number of segments, or the rows of each."""
Choices: TypeAlias = str | Sequence[str]
"""One name or several. As in R, the beginning of a name will do."""
PlotLabels: TypeAlias = bool | Iterable[Any] | None
"""The word "names" or "numbers", or a label for each point."""
Dropped: TypeAlias = pd.Series | pd.DataFrame
"""What ``drop=True`` gives: a Series for one response and one model, and else a table."""
