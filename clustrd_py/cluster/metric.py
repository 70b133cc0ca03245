"""The analysis behind ``cluspca`` and ``cluspcamix``."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice, flag, real_number, whole_number
from clustrd_py.cluster.analysis import Analysis
from clustrd_py.cluster.engine.axes import principal_axes
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.search import Search, State, refine, search
from clustrd_py.cluster.engine.solution import Solution, any_coincide
from clustrd_py.cluster.engine.starts import MAX_STARTS, Starts, sub_seeds
from clustrd_py.cluster.engine.table import Reading, Table
from clustrd_py.cluster.methods.reduced import LARGE, ReducedKMeans
from clustrd_py.cluster.methods.tandem import TandemPCA
from clustrd_py.cluster.results import ClusPCAFit, ClusPCAMixFit, labelled_fields
from clustrd_py.columns import quote_some
from clustrd_py.differences import in_order
from clustrd_py.errors import ArgumentError, DataError, warn
from clustrd_py.parallel import interruptible
from clustrd_py.rbase.abbreviation import abbreviate
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.random import RRandom
from clustrd_py.rbase.rotations import promax, varimax

NUMERIC_METHODS = ("RKM", "FKM")
MIXED_METHODS = ("mixedRKM", "mixedFKM")
_LEAST_SUM_OF_SQUARES = 1e-250
_ROTATIONS: dict[str, Any] = {"none": None, "varimax": varimax, "promax": promax}


@dataclass(frozen=True, kw_only=True)
class MetricAnalysis(Analysis):
    alpha: float
    center: bool
    scale: bool
    rotation: str

    @classmethod
    def of(
        cls, method: str, alpha: Any, center: Any, scale: Any, rotation: Any, nstart: Any, as_r: Any
    ) -> "MetricAnalysis":
        if alpha is None:
            alpha = 0.5 if method.endswith("RKM") else 0.0
        return cls(
            method=method,
            alpha=real_number("alpha", alpha, 0, 1),
            center=flag("center", center),
            scale=flag("scale", scale),
            rotation=choice("rotation", rotation, _ROTATIONS),
            nstart=whole_number("nstart", nstart, 1, MAX_STARTS),
            as_r=flag("as_r", as_r),
        )

    @property
    def mixed(self) -> bool:
        return self.method in MIXED_METHODS

    @property
    def reading(self) -> Reading:
        return "mixed" if self.mixed else "numeric"

    def design(self, table: Table) -> Design:
        """Indicators are over the roots of their shares. For mixed data, variances are over n."""
        return Design.of(
            table,
            lambda counts, n: np.sqrt(n / counts),
            center=self.center,
            scale=self.scale,
            ddof=0 if self.mixed else 1,
        )

    def check_data(self, table: Table, design: Design) -> None:
        names, center, scale = (
            table.columns[table.is_number],
            design.coding.center,
            design.coding.scale,
        )
        with np.errstate(over="ignore", invalid="ignore"):
            squares = design.squares[: len(scale)] * scale**2
            extreme = ~np.isfinite(squares * design.n)
        tiny = np.flatnonzero(squares < _LEAST_SUM_OF_SQUARES)
        extreme[tiny] = np.ptp(table.numbers[:, tiny], axis=0) > 0
        if extreme.any():
            raise DataError(
                f"Column {quote_some(names[extreme])} is too large or too small to square. "
                "Change its units."
            )
        # Values such as 0.3 and 0.1 + 0.2 are a constant too.
        constant = scale <= np.finfo(float).eps * np.abs(center)
        if self.scale and constant.any():
            raise DataError(
                f"Column {quote_some(names[constant])} is constant, so it cannot be scaled. "
                "Drop it, or pass scale=False."
            )

    def possible_differences(self, table: Table, nclus: int, ndim: int) -> set[str]:
        ids = set()
        kinds = set(table.kinds)
        if self.mixed and "categorical" not in kinds and kinds & {"text", "logical"}:
            ids.add("C23")
        # From 700 rows on R has another eigensolver, unless there are just two columns.
        if nclus > 1 and self.alpha < 0.5 and (len(table.rows) < LARGE or len(table.kinds) <= 2):
            ids.add("C3")
        if self.alpha == 0.5 and 1 < nclus <= ndim - (not self.center):
            ids.add("C40")
        if not self.scale and _units_far_apart(table, center=self.center):
            ids.add("C41")
        return ids

    def most_dimensions(self, design: Design) -> tuple[int, str]:
        return design.width, "the number of " + (
            "columns and categories" if self.mixed else "columns"
        )

    def allows_more_dimensions_than_clusters(self, design: Design) -> bool:
        return not self.mixed and design.n >= LARGE

    def draw(self, stream: RRandom, design: Design, nclus: int, ndim: int) -> Starts:
        seeds = sub_seeds(stream, self.nstart)
        return Starts.draw(stream, seeds, design.n, nclus, design.width * ndim, self.given)

    def best_of(self, design: Design, starts: Starts, ndim: int, n_jobs: int | None) -> Solution:
        k = starts.k
        method = ReducedKMeans(design, k, ndim, self.alpha, self.as_r)
        count = 1 if self.alpha == 1 and self.as_r else self.nstart  # replays C6
        run = partial(search, count=count, loses_clusters=False, as_r=False, n_jobs=n_jobs)
        assignment_axes = None
        if self.alpha == 1:
            tandem = TandemPCA(method)
            found = run(tandem, starts).as_tandem(tandem.criterion)
        elif self._least_loss_is_trivial(design, k, ndim) and not method.replays_c2:
            reduced = run(ReducedKMeans(design, k, ndim, 0.5, self.as_r), starts).best
            found, assignment_axes = _refined_from(reduced, method)
        else:
            found = run(method, starts)
        best = found.best
        between = design.between(best.labels[None], k)[0]
        axes = method.with_r_signs(best.axes, between)
        turn = np.diag(np.sign((axes * best.axes).sum(axis=1)))
        if rotate := _ROTATIONS[self.rotation]:
            turn = turn @ rotate(axes.T).rotmat
        loadings = best.axes.T @ turn
        return Solution(
            labels=best.labels,
            scores=best.scores @ turn,
            centroids=best.centres @ turn,
            attributes=loadings,
            criterion=float(best.loss),
            criteria=found.losses,
            assignment_axes=axes if assignment_axes is None else assignment_axes,
            entries=found.entries,
            categories=category_scores(method, loadings, between) if design.codes.size else None,
        ).by_falling_size()

    def check_size(
        self, table: Table, design: Design, nclus: int, ndim: int, names: tuple[str, str]
    ) -> None:
        super().check_size(table, design, nclus, ndim, names)
        if self.alpha == 0 and nclus > 1 and _any_partition_fits(design, nclus, ndim):
            warn(
                f"{design.n} rows in {design.rank} dimensions leave factorial k-means nothing to "
                "choose: every partition has a loss of zero. The partition is that of RKM."
            )

    def _least_loss_is_trivial(self, design: Design, k: int, d: int) -> bool:
        """FKM asks only for tight clusters, which the levels of any one factor are, exactly.

        The best of many starts would find such a factor, related to the rest or not. R has no
        answer to follow here (C19), so FKM starts from the best partition of RKM instead.
        """
        if self.alpha > 0 or not max(d, design.rank) < design.width:
            return False
        return design.codes.size > 0 or _any_partition_fits(design, k, d)

    def unclustered(
        self, table: Table, design: Design, ndim: int | None
    ) -> tuple[Design, Solution]:
        if ndim is None:
            raise ArgumentError("With nclus=1, give ndim, the number of principal components.")
        r_differs = not self.center or (self.scale and not self.mixed)
        if r_differs and self.as_r:
            design = _as_princomp_sees(design, keep_scale=self.mixed)
        axes = principal_axes(design, ndim)
        scores = design.project(axes[None])[0]
        return design, Solution(
            labels=np.zeros(design.n, np.uint32),
            scores=scores,
            centroids=np.zeros((1, ndim)) if self.center else scores.mean(axis=0, keepdims=True),
            attributes=axes.T,
            criterion=1.0,
            criteria=np.ones(1),
            assignment_axes=axes,
            entries=frozenset(["C4"] if r_differs and not self.as_r else []),
        )

    def result(
        self,
        odata: pd.DataFrame,
        table: Table,
        design: Design,
        solution: Solution,
        seed: int | None,
    ) -> ClusPCAFit:
        options: dict[str, Any] = {
            "method": self.method,
            "nstart": self.nstart if len(solution.centroids) > 1 else 1,
            "seed": seed,
            "may_differ_from_r": in_order(
                self.possible_differences(table, *solution.centroids.shape)
            ),
            "alpha": self.alpha,
            "center": self.center,
            "scale": self.scale,
            "rotation": self.rotation,
        }
        if not self.mixed:
            fields = labelled_fields(odata, table, design, solution, table.columns)
            return ClusPCAFit(**fields, **options)
        names = table.columns[table.is_number]
        short = abbreviate([str(name) for name in table.columns[~table.is_number]], 3)
        categories = pd.Index(design.coding.category_labels(short))
        if solution.categories is None:
            fields = labelled_fields(odata, table, design, solution, names.append(categories))
            return ClusPCAMixFit(**fields, **options, attcatcoord=None)
        fields = labelled_fields(odata, table, design, solution, names)
        attcatcoord = pd.DataFrame(solution.categories, categories, fields["attcoord"].columns)
        return ClusPCAMixFit(**fields, **options, attcatcoord=attcatcoord)


def _refined_from(reduced: State, method: ReducedKMeans) -> tuple[Search, Floats | None]:
    """FKM from RKM's best start, and RKM's axes if rows must be assigned on those instead."""
    first = method.best_for(reduced.labels[None], len(reduced.centres))
    best, assignment_axes = refine(method, first), None
    if any_coincide(first.centres[0]) or any_coincide(best.centres):
        # Only rounding error would tell those clusters apart, so RKM's stand.
        best, assignment_axes = first.take(0), reduced.axes
    entry = "C2" if method.r_ranks_by_size else "C19"
    return Search(best, np.array([best.loss]), frozenset([entry])), assignment_axes


def _units_far_apart(table: Table, *, center: bool) -> bool:
    """Whether R's eigenvalues can lose half their digits. Indicators have a spread near 1."""
    high, low = table.numbers.max(axis=0), table.numbers.min(axis=0)
    spreads = high - low if center else np.maximum(high, -low)
    spreads = np.append(spreads[spreads > 0], [1.0] * bool(table.factors))
    return bool(spreads.size and spreads.max() > 1e4 * spreads.min())


def _any_partition_fits(design: Design, k: int, d: int) -> bool:
    if not 0 < design.n - k <= design.width - d:
        return False
    return design.n - k <= interruptible(lambda: design.rank, design.work_to_decompose) - d


def category_scores(method: ReducedKMeans, loadings: Floats, between: Floats) -> Floats:
    """R's eigenvalue * loading / (alpha n sqrt(share)), in a form that survives a rotation.

    For RKM that is the mean centroid of a category's rows, and at alpha = 1 their mean score.
    At alpha = 0 it is infinite, so there too we give the mean score.
    """
    design, alpha = method.design, method.alpha
    if alpha > 0:
        stretched = method.times_matrix(loadings.T, between) / alpha
    else:
        stretched = design.times_gram(loadings.T)
    return (stretched * design.weight / design.n).T[design.numbers.shape[1] :]


def _as_princomp_sees(design: Design, *, keep_scale: bool) -> Design:
    """The replay of C4: the columns are always centred, and ``cluspca`` never scales them."""
    coding = design.coding
    scale = coding.scale if keep_scale else np.ones_like(coding.scale)
    numbers = design.numbers * (coding.scale / scale)
    means = numbers.mean(axis=0)
    coding = replace(coding, center=coding.center + means * scale, scale=scale)
    return Design(coding, numbers - means, design.codes)
