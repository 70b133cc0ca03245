"""The gap statistic of Tibshirani, Walther and Hastie (2001), as R's package cluster has it."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from clustrd_py.arguments import Seed, choice, random_stream, real_number, whole_number
from clustrd_py.cluster.engine.quality import RowPositions, sums_within
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.base import ClusteringResult
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.columns import plural
from clustrd_py.display import Summary, difference_notes
from clustrd_py.errors import ArgumentError
from clustrd_py.evaluation.clusterers import Clusterer, Plan
from clustrd_py.evaluation.inputs import numeric_table
from clustrd_py.fields import Field
from clustrd_py.parallel import one_blas_thread, run_tasks, worker_count
from clustrd_py.rbase import scaling
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.kmeans import sum_of_squares
from clustrd_py.rbase.random import RRandom

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RULES = ("firstSEmax", "Tibs2001SEmax", "globalSEmax", "firstmax", "globalmax")
_MOST_REFERENCES = 100_000
_MOST_TERMS = 1e13  # in the distances between all pairs of rows; about an hour's work


@dataclass(frozen=True, eq=False, repr=False)
class GapStatistic(ClusteringResult):
    """The result of ``clusGap``."""

    Tab = Field[pd.DataFrame]("nclus", "statistic")
    """By number of clusters: the log dispersion ``logW``, its mean ``E.logW`` over the reference
    samples, their difference ``gap``, and its standard error ``SE.sim``."""
    spaceH0 = Field[str]()
    """The axes of the box from which the reference samples were drawn."""
    n = Field[int]()
    """The number of rows."""
    B = Field[int]()
    """The number of reference samples."""

    def best(self, method: str = "firstSEmax", SE_factor: float = 1) -> int:
        """The number of clusters that a rule picks. The default is the one that R prints.

        Args:
            method: one of the rules of ``maxSE``.
            SE_factor: how many standard errors a gap may fall short by.

        Returns:
            The number of clusters.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.evaluation import clusGap
            >>> quakes = datasets.load("quakes")[["lat", "long"]]
            >>> clusGap(quakes, K_max=4, B=10, nstart=5, seed=1).best("globalmax")
            3
        """
        errors = self.Tab["SE.sim"].fillna(0)  # a single sample has none
        return maxSE(self.Tab["gap"], errors, method, SE_factor)

    def plot(self, method: str = "firstSEmax", SE_factor: float = 1, *, ax: Any = None) -> "Axes":
        """Draw the gaps with their standard errors, and mark the number that a rule picks.

        Args:
            method: one of the rules of ``maxSE``.
            SE_factor: how many standard errors a gap may fall short by.
            ax: a matplotlib Axes to draw in. By default a new figure.

        Returns:
            The Axes.

        Examples:
            >>> from clustrd_py import datasets
            >>> from clustrd_py.evaluation import clusGap
            >>> clusGap(datasets.load("USArrests"), K_max=4, B=10, seed=1).plot().get_ylabel()
            'gap statistic'
        """
        from clustrd_py.plots.evaluation import plot_curve

        best = self.best(method, SE_factor)
        return plot_curve(self.Tab["gap"], "gap statistic", best, ax, self.Tab["SE.sim"])

    def _printed(self) -> Summary:
        best = self.best()
        last = " That is K_max, so more may be better still." if best == len(self.Tab) else ""
        return Summary(
            (
                f"Gap statistic from {self.B} reference {plural('sample', self.B)} in the "
                f"{self.spaceH0} space.\nThe rule firstSEmax picks {best} "
                f"{plural('cluster', best)}.{last}",
                text.rounded(self.Tab),
                *difference_notes(self.differs_from_r, self.may_differ_from_r),
            )
        )


def clusGap(
    x: Any,
    FUNcluster: Callable[..., Any] | None = None,
    K_max: int = 10,
    B: int = 100,
    d_power: float = 1,
    spaceH0: str = "scaledPCA",
    *,
    nstart: int | None = None,
    iter_max: int | None = None,
    seed: Seed = None,
    n_jobs: int | None = None,
) -> GapStatistic:
    """How much tighter the clusters are than those found in uniform data, for 1 to ``K_max``.

    Args:
        x: a numeric table. It is used as it is, so standardize columns whose units differ.
        FUNcluster: None for R's k-means. Or a function of a table and a number of clusters that
            returns a clustering or labels. If it has a ``seed`` argument, it gets our stream.
        K_max: the most clusters to try.
        B: the number of uniform reference samples.
        d_power: the power of the distances. 2 gives the sums of squares of the original paper, in a
            time that grows only with the rows. R's default of 1 takes all pairs of rows.
        spaceH0: ``"scaledPCA"`` draws the samples from a box along the principal axes, and
            ``"original"`` from one along the columns.
        nstart: the number of random starts of k-means, by default 1 as in R. A ``FUNcluster`` is
            handed this, if it is given.
        iter_max: likewise the most passes of k-means, by default 10.
        seed: a number or an ``RRandom`` stream. If None, one is picked and kept in the result.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Returns:
        The gap and its standard error for each number of clusters.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.evaluation import clusGap
        >>> measures = datasets.load("iris").iloc[:, :4]
        >>> clusGap(measures, K_max=3, B=20, nstart=10, seed=1).Tab["gap"].round(2).tolist()
        [0.1, 0.4, 0.49]
    """
    table = numeric_table(x, "x")
    clusterer = Clusterer.of(FUNcluster, table, nstart, iter_max)
    ks = range(2, clusterer.most_clusters("K_max", K_max) + 1)
    B, d_power = whole_number("B", B, 1, _MOST_REFERENCES), real_number("d_power", d_power, 0.01, 8)
    spaceH0 = choice("spaceH0", spaceH0, ["scaledPCA", "original"])
    points, n = np.ascontiguousarray(table.numbers), len(table.rows)
    if d_power != 2 and n / 2 * points.size * B > _MOST_TERMS:
        raise ArgumentError(
            f"The distances between {n:,} rows, in each of {B:,} samples, would take hours. Pass "
            "d_power=2, which needs none of them, or a sample of the rows."
        )
    stream, seed = random_stream(seed)
    # Roughly the nanoseconds of one k-means and its distances. Threads slow down shorter ones.
    work = n * (5 * points.shape[1] + 30) * (nstart or 1) + (d_power != 2) * n**2 / 5
    workers = worker_count(n_jobs, large=work > 2e5)
    workers = 1 if FUNcluster else workers  # the user's function draws, so it runs in order
    with one_blas_thread():
        box = _Box.around(points, principal=spaceH0 == "scaledPCA")

        def tasks() -> Iterator[tuple[RRandom | None, list[Plan]]]:
            yield None, clusterer.plans(points, ks, stream)
            for _ in range(B):
                # A task draws its sample again, so that the samples are never all in memory.
                before = deepcopy(stream)
                yield before, clusterer.plans(box.sample(stream), ks, stream)

        each = partial(_log_dispersions, points, box, d_power)
        found = run_tasks(each, tasks(), count=B + 1, workers=workers, label="samples")
        observed, *references = found
    expected = np.mean(references, axis=0)
    spread = np.std(references, axis=0, ddof=1) if B > 1 else np.full(len(observed), np.nan)
    arrays = SimpleNamespace(
        Tab=np.column_stack([observed, expected, expected - observed, spread * np.sqrt(1 + 1 / B)]),
        spaceH0=spaceH0,
        n=n,
        B=B,
        seed=seed,
        differs_from_r=(),
        may_differ_from_r=("E2",) if box.is_flat and spaceH0 == "scaledPCA" else (),
    )
    names = {
        "nclus": pd.RangeIndex(1, ks.stop, name="nclus"),
        "statistic": pd.Index(["logW", "E.logW", "gap", "SE.sim"]),
    }
    return GapStatistic(arrays, ClusterDimnames(names))


@dataclass(frozen=True)
class _Box:
    """The least box along ``axes`` that holds the rows."""

    n: int
    centre: Floats
    axes: Floats
    ends: Floats

    @classmethod
    def around(cls, points: Floats, *, principal: bool) -> Self:
        centred = scaling.scale(points, True, False)
        varies = np.ptp(points, axis=0) > 0
        axes = np.eye(points.shape[1])[varies]
        if principal:
            axes = np.linalg.svd(centred.values[:, varies], full_matrices=False)[2] @ axes
        scores = centred.values @ axes.T
        ends = np.column_stack([scores.min(axis=0), scores.max(axis=0)])
        return cls(len(points), centred.center, axes, ends)

    @property
    def is_flat(self) -> bool:
        """Whether R's box has a side whose length is zero, or only rounding error."""
        sides = np.ptp(self.ends, axis=1)
        return len(sides) < min(self.n, len(self.centre)) or bool(sides.min() < 1e-13 * sides.max())

    def sample(self, stream: RRandom) -> Floats:
        low, high = self.ends.T
        uniforms = stream.runif(self.n * len(low)).reshape(len(low), self.n).T
        return (low + (high - low) * uniforms) @ self.axes + self.centre


def _log_dispersions(
    data: Floats, box: _Box, power: float, task: tuple[RRandom | None, list[Plan]]
) -> Floats:
    """For 1, 2, ... clusters: half the sum over clusters of their pairs' distances by size."""
    stream, plans = task
    points = data if stream is None else box.sample(stream)
    partitions = [np.zeros(len(points), np.uint32), *(plan(points) for plan in plans)]
    if power == 2:
        totals = [sum_of_squares(points, labels) for labels in partitions]
    else:
        sums = sums_within(RowPositions.euclidean(points), partitions, power)
        totals = [(own / np.bincount(p)[p]).sum() for own, p in zip(sums, partitions, strict=True)]
    with np.errstate(divide="ignore"):
        return np.log(totals) - np.log(2)


def maxSE(f: Any, SE_f: Any, method: str = "firstSEmax", SE_factor: float = 1) -> int:
    """Pick a number of clusters from the gaps and their standard errors.

    Args:
        f: the gap for 1, 2, ... clusters.
        SE_f: the standard error of each.
        method: ``"globalmax"`` picks the largest gap, and ``"firstmax"`` the first that the next
            does not exceed. ``"globalSEmax"`` and ``"firstSEmax"`` pick the fewest clusters whose
            gap is within ``SE_factor`` standard errors of that one. ``"Tibs2001SEmax"`` picks the
            first that is within so many standard errors of the next.
        SE_factor: how many standard errors a gap may fall short by.

    Returns:
        The number of clusters.

    Examples:
        >>> from clustrd_py.evaluation import maxSE
        >>> maxSE([0.1, 0.5, 0.52, 0.4], [0.05] * 4)
        2
    """
    method, factor = choice("method", method, RULES), real_number("SE_factor", SE_factor, 0)
    gaps, errors = np.atleast_1d(np.asarray(f, float)), np.atleast_1d(np.asarray(SE_f, float))
    if gaps.ndim > 1 or not 0 < len(gaps) == errors.size:
        raise ArgumentError("f and SE_f must be vectors with a value for each number of clusters.")
    if np.isnan(gaps).any() or not (errors >= 0).all():
        raise ArgumentError("f and SE_f must have no missing values, and SE_f none below 0.")
    floors = gaps - factor * errors
    if method.startswith("global"):
        peak = int(gaps.argmax())
    else:
        following = floors[1:] if method == "Tibs2001SEmax" else gaps[1:]
        peak = int(np.append(gaps[:-1] >= following, True).argmax())
    if method in ("firstSEmax", "globalSEmax"):
        peak = int((gaps >= floors[peak]).argmax())
    return peak + 1
