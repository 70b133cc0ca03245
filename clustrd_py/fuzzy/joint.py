"""``fuzzyclus``: fuzzy clustering and dimension reduction, jointly."""

import math
from dataclasses import replace
from typing import Any

from clustrd_py.arguments import Seed, choice, flag, random_stream, whole_number
from clustrd_py.cluster.engine.reading import Table, as_frame, read_table
from clustrd_py.cluster.engine.starts import read_smart_start
from clustrd_py.cluster.methods.analysis import Analysis
from clustrd_py.cluster.methods.metric import ROTATIONS
from clustrd_py.cluster.methods.table import analysis_of, methods_of
from clustrd_py.errors import ArgumentError, ConvergenceWarning, warn
from clustrd_py.fuzzy.descent import MOST_ROUNDS
from clustrd_py.fuzzy.partition import checked_m
from clustrd_py.fuzzy.results import FuzzyClusFit, fuzzy_fit_of
from clustrd_py.fuzzy.search import FuzzySearch
from clustrd_py.parallel import one_blas_thread, worker_count
from clustrd_py.tables import independent_copy


def fuzzyclus(
    data: Any,
    nclus: int,
    ndim: int | None = None,
    m: float | None = None,
    scale: bool = True,
    rotation: str = "none",
    nstart: int = 100,
    smartStart: Any = None,
    seed: Seed = None,
    *,
    n_jobs: int | None = None,
) -> FuzzyClusFit:
    """Give each row a membership in every cluster, and reduce the dimensions, jointly.

    This is fuzzy c-means with its centres held to ``ndim`` dimensions. As ``m`` falls to 1, it
    becomes RKM for numeric data, clusCA for categorical data, and mixedRKM for both together.

    Args:
        data: a table. Numeric columns are measurements, and all others are categories.
        nclus: the number of clusters, at least 2.
        ndim: the number of dimensions. By default ``nclus - 1``, or as many as the data have.
        m: the fuzziness, above 1. Too large a value merges the clusters, with a warning. The
            default starts halfway from 1 to the result's ``critical_m``, or at 2 if that is less,
            and falls until no two clusters overlap by more than a half and no hard cluster has
            dissolved.
        scale: whether to divide the numeric columns by their standard deviations.
        rotation: ``"none"``, ``"varimax"`` or ``"promax"``, for data with numeric columns.
        nstart: the number of random starts of the hard method, whose best partition is made fuzzy.
        smartStart: a cluster label for each row, from which the hard method starts instead.
        seed: a number or an ``RRandom`` stream. If None, one is picked and kept in the result.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Returns:
        The memberships, the coordinates, the partition indexes, and the ``m`` that was used.

    Examples:
        >>> from clustrd_py import datasets, fuzzyclus
        >>> fit = fuzzyclus(datasets.load("iris").iloc[:, :4], 3, 2, seed=1)
        >>> fit.m, fit.size.tolist()
        (2.0, [52, 50, 48])
        >>> fit.membership.iloc[50].round(2).tolist()
        [0.21, 0.06, 0.73]
    """
    nclus = whole_number("nclus", nclus, 2)
    ndim = ndim if ndim is None else whole_number("ndim", ndim)
    m = m if m is None else checked_m(m)
    worker_count(n_jobs, large=False)  # refuses a bad n_jobs, also where no workers are needed
    stream, seed = random_stream(seed)
    frame = as_frame(data)
    table = read_table(frame, "mixed")
    hard = _hard_method(
        table, flag("scale", scale), choice("rotation", rotation, ROTATIONS), nstart
    )
    if smartStart is not None:
        hard = replace(hard, given=read_smart_start(smartStart, table.rows))
    with one_blas_thread():
        design = hard.design(table)
        hard.check_data(table, design)
        d = ndim or min(nclus - 1, hard.most_dimensions(design)[0])
        search = FuzzySearch(hard, nclus, d, m)
        search.check_size(table, design)
        found, critical = search.run(design, stream, n_jobs)
        known = {"odata": independent_copy(frame), "seed": seed, "critical_m": critical}
        fit = fuzzy_fit_of(search, table, design, found, **known)
    if fit.collapsed:
        warn(f"{fit._collapse} {_remedy(m, critical)}")
    elif not fit.converged:
        warn(
            f"The memberships had not settled after {MOST_ROUNDS:,} rounds, so they are "
            f"approximate. That happens close to a collapse: use an m below {fit.m:g}.",
            ConvergenceWarning,
        )
    return fit


def _hard_method(table: Table, scale: bool, rotation: str, nstart: int) -> Analysis:
    """The default method of the function that takes this kind of data."""
    function = "cluspcamix" if table.factors else "cluspca"
    if not table.is_number.any():
        function = "clusmca"
        if rotation != "none":
            raise ArgumentError("rotation needs numeric columns, and data has none. Leave it out.")
    options = {"scale": scale, "rotation": rotation, "nstart": nstart}
    return analysis_of(methods_of(function)[0], function, as_r=False, **options)


def _remedy(m: float | None, critical: float) -> str:
    if m is None:
        return "No m keeps these clusters apart. Lower nclus, or raise ndim."
    bound = f"These data can collapse wholly from m = {critical:.3g}. " * math.isfinite(critical)
    return f"{bound}Leave m out to have it chosen from the data, or lower m or nclus."
