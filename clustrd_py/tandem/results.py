"""What the results of PCA, CA, MCA and FAMD have in common."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import flag, whole_number
from clustrd_py.blas import one_thread
from clustrd_py.cluster.engine.reading import Table, read_new_rows
from clustrd_py.cluster.results.base import fields_in_r
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.cluster.results.text import Block, available, dimensions
from clustrd_py.columns import plural
from clustrd_py.differences import REGISTER, announce, in_order
from clustrd_py.display import Printable, Summary, difference_notes
from clustrd_py.fields import Field
from clustrd_py.rbase.arrays import Floats
from clustrd_py.tandem import geometry, text
from clustrd_py.tandem.choices import count
from clustrd_py.tandem.decomposition import Decomposition
from clustrd_py.tandem.inputs import AnalysisInputs
from clustrd_py.tandem.naming import Names
from clustrd_py.tandem.points import AnalysisSettings, PointSet, SingularVectors

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Value = TypeVar("Value")
_EIGENVALUES_SHOWN = 7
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

    inputs: AnalysisInputs
    decomposition: Decomposition
    as_r: bool

    method: ClassVar[str]
    # How R spells the names of the dimensions and of the eigenvalues.
    _dimension: ClassVar[str] = "Dim.{}"
    _eigenvalue: ClassVar[str] = "comp {}"
    _var_title: ClassVar[str] = "Variables"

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
        ids = (id_ for id_, arises in self._differences().items() if arises)
        return in_order(x for x in ids if not (self.as_r and REGISTER[x].treatment == "replay"))

    @Field[tuple[str, ...]](in_r=False)
    def may_differ_from_r(self) -> tuple[str, ...]:
        """The ids of those that may change R's answer, where only running R could tell."""
        return in_order(id_ for id_, arises in self._possible_differences().items() if arises)

    def predict(self, newdata: Any, *, unseen_as_gap: bool = False) -> PointSet:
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
            Alabama    1.0  -1.16
        """
        active = self.decomposition.table
        table = read_new_rows(newdata, active.columns, active.is_number)
        return self._placed(table, flag("unseen_as_gap", unseen_as_gap))

    def summary(
        self, nb_dec: int = 3, nbelements: float = 10, nbind: float | None = None, ncp: int = 3
    ) -> Summary:
        """The eigenvalues, and the first points of each kind with their aids to interpretation.

        Args:
            nb_dec: the number of decimals.
            nbelements: how many points of each kind to list, or ``math.inf`` for all.
            nbind: the same for the active rows, by default ``nbelements``.
            ncp: how many dimensions to show.

        Returns:
            Text for a terminal, which shows as tables in a notebook.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.tandem import PCA
            >>> "Individuals (the first 10 of 50)" in str(PCA(datasets.load("USArrests")).summary())
            True
        """
        decimals, ncp = whole_number("nb_dec", nb_dec, 0, 17), whole_number("ncp", ncp)
        most = count("nbelements", nbelements, 0)
        most_rows = most if nbind is None else count("nbind", nbind, 0)
        blocks: list[Block] = []
        for name, title in (text.TITLES | {"var": self._var_title}).items():
            if points := getattr(self, name, None):
                listed = most_rows if name in ("ind", "row") else most
                blocks += text.point_set(title, points, listed, ncp, decimals)
        return self._printed(*blocks, decimals=decimals)

    def plot(
        self,
        axes: Iterable[int] = (1, 2),
        choix: str | None = None,
        *,
        invisible: str | Iterable[str] | None = None,
        label: str | Iterable[str] | None = None,
        habillage: Any = None,
        max_labels: int | None = None,
        ax: Any = None,
    ) -> "Axes":
        """Draw a map of the rows or of the variables, or the scree plot.

        Args:
            axes: two dimensions, from 1.
            choix: by default the rows, with any categories. ``"var"`` draws the variables, and
                ``"eig"`` the scree plot. A PCA also has ``"varcor"``, a CA and an MCA have
                ``"quanti_sup"``, and a FAMD has ``"quanti"`` and ``"quali"``. A CA has no
                ``"var"``, as its map holds the columns.
            invisible: the kinds of point to leave out, such as ``"ind"`` or ``"quali_sup"``.
            label: the kinds of point to name, or ``"all"`` or ``"none"``. By default individuals
                are named on a map of up to 60 points, and a crowded map names what contributes.
            habillage: a column of the data to colour the rows by, or a value for each row.
            max_labels: the most labels of one kind. By default 60, but a crowded map names only
                the categories and variables that contribute most.
            ax: a matplotlib Axes to draw on.

        Returns:
            The Axes.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.tandem import PCA
            >>> PCA(datasets.load("USArrests")).plot(choix="var").get_xlabel()
            'Dim 1 (62.01%)'
        """
        from clustrd_py.plots.maps.analyses import plot_analysis

        return plot_analysis(
            self, axes, choix, invisible=invisible, label=label, habillage=habillage,
            max_labels=max_labels, ax=ax,
        )  # fmt: skip

    def _printed(self, *blocks: Block, decimals: int = 3) -> Summary:
        found = self.decomposition
        n, p = len(found.table.rows), len(found.table.columns)
        present = (name for name in fields_in_r(type(self)) if self._has(name))
        return Summary(
            (
                f"{self.method} of {n:,} rows and {p:,} {plural('column', p)}, which keeps "
                f"{dimensions(found.ncp)}.",
                *text.eigenvalues(self.eig, _EIGENVALUES_SHOWN, decimals),
                *blocks,
                *difference_notes(self.differs_from_r, self.may_differ_from_r),
                available(present),
            )
        )

    def _has(self, name: str) -> bool:
        return not fields_in_r(type(self))[name].optional or getattr(self, name) is not None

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

    def _differences(self) -> dict[str, bool]:
        """For each difference from R that this analysis can meet, whether it does."""
        factors = self.inputs.part(self.inputs.sup_columns["quali_sup"]).factors
        return {
            "F2": not self.decomposition.spreads.all(),
            "F4": self.inputs.fills_otherwise,
            "F9": any(f.codes.min() < 0 or f.drop_unused() is not f for f in factors),
        }

    def _possible_differences(self) -> dict[str, bool]:
        return {"F1": self.decomposition.is_settled_by_rule}

    # The parts that they share.

    def _announced(self) -> Self:
        announce(id_ for id_ in self.differs_from_r if REGISTER[id_].treatment == "replay")
        return self

    def _dimnames(self, points: Any, **others: Any) -> ClusterDimnames:
        names = [self._dimension.format(at + 1) for at in range(self.decomposition.ncp)]
        given = {"point": points, "dimension": names, **others}
        return ClusterDimnames(
            {k: x if isinstance(x, pd.Index) else pd.Index(x) for k, x in given.items()}
        )

    def _points(self, names: Any, variables: Any = (), **arrays: Floats) -> PointSet:
        return PointSet(SimpleNamespace(**arrays), self._dimnames(names, variable=variables))

    def _active_rows(self) -> PointSet:
        found = self.decomposition
        return PointSet(geometry.ActiveRows(found, found.design), self._dimnames(found.table.rows))

    def _placed(self, table: Table, unseen_as_gap: bool = False) -> PointSet:
        design = self.decomposition.coded(table, unseen_as_gap)
        return PointSet(geometry.PlacedRows(self.decomposition, design), self._dimnames(table.rows))

    def _supplementary_rows(self) -> PointSet | None:
        rows = self.inputs.sup_rows
        return self._placed(self.inputs.part(self.inputs.columns, rows)) if len(rows) else None

    def _supplementary(self, role: str) -> Table | None:
        columns = self.inputs.sup_columns[role]
        return self.inputs.part(columns) if len(columns) else None

    def _supplementary_numbers(self, *, standardize: bool = True) -> PointSet | None:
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
