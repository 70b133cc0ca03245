"""What all analyses have in common: the options of a call, once checked, and the way to a fit.

A fit has three stages, so that tuning can share a design between cells, and so that starts can
be drawn in R's order and then run in any order: ``design``, ``draw``, ``solve``.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import pandas as pd

from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.engine.starts import Starts
from clustrd_py.cluster.engine.table import Reading, Table
from clustrd_py.cluster.results import ClusterFit
from clustrd_py.errors import ArgumentError
from clustrd_py.parallel import interruptible
from clustrd_py.rbase.arrays import Labels
from clustrd_py.rbase.random import RRandom

# The most numbers in any one table that a call makes beyond its data: 4 GB.
MOST_CELLS = 500_000_000


@dataclass(frozen=True, kw_only=True)
class Analysis(ABC):
    method: str
    nstart: int
    as_r: bool
    given: Labels | None = None  # smartStart

    @property
    @abstractmethod
    def reading(self) -> Reading: ...

    @abstractmethod
    def design(self, table: Table) -> Design: ...

    @abstractmethod
    def most_dimensions(self, design: Design) -> tuple[int, str]:
        """The limit on ``ndim`` that the data set, and what it is."""

    @abstractmethod
    def possible_differences(self, table: Table, nclus: int, ndim: int) -> set[str]:
        """The entries of the register that may change R's answer, where only R could tell."""

    @abstractmethod
    def draw(self, stream: RRandom, design: Design, nclus: int, ndim: int) -> Starts: ...

    @abstractmethod
    def best_of(
        self, design: Design, starts: Starts, ndim: int, n_jobs: int | None
    ) -> Solution: ...

    def solve(self, design: Design, starts: Starts, ndim: int, n_jobs: int | None) -> Solution:
        """The best of the starts, in a way that Ctrl-C can stop."""
        k_means = 100 * design.n * starts.k * ndim
        return interruptible(
            lambda: self.best_of(design, starts, ndim, n_jobs), k_means + design.work_to_decompose
        )

    @abstractmethod
    def unclustered(
        self, table: Table, design: Design, ndim: int | None
    ) -> tuple[Design, Solution]:
        """The plain dimension reduction that ``nclus=1`` asks for, and the design it is of."""

    @abstractmethod
    def result(
        self,
        odata: pd.DataFrame,
        table: Table,
        design: Design,
        solution: Solution,
        seed: int | None,
    ) -> ClusterFit: ...

    def check_data(self, table: Table, design: Design) -> None:  # noqa: B027
        """Refuse data that read well but that this analysis cannot use."""

    def allows_more_dimensions_than_clusters(self, design: Design) -> bool:
        return False

    def check_size(
        self, table: Table, design: Design, nclus: int, ndim: int, names: tuple[str, str]
    ) -> None:
        """``names`` are those of the user's arguments for clusters and dimensions."""
        clusters, dimensions = names
        most, what = self.most_dimensions(design)
        if ndim > most:
            raise ArgumentError(f"{dimensions} must be at most {most} ({what}), not {ndim}.")
        if 1 < nclus < ndim and not self.allows_more_dimensions_than_clusters(design):
            raise ArgumentError(
                f"{dimensions} must be at most the number of clusters, {nclus}, not {ndim}. "
                f"The usual choice is {nclus - 1}."
            )
        if (distinct := table.distinct_rows(nclus)) < nclus:
            raise ArgumentError(
                f"{clusters} asks for {nclus} clusters, but the data have only {distinct} "
                f"distinct row{'s' * (distinct > 1)}. Ask for fewer clusters."
            )
        for name, count, rows in ((clusters, nclus, design.width), (dimensions, ndim, design.n)):
            if count * rows > MOST_CELLS:
                raise ArgumentError(
                    f"{name} of {count:,} needs a table of {count * rows:,} numbers for these "
                    f"data, and the limit is {MOST_CELLS:,}. Use at most {MOST_CELLS // rows:,}."
                )
        if self.given is not None and nclus > 1:
            self.check_given(self.given, nclus)

    def check_given(self, given: Labels, nclus: int) -> None:
        if (labels := len(pd.unique(given))) > nclus:
            raise ArgumentError(
                f"smartStart has {labels} different labels, too many for {nclus} clusters. "
                "Merge some, or ask for more clusters."
            )
