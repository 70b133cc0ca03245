"""What a call asked for, with the defaults filled in."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice
from clustrd_py.cluster.categorical import CATEGORICAL_METHODS
from clustrd_py.cluster.fits import ALL_METHODS
from clustrd_py.cluster.metric import MIXED_METHODS
from clustrd_py.cluster.table import as_frame
from parity.extend import Run


@dataclass(frozen=True)
class Options:
    function: str
    given: dict[str, Any]

    @classmethod
    def of(cls, run: Run) -> "Options":
        assert run.function.python
        bound = inspect.signature(run.function.python).bind(**run.arguments)
        bound.apply_defaults()
        return cls(run.function.name, dict(bound.arguments))

    @property
    def data(self) -> pd.DataFrame:
        return as_frame(self.given["data"])

    @property
    def method(self) -> str:
        return choice("method", self.given["method"], ALL_METHODS)

    @property
    def categorical(self) -> bool:
        return self.method in CATEGORICAL_METHODS

    @property
    def mixed(self) -> bool:
        return self.method in MIXED_METHODS

    @property
    def bootstrap(self) -> bool:
        return self.function.endswith("bootclus")

    @property
    def alpha(self) -> float | None:
        """None for the categorical methods."""
        if self.categorical:
            return None
        alpha = self.given["alpha"]
        return (0.5 if self.method.endswith("RKM") else 0.0) if alpha is None else alpha

    @property
    def alphak(self) -> float | None:
        """None but for MCAk."""
        alphak = self.given.get("alphak")
        return (0.5 if alphak is None else alphak) if self.method == "MCAk" else None

    @property
    def sizes(self) -> list[tuple[int, int]]:
        """The numbers of clusters and dimensions that are fitted."""
        ks = np.ravel(self.given.get("nclusrange", self.given.get("nclus", ()))).tolist()
        if "ndimrange" in self.given:
            return [(k, d) for k in ks for d in np.ravel(self.given["ndimrange"]).tolist() if k > d]
        return [(k, self.given["ndim"] or k - 1) for k in ks]
