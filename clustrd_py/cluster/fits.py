"""``cluspca``, ``clusmca`` and ``cluspcamix``."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from clustrd_py.arguments import Seed, first_choice, flag, random_stream, whole_number
from clustrd_py.cluster.analysis import Analysis
from clustrd_py.cluster.categorical import CATEGORICAL_METHODS, CategoricalAnalysis
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.solution import any_coincide
from clustrd_py.cluster.engine.starts import read_smart_start, sub_seeds
from clustrd_py.cluster.engine.table import Table, as_frame, read_table
from clustrd_py.cluster.metric import MIXED_METHODS, NUMERIC_METHODS, MetricAnalysis
from clustrd_py.cluster.results import ClusMCAFit, ClusPCAFit, ClusPCAMixFit
from clustrd_py.differences import announce
from clustrd_py.errors import ArgumentError, warn
from clustrd_py.parallel import interruptible, one_blas_thread, worker_count

ALL_METHODS = (*NUMERIC_METHODS, *MIXED_METHODS, *CATEGORICAL_METHODS)


def cluspca(
    data: Any,
    nclus: int,
    ndim: int | None = None,
    alpha: float | None = None,
    method: str = "RKM",
    center: bool = True,
    scale: bool = True,
    rotation: str = "none",
    nstart: int = 100,
    smartStart: Any = None,
    seed: Seed = None,
    *,
    as_r: bool = False,
    n_jobs: int | None = None,
) -> ClusPCAFit:
    """Cluster numeric data and reduce its dimensions, jointly.

    Args:
        data: a DataFrame, array or dict of arrays, with numeric or logical columns.
        nclus: the number of clusters. 1 gives the principal components.
        ndim: the number of dimensions; ``nclus - 1`` if left out.
        alpha: from 0 (factorial k-means) through 0.5 (reduced k-means) to 1 (PCA, then
            k-means). It overrides ``method``.
        method: ``"RKM"`` (reduced k-means) or ``"FKM"`` (factorial k-means).
        center: subtract the column means.
        scale: divide by the standard deviations.
        rotation: ``"none"``, ``"varimax"`` or ``"promax"``, applied to the loadings.
        nstart: the number of random starts.
        smartStart: a cluster label for each row, to start from in place of random ones.
        seed: R's ``seed``, or an ``RRandom`` stream. If None, one is picked and kept in the fit.
        as_r: give R's numbers even where they are wrong (C2, C4, C6).
        n_jobs: workers for the starts; all cores for a large job. The result is the same.
    """
    method = first_choice("method", method, NUMERIC_METHODS)
    analysis = MetricAnalysis.of(method, alpha, center, scale, rotation, nstart, as_r)
    return _fit(analysis, data, nclus, ndim, smartStart, seed, n_jobs)


def clusmca(
    data: Any,
    nclus: int,
    ndim: int | None = None,
    method: str = "clusCA",
    alphak: float = 0.5,
    nstart: int = 100,
    smartStart: Any = None,
    gamma: bool = True,
    seed: Seed = None,
    *,
    inboot: bool = False,
    as_r: bool = False,
    n_jobs: int | None = None,
) -> ClusMCAFit:
    """Cluster categorical data and reduce its dimensions, jointly.

    Args:
        data: a DataFrame, array or dict of arrays. Every column is taken as categories.
        nclus: the number of clusters. 1 gives the multiple correspondence analysis.
        method: ``"clusCA"`` (cluster correspondence analysis), ``"iFCB"`` or ``"MCAk"``.
        alphak: for MCAk, the weight of MCA against k-means. 1 is MCA, then k-means.
        gamma: rescale rows and categories to a like spread, for a biplot.
        as_r: give R's numbers even where they are wrong (C6, C12, C13, C17, C39).
        inboot: internal to R's bootstraps, and accepted only as False.

    The other arguments are those of ``cluspca``.
    """
    _refuse_inboot(inboot)
    method = first_choice("method", method, CATEGORICAL_METHODS)
    analysis = CategoricalAnalysis.of(method, alphak, gamma, nstart, as_r)
    return _fit(analysis, data, nclus, ndim, smartStart, seed, n_jobs)


def cluspcamix(
    data: Any,
    nclus: int,
    ndim: int | None = None,
    method: str = "mixedRKM",
    center: bool = True,
    scale: bool = True,
    alpha: float | None = None,
    rotation: str = "none",
    nstart: int = 100,
    smartStart: Any = None,
    seed: Seed = None,
    *,
    inboot: bool = False,
    as_r: bool = False,
    n_jobs: int | None = None,
) -> ClusPCAMixFit:
    """Cluster numeric and categorical columns together and reduce their dimensions, jointly.

    Args:
        data: a DataFrame or dict of arrays. Categorical, text and logical columns are factors.
        nclus: the number of clusters. 1 gives the principal components of mixed data.
        method: ``"mixedRKM"`` or ``"mixedFKM"``.
        inboot: internal to R's bootstraps, and accepted only as False.

    The other arguments are those of ``cluspca``.
    """
    _refuse_inboot(inboot)
    method = first_choice("method", method, MIXED_METHODS)
    analysis = MetricAnalysis.of(method, alpha, center, scale, rotation, nstart, as_r)
    return _fit(analysis, data, nclus, ndim, smartStart, seed, n_jobs)


def _refuse_inboot(inboot: bool) -> None:
    if flag("inboot", inboot):
        raise ArgumentError(
            "inboot=True is internal to R's bootstraps. Leave it out, or use global_bootclus or "
            "local_bootclus."
        )


def any_analysis(
    method: str,
    *,
    alpha: float | None,
    alphak: float | None,
    center: bool,
    scale: bool,
    rotation: str = "none",
    nstart: int,
    as_r: bool,
) -> Analysis:
    """For the functions that take any of the seven methods."""
    method = first_choice("method", method, ALL_METHODS)
    if method in CATEGORICAL_METHODS:
        return CategoricalAnalysis.of(method, alphak, True, nstart, as_r)
    return MetricAnalysis.of(method, alpha, center, scale, rotation, nstart, as_r)


def prepare(
    analysis: Analysis, data: Any, smart_start: Any
) -> tuple[Analysis, pd.DataFrame, Table, Design]:
    """Read and check the data, and add the user's starting partition to the analysis."""
    frame = as_frame(data)
    table = read_table(frame, analysis.reading)
    design = analysis.design(table)
    analysis.check_data(table, design)
    if smart_start is not None:
        analysis = replace(analysis, given=read_smart_start(smart_start, table.rows))
    return analysis, frame, table, design


def _fit(
    analysis: Analysis,
    data: Any,
    nclus: int,
    ndim: int | None,
    smart_start: Any,
    seed: Seed,
    n_jobs: int | None,
) -> Any:
    nclus = whole_number("nclus", nclus)
    if ndim is None and nclus > 1:
        ndim = nclus - 1
        warn(f"ndim is missing, so it was set to nclus - 1 = {ndim}.")
    ndim = ndim if ndim is None else whole_number("ndim", ndim)
    worker_count(n_jobs, large=False)
    stream, seed = random_stream(seed)
    with one_blas_thread():
        analysis, frame, table, design = prepare(analysis, data, smart_start)
        analysis.check_size(table, design, nclus, ndim or 1, ("nclus", "ndim"))
        if nclus == 1 or ndim is None:
            if analysis.reading == "mixed":
                sub_seeds(stream, analysis.nstart)  # R draws these before it looks at nclus
            reduce = partial(analysis.unclustered, table, design, ndim)
            design, solution = interruptible(reduce, design.work_to_decompose)
            del reduce
        else:
            starts = analysis.draw(stream, design, nclus, ndim)
            solution = analysis.solve(design, starts, ndim, n_jobs)
        fit = analysis.result(frame, table, design, solution, seed)
    announce(fit.differs_from_r)
    if any_coincide(solution.centroids):
        warn(
            "Two clusters have the same centroid, so these dimensions do not tell them apart. "
            "Raise ndim, lower nclus, or use another method."
        )
    del table, design  # so that a large input is never held three times over
    return replace(fit, odata=frame.copy())
