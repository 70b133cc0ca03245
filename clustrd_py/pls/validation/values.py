"""R's ``mvrVal``: an error statistic for each estimate, response and model size."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import flag
from clustrd_py.display import Summary
from clustrd_py.errors import ArgumentError
from clustrd_py.fields import Cube
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.text import Block, table_or_vector

if TYPE_CHECKING:
    from clustrd_py.plots.panels import Drawn
    from clustrd_py.plots.style import PlotOptions

ValueAxes = tuple[labels.Names, labels.Names, labels.Names]  # estimates, responses and models

_SHORT_NAMES = {"widekernelpls": "wide", "oscorespls": "orthScores", "svdpc": "svd"}
_OWN_NAMES = {"nipalspls": "nipalspls", "nipalspc": "nipals pca"}


@dataclass(frozen=True, eq=False, repr=False)
class MvrVal:
    """An error statistic, as ``MSEP``, ``RMSEP`` and ``R2`` give it."""

    type: str
    """One of "MSEP", "RMSEP" and "R2"."""
    comps: tuple[int, ...]
    """The model sizes, or the components of the one model. 0 stands for the intercept."""
    cumulative: bool
    """Whether ``comps`` holds model sizes."""
    differs_from_r: tuple[str, ...]
    """The differences from R that touch these values."""
    _values: Array
    _axes: ValueAxes
    _origin: tuple[str | None, str, str]  # the model's validation, function and method

    @property
    def val(self) -> Cube:
        """The statistic, estimate x response x model."""
        estimates, responses, models = self._axes
        values = labels.read_only(self._values)
        return labels.cube(values, estimate=estimates, response=responses, model=models)

    def as_data_frame(
        self,
        row_names: Collection[Any] | None = None,
        optional: bool = False,
        shortAlgs: bool = True,
    ) -> pd.DataFrame:
        """The values as a long table.

        Args:
            row_names: a label for each row of the table.
            optional: has no effect, as in R.
            shortAlgs: abbreviate the names of the algorithms.

        Returns:
            A row for each value, with its estimate, response, components, method and algorithm.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True, validation="LOO")
            >>> pls.RMSEP(fit, "CV").as_data_frame()[["comps", "algorithm", "value"]].round(2)
               comps algorithm  value
            0      0    kernel   6.12
            1      1    kernel   3.10
            2      2    kernel   2.76
        """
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
        """Print the values as R does, in a layout of your choice.

        Args:
            digits: the significant digits to show.
            print_gap: the spaces between columns.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True, validation="LOO")
            >>> pls.RMSEP(fit).print(digits=2)
                   (Intercept)  1 comps  2 comps
            CV             6.1      3.1      2.8
            adjCV          6.1      3.1      2.8
        """
        print(self._text(digits, print_gap))

    def plot(self, **options: Unpack[PlotOptions]) -> Drawn:
        """Draw a line for each estimate along the model sizes, in a panel for each response.

        Args:
            **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

        Returns:
            The matplotlib Axes of a lone panel, or the Figure of several.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> cars = datasets.load("mtcars")
            >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=cars, scale=True, validation="LOO")
            >>> pls.RMSEP(fit).plot().get_ylabel()
            'RMSEP'
        """
        from clustrd_py.plots.pls.curves import plot_values

        return plot_values(self, **options)

    def _text(self, *layout: int) -> str:
        return repr(Summary(tuple(value_blocks(self._values, self._axes, *layout)))).lstrip("\n")

    def __repr__(self) -> str:
        return self._text()

    def _repr_html_(self) -> str:
        return Summary((self.type, *value_blocks(self._values, self._axes)))._repr_html_()


def value_blocks(
    values: Array, axes: ValueAxes, digits: int = 4, print_gap: int = 2
) -> list[Block]:
    """A statistic as R prints it: a table for each response, under its name if there are more."""
    estimates, responses, models = axes
    blocks: list[Block] = []
    for j, response in enumerate(responses):
        if len(responses) > 1:
            blocks.append(f"\nResponse: {response} ")
        blocks.append(table_or_vector(values[:, j], estimates, models, digits, print_gap))
    return blocks
