"""R's ``mvrVal``: an error statistic for each estimate, response and model size."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import flag
from clustrd_py.display import Summary
from clustrd_py.errors import ArgumentError
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.text import Block, dropped_table

if TYPE_CHECKING:
    from xarray import DataArray

    from clustrd_py.plots.panels import Drawn
    from clustrd_py.plots.style import Options

_SHORT_NAMES = {"widekernelpls": "wide", "oscorespls": "orthScores", "svdpc": "svd"}
_OWN_NAMES = {"nipalspls": "nipalspls", "nipalspc": "nipals pca"}


@dataclass(frozen=True, eq=False, repr=False)
class MvrVal:
    type: str
    comps: tuple[int, ...]
    cumulative: bool
    differs_from_r: tuple[str, ...]
    _values: Array
    _axes: tuple[labels.Names, labels.Names, labels.Names]
    _origin: tuple[str | None, str, str]  # the model's validation, function and method

    @property
    def val(self) -> "DataArray":
        estimates, responses, models = self._axes
        values = labels.read_only(self._values)
        return labels.cube(values, estimate=estimates, response=responses, model=models)

    def as_data_frame(
        self, row_names: Any = None, optional: bool = False, shortAlgs: bool = True
    ) -> pd.DataFrame:
        """A long table, with a row for each value. As in R, ``optional`` changes nothing."""
        estimates, responses, models = self._axes
        validation, function, method = self._origin
        names = _OWN_NAMES | (_SHORT_NAMES if flag("shortAlgs", shortAlgs) else {})
        if row_names is not None and len(row_names) != self._values.size:
            raise ArgumentError(f"row_names must have {self._values.size} names.")
        sizes: list[Any] = list(self.comps)
        if not self.cumulative:
            sizes = ["0"] * (len(models) - 1) + [", ".join(str(a) for a in self.comps if a)]
        model, response, estimate = np.indices(self._values.T.shape).reshape(3, -1)
        columns = {
            "estimate": np.take(estimates, estimate),
            "response": np.take(responses, response),
            "comps": np.take(sizes, model),
            **({} if validation is None else {"validation": validation}),
            "method": function,
            "algorithm": names.get(method, METHODS[method].algorithm),
            "value": self._values.T.ravel(),
        }
        return pd.DataFrame(columns, index=row_names)

    def print(self, digits: int = 4, print_gap: int = 2) -> None:
        """R's ``print``, for other than the usual layout."""
        print(self._text(digits, print_gap))

    def plot(self, **options: "Unpack[Options]") -> "Drawn":
        """A line for each estimate along the model sizes, in a panel for each response.

        ``options`` are ``ax``, ``legendpos`` and the other keywords that pls's plots share.
        """
        from clustrd_py.plots.pls.curves import plot_values

        return plot_values(self, **options)

    def _text(self, *layout: int) -> str:
        return repr(Summary(tuple(self._blocks(*layout)))).lstrip("\n")

    def _blocks(self, digits: int = 4, print_gap: int = 2) -> list[Block]:
        estimates, responses, models = self._axes
        blocks: list[Block] = []
        for j, response in enumerate(responses):
            blocks += [f"\nResponse: {response} "] * (len(responses) > 1)
            blocks.append(dropped_table(self._values[:, j], estimates, models, digits, print_gap))
        return blocks

    def __repr__(self) -> str:
        return self._text()

    def _repr_html_(self) -> str:
        return Summary((self.type, *self._blocks()))._repr_html_()
