"""What a method makes of a given partition, and whether its search can stop there."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.kernels import means_and_within
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.methods.analysis import Analysis, prepare
from clustrd_py.cluster.methods.categorical import CategoricalAnalysis
from clustrd_py.cluster.methods.reduced import ReducedAnalysis, ReducedKMeans
from clustrd_py.cluster.methods.table import analysis_of
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rfiles.fits.clustering import categorical
from clustrd_py.rfiles.fits.clustering.metric import LEFT_BY_SEARCH
from clustrd_py.rfiles.fits.clustering.saved import LEFT_BY_KMEANS, Data, SavedFit
from parity.auditing.clustering.reruns import misplaced_rows
from parity.auditing.digits import half_units

_JITTERS = 24
# Rounding explains a misplaced row within this many standard deviations of what it does to it.
_DEVIATIONS = 4
_TRIAL_MOVES = 20
_COARSE = 0.25
# R takes a matrix for symmetric up to 100 times the machine's precision (C3).
_CANCELLING = 0.1


@dataclass(frozen=True)
class Stop:
    """A partition under one analysis. ``scores`` are those that k-means sees."""

    analysis: Analysis
    frame: pd.DataFrame
    table: Table
    design: Design
    solution: Solution
    scores: Floats
    slack: float
    # The defects by which R takes other axes than these for this partition.
    defects: tuple[str, ...] = ()

    @classmethod
    def of(cls, frame: pd.DataFrame, labels: Labels, options: Mapping[str, Any]) -> "Stop":
        """``options`` are the method, ndim and any other arguments of the public function."""
        others = {name: value for name, value in options.items() if name != "method"}
        analysis = analysis_of(options["method"], **others, as_r=False)
        analysis, frame, table, design = prepare(analysis, frame, None)
        k, d = int(labels.max()) + 1, options["ndim"]
        analysis.check_size(table, design, k, d, ("labels", "ndim"))
        return _at(analysis, frame, table, design, labels, d)

    @property
    def labels(self) -> Labels:
        return self.solution.labels

    @property
    def k(self) -> int:
        return len(self.solution.centroids)

    @property
    def d(self) -> int:
        return self.scores.shape[1]

    @cached_property
    def possible_differences(self) -> set[str]:
        """The defects of R that this analysis could meet on this table."""
        return self.analysis.possible_differences(self.table, self.k, self.d)

    @cached_property
    def misplaced(self) -> tuple[list[int], float, float]:
        """The rows nearer to another cluster, what moving them gains, and the sum of squares."""
        return misplaced_rows(self.scores, _as_saved(self.analysis, self.frame, self.solution))

    @property
    def holds(self) -> bool:
        return self.misplaced[1] <= self.slack

    @cached_property
    def margins(self) -> Floats:
        """How much nearer each row is to each cluster than to its own."""
        means = means_and_within(self.scores, self.labels, self.k)[0]
        distances = (means**2).sum(axis=1) - 2 * self.scores @ means.T
        return np.take_along_axis(distances, self.labels[:, None], axis=1) - distances

    def beyond_rounding(self, *, whole_numbers: bool) -> list[int]:
        """The misplaced rows that rounding of the data cannot explain; none if R could stop there.

        Columns of whole numbers count as exact, unless ``whole_numbers``.
        """
        numbers, halves = self.table.numbers, np.zeros(self.table.numbers.shape)
        for at, column in enumerate(numbers.T):
            if (column % 1).any() or (whole_numbers and len(np.unique(column)) > 2):
                halves[:, at] = half_units(column)
        rows = self.misplaced[0]
        if self.holds or not halves.any():
            return [] if self.holds else rows
        random, margins = np.random.default_rng(0), []
        for _ in range(_JITTERS):
            table = replace(self.table, numbers=numbers + random.uniform(-halves, halves))
            design = self.analysis.design(table)
            other = _at(self.analysis, self.frame, table, design, self.labels, self.d)
            margins.append(other.margins[rows])
        left = (self.margins[rows] - _DEVIATIONS * np.std(margins, axis=0)).max(axis=1)
        return [] if left.sum() <= self.slack else np.array(rows)[left > 0].tolist()

    @property
    def too_coarse(self) -> bool:
        """Whether a column with decimals shows so few that little of its spread is left."""
        columns = (x for x in self.table.numbers.T if (x % 1).any() or not x.any())
        return any(half_units(x).mean() >= _COARSE * x.std() for x in columns)

    @property
    def cancels(self) -> bool:
        """Whether the scatter in the clusters is a small difference of large sums of squares."""
        total = float(self.design.squares.sum())
        between = float((self.design.between(self.labels[None], self.k) ** 2).sum())
        return total - between < _CANCELLING * total

    def moves_noticed(self) -> tuple[int, int]:
        """Of some labels moved at random, one at a time: how many show, and how many were tried."""
        random = np.random.default_rng(0)
        movable = np.flatnonzero(np.bincount(self.labels)[self.labels] > 1)
        rows, noticed = random.permutation(movable)[:_TRIAL_MOVES], 0
        for row in rows:
            labels = self.labels.copy()
            labels[row] = (labels[row] + random.integers(1, self.k)) % self.k
            moved = _at(self.analysis, self.frame, self.table, self.design, labels, self.d)
            noticed += not moved.holds
        return noticed, len(rows)


def _at(
    analysis: Analysis, frame: pd.DataFrame, table: Table, design: Design, labels: Labels, d: int
) -> Stop:
    k = int(labels.max()) + 1
    if isinstance(analysis, ReducedAnalysis):
        alpha = analysis.alpha
        end = ReducedKMeans(design, k, d, alpha, as_r=False).best_for(labels[None], k).take(0)
        slack = LEFT_BY_KMEANS * means_and_within(end.scores, labels, k)[1]
        if alpha < 1:
            slack = LEFT_BY_SEARCH * float(end.loss) / (1 - alpha)
        met = zip(ReducedKMeans.differences, end.differs, strict=True)
        defects = tuple(id_ for id_, applies in met if applies)
        solution = analysis.finish(design, end)
        return Stop(analysis, frame, table, design, solution, end.scores, slack, defects)
    assert isinstance(analysis, CategoricalAnalysis)
    # One round from the partition settles what it leaves open, such as the signs.
    algorithm = analysis.algorithm(design, k, d)
    after = algorithm.step(algorithm.start(labels[None], k, np.empty((1, 0)))).take(0)
    guide = _as_saved(analysis, frame, replace(analysis.finish(design, after), labels=labels))
    given = {"method": analysis.method.name, "alphak": analysis.alphak}
    found = next(
        found
        for found in categorical.derivations(guide, Data(frame, table), labels, given)
        if found.analysis.options["gamma"] == analysis.gamma
    )
    assert found.clustered is not None
    return Stop(analysis, frame, table, design, found.solution, found.clustered, found.slack)


def _as_saved(analysis: Analysis, frame: pd.DataFrame, solution: Solution) -> SavedFit:
    return SavedFit(
        function=analysis.method.function,
        odata=frame,
        labels=solution.labels,
        obscoord=solution.scores,
        attcoord=solution.attributes,
        attcatcoord=solution.categories,
        centroid=solution.centroids,
        criterion=solution.criterion,
        size=np.bincount(solution.labels).astype(float),
        nstart=analysis.nstart,
        center=analysis.options.get("center", True),
        scale=analysis.options.get("scale", True),
    )
