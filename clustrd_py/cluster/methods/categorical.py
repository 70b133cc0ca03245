"""What the methods for categorical data share."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from clustrd_py.cluster.engine.design import Design, with_gaps_as_levels
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.search import Algorithm, Search, search
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.engine.starts import Starts
from clustrd_py.cluster.methods.analysis import Analysis
from clustrd_py.cluster.methods.mca import MCA, mca_design
from clustrd_py.columns import name_rows
from clustrd_py.errors import DataError, warn
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.random import RRandom
from clustrd_py.remedies import in_python

# A numeric column with this many values, nearly one for each row, is hardly a set of codes.
_MANY_VALUES = 20


@dataclass(frozen=True, kw_only=True)
class CategoricalAnalysis(Analysis):
    """The analysis behind ``clusmca``. A method supplies ``algorithm`` and ``finish``."""

    gamma: bool
    alphak: float = 0.5  # every fit reports it, although only MCAk uses it

    old_behaviours = (*Analysis.old_behaviours, "gaps_are_categories")
    keeps_unused_levels: ClassVar[bool] = False
    # Whether R takes the number of labels in smartStart for the number of clusters (C12).
    r_counts_given_labels: ClassVar[bool] = False

    @property
    def gaps_are_categories(self) -> bool:
        return self.release.has("gaps_are_categories") and not self.tandem

    @abstractmethod
    def algorithm(self, design: Design, k: int, d: int) -> Algorithm:
        """The rounds that each start goes through."""

    def design(self, table: Table) -> Design:
        """The centred indicators, over the roots of the category counts."""
        return Design.of(
            with_gaps_as_levels(table) if self.gaps_are_categories else table,
            lambda counts, _: 1 / np.sqrt(counts),
            keep_unused_levels=self.keeps_unused_levels and not self.gaps_are_categories,
        )

    def draw(self, stream: RRandom, design: Design, nclus: int, ndim: int) -> Starts:
        seeds = self.start_seeds(stream)
        if self.tandem and self.release.has("seeds_count_up"):
            seeds -= 1  # the one start has the user's seed itself
        # One start is all that R runs in a tandem analysis (C6), and it repeats a given one.
        in_r = seeds[:1] if self.tandem or self.given is not None else seeds
        starts = Starts.draw(stream, in_r, design.n, nclus, 0, self.given)
        return starts if self.as_r or self.given is not None else replace(starts, seeds=seeds)

    def search(self, design: Design, starts: Starts, ndim: int, n_jobs: int | None) -> Search:
        algorithm, count = self.algorithm(design, starts.k, ndim), len(starts.seeds)
        return search(
            algorithm, starts, count=count, loses_clusters=True, as_r=self.as_r, n_jobs=n_jobs
        )

    def rescaled(self, design: Design, solution: Solution, nclus: int) -> Solution:
        """With ``gamma``, rows and categories get a like spread."""
        if not self.gamma:
            return solution
        return _balanced(solution, self.ratio_of_spreads(design, solution, nclus))

    def ratio_of_spreads(self, design: Design, solution: Solution, nclus: int) -> float:
        """The mean square of the category scores, over that of the centroids."""
        squares = (solution.attributes**2).sum()
        if nclus == 1:  # the one centroid has no spread
            return squares / design.codes.shape[1]
        return nclus * squares / self.spread_divisor(design) / (solution.centroids**2).sum()

    def spread_divisor(self, design: Design) -> int:
        """What the categories' sum of squares is averaged over: the number of variables."""
        return design.codes.shape[1]

    def category_inertia(self, scores: Floats, centroids: Floats, sizes: Floats) -> Floats | float:
        """What turns squared category scores into squared principal coordinates, by dimension."""
        return 1.0

    def unclustered(
        self, table: Table, design: Design, ndim: int | None
    ) -> tuple[Design, Solution]:
        design = mca_design(table)
        mca = MCA.of(design)
        in_r = mca.above_average  # R ignores ndim (C17)
        if ndim is not None and self.release.has("mca_keeps_ndim"):
            in_r = ndim
        d = in_r if ndim is None or self.as_r else ndim
        coordinates = mca.coordinates[:d]
        solution = Solution.unclustered(
            mca.scores(d)[0], coordinates.T, coordinates / design.weight
        )
        if d != in_r:
            solution = replace(solution, differences=frozenset(["C17"]))
        if self.gamma:  # over all of R's columns, so that the ones we return are R's
            ratio = (mca.coordinates[:in_r] ** 2).sum() / design.codes.shape[1]
            solution = _balanced(solution, ratio)
        return design, solution

    def recoding_in_r(self, table: Table, *, one_nclus: bool) -> str | None:
        """R turns each category into a two-level variable of its own."""
        return "C30"

    def check_data(self, table: Table, design: Design) -> None:
        allows_gaps = self.method.allows_missing_levels or self.tandem or self.gaps_are_categories
        for name, kind, factor in zip(table.columns, table.kinds, table.factors, strict=True):
            if not allows_gaps and (gaps := factor.codes < 0).any():
                raise DataError(
                    f"Column {name!r} has missing values (NA) in {name_rows(table.rows, gaps)}, "
                    f"which {self.method.name} cannot use. Fill them in, drop those rows, or use "
                    "clusCA or iFCB."
                )
            if kind == "numeric" and len(factor.levels) >= max(_MANY_VALUES, 0.9 * design.n):
                warn(
                    f"Column {name!r} has {len(factor.levels):,} different numbers, and each "
                    "becomes a category. If it is a measurement, use "
                    f"{in_python('pd.cut or cluspcamix', 'a method for mixed data')}; if an "
                    "identifier, drop it."
                )

    def most_dimensions(self, design: Design) -> tuple[int, str]:
        counts = design.coding.by_variable(design.coding.counts)
        most = sum(np.count_nonzero(part) - (part.sum() == design.n) for part in counts)
        return int(most), "the number of categories less the number of columns"

    def check_given(self, given: Labels, nclus: int) -> None:
        if not (self.as_r and self.r_counts_given_labels):
            super().check_given(given, nclus)


def _balanced(solution: Solution, ratio_of_spreads: float) -> Solution:
    """Give rows and categories a like spread, for a biplot. Their inner products stay."""
    g = ratio_of_spreads**0.25
    return replace(
        solution,
        scores=solution.scores * g,
        centroids=solution.centroids * g,
        attributes=solution.attributes / g,
    )
