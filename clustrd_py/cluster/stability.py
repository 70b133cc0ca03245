"""``global_bootclus`` and ``local_bootclus``: how well a clustering survives resampling."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import Seed, random_stream, whole_number, whole_numbers
from clustrd_py.cluster.engine.agreement import (
    adjusted_rand,
    best_jaccard,
    concordance,
    cross_table,
)
from clustrd_py.cluster.methods.analysis import MOST_CELLS, Analysis, prepare
from clustrd_py.cluster.methods.table import analysis_of
from clustrd_py.cluster.resampling import Bootstrap, partition_differences
from clustrd_py.cluster.resampling_in_r import concordance_in_r
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.cluster.results.stability import GlobalStability, LocalStability
from clustrd_py.differences import announce, in_order
from clustrd_py.parallel import one_blas_thread
from clustrd_py.rbase.random import RRandom


def global_bootclus(
    data: Any,
    nclusrange: int | Iterable[int] = (3, 4),
    ndim: int | None = None,
    method: str = "RKM",
    nboot: int = 10,
    alpha: float | None = None,
    alphak: float | None = None,
    center: bool = True,
    scale: bool = True,
    nstart: int = 100,
    smartStart: Any = None,
    seed: Seed = None,
    *,
    as_r: bool | str = False,
    n_jobs: int | None = None,
) -> GlobalStability:
    """Fit pairs of resamples, assign all rows under each fit, and measure how the pairs agree.

    Args:
        data: a DataFrame, array or dict of arrays, with columns of the kind that ``method`` takes.
        nclusrange: the numbers of clusters to try. R's ``3:5`` is ``range(3, 6)``.
        ndim: the number of dimensions. By default one less than the number of clusters.
        method: ``"RKM"`` or ``"FKM"`` for numeric data, ``"mixedRKM"`` or ``"mixedFKM"`` for mixed
            data, and ``"clusCA"``, ``"iFCB"`` or ``"MCAk"`` for categorical data.
        nboot: the number of replicates, each of which is a pair of resamples.
        alpha: the weight of the reduction, from 0 (factorial k-means) through 0.5 (reduced k-means)
            to 1 (PCA, then k-means). It overrides ``method``.
        alphak: for MCAk, the weight of MCA against k-means, by default 0.5. 1 is MCA, then k-means.
        center: subtract the means of the numeric columns.
        scale: divide the numeric columns by their standard deviations.
        nstart: the number of random starts in each fit.
        smartStart: a cluster label for each row, to start from in place of random ones.
        seed: R's ``seed``, or an ``RRandom`` stream. If None, one is picked and kept in the result.
        as_r: give R's numbers. R recodes categories before it fits a resample, and assigns rows by
            their distances in raw units. It also corrects the concordance of two clusters for
            continuity.
            A release of clustrd from ``"1.3.5"`` on gives the numbers of that one.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Returns:
        The adjusted Rand index and the concordance, by replicate and number of clusters.

    Examples:
        >>> from clustrd_py import datasets, global_bootclus
        >>> arrests = datasets.load("USArrests")
        >>> stable = global_bootclus(arrests, [2, 3], nboot=5, nstart=10, seed=1, as_r=True)
        >>> stable.rand.mean().round(2).to_dict()
        {2: 0.92, 3: 0.46}
    """
    analysis = analysis_of(
        method, alpha=alpha, alphak=alphak, center=center, scale=scale, nstart=nstart, as_r=as_r
    )
    ks = whole_numbers("nclusrange", nclusrange, 2)
    stream, seed = random_stream(seed)
    bootstrap = _plan(analysis, data, smartStart, ks, ndim, nboot, stream, local=False)
    assigned, differences = bootstrap.run(n_jobs)
    tables = [[cross_table(*pair) for pair in zip(*both, strict=True)] for both in assigned]
    rand, moc, moc_in_r = (
        np.array([[measure(table) for table in row] for row in tables])
        for measure in (adjusted_rand, concordance, concordance_in_r)
    )
    if not analysis.as_r and not np.array_equal(moc, moc_in_r, equal_nan=True):
        differences.add("C32")  # R applies Yates' correction
    announce(differences)
    clust1, clust2 = _by_resample(assigned)
    arrays = SimpleNamespace(
        nclusrange=np.array(ks),
        clust1=clust1,
        clust2=clust2,
        rand=rand,
        moc=moc_in_r if analysis.as_r else moc,
        **_shared_fields(bootstrap, seed, differences),
    )
    return GlobalStability(arrays, _dimnames(bootstrap, nclus=pd.Index(ks, name="nclus")))


def local_bootclus(
    data: Any,
    nclus: int,
    ndim: int | None = None,
    method: str = "RKM",
    scale: bool = True,
    center: bool = True,
    alpha: float | None = None,
    nstart: int = 100,
    nboot: int = 10,
    alphak: float = 0.5,
    seed: Seed = None,
    *,
    as_r: bool | str = False,
    n_jobs: int | None = None,
) -> LocalStability:
    """Measure how well each cluster of a fit is found again in fits to resamples.

    A mean Jaccard similarity of 0.75 or more marks a stable cluster, and one under 0.6 a
    doubtful one.

    Args:
        data: a DataFrame, array or dict of arrays, with columns of the kind that ``method`` takes.
        nclus: the number of clusters.
        ndim: the number of dimensions. By default one less than the number of clusters.
        method: ``"RKM"`` or ``"FKM"`` for numeric data, ``"mixedRKM"`` or ``"mixedFKM"`` for mixed
            data, and ``"clusCA"``, ``"iFCB"`` or ``"MCAk"`` for categorical data.
        scale: divide the numeric columns by their standard deviations.
        center: subtract the means of the numeric columns.
        alpha: the weight of the reduction, from 0 (factorial k-means) through 0.5 (reduced k-means)
            to 1 (PCA, then k-means). It overrides ``method``.
        nstart: the number of random starts in each fit.
        nboot: the number of replicates, each of which is a pair of resamples.
        alphak: for MCAk, the weight of MCA against k-means, by default 0.5. 1 is MCA, then k-means.
        seed: R's ``seed``, or an ``RRandom`` stream. If None, one is picked and kept in the result.
        as_r: give R's numbers. R recodes categories before it fits a resample, and assigns rows by
            their distances in raw units.
            A release of clustrd from ``"1.3.5"`` on gives the numbers of that one.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Returns:
        The partition, and the Jaccard similarity of each of its clusters in each replicate.

    Examples:
        >>> from clustrd_py import datasets, local_bootclus
        >>> arrests = datasets.load("USArrests")
        >>> stable = local_bootclus(arrests, 3, nboot=5, nstart=10, seed=1, as_r=True)
        >>> stable.Jaccard.mean().round(2).to_dict()
        {1: 0.74, 2: 0.55, 3: 0.63}
    """
    analysis = analysis_of(
        method, alpha=alpha, alphak=alphak, center=center, scale=scale, nstart=nstart, as_r=as_r
    )
    nclus = whole_number("nclus", nclus, 2)
    stream, seed = random_stream(seed)
    bootstrap = _plan(analysis, data, None, [nclus], ndim, nboot, stream, local=True)
    with one_blas_thread():
        reference = bootstrap.reference(n_jobs)
    assigned, differences = bootstrap.run(n_jobs)
    differences |= partition_differences(reference)
    announce(differences)
    overlaps = [
        [best_jaccard(cross_table(reference.labels, labels[0])) for labels in both]
        for both in assigned
    ]
    clust1, clust2 = _by_resample(assigned)[:, :, 0]
    arrays = SimpleNamespace(
        nclus=nclus,
        cluster=reference.labels.astype(np.int64) + 1,
        clust1=clust1,
        clust2=clust2,
        Jaccard=np.mean(overlaps, axis=1),
        **_shared_fields(bootstrap, seed, differences),
    )
    clusters = pd.RangeIndex(1, len(reference.centroids) + 1, name="cluster")
    return LocalStability(arrays, _dimnames(bootstrap, cluster=clusters))


def _plan(
    analysis: Analysis,
    data: Any,
    smart_start: Any,
    ks: list[int],
    ndim: int | None,
    nboot: int,
    stream: RRandom,
    *,
    local: bool,
) -> Bootstrap:
    """Check the data and the sizes, and draw the resamples."""
    if analysis.release.has("other_bootstraps"):
        raise analysis.not_replayed("the bootstraps of a release before 1.3.5")
    sizes = [(k, k - 1 if ndim is None else whole_number("ndim", ndim)) for k in ks]
    analysis, _, table, design = prepare(analysis, data, smart_start)
    # The result holds two row numbers and two labels for each row, replicate and size.
    nboot = whole_number("nboot", nboot, 1, max(1, MOST_CELLS // (design.n * (len(ks) + 1))))
    names = "nclus" if local else "nclusrange", "ndim" if ndim else "ndim (by default nclus - 1)"
    for k, d in sizes:
        analysis.check_size(table, design, k, d, names)
    return Bootstrap.draw(analysis, table, sizes, nboot, stream, local=local)


def _dimnames(bootstrap: Bootstrap, **others: pd.Index) -> ClusterDimnames:
    replicates = pd.RangeIndex(1, len(bootstrap.index) + 1, name="replicate")
    return ClusterDimnames({"row": bootstrap.table.rows, "replicate": replicates, **others})


def _by_resample(assigned: np.ndarray) -> np.ndarray:
    """For the first resamples and for the second, clusters from 1 by row, size and replicate."""
    return assigned.astype(np.int64).transpose(1, 3, 2, 0) + 1


def _shared_fields(bootstrap: Bootstrap, seed: int | None, differences: set[str]) -> dict[str, Any]:
    analysis, table = bootstrap.analysis, bootstrap.table
    possible = {"C34"} if "clu" in table.columns else set()  # R overwrites that column
    possible = possible.union(*(analysis.possible_differences(table, *s) for s in bootstrap.sizes))
    return {
        "index1": bootstrap.index[:, 0].T,
        "index2": bootstrap.index[:, 1].T,
        "seed": seed,
        "differs_from_r": in_order(differences),
        "may_differ_from_r": in_order(possible),
    }
