"""What the table says of a method, and the steps that a method supplies.

A fit has three stages: ``design``, ``draw`` and ``solve``. Tuning can therefore share a design
between its cells, and starts can be drawn in R's order and then run in any order.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.arguments import Seed, random_stream
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.reading import Reading, Table, as_frame, read_table
from clustrd_py.cluster.engine.scoring import LinearScoring, Scoring
from clustrd_py.cluster.engine.search import Search, State
from clustrd_py.cluster.engine.solution import Rule, Solution
from clustrd_py.cluster.engine.starts import Starts, read_smart_start, sub_seeds
from clustrd_py.errors import ArgumentError
from clustrd_py.parallel import interruptible
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.random import MAX_SEED, RRandom
from clustrd_py.releases.clustrd import CLUSTRD, DEFAULT_SEED
from clustrd_py.releases.history import Release

# The most numbers in any one table that a call makes beyond its data: 4 GB.
MOST_CELLS = 500_000_000


@dataclass(frozen=True)
class ClusteringMethod:
    """A row of the table of methods."""

    name: str
    # The public function that offers the method, and the kind of data that it takes.
    function: str
    reading: Reading
    # The class that has its steps.
    analysis: type["Analysis"]
    # The arguments that change its result, with their defaults.
    options: Mapping[str, Any]
    maximises: bool = False
    allows_missing_levels: bool = True
    # A round can raise the loss, and the search then ends with that round.
    loss_can_rise: bool = False

    @property
    def sign(self) -> int:
        """The criterion is this times the loss, which a search always minimises."""
        return -1 if self.maximises else 1


@dataclass(frozen=True, kw_only=True)
class Analysis(ABC):
    """A method with the checked options of one call. A subclass supplies the method's steps."""

    method: ClusteringMethod
    nstart: int
    as_r: bool
    given: Labels | None = None  # smartStart
    release: Release = CLUSTRD.current  # the one that ``as_r`` asks for
    counts_from: int = DEFAULT_SEED  # the user's seed, in a release whose seeds count up

    # The behaviours of older releases that can change where a search ends.
    old_behaviours: ClassVar[tuple[str, ...]] = ("seeds_count_up",)
    # Whether R's search can end elsewhere if LAPACK gives its eigenvectors other signs.
    r_follows_signs: ClassVar[bool] = False

    @property
    def options(self) -> dict[str, Any]:
        """The values of the options that the table lists for the method."""
        return {name: getattr(self, name) for name in self.method.options}

    @property
    def tandem(self) -> bool:
        """Whether the axes come first, so that starts are ranked by k-means alone."""
        return False

    # From data to a solution

    def seeded(self, seed: Seed) -> tuple[Self, RRandom, int | None]:
        """The analysis for a user's ``seed``, its stream, and the seed that repeats it."""
        if not self.release.has("seeds_count_up"):
            return self, *random_stream(seed)
        stream, number = random_stream(DEFAULT_SEED if seed is None else seed)
        if number is None or number > MAX_SEED - self.nstart:
            raise ArgumentError(
                f"clustrd {self.release.name} adds the number of each start to seed, so seed must "
                f"be a whole number up to {MAX_SEED - self.nstart}, or None for {DEFAULT_SEED}."
            )
        return replace(self, counts_from=number), stream, number

    def start_seeds(self, stream: RRandom) -> NDArray[np.int64]:
        """A seed for each start."""
        if self.release.has("seeds_count_up"):
            return self.counts_from + np.arange(1, self.nstart + 1)
        return sub_seeds(stream, self.nstart)

    @abstractmethod
    def design(self, table: Table) -> Design:
        """The matrix that the method analyses."""

    @abstractmethod
    def draw(self, stream: RRandom, design: Design, nclus: int, ndim: int) -> Starts:
        """The starts, drawn from ``stream`` in R's order."""

    @abstractmethod
    def search(self, design: Design, starts: Starts, ndim: int, n_jobs: int | None) -> Search:
        """Run the starts, and keep the best."""

    @abstractmethod
    def finish(self, design: Design, end: State) -> Solution:
        """The solution that the method reports for the last state of one start."""

    def solve(self, design: Design, starts: Starts, ndim: int, n_jobs: int | None) -> Solution:
        """The solution of the best start, found in a way that Ctrl-C can stop."""

        def best() -> Solution:
            found = self.search(design, starts, ndim, n_jobs)
            solution = self.finish(design, found.best)
            if found.assignment_axes is not None:
                solution = replace(solution, assignment_axes=found.assignment_axes)
            solution = replace(
                solution,
                criteria=self.method.sign * found.losses,
                differences=solution.differences | found.differences,
            )
            return self.rescaled(design, solution, starts.k).by_falling_size()

        k_means = 100 * design.n * starts.k * ndim
        return interruptible(best, k_means + design.work_to_decompose)

    def plain_solution(self, end: State) -> Solution:
        """A state as it stands, for ``finish`` to adjust: its axes serve as the attributes."""
        criterion = self.method.sign * float(end.loss)
        return Solution(end.labels, end.scores, end.centres, end.axes.T, criterion, end.axes)

    def rescaled(self, design: Design, solution: Solution, nclus: int) -> Solution:
        """The solution as it is shown. Its clusters still have the numbers of the search."""
        return solution

    @abstractmethod
    def unclustered(
        self, table: Table, design: Design, ndim: int | None
    ) -> tuple[Design, Solution]:
        """The plain dimension reduction that ``nclus=1`` asks for, and the design it is of."""

    # New rows

    def scoring(self, rule: Rule, scores: Floats) -> Scoring:
        """The rule that scores new rows, solved from the ``scores`` of the training rows."""
        no_means = rule.means[:, :0]
        return LinearScoring.of(rule.training_positions, rule.training_labels, scores, no_means)

    # Differences from R

    def possible_differences(self, table: Table, nclus: int, ndim: int) -> set[str]:
        """The differences that may change R's answer, where only running R could tell."""
        return set()

    @abstractmethod
    def recoding_in_r(self, table: Table, *, one_nclus: bool) -> str | None:
        """The difference, if any, by which R's bootstraps code the data unlike a direct call."""

    # Checks

    @abstractmethod
    def check_data(self, table: Table, design: Design) -> None:
        """Refuse data that read well, but that this analysis cannot use."""

    @abstractmethod
    def most_dimensions(self, design: Design) -> tuple[int, str]:
        """The limit on ``ndim`` that the data set, and what it is in words."""

    def not_replayed(self, what: str) -> ArgumentError:
        """The error for a part of an older release that we cannot repeat."""
        return ArgumentError(
            f"as_r={self.release.name!r} cannot replay {what}. Leave as_r out, or name a later "
            "release."
        )

    def allows_more_dimensions_than_clusters(self, design: Design) -> bool:
        return False

    def check_size(
        self, table: Table, design: Design, nclus: int, ndim: int, names: tuple[str, str]
    ) -> None:
        """Refuse numbers of clusters and dimensions that the data cannot bear.

        ``names`` are those of the user's arguments for the two.
        """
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
                f"distinct {'rows' if distinct > 1 else 'row'}. Ask for fewer clusters."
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
        """Refuse a starting partition with more clusters than were asked for."""
        if (labels := len(pd.unique(given))) > nclus:
            raise ArgumentError(
                f"smartStart has {labels} different labels, too many for {nclus} clusters. "
                "Merge some, or ask for more clusters."
            )


def prepare(
    analysis: Analysis, data: Any, smart_start: Any
) -> tuple[Analysis, pd.DataFrame, Table, Design]:
    """Read and check the data, and add the user's starting partition to the analysis."""
    frame = as_frame(data)
    table = read_table(frame, analysis.method.reading)
    design = analysis.design(table)
    analysis.check_data(table, design)
    if smart_start is not None:
        analysis = replace(analysis, given=read_smart_start(smart_start, table.rows))
    return analysis, frame, table, design
