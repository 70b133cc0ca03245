"""What the results of PCA, CA, MCA and FAMD have in common."""

from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import flag
from clustrd_py.blas import one_thread
from clustrd_py.cluster.engine.reading import Table, read_new_rows
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.differences import REGISTER, announce, in_order
from clustrd_py.display import Printable, Summary
from clustrd_py.fields import Field
from clustrd_py.rbase.arrays import Floats
from clustrd_py.tandem import geometry
from clustrd_py.tandem.decomposition import Decomposition
from clustrd_py.tandem.inputs import Inputs
from clustrd_py.tandem.naming import Names
from clustrd_py.tandem.points import AnalysisSettings, Points, SingularVectors

Value = TypeVar("Value")
_EIG_COLUMNS = ["eigenvalue", "percentage of variance", "cumulative percentage of variance"]


class KeptField(Field[Value]):
    """A computed field whose value cannot be changed, and so is kept after its first use."""

    def __get__(self, result: Any, owner: type | None = None) -> Any:
        if result is None:
            return self
        with one_thread():
            return vars(result).setdefault(self.name, super().__get__(result, owner))


@dataclass(frozen=True, eq=False, repr=False)
class FactorAnalysis(Printable):
    """The axes of a table, and its rows and columns on them. The fields are read-only.

    A clustering of the rows needs only two attributes, which hold plain arrays. ``decomposition``
    has the active rows' ``scores``, ``masses`` and ``row_w``, all the ``eigenvalues``, and the
    ``table`` whose columns a new row needs. It can ``project`` new rows and be ``refitted`` to a
    resample. ``inputs`` has all the ``data``, and says which ``rows`` and ``columns`` are active.
    """

    inputs: Inputs
    decomposition: Decomposition
    as_r: bool

    method: ClassVar[str]
    # How R spells the names of the dimensions and of the eigenvalues.
    _dimension: ClassVar[str] = "Dim.{}"
    _eigenvalue: ClassVar[str] = "comp {}"

    @Field[pd.DataFrame]("eigenvalue", "measure")
    def eig(self) -> pd.DataFrame:
        """The variance along each axis, as a number and as percentages of the total."""
        values = self.decomposition.eigenvalues
        shares = 100 * values / values.sum()
        table = np.column_stack([values, shares, shares.cumsum()])[: self._eigenvalues_listed]
        names = [self._eigenvalue.format(at + 1) for at in range(len(table))]
        return labels.table(labels.read_only(table), names, _EIG_COLUMNS)

    @KeptField[SingularVectors]()
    def svd(self) -> SingularVectors:
        """The singular values and vectors."""
        found = self.decomposition
        arrays = SimpleNamespace(
            vs=np.sqrt(found.eigenvalues),
            U=found.standardized(found.scores),
            V=found.axes.T / np.sqrt(self._column_masses)[:, None],
        )
        return SingularVectors(arrays, self._dimnames(found.table.rows, column=self._column_names))

    @KeptField[AnalysisSettings]()
    def call(self) -> AnalysisSettings:
        """The weights, means and scales that were used."""
        found = self.decomposition
        arrays = SimpleNamespace(ncp=found.ncp, **self._settings())
        return AnalysisSettings(arrays, self._dimnames(found.table.rows, column=self._column_names))

    @Field[tuple[str, ...]](in_r=False)
    def differs_from_r(self) -> tuple[str, ...]:
        """The ids of the differences from R that changed this result."""
        return in_order(self._differences())

    def predict(self, newdata: Any, *, unseen_as_gap: bool = False) -> Points:
        """Place new rows on the axes, as supplementary rows are placed.

        Args:
            newdata: rows with the active columns, which are matched by name.
            unseen_as_gap: count a level that the analysis has not seen as missing, not as an error.

        Returns:
            The rows' ``coord``, ``cos2`` and ``dist``.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.tandem import PCA
            >>> arrests = datasets.load("USArrests")
            >>> PCA(arrests.iloc[1:], ncp=2).predict(arrests.iloc[:1]).coord.round(2)
                     Dim.1  Dim.2
            Alabama   0.98  -1.19
        """
        active = self.decomposition.table
        table = read_new_rows(newdata, active.columns, active.is_number)
        return self._placed(table, flag("unseen_as_gap", unseen_as_gap))

    def _printed(self) -> Summary:
        return Summary((f"{self.method} with {self.decomposition.ncp} dimensions.",))

    # What each analysis supplies.

    @property
    def _eigenvalues_listed(self) -> int:
        return len(self.decomposition.eigenvalues)

    @property
    def _column_masses(self) -> Floats:
        """The weight of each numeric column and category in the distance between rows."""
        raise NotImplementedError

    @property
    def _column_names(self) -> pd.Index:
        """The labels of the active numeric columns and categories."""
        return self.decomposition.table.columns

    @property
    def _level_names(self) -> Names:
        """For each factor of ``inputs.table``, its levels as R renames them in its ``call$X``."""
        return [list(factor.levels) for factor in self.inputs.table.factors]

    def _settings(self) -> dict[str, Any]:
        raise NotImplementedError

    def _differences(self) -> list[str]:
        return []

    # The parts that they share.

    def _announced(self) -> Self:
        announce(id_ for id_ in self.differs_from_r if REGISTER[id_].treatment == "replay")
        return self

    def _dimnames(self, points: Any, **others: Any) -> ClusterDimnames:
        dimensions = [self._dimension.format(at + 1) for at in range(self.decomposition.ncp)]
        given = {"point": points, "dimension": dimensions, **others}
        return ClusterDimnames(
            {k: x if isinstance(x, pd.Index) else pd.Index(x) for k, x in given.items()}
        )

    def _points(self, names: Any, variables: Any = (), **arrays: Floats) -> Points:
        return Points(SimpleNamespace(**arrays), self._dimnames(names, variable=variables))

    def _active_rows(self) -> Points:
        found = self.decomposition
        return Points(geometry.ActiveRows(found, found.design), self._dimnames(found.table.rows))

    def _placed(self, table: Table, unseen_as_gap: bool = False) -> Points:
        design = self.decomposition.coded(table, unseen_as_gap)
        return Points(geometry.PlacedRows(self.decomposition, design), self._dimnames(table.rows))

    def _supplementary_rows(self) -> Points | None:
        rows = self.inputs.sup_rows
        return self._placed(self.inputs.part(self.inputs.columns, rows)) if len(rows) else None

    def _supplementary(self, role: str) -> Table | None:
        columns = self.inputs.sup_columns[role]
        return self.inputs.part(columns) if len(columns) else None

    def _supplementary_numbers(self, *, standardize: bool = True) -> Points | None:
        if not (table := self._supplementary("quanti_sup")):
            return None
        found = geometry.supplementary_numbers(
            self.decomposition, table.numbers, standardize=standardize
        )
        return self._points(table.columns, **vars(found))

    def _levels_in(self, columns: Any, names: Names | None = None) -> Names:
        """The entries of ``names``, by default ``_level_names``, for the factors among columns."""
        is_number, names = self.inputs.table.is_number, names or self._level_names
        return [names[at] for at in (np.cumsum(~is_number) - 1)[columns[~is_number[columns]]]]

    @cached_property
    def _weights_are_shares(self) -> bool:
        """Whether the weights add up to 1 or less, and so cannot be numbers of rows."""
        return bool(self.inputs.row_w.sum() < 1 + 1e-9)

    @property
    def _sample_size(self) -> float:
        """The number of rows that the test values take the data for."""
        row_w = self.inputs.row_w
        if not self._weights_are_shares:
            return float(row_w.sum())
        return min(float(row_w.sum()), 1.0) if self.as_r else len(row_w)
