"""``cluspca``, ``clusmca`` and ``cluspcamix``."""

from functools import partial
from typing import Any

from clustrd_py.arguments import Seed, flag, whole_number
from clustrd_py.cluster.engine.solution import any_coincide
from clustrd_py.cluster.engine.starts import sub_seeds
from clustrd_py.cluster.methods.analysis import Analysis, prepare
from clustrd_py.cluster.methods.table import analysis_of
from clustrd_py.cluster.results.base import with_fields
from clustrd_py.cluster.results.fits import ClusMCAFit, ClusPCAFit, ClusPCAMixFit, fit_of
from clustrd_py.differences import announce
from clustrd_py.errors import ArgumentError, warn
from clustrd_py.parallel import interruptible, one_blas_thread, worker_count
from clustrd_py.tables import independent_copy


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
    as_r: bool | str = False,
    n_jobs: int | None = None,
) -> ClusPCAFit:
    """Cluster numeric data and reduce its dimensions, jointly.

    Args:
        data: a DataFrame, array or dict of arrays, with numeric or logical columns.
        nclus: the number of clusters. 1 gives the principal components.
        ndim: the number of dimensions. By default ``nclus - 1``, with a warning.
        alpha: the weight of the reduction, from 0 (factorial k-means) through 0.5 (reduced k-means)
            to 1 (PCA, then k-means). It overrides ``method``.
        method: ``"RKM"`` (reduced k-means) or ``"FKM"`` (factorial k-means).
        center: subtract the means of the numeric columns.
        scale: divide the numeric columns by their standard deviations.
        rotation: ``"none"``, ``"varimax"`` or ``"promax"``, applied to the loadings.
        nstart: the number of random starts.
        smartStart: a cluster label for each row, to start from in place of random ones.
        seed: R's ``seed``, or an ``RRandom`` stream. If None, one is picked and kept in the result.
        as_r: give R's numbers even where they are wrong. From 700 rows on, R's FKM picks the worst
            subspace. Its PCA ignores ``center`` and ``scale``, and its tandem analysis keeps the
            first start.
            A release of clustrd, such as ``"1.3.9"``, gives the numbers of that one.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Returns:
        The clusters, the scores of the rows and the loadings of the columns.

    Examples:
        >>> from clustrd_py import cluspca, datasets
        >>> fit = cluspca(datasets.load("USArrests"), 4, 2, seed=1)
        >>> fit.size.tolist(), round(fit.criterion, 2)
        ([17, 13, 11, 9], 29.04)
    """
    options = {"alpha": alpha, "center": center, "scale": scale, "rotation": rotation}
    analysis = analysis_of(method, "cluspca", **options, nstart=nstart, as_r=as_r)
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
    as_r: bool | str = False,
    n_jobs: int | None = None,
) -> ClusMCAFit:
    """Cluster categorical data and reduce its dimensions, jointly.

    Args:
        data: a DataFrame, array or dict of arrays. Every column is taken as categories.
        nclus: the number of clusters. 1 gives the multiple correspondence analysis.
        ndim: the number of dimensions. By default ``nclus - 1``, with a warning, or for one cluster
            those of above-average inertia.
        method: ``"clusCA"`` (cluster correspondence analysis), ``"iFCB"`` (iterative factorial
            clustering of binary variables) or ``"MCAk"`` (MCA k-means).
        alphak: for MCAk, the weight of MCA against k-means, by default 0.5. 1 is MCA, then k-means.
        nstart: the number of random starts.
        smartStart: a cluster label for each row, to start from in place of random ones.
        gamma: rescale rows and categories to a like spread, for a biplot.
        seed: R's ``seed``, or an ``RRandom`` stream. If None, one is picked and kept in the result.
        inboot: internal to R's bootstraps, and accepted only as False.
        as_r: give R's numbers even where they are wrong. R can lose a cluster, ignores ``ndim``
            with ``nclus=1``, and keeps the first start of a tandem analysis. Its MCAk reports the
            centroids of an earlier round, and follows the arbitrary signs of eigenvectors.
            A release of clustrd, such as ``"1.3.9"``, gives the numbers of that one.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Returns:
        The clusters, the scores of the rows and of the categories, and their contributions.

    Examples:
        >>> from clustrd_py import clusmca, datasets
        >>> cars = datasets.load("mtcars")[["cyl", "vs", "am", "gear"]]
        >>> fit = clusmca(cars, 3, 2, seed=1)
        >>> fit.size.tolist(), fit.attcoord.index[:3].tolist()
        ([15, 12, 5], ['cyl.4', 'cyl.6', 'cyl.8'])
    """
    _refuse_inboot(inboot)
    analysis = analysis_of(method, "clusmca", alphak=alphak, gamma=gamma, nstart=nstart, as_r=as_r)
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
    as_r: bool | str = False,
    n_jobs: int | None = None,
) -> ClusPCAMixFit:
    """Cluster numeric and categorical columns together and reduce their dimensions, jointly.

    Args:
        data: a DataFrame or dict of arrays. Categorical, text and logical columns are factors.
        nclus: the number of clusters. 1 gives the principal components of mixed data.
        ndim: the number of dimensions. By default ``nclus - 1``, with a warning.
        method: ``"mixedRKM"`` (reduced k-means) or ``"mixedFKM"`` (factorial k-means).
        center: subtract the means of the numeric columns.
        scale: divide the numeric columns by their standard deviations.
        alpha: the weight of the reduction, from 0 (factorial k-means) through 0.5 (reduced k-means)
            to 1 (PCA, then k-means). It overrides ``method``.
        rotation: ``"none"``, ``"varimax"`` or ``"promax"``, applied to the loadings.
        nstart: the number of random starts.
        smartStart: a cluster label for each row, to start from in place of random ones.
        seed: R's ``seed``, or an ``RRandom`` stream. If None, one is picked and kept in the result.
        inboot: internal to R's bootstraps, and accepted only as False.
        as_r: give R's numbers even where they are wrong. From 700 rows on, R's mixedFKM picks the
            worst subspace. Its principal components are always centred, and its tandem analysis
            keeps the first start.
            A release of clustrd, such as ``"1.3.9"``, gives the numbers of that one.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Returns:
        The clusters, the scores of the rows and of the categories, and the numeric loadings.

    Examples:
        >>> from clustrd_py import cluspcamix, datasets
        >>> fit = cluspcamix(datasets.load("iris"), 3, 2, seed=1)
        >>> fit.size.tolist(), fit.attcatcoord.index.tolist()
        ([50, 50, 50], ['Spc.setosa', 'Spc.versicolor', 'Spc.virginica'])
    """
    _refuse_inboot(inboot)
    options = {"alpha": alpha, "center": center, "scale": scale, "rotation": rotation}
    analysis = analysis_of(method, "cluspcamix", **options, nstart=nstart, as_r=as_r)
    return _fit(analysis, data, nclus, ndim, smartStart, seed, n_jobs)


def _refuse_inboot(inboot: bool) -> None:
    if flag("inboot", inboot):
        raise ArgumentError(
            "inboot=True is internal to R's bootstraps. Leave it out, or use global_bootclus or "
            "local_bootclus."
        )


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
    worker_count(n_jobs, large=False)  # refuses a bad n_jobs, also where no workers are needed
    analysis, stream, seed = analysis.seeded(seed)
    with one_blas_thread():
        analysis, frame, table, design = prepare(analysis, data, smart_start)
        analysis.check_size(table, design, nclus, ndim or 1, ("nclus", "ndim"))
        if nclus == 1 or ndim is None:
            if analysis.method.reading == "mixed":
                sub_seeds(stream, analysis.nstart)  # R draws these before it looks at nclus
            reduce = partial(analysis.unclustered, table, design, ndim)
            design, solution = interruptible(reduce, design.work_to_decompose)
            del reduce  # which holds the table
        else:
            starts = analysis.draw(stream, design, nclus, ndim)
            solution = analysis.solve(design, starts, ndim, n_jobs)
        fit = fit_of(analysis, frame, table, design, solution, seed)
    announce(fit.differs_from_r)
    repeats_centroids = analysis.release.has("centroids_of_first_rows")
    if any_coincide(solution.centroids) and not repeats_centroids:
        warn(
            "Two clusters have the same centroid, so these dimensions do not tell them apart. "
            "Raise ndim, lower nclus, or use another method."
        )
    del table, design  # so that a large input is never held three times over
    return with_fields(fit, odata=independent_copy(frame))
