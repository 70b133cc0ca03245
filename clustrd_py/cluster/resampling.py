"""The bootstrap that both stability functions run: refit on resamples, and assign all rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from clustrd_py.cluster import resampling_in_r as in_r
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.search import is_large
from clustrd_py.cluster.engine.solution import Rule, Solution
from clustrd_py.cluster.engine.starts import sub_seeds
from clustrd_py.cluster.methods.analysis import Analysis
from clustrd_py.cluster.methods.metric import MetricAnalysis
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.parallel import run_tasks, worker_count
from clustrd_py.rbase.arrays import Labels
from clustrd_py.rbase.random import RRandom

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Bootstrap:
    """The resamples of one call, and the fits to them. ``index`` is (nboot, 2, n)."""

    analysis: Analysis
    table: Table
    sizes: list[tuple[int, int]]  # clusters and dimensions
    local: bool
    index: Rows
    # R gives every inner fit the same seed, the first that it draws.
    inner_seed: int

    @classmethod
    def draw(
        cls,
        analysis: Analysis,
        table: Table,
        sizes: list[tuple[int, int]],
        nboot: int,
        stream: RRandom,
        *,
        local: bool,
    ) -> "Bootstrap":
        """Draw R's resamples, and leave ``stream`` where R's last fit would."""
        n = len(table.rows)
        if analysis.method.reading == "mixed":
            table = replace(table, factors=tuple(f.drop_unused() for f in table.factors))
        inner_seed = int(sub_seeds(stream, nboot)[0])
        index = stream.positions(n, 2 * nboot * n, replace=True).reshape(nboot, 2, n)
        bootstrap = cls(analysis, table, sizes, local, index, inner_seed)
        last = bootstrap._design(table if local else table.take(index[-1, 1]))
        stream.set_seed(inner_seed)
        analysis.draw(stream, last, *sizes[-1])
        return bootstrap

    @cached_property
    def recoding(self) -> str | None:
        """The difference, if any, by which R codes the resamples unlike a direct call."""
        return self.analysis.recoding_in_r(self.table, one_nclus=len(self.sizes) == 1)

    @cached_property
    def _raw(self) -> Design:
        return in_r.in_raw_units(self.table)

    def reference(self, n_jobs: int | None) -> Solution:
        """The fit to all the rows."""
        return self._solve(self.analysis, self._design(self.table), *self.sizes[0], n_jobs)

    def run(self, n_jobs: int | None) -> tuple[Labels, set[str]]:
        """Labels (nboot, 2, sizes, n) of the original rows, and the differences that applied."""
        nboot, _, n = self.index.shape
        large = is_large(self._raw, max(self.sizes)[0], self.analysis.nstart)
        workers = worker_count(n_jobs, large=large)
        # Each task carries its own rows, so the function that runs them leaves the others out.
        refit = replace(self, index=self.index[:0])._refit
        tasks = enumerate(self.index.reshape(-1, n))
        assigned = np.empty((2 * nboot, len(self.sizes), n), np.uint32)
        differences: set[str] = set()
        for at, (labels, met) in enumerate(
            run_tasks(refit, tasks, count=2 * nboot, workers=workers, label="resamples")
        ):
            assigned[at] = labels
            differences |= met
        if self.recoding and not self.analysis.as_r:
            differences.add(self.recoding)
        if in_r.ignores_options(self.analysis, local=self.local):
            differences.add("C29")
        return assigned.reshape(nboot, 2, -1, n), differences

    def _refit(self, task: tuple[int, Rows]) -> tuple[list[Labels], set[str]]:
        number, rows = task
        analysis, resample = self.analysis, self.table.take(rows)
        if analysis.given is not None:
            analysis = replace(analysis, given=analysis.given[rows])
        design = self._design(resample)
        assigned, differences = [], set[str]()
        for k, d in self.sizes:
            if (distinct := resample.distinct_rows(k)) < k:
                raise _too_small(number, f"it has {distinct} distinct rows for {k} clusters.")
            try:
                solution = self._solve(analysis, design, k, d, 1)
            except ArgumentError as error:
                raise _too_small(number, str(error)) from None
            differences |= partition_differences(solution)
            labels = labels_in_r = in_r.nearest_raw_mean(self._raw, rows, solution.labels, k)
            if not analysis.as_r:
                rule = Rule.of(design, solution.assignment_axes, solution.labels)
                labels = rule.assign(self.table, unseen_as_gap=True)
                if (labels != labels_in_r).any():
                    differences.add("C33")
            assigned.append(labels)
        return assigned, differences

    def _design(self, table: Table) -> Design:
        if self.analysis.as_r and self.recoding:
            if isinstance(self.analysis, MetricAnalysis):
                return in_r.misweighted(self.analysis, table, local=self.local)
            table = in_r.with_binary_factors(table)
        return self.analysis.design(table)

    def _solve(
        self, analysis: Analysis, design: Design, k: int, d: int, n_jobs: int | None
    ) -> Solution:
        starts = analysis.draw(RRandom(self.inner_seed), design, k, d)
        if d > design.width:
            raise ArgumentError(f"it has {design.width} columns for {d} dimensions.")
        return analysis.solve(design, starts, d, n_jobs)


def partition_differences(solution: Solution) -> frozenset[str]:
    """The differences that can move a row. Those of MCAk's centroids (C13) cannot."""
    return solution.differences - {"C13"}


def _too_small(number: int, reason: str) -> DataError:
    return DataError(
        f"A resample in replicate {number // 2 + 1} cannot be fitted: {reason} "
        "The data are too few to bootstrap with so many clusters or dimensions."
    )
