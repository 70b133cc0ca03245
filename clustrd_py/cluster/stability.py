"""``global_bootclus`` and ``local_bootclus``: how well a clustering survives resampling."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import Seed, choice, random_stream, whole_number, whole_numbers
from clustrd_py.cluster import text
from clustrd_py.cluster.agreement import adjusted_rand, best_jaccard, concordance, cross_table
from clustrd_py.cluster.analysis import MOST_CELLS, Analysis
from clustrd_py.cluster.categorical import CategoricalAnalysis
from clustrd_py.cluster.fits import any_analysis, prepare
from clustrd_py.cluster.metric import MetricAnalysis
from clustrd_py.cluster.resampling import Bootstrap
from clustrd_py.cluster.resampling_in_r import concordance_in_r
from clustrd_py.differences import announce, in_order
from clustrd_py.display import Printable, Summary, difference_notes
from clustrd_py.parallel import one_blas_thread
from clustrd_py.rbase.random import RRandom

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Stability(Printable):
    """What both bootstraps return.

    Attributes:
        index1, index2: the row positions, from 0, of each replicate's two resamples.
    """

    index1: pd.DataFrame
    index2: pd.DataFrame
    seed: int | None
    differs_from_r: tuple[str, ...]
    may_differ_from_r: tuple[str, ...]

    def summary(self) -> Summary:
        """The spread of each index over the replicates."""
        return self._printed()

    def _spread(self, title: str, values: pd.DataFrame, label: str) -> list[text.Block]:
        spread = values.describe().loc[["min", "25%", "50%", "mean", "75%", "max"]].T
        spread.columns = pd.Index(["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."])
        table = text.rounded(spread.rename(index=label.format).rename_axis(None), 3)
        return [f"{title} over {len(values)} bootstrap replicates:", table]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class GlobalStability(Stability):
    """The result of ``global_bootclus``.

    Attributes:
        clust1, clust2: the clusters of all rows under the fits to the two resamples, by row,
            number of clusters and replicate.
        rand: the adjusted Rand index of each pair, by replicate and number of clusters.
        moc: the measure of concordance, likewise.
    """

    nclusrange: pd.Series
    clust1: "xr.DataArray"
    clust2: "xr.DataArray"
    rand: pd.DataFrame
    moc: pd.DataFrame

    def plot(self, index: str = "rand", *, ax: Any = None) -> "Axes":
        """Box plots of ``index``, "rand" or "moc", by number of clusters."""
        from clustrd_py.plots.cluster.quality import plot_replicates

        titles = {"rand": "adjusted Rand index", "moc": "measure of concordance"}
        index = choice("index", index, titles)
        return plot_replicates(getattr(self, index), "number of clusters", titles[index], ax)

    def _printed(self) -> Summary:
        return Summary(
            (
                *self._spread("Adjusted Rand index", self.rand, "{} clusters"),
                *self._spread("\nMeasure of concordance", self.moc, "{} clusters"),
                *difference_notes(self.differs_from_r, self.may_differ_from_r),
                text.available(
                    ["nclusrange", "clust1", "clust2", "index1", "index2", "rand", "moc"]
                ),
            )
        )


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LocalStability(Stability):
    """The result of ``local_bootclus``.

    Attributes:
        cluster: the partition whose clusters are assessed. As in R it is fitted with a seed
            drawn from ``seed``, so it may differ from that of a direct call.
        clust1, clust2: the clusters of all rows under the fits to the two resamples.
        Jaccard: for each replicate and cluster, the mean of its two best overlaps.
    """

    nclus: int
    cluster: pd.Series
    clust1: pd.DataFrame
    clust2: pd.DataFrame
    Jaccard: pd.DataFrame

    def plot(self, *, ax: Any = None) -> "Axes":
        """Box plots of ``Jaccard`` by cluster, with the usual marks at 0.6 and 0.75."""
        from clustrd_py.plots.cluster.quality import plot_replicates

        guides = {0.6: "doubtful below", 0.75: "stable above"}
        return plot_replicates(self.Jaccard, "cluster", "Jaccard similarity", ax, guides)

    def _printed(self) -> Summary:
        fields = ["nclus", "cluster", "clust1", "clust2", "index1", "index2", "Jaccard"]
        return Summary(
            (
                *self._spread("Jaccard similarity", self.Jaccard, "Cluster {}"),
                *difference_notes(self.differs_from_r, self.may_differ_from_r),
                text.available(fields),
            )
        )


def global_bootclus(
    data: Any,
    nclusrange: Any = (3, 4),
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
    as_r: bool = False,
    n_jobs: int | None = None,
) -> GlobalStability:
    """Fit pairs of resamples, assign all rows under each fit, and measure how the pairs agree.

    Args:
        nclusrange: one or more numbers of clusters. R's ``3:5`` is ``range(3, 6)``.
        ndim: the number of dimensions; one less than the number of clusters if left out.
        method: RKM, FKM, mixedRKM, mixedFKM, clusCA, iFCB or MCAk.
        nboot: the number of pairs of resamples.
        as_r: give R's numbers, which come from other fits and another rule for assigning
            rows (C30 to C33).

    The other arguments go to ``cluspca``, ``cluspcamix`` or ``clusmca``.
    """
    import xarray as xr

    analysis = any_analysis(
        method, alpha=alpha, alphak=alphak, center=center, scale=scale, nstart=nstart, as_r=as_r
    )
    ks = whole_numbers("nclusrange", nclusrange, 2)
    stream, seed = random_stream(seed)
    bootstrap = _plan(analysis, data, smartStart, ks, ndim, nboot, stream, local=False)
    mapped, entries = bootstrap.run(n_jobs)
    tables = [[cross_table(*pair) for pair in zip(*both, strict=True)] for both in mapped]
    replicates, clusters = _replicates(bootstrap), pd.Index(ks, name="nclus")
    rand, moc, moc_in_r = (
        pd.DataFrame([[measure(table) for table in row] for row in tables], replicates, clusters)
        for measure in (adjusted_rand, concordance, concordance_in_r)
    )
    if not as_r and not moc.equals(moc_in_r):
        entries.add("C32")
    if _r_ignores_options(bootstrap.analysis, local=False):
        entries.add("C29")
    announce(entries)
    coords = {"row": bootstrap.table.rows.to_numpy(), "nclus": ks, "replicate": replicates}
    clust1, clust2 = (xr.DataArray(side + 1, coords, list(coords)) for side in _sides(mapped))
    return GlobalStability(
        nclusrange=pd.Series(ks),
        clust1=clust1,
        clust2=clust2,
        rand=rand,
        moc=moc_in_r if as_r else moc,
        **_shared_fields(bootstrap, seed, entries),
    )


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
    as_r: bool = False,
    n_jobs: int | None = None,
) -> LocalStability:
    """Measure how well each cluster of a fit is found again in fits to resamples.

    A mean Jaccard similarity of 0.75 or more marks a stable cluster, and one under 0.6 a
    doubtful one. The arguments are those of ``global_bootclus``, for one ``nclus``.
    """
    analysis = any_analysis(
        method, alpha=alpha, alphak=alphak, center=center, scale=scale, nstart=nstart, as_r=as_r
    )
    nclus = whole_number("nclus", nclus, 2)
    stream, seed = random_stream(seed)
    bootstrap = _plan(analysis, data, None, [nclus], ndim, nboot, stream, local=True)
    with one_blas_thread():
        reference = bootstrap.reference(n_jobs)
    mapped, entries = bootstrap.run(n_jobs)
    entries |= reference.entries - {"C13"}
    if _r_ignores_options(analysis, local=True):
        entries.add("C29")
    announce(entries)
    overlaps = [
        [best_jaccard(cross_table(reference.labels, s[0])) for s in both] for both in mapped
    ]
    rows, replicates = bootstrap.table.rows, _replicates(bootstrap)
    clusters = pd.RangeIndex(1, len(reference.centroids) + 1, name="cluster")
    clust1, clust2 = (pd.DataFrame(side[:, 0] + 1, rows, replicates) for side in _sides(mapped))
    return LocalStability(
        nclus=nclus,
        cluster=pd.Series(reference.labels.astype(np.int64) + 1, rows, name="cluster"),
        clust1=clust1,
        clust2=clust2,
        Jaccard=pd.DataFrame(np.mean(overlaps, axis=1), replicates, clusters),
        **_shared_fields(bootstrap, seed, entries),
    )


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
    sizes = [(k, k - 1 if ndim is None else whole_number("ndim", ndim)) for k in ks]
    analysis, _, table, design = prepare(analysis, data, smart_start)
    # The result holds two row numbers and two labels for each row, replicate and size.
    nboot = whole_number("nboot", nboot, 1, max(1, MOST_CELLS // (design.n * (len(ks) + 1))))
    names = "nclus" if local else "nclusrange", "ndim" if ndim else "ndim (by default nclus - 1)"
    for k, d in sizes:
        analysis.check_size(table, design, k, d, names)
    return Bootstrap.draw(analysis, table, sizes, nboot, stream, local=local)


def _replicates(bootstrap: Bootstrap) -> pd.RangeIndex:
    return pd.RangeIndex(1, len(bootstrap.index) + 1, name="replicate")


def _sides(mapped: np.ndarray) -> np.ndarray:
    """For the first resamples and for the second, labels by row, size and replicate."""
    return mapped.astype(np.int64).transpose(1, 3, 2, 0)


def _shared_fields(bootstrap: Bootstrap, seed: int | None, entries: set[str]) -> dict[str, Any]:
    index1, index2 = (
        pd.DataFrame(bootstrap.index[:, side].T, columns=_replicates(bootstrap)) for side in (0, 1)
    )
    analysis, table = bootstrap.analysis, bootstrap.table
    possible = {"C34"} if "clu" in table.columns else set()
    possible = possible.union(*(analysis.possible_differences(table, *s) for s in bootstrap.sizes))
    return {
        "index1": index1,
        "index2": index2,
        "seed": seed,
        "differs_from_r": in_order(entries),
        "may_differ_from_r": in_order(possible),
    }


def _r_ignores_options(analysis: Analysis, *, local: bool) -> bool:
    """C29: R's inner fits are always mixedRKM, and globally get neither alphak nor smartStart."""
    if isinstance(analysis, MetricAnalysis) and analysis.mixed and analysis.alpha != 0.5:
        return True
    weighted = isinstance(analysis, CategoricalAnalysis) and analysis.alphak != 0.5
    return not local and (analysis.given is not None or (weighted and analysis.method == "MCAk"))
