"""The way from raw rows to the responses of caret's final model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.columns import quote_some
from clustrd_py.errors import DataError
from clustrd_py.rfiles.fits.caret.coding import ByColumns, ByFormula
from clustrd_py.rfiles.fits.caret.steps import PreProcess


@dataclass(frozen=True, eq=False)
class Pipeline:
    """``names`` are the final model's predictors, and ``limits`` bound a regression's values."""

    coding: ByFormula | ByColumns
    steps: PreProcess
    names: tuple[str, ...]
    limits: tuple[float, float] = (-np.inf, np.inf)

    def finished(self, coded: pd.DataFrame) -> pd.DataFrame:
        table = self.steps.apply(coded)
        if absent := [name for name in self.names if name not in table.columns]:
            raise DataError(f"Its preprocessing does not give the predictors {quote_some(absent)}.")
        return table[list(self.names)]

    def predictors(self, newdata: Any) -> pd.DataFrame:
        return self.finished(self.coding.predictors(newdata, "newdata"))
