"""The analysis behind ``clusmca``."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import flag, real_number, whole_number
from clustrd_py.cluster.analysis import Analysis
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.kernels import cluster_means
from clustrd_py.cluster.engine.search import Method, search
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.engine.starts import MAX_STARTS, Starts, sub_seeds
from clustrd_py.cluster.engine.table import Reading, Table
from clustrd_py.cluster.methods.clusca import ClusterCA
from clustrd_py.cluster.methods.ifcb import IFCB
from clustrd_py.cluster.methods.mca import MCA
from clustrd_py.cluster.methods.mcak import MCAKMeans
from clustrd_py.cluster.methods.tandem import TandemMCA
from clustrd_py.cluster.results import ClusMCAFit, labelled_fields
from clustrd_py.columns import name_rows
from clustrd_py.differences import in_order
from clustrd_py.errors import DataError, warn
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.random import RRandom

CATEGORICAL_METHODS = ("clusCA", "iFCB", "MCAk")

# A numeric column with this many values, nearly one for each row, is hardly a set of codes.
_MANY_VALUES = 20


@dataclass(frozen=True, kw_only=True)
class CategoricalAnalysis(Analysis):
    alphak: float
    gamma: bool

    @classmethod
    def of(
        cls, method: str, alphak: Any, gamma: Any, nstart: Any, as_r: Any
    ) -> "CategoricalAnalysis":
        return cls(
            method=method,
            alphak=real_number("alphak", 0.5 if alphak is None else alphak, 0, 1),
            gamma=flag("gamma", gamma),
            nstart=whole_number("nstart", nstart, 1, MAX_STARTS),
            as_r=flag("as_r", as_r),
        )

    @property
    def reading(self) -> Reading:
        return "categorical"

    @property
    def tandem(self) -> bool:
        return self.method == "MCAk" and self.alphak == 1

    def design(self, table: Table) -> Design:
        """As in R, clusCA keeps an unused level, at the origin."""
        q = len(table.factors) if self.method == "MCAk" else 1
        keep = self.method == "clusCA"
        return Design.of(table, lambda counts, _: 1 / np.sqrt(q * counts), keep_unused_levels=keep)

    def check_data(self, table: Table, design: Design) -> None:
        for name, kind, factor in zip(table.columns, table.kinds, table.factors, strict=True):
            if self.method == "MCAk" and not self.tandem and (gaps := factor.codes < 0).any():
                raise DataError(
                    f"Column {name!r} has missing values (NA) in {name_rows(table.rows, gaps)}, "
                    "which MCAk cannot use. Fill them in, drop those rows, or use clusCA or iFCB."
                )
            if kind == "numeric" and len(factor.levels) >= max(_MANY_VALUES, 0.9 * design.n):
                warn(
                    f"Column {name!r} has {len(factor.levels):,} different numbers, and each "
                    "becomes a category. If it is a measurement, use pd.cut or cluspcamix; if an "
                    "identifier, drop it."
                )

    def possible_differences(self, table: Table, nclus: int, ndim: int) -> set[str]:
        if nclus == 1 or self.tandem:
            return set()
        if self.method == "MCAk":
            return {"C38", "C39"}
        return {"C40"} if ndim == nclus else set()

    def most_dimensions(self, design: Design) -> tuple[int, str]:
        counts = design.coding.by_variable(design.coding.counts)
        most = sum(np.count_nonzero(part) - (part.sum() == design.n) for part in counts)
        return int(most), "the number of categories less the number of columns"

    def check_given(self, given: Labels, nclus: int) -> None:
        if not (self.as_r and self.method != "iFCB"):  # R takes their number for nclus (C12)
            super().check_given(given, nclus)

    def draw(self, stream: RRandom, design: Design, nclus: int, ndim: int) -> Starts:
        seeds = sub_seeds(stream, self.nstart)
        # One start is all that R runs in a tandem analysis (C6), and it repeats a given one.
        in_r = seeds[:1] if self.tandem or self.given is not None else seeds
        starts = Starts.draw(stream, in_r, design.n, nclus, 0, self.given)
        return starts if self.as_r or self.given is not None else replace(starts, seeds=seeds)

    def best_of(self, design: Design, starts: Starts, ndim: int, n_jobs: int | None) -> Solution:
        method = self._method(design, starts.k, ndim)
        count = len(starts.seeds)
        found = search(
            method, starts, count=count, loses_clusters=True, as_r=self.as_r, n_jobs=n_jobs
        )
        if self.tandem:
            found = found.as_tandem(TandemMCA.criterion)
        best, sign = found.best, -1 if self.method == "clusCA" else 1
        solution = Solution(
            labels=best.labels,
            scores=best.scores,
            centroids=best.centres,
            attributes=best.axes.T,
            criterion=sign * float(best.loss),
            criteria=sign * found.losses,
            assignment_axes=best.axes,
            entries=found.entries,
        )
        if self.method == "clusCA":
            solution = replace(solution, attributes=(best.axes * design.weight).T)
        elif self.method == "iFCB":
            # Equal lengths undo the singular values, which the scores do not carry.
            axes = best.axes / design.weight
            lengths = np.linalg.norm(axes, axis=1)
            unit = axes / np.where(lengths > 0, lengths, 1)[:, None]
            solution = replace(solution, assignment_axes=unit)
        else:
            solution = replace(solution, assignment_axes=best.axes / design.weight)
            if not self.tandem:
                solution = self._finish_mcak(design, solution)
        if self.gamma:
            divisor = design.width if self.method == "clusCA" else design.codes.shape[1]
            spread = starts.k * (solution.attributes**2).sum() / divisor
            solution = rescaled(solution, spread / (solution.centroids**2).sum())
        return solution.by_falling_size()

    def unclustered(
        self, table: Table, design: Design, ndim: int | None
    ) -> tuple[Design, Solution]:
        design = replace(self, method="MCAk").design(table)  # without unused levels
        mca = MCA.of(design)
        in_r = mca.above_average
        d = in_r if ndim is None or self.as_r else ndim
        solution = Solution(
            labels=np.zeros(design.n, np.uint32),
            scores=mca.scores(d)[0],
            centroids=np.zeros((1, d)),
            attributes=mca.coordinates[:d].T,
            criterion=1.0,
            criteria=np.ones(1),
            assignment_axes=mca.coordinates[:d] / design.weight,
            entries=frozenset(["C17"] if d != in_r else []),
        )
        if self.gamma:  # over all of R's columns, so that the ones we return are R's
            spread = (mca.coordinates[:in_r] ** 2).sum() / design.codes.shape[1]
            solution = rescaled(solution, spread)
        return design, solution

    def result(
        self,
        odata: pd.DataFrame,
        table: Table,
        design: Design,
        solution: Solution,
        seed: int | None,
    ) -> ClusMCAFit:
        labels = pd.Index(design.coding.category_labels([str(name) for name in table.columns]))
        return ClusMCAFit(
            **labelled_fields(odata, table, design, solution, labels),
            method=self.method,
            nstart=self.nstart if len(solution.centroids) > 1 else 1,
            seed=seed,
            may_differ_from_r=in_order(self.possible_differences(table, *solution.centroids.shape)),
            alphak=self.alphak,
            gamma=self.gamma,
        )

    def _method(self, design: Design, k: int, d: int) -> Method:
        if self.method == "clusCA":
            return ClusterCA(design, k, d)
        if self.method == "iFCB":
            return IFCB(design, k, d)
        if self.tandem:
            return TandemMCA(design, d)
        return MCAKMeans(design, k, d, self.alphak, self.as_r)

    def _finish_mcak(self, design: Design, solution: Solution) -> Solution:
        """Centre the category means within each variable, and renew stale centroids (C13)."""
        parts = design.coding.by_variable(solution.attributes)
        solution = replace(solution, attributes=np.vstack([p - p.mean(axis=0) for p in parts]))
        stale = solution.centroids
        means, sizes = cluster_means(solution.scores[None], solution.labels[None], len(stale))
        if self.as_r or np.abs(means[0] - stale).max() <= 1e-10 * np.abs(stale).max():
            return solution
        gain = (1 - self.alphak) * (sizes[0, :, None] * means[0] * (means[0] - stale)).sum()
        return replace(
            solution,
            centroids=means[0],
            criterion=solution.criterion - float(gain),
            entries=solution.entries | {"C13"},
        )


def rescaled(solution: Solution, ratio_of_spreads: Floats | float) -> Solution:
    """Give rows and categories a like spread, for a biplot. Their inner products stay."""
    g = ratio_of_spreads**0.25
    return replace(
        solution,
        scores=solution.scores * g,
        centroids=solution.centroids * g,
        attributes=solution.attributes / g,
    )
