"""``tuneclus``: the choice of the numbers of clusters and dimensions."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from clustrd_py.arguments import Seed, first_choice, whole_numbers
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.quality import (
    RowPositions,
    calinski_harabasz,
    cluster_widths,
    silhouettes,
)
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.search import TIED_LOSS, is_large
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.engine.starts import Starts
from clustrd_py.cluster.methods.analysis import MOST_CELLS, Analysis, prepare
from clustrd_py.cluster.methods.table import analysis_of
from clustrd_py.cluster.results.fits import fit_of
from clustrd_py.cluster.results.tuning import CRITERIA, Tuning, tuning_of
from clustrd_py.columns import Kind
from clustrd_py.differences import announce, in_order
from clustrd_py.errors import ArgumentError
from clustrd_py.parallel import one_blas_thread, run_tasks, worker_count
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.random import RRandom
from clustrd_py.tables import independent_copy

_MOST_FITS = 10_000


def tuneclus(
    data: Any,
    nclusrange: int | Iterable[int] = (3, 4),
    ndimrange: int | Iterable[int] = (2, 3),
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
    as_r: bool | str = False,
    n_jobs: int | None = None,
) -> Tuning:
    """Fit each number of clusters in each smaller number of dimensions, and keep the best.

    Each cell of the grid is the fit that ``cluspca``, ``cluspcamix`` or ``clusmca`` gives for the
    same ``seed``.

    Args:
        data: a DataFrame, array or dict of arrays, with columns of the kind that ``method`` takes.
        nclusrange: the numbers of clusters to try. R's ``3:5`` is ``range(3, 6)``.
        ndimrange: the numbers of dimensions to try.
        method: ``"RKM"`` or ``"FKM"`` for numeric data, ``"mixedRKM"`` or ``"mixedFKM"`` for mixed
            data, and ``"clusCA"``, ``"iFCB"`` or ``"MCAk"`` for categorical data.
        criterion: ``"asw"`` (mean silhouette width), ``"ch"`` (Calinski-Harabasz index) or
            ``"crit"`` (the method's own objective).
        dst: ``"full"`` takes distances in the data (Euclidean after scaling for numeric methods,
            otherwise Gower's), and ``"low"`` between the scores.
        alpha: the weight of the reduction, from 0 (factorial k-means) through 0.5 (reduced k-means)
            to 1 (PCA, then k-means). It overrides ``method``.
        alphak: for MCAk, the weight of MCA against k-means, by default 0.5. 1 is MCA, then k-means.
        center: subtract the means of the numeric columns.
        scale: divide the numeric columns by their standard deviations.
        rotation: ``"none"``, ``"varimax"`` or ``"promax"``, applied to the loadings.
        nstart: the number of random starts in each cell.
        smartStart: a cluster label for each row, to start from in place of random ones.
        seed: R's ``seed``, or an ``RRandom`` stream. If None, one is picked and kept in the result.
        as_r: fit each cell as R does, even where its numbers are wrong. The fit's
            ``differs_from_r`` says where that is.
            A release of clustrd, such as ``"1.3.9"``, gives the numbers of that one.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Returns:
        The criterion in each cell of the grid, and the best fit.

    Examples:
        >>> from clustrd_py import datasets, tuneclus
        >>> best = tuneclus(datasets.load("USArrests"), [3, 4], [1, 2], nstart=10, seed=1)
        >>> best.nclusbest, best.ndimbest, best.critbest
        (4, 2, 0.338)
    """
    analysis = analysis_of(
        method, alpha=alpha, alphak=alphak, center=center, scale=scale, rotation=rotation,
        nstart=nstart, as_r=as_r,
    )  # fmt: skip
    criterion = first_choice("criterion", criterion, CRITERIA)
    dst = first_choice("dst", dst, ["full", "low"])
    ks, ds = whole_numbers("nclusrange", nclusrange, 2), whole_numbers("ndimrange", ndimrange)
    cells = _cells(ks, ds)
    analysis, stream, seed = analysis.seeded(seed)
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
        workers = worker_count(n_jobs, large=is_large(design, max(ks), nstart))
        # Cells are the tasks if there are enough of them to go round, and otherwise starts.
        outer, inner = (workers, 1) if len(cells) >= 2 * workers else (1, workers)
        solve = partial(_solve, analysis, design, inner)
        solutions = list(run_tasks(solve, plans, count=len(plans), workers=outer, label="cells"))
        values, widths = assess(solutions, criterion, dst, analysis, table, design, n_jobs)

        grid = np.full((len(ks), len(ds)), np.nan)
        grid[np.greater.outer(ks, ds)] = values
        row, column, r_picks_another = _best_cell(
            grid if higher_is_better(criterion, analysis) else -grid
        )
        best = cells.index((ks[row], ds[column]))
        fit = fit_of(analysis, independent_copy(frame), table, design, solutions[best], seed)

    differences = {id_ for solution in solutions for id_ in solution.differences}
    if criterion != "crit":  # MCAk's centroids (C13) then bear only on the fit returned
        differences = (differences - {"C13"}) | set(fit.differs_from_r)
    if r_picks_another:
        differences.add("C24")
    if analysis.method.reading == "mixed" and analysis.options != analysis.method.options:
        differences.add("C25")  # R fits mixed data with the default options
    if seed is None:  # R fits the best cell afresh, from the next draws of the stream
        analysis.draw(stream, design, *cells[best])
        differences.add("C27")
    announce(differences)
    return tuning_of(
        ks,
        ds,
        clusobjbest=fit,
        nclusbest=ks[row],
        ndimbest=ds[column],
        critbest=round(float(grid[row, column]), 3),
        critgrid=grid.round(3),
        crit=criterion,
        cluasw=cluster_widths(widths[best], solutions[best].labels) if widths else None,
        seed=seed,
        differs_from_r=in_order(differences),
        may_differ_from_r=fit.may_differ_from_r,
    )


def higher_is_better(criterion: str, analysis: Analysis) -> bool:
    """The indexes are maximised. A method's own objective goes the way that the table says."""
    return criterion != "crit" or analysis.method.maximises


def _cells(ks: list[int], ds: list[int]) -> list[tuple[int, int]]:
    """The pairs of clusters and dimensions that are fitted."""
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
    return cells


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
        groups = [(RowPositions.euclidean(s.scores), [s.labels]) for s in solutions]
    else:
        numeric = analysis.method.reading == "numeric"
        points = RowPositions.euclidean(design.numbers) if numeric else _gower(analysis, table)
        groups = [(points, [solution.labels for solution in solutions])]
    if criterion == "ch":
        return [value for group in groups for value in calinski_harabasz(*group, n_jobs)], []
    widths = [rows for group in groups for rows in silhouettes(*group, n_jobs)]
    return [float(rows.mean()) for rows in widths], widths


def _gower(analysis: Analysis, table: Table) -> RowPositions:
    """R takes these distances from the data as the fit saved them."""
    if analysis.method.reading == "categorical" and analysis.release.has("data_saved_as_factors"):
        factors = tuple(factor.drop_unused() for factor in table.factors)
        kind: Kind = "categorical"
        table = replace(table, kinds=(kind,) * len(factors), factors=factors)
    return RowPositions.gower(table)


def _best_cell(grid: Floats) -> tuple[int, int, bool]:
    """The highest cell, with fewest dimensions on a tie, and whether R picks another.

    R mixes up the rows and columns of tied cells (C24).
    """
    least_tied = np.nanmax(grid) - TIED_LOSS * np.abs(grid[np.isfinite(grid)]).max(initial=0)
    columns, rows = np.nonzero(least_tied <= grid.T)
    return int(rows[0]), int(columns[0]), len(rows) > 1 and rows[1] != columns[0]
