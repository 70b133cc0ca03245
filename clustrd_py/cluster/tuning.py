"""``tuneclus``: the choice of the numbers of clusters and dimensions."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import Seed, first_choice, random_stream, whole_numbers
from clustrd_py.cluster import text
from clustrd_py.cluster.analysis import MOST_CELLS, Analysis
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.search import TIED_LOSS, is_large
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.engine.starts import Starts
from clustrd_py.cluster.engine.table import Table
from clustrd_py.cluster.fits import any_analysis, prepare
from clustrd_py.cluster.metric import MetricAnalysis
from clustrd_py.cluster.quality import Points, calinski_harabasz, silhouettes
from clustrd_py.cluster.results import ClusterFit
from clustrd_py.differences import announce, in_order
from clustrd_py.display import Printable, Summary, difference_notes
from clustrd_py.errors import ArgumentError
from clustrd_py.parallel import one_blas_thread, run_tasks, worker_count
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.random import RRandom

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from clustrd_py.plots.cluster.fits import ClusterPlots

_MOST_FITS = 10_000
_CRITERIA = {
    "asw": "an average Silhouette width",
    "ch": "a Calinski-Harabasz",
    "crit": "an objective criterion",
}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Tuning(Printable):
    """The result of ``tuneclus``.

    Attributes:
        clusobjbest: the best fit, with ``nclusbest`` clusters in ``ndimbest`` dimensions.
        critbest: its value of the criterion ``crit``, rounded to 3 decimals as in R.
        critgrid: those values for all clusters (rows) and dimensions (columns). NaN where
            there are no more clusters than dimensions.
        cluasw: each cluster's mean silhouette width, if ``crit`` is ``"asw"``.
    """

    clusobjbest: ClusterFit
    nclusbest: int
    ndimbest: int
    critbest: float
    critgrid: pd.DataFrame
    crit: str
    cluasw: pd.Series | None
    seed: int | None
    differs_from_r: tuple[str, ...]
    may_differ_from_r: tuple[str, ...] = ()

    def predict(self, newdata: Any = None) -> pd.Series:
        """The cluster of each new row, under the best fit."""
        return self.clusobjbest.predict(newdata)

    def fitted(self, mth: str = "centers") -> pd.DataFrame | pd.Series:
        """Each row's centroid (``"centers"``) or cluster (``"classes"``), under the best fit."""
        return self.clusobjbest.fitted(mth)

    def summary(self) -> Summary:
        """What printing shows, with the variable scores and the cluster of each row."""
        return self._printed(in_full=True)

    def plot(self, dims: Any = None, **arguments: Any) -> "Axes | ClusterPlots":
        """As in R, the plot of the best fit. ``ClusterFit.plot`` lists the arguments."""
        return self.clusobjbest.plot(dims, **arguments)

    def plot_grid(self, *, ax: Any = None) -> "Axes":
        """``critgrid`` as a shaded table. Darker is better, and the best cell is outlined."""
        from clustrd_py.plots.cluster.quality import plot_grid

        return plot_grid(self, ax)

    def _printed(self, *, in_full: bool = False) -> Summary:
        best = self.clusobjbest
        blocks: list[text.Block] = [
            f"The best solution was obtained for {text.clusters(best.size)} in "
            f"{text.dimensions(self.ndimbest)}, for {_CRITERIA[self.crit]} value of "
            f"{self.critbest}.{best._preparation()}",
            "\nCluster quality by the number of clusters (rows) and of dimensions (columns):",
            text.rounded(self.critgrid, 3),
        ]
        if self.cluasw is not None:
            widths = " ".join(f"{width:.2f}" for width in self.cluasw)
            blocks += ["\nAverage Silhouette width of each cluster:", f"[1] {widths}"]
        fields = ["clusobjbest", "nclusbest", "ndimbest", "critbest", "critgrid", "crit", "cluasw"]
        return Summary(
            (
                *blocks,
                *text.centroids(best.centroid),
                *(best._attributes() if in_full else []),
                *text.sums_of_squares(best.obscoord, best.cluster),
                *(text.clustering_vector(best.cluster) if in_full else []),
                text.criterion(best.criterion),
                *text.gaps(best.odata),
                *difference_notes(self.differs_from_r, self.may_differ_from_r),
                text.available(fields),
            )
        )


def tuneclus(
    data: Any,
    nclusrange: Any = (3, 4),
    ndimrange: Any = (2, 3),
    method: str = "RKM",
    criterion: str = "asw",
    dst: str = "full",
    alpha: float | None = None,
    alphak: float | None = None,
    center: bool = True,
    scale: bool = True,
    rotation: str = "none",
    nstart: int = 100,
    smartStart: Any = None,
    seed: Seed = None,
    *,
    as_r: bool = False,
    n_jobs: int | None = None,
) -> Tuning:
    """Fit each number of clusters in each smaller number of dimensions, and keep the best.

    Args:
        nclusrange: the numbers of clusters to try. R's ``3:5`` is ``range(3, 6)``.
        ndimrange: the numbers of dimensions to try.
        method: RKM, FKM, mixedRKM, mixedFKM, clusCA, iFCB or MCAk.
        criterion: ``"asw"`` (mean silhouette width), ``"ch"`` (Calinski-Harabasz) or
            ``"crit"`` (the method's own objective).
        dst: ``"full"`` takes distances in the data (Euclidean after scaling for RKM and FKM,
            otherwise Gower's), and ``"low"`` between the scores.

    The other arguments go to ``cluspca``, ``cluspcamix`` or ``clusmca``. Each cell of the grid
    is the fit that they give for the same ``seed``.
    """
    analysis = any_analysis(
        method,
        alpha=alpha,
        alphak=alphak,
        center=center,
        scale=scale,
        rotation=rotation,
        nstart=nstart,
        as_r=as_r,
    )
    criterion = first_choice("criterion", criterion, _CRITERIA)
    dst = first_choice("dst", dst, ["full", "low"])
    ks, ds = whole_numbers("nclusrange", nclusrange, 2), whole_numbers("ndimrange", ndimrange)
    if len(ks) * len(ds) > _MOST_FITS:
        raise ArgumentError(
            f"nclusrange and ndimrange make a grid of {len(ks) * len(ds):,} cells, and the limit "
            f"is {_MOST_FITS:,}. Try a coarser grid first."
        )
    cells = [(k, d) for k in ks for d in ds if k > d]
    if not cells:
        raise ArgumentError(
            "nclusrange needs a number of clusters above some number of dimensions in ndimrange."
        )
    stream, seed = random_stream(seed)
    with one_blas_thread():
        analysis, frame, table, design = prepare(analysis, data, smartStart)
        for k, d in cells:
            analysis.check_size(table, design, k, d, ("nclusrange", "ndimrange"))
        # A cell keeps its scores, its rows' distances to each cluster, and its starts' seeds.
        if (kept := design.n * sum(map(sum, cells)) + nstart * len(cells)) > MOST_CELLS:
            raise ArgumentError(
                f"This grid needs {kept:,.0f} numbers for {design.n:,} rows, and the limit is "
                f"{MOST_CELLS:,}. Use fewer or smaller values in nclusrange and ndimrange."
            )
        plans = [
            (analysis.draw(stream if seed is None else RRandom(seed), design, k, d), d)
            for k, d in cells
        ]
        workers = worker_count(n_jobs, large=is_large(design, max(ks), nstart * len(cells)))
        # Cells are the tasks if there are enough of them to go round, and otherwise starts.
        outer, inner = (workers, 1) if len(cells) >= 2 * workers else (1, workers)
        solve = partial(_solve, analysis, design, inner)
        solutions = list(run_tasks(solve, plans, count=len(plans), workers=outer, label="cells"))
        values, widths = assess(solutions, criterion, dst, analysis, table, design, n_jobs)

        grid = np.full((len(ks), len(ds)), np.nan)
        grid[np.greater.outer(ks, ds)] = values
        minimise = criterion == "crit" and analysis.method != "clusCA"
        row, column, r_errs = _best_cell(-grid if minimise else grid)
        best = cells.index((ks[row], ds[column]))
        fit = analysis.result(frame.copy(), table, design, solutions[best], seed)

    entries = {entry for solution in solutions for entry in solution.entries}
    if criterion != "crit":  # centroids bear only on the criterion, and on the fit returned
        entries = (entries - {"C13"}) | set(fit.differs_from_r)
    entries |= {"C24"} if r_errs else set()
    entries |= {"C25"} if _r_ignores_options(analysis) else set()
    if seed is None:
        analysis.draw(stream, design, *cells[best])  # R fits the best cell afresh
        entries.add("C27")
    announce(entries)
    cluasw = None
    if widths:
        labels = solutions[best].labels
        cluasw = pd.Series(np.bincount(labels, widths[best]) / np.bincount(labels), fit.size.index)
    return Tuning(
        clusobjbest=fit,
        nclusbest=ks[row],
        ndimbest=ds[column],
        critbest=round(float(grid[row, column]), 3),
        critgrid=pd.DataFrame(grid.round(3), pd.Index(ks, name="nclus"), pd.Index(ds, name="ndim")),
        crit=criterion,
        cluasw=cluasw,
        seed=seed,
        differs_from_r=in_order(entries),
        may_differ_from_r=fit.may_differ_from_r,
    )


def _solve(analysis: Analysis, design: Design, n_jobs: int, plan: tuple[Starts, int]) -> Solution:
    return analysis.solve(design, *plan, n_jobs)


def assess(
    solutions: list[Solution],
    criterion: str,
    dst: str,
    analysis: Analysis,
    table: Table,
    design: Design,
    n_jobs: int | None,
) -> tuple[list[float], list[Floats]]:
    """Each solution's value of the criterion and, for silhouettes, its rows' widths."""
    if criterion == "crit":
        return [solution.criterion for solution in solutions], []
    if dst == "low":
        groups = [(Points.euclidean(s.scores), [s.labels]) for s in solutions]
    else:
        numeric = analysis.reading == "numeric"
        points = Points.euclidean(design.numbers) if numeric else Points.gower(table)
        groups = [(points, [solution.labels for solution in solutions])]
    if criterion == "ch":
        return [value for group in groups for value in calinski_harabasz(*group, n_jobs)], []
    widths = [rows for group in groups for rows in silhouettes(*group, n_jobs)]
    return [float(rows.mean()) for rows in widths], widths


def _best_cell(grid: Floats) -> tuple[int, int, bool]:
    """The highest cell, with fewest dimensions on a tie, and whether R picks another (C24)."""
    least_tied = np.nanmax(grid) - TIED_LOSS * np.abs(grid[np.isfinite(grid)]).max(initial=0)
    columns, rows = np.nonzero(least_tied <= grid.T)
    return int(rows[0]), int(columns[0]), len(rows) > 1 and rows[1] != columns[0]


def _r_ignores_options(analysis: Analysis) -> bool:
    if not (isinstance(analysis, MetricAnalysis) and analysis.mixed):
        return False
    in_r = MetricAnalysis.of(
        analysis.method, None, True, True, "none", analysis.nstart, analysis.as_r
    )
    return replace(analysis, given=None) != in_r
