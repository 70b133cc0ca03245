"""The bootstrap stability of any partition, from fits of its own method to resamples."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.arguments import Seed, random_stream, whole_number
from clustrd_py.cluster.engine.agreement import adjusted_rand, best_jaccard, cross_table
from clustrd_py.cluster.engine.starts import sub_seeds
from clustrd_py.cluster.methods.analysis import MOST_CELLS
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.cluster.results.stability import LocalStability, spread
from clustrd_py.errors import ArgumentError, ClustrdError, DataError
from clustrd_py.fields import Field
from clustrd_py.parallel import run_tasks, worker_count
from clustrd_py.rbase.arrays import Labels

Refit = Callable[[NDArray[np.intp], int], Labels]


@dataclass(frozen=True, eq=False, repr=False)
class PartitionStability(LocalStability):
    """The result of a clustering's ``stability``. ``cluster`` is that clustering's partition."""

    rand = Field[pd.Series]("replicate", in_r=False)
    """The adjusted Rand index between the two partitions of each replicate."""

    def _described(self) -> list[text.Block]:
        pairs = self.rand.to_frame("Pairs of resamples")
        return [*super()._described(), *spread("\nAdjusted Rand index", pairs, "{}")]


def stability_of(
    refit: Refit, cluster: pd.Series, nboot: int, seed: Seed, n_jobs: int | None
) -> PartitionStability:
    """The resamples depend on the seed and the number of rows alone, so methods can share them."""
    n, labels = len(cluster), cluster.to_numpy() - 1
    if not labels.any():
        raise ArgumentError("This fit has one cluster, so there is no stability to measure.")
    nboot = whole_number("nboot", nboot, 1, max(1, MOST_CELLS // (4 * n)))
    stream, seed = random_stream(seed)
    workers = worker_count(n_jobs, large=True)
    seeds = sub_seeds(stream, 2 * nboot).tolist()
    index = stream.positions(n, 2 * nboot * n, replace=True).reshape(2 * nboot, n)
    tasks = zip(range(2 * nboot), index, seeds, strict=True)
    each = partial(_refit_one, refit)
    found = run_tasks(each, tasks, count=2 * nboot, workers=workers, label="resamples")
    pairs = np.array(list(found), np.int64).reshape(nboot, 2, n)
    overlaps = [[best_jaccard(cross_table(labels, one)) for one in pair] for pair in pairs]
    arrays = SimpleNamespace(
        nclus=len(overlaps[0][0]),
        cluster=labels + 1,
        clust1=pairs[:, 0].T + 1,
        clust2=pairs[:, 1].T + 1,
        index1=index[::2].T,
        index2=index[1::2].T,
        Jaccard=np.mean(overlaps, axis=1),
        rand=np.array([adjusted_rand(cross_table(*pair)) for pair in pairs]),
        seed=seed,
        differs_from_r=(),
        may_differ_from_r=(),
    )
    names = {
        "row": cluster.index,
        "replicate": pd.RangeIndex(1, nboot + 1, name="replicate"),
        "cluster": pd.Index(np.unique(labels) + 1, name="cluster"),
    }
    return PartitionStability(arrays, ClusterDimnames(names))


def _refit_one(refit: Refit, task: tuple[int, NDArray[np.intp], int]) -> Labels:
    number, rows, seed = task
    try:
        return refit(rows, seed)
    except ClustrdError as error:
        raise DataError(
            f"A resample in replicate {number // 2 + 1} cannot be fitted, so the data are too few "
            f"to bootstrap with these options. For that resample: {error}"
        ) from None
