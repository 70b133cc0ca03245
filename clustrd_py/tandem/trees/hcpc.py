"""``HCPC``: hierarchical clustering on principal components."""

import math
from dataclasses import dataclass, replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import Seed, choice, flag, random_stream, real_number, whole_number
from clustrd_py.differences import announce
from clustrd_py.errors import ArgumentError, warn
from clustrd_py.parallel import interruptible, run_tasks, stop_flag, worker_count
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.kmeans import best_kmeans, distinct_rows, starting_rows
from clustrd_py.rbase.random import RRandom
from clustrd_py.tandem import choices
from clustrd_py.tandem.pca import PCA
from clustrd_py.tandem.trees.cloud import Cloud, without_rounding
from clustrd_py.tandem.trees.hcpc_fit import HCPCFit
from clustrd_py.tandem.trees.merging import ward_merges
from clustrd_py.tandem.trees.neighbours import TIE
from clustrd_py.tandem.trees.partition import TreeCut, branches_of, tree_arrays
from clustrd_py.tandem.trees.transfers import Clusters, means_of, weighted_kmeans, within_inertia
from clustrd_py.tandem.trees.tree import WardTree, check_points

# R's limits in the k-means of kk, and in any of its k-means.
_STARTS, _ITERATIONS, _QUICK_PASSES = 4, 100, 50


def HCPC(
    res: Any,
    nb_clust: int = 0,
    consol: bool = True,
    iter_max: int = 10,
    min: int = 3,
    max: int | None = None,
    metric: str = "euclidean",
    method: str = "ward",
    order: bool = True,
    *,
    nb_par: int = 5,
    graph: bool = False,
    proba: float = 0.05,
    cluster_CA: str = "rows",
    kk: float = math.inf,
    description: bool = True,
    seed: Seed = None,
    as_r: bool = False,
    n_jobs: int | None = None,
) -> HCPCFit:
    """Cluster the rows of a factor analysis by Ward's tree and k-means, as FactoMineR does.

    The clusters are numbered by their places on the first axis.

    Args:
        res: the result of ``PCA``, ``CA``, ``MCA`` or ``FAMD``, of which all the dimensions that it
            kept are used. Or a table, whose numeric columns are clustered unscaled.
        nb_clust: the number of clusters. With 0 or -1, it is the number from ``min`` to ``max`` at
            which the inertia within the clusters falls by the largest share.
        consol: improve the cut of the tree by k-means.
        iter_max: the most passes of that k-means.
        min: the fewest clusters to suggest.
        max: the most clusters to suggest. By default 10, or half the rows if that is fewer.
        metric: accepted only as ``"euclidean"``.
        method: accepted only as ``"ward"``.
        order: sort the rows along the first axis before the tree and k-means see them.
        nb_par: how many rows of each cluster to list in ``desc_ind``.
        graph: accepted only as False. Call ``.plot()`` on the result.
        proba: the largest p-value to list in ``desc_var`` and ``desc_axes``.
        cluster_CA: whether to cluster the ``"rows"`` or the ``"columns"`` of a CA.
        kk: first gather the rows into this many groups by k-means, and make the tree of those.
            There is then no consolidation. The exact tree is seldom slow enough to need this.
        description: whether the result has ``desc_var``, ``desc_axes`` and ``desc_ind``. They cost
            nothing until they are used.
        seed: a number or an ``RRandom`` stream, for ``kk``. If None, one is picked and kept.
        as_r: give R's numbers even where they are wrong. R's k-means and paragons ignore the
            weights of the rows, which in a CA are their totals.
        n_jobs: the number of workers for the starts of ``kk``. The result is the same.

    Returns:
        The clusters, their description, and the tree.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.tandem import HCPC, PCA
        >>> fit = HCPC(PCA(datasets.load("USArrests")))
        >>> fit.size.tolist()
        [13, 16, 8, 13]
        >>> fit.desc_var.quanti["3"]["v.test"].round(1).to_dict()
        {'Murder': 4.4, 'Assault': 2.7, 'UrbanPop': -2.5}
    """
    choices.refuse_graph(graph)
    choices.refuse_left_out("metric", metric, "euclidean", "Inertia needs that distance.")
    choices.refuse_left_out("method", method, "ward", "SciPy's linkage has the other trees.")
    if (nb_clust := whole_number("nb_clust", nb_clust, -1)) == 1:
        raise ArgumentError("nb_clust must be at least 2, or -1 for the suggested number.")
    gathers = not (isinstance(kk, float) and kk == math.inf)
    cutter = _HCPCCutter(
        nb_clust if nb_clust > 0 else None,
        whole_number("min", min, 2),
        None if max is None else whole_number("max", max, 2),
        whole_number("iter_max", iter_max) * flag("consol", consol) * (not gathers),
        flag("order", order),
        whole_number("kk", kk, 3) if gathers else None,
        flag("as_r", as_r),
    )
    shown = SimpleNamespace(
        nb_par=whole_number("nb_par", nb_par),
        proba=real_number("proba", proba, 0, 1),
        description=flag("description", description),
        as_r=as_r,
    )
    side = (
        "columns" if cluster_CA == "cols" else choice("cluster_CA", cluster_CA, ["rows", "columns"])
    )
    stream, picked = random_stream(seed)
    cloud = Cloud.of(res, side == "columns")
    if side == "columns" and not cloud.is_transposed:
        raise ArgumentError('cluster_CA="columns" needs the result of CA. Or transpose the data.')
    if gathers and consol:
        warn("With kk there is no consolidation, as in R. Pass consol=False, or leave kk out.")
    cut = cutter(cloud, stream, worker_count(n_jobs, large=cloud.scores.size > 10_000))
    announce(cut.details.moved_by)
    refit = replace(cutter, nb_clust=int(cut.clusters.max()) + 1)
    seed = picked if gathers or seed is not None else None
    return HCPCFit(*tree_arrays(cloud, cut, refit, method="HCPC", seed=seed, shown=shown))


@dataclass(frozen=True)
class _HCPCCutter:
    nb_clust: int | None
    fewest: int
    most: int | None
    passes: int  # of the consolidation, and 0 for none
    order: bool
    kk: int | None
    as_r: bool

    def __call__(self, cloud: Cloud, stream: RRandom, workers: int = 1) -> TreeCut:
        points, weights, rows = cloud.scores, cloud.weights, cloud.rows
        check_points(points, weights, rows)
        leaf, lost, moved_by = np.arange(len(points)), np.empty(0), []
        if self.kk and self.kk < len(points):
            leaf, points, weights, lost = self._groups(cloud, self.kk, stream, workers)
            rows = pd.RangeIndex(1, len(points) + 1)
            moved_by = [] if self.as_r else ["F20"] * cloud.is_weighted + ["F22"] * cloud.has_counts
        leaves = np.argsort(points[:, 0], kind="stable") if self.order else np.arange(len(points))
        points, weights = points[leaves], weights[leaves]
        merges = ward_merges(points, weights)
        details = self._suggestion(np.append(merges.heights[::-1], lost), len(points))
        branches = clusters = branches_of(merges, self.nb_clust or details.nb_clust, "nb_clust")
        details.before, details.after = float(details.inert_gain[: branches.max()].sum()), None
        equal = np.ones(len(points))
        if self.passes:
            used = equal if self.as_r else weights
            clusters = self._consolidated(points, used, branches)
            total = within_inertia(points, used, 0 * clusters).sum()
            details.after = float(total - within_inertia(points, used, clusters).sum())
            if cloud.is_weighted and not self.as_r:
                in_r = self._consolidated(points, equal, branches)
                moved_by = ["F20"] * (not np.array_equal(clusters, in_r))
        places = without_rounding(means_of(points, equal, clusters))[:, 0]
        number, back = np.argsort(np.argsort(places, kind="stable")), np.argsort(leaves)
        details.leaves, details.moved_by = leaves, moved_by
        details.points, details.clusters = points, number[clusters]
        details.is_gathered = len(lost) > 0
        tree = WardTree(merges, rows, leaves)
        return TreeCut(tree, number[branches][back], number[clusters][back][leaf], details)

    def _consolidated(self, points: Floats, weights: Floats, branches: Clusters) -> Clusters:
        centres = means_of(points, weights, branches)
        return weighted_kmeans(points, weights, centres, self.passes, _QUICK_PASSES, branches)

    def _suggestion(self, gains: Floats, n: int) -> SimpleNamespace:
        """The number of clusters that leaves the least share of the inertia within one fewer."""
        within = np.cumsum(gains[::-1])[::-1]
        most = min(self.most or min(10, round(n / 2)), n - 1)
        tried = np.arange(min(self.fewest, n), most + 1)
        with np.errstate(invalid="ignore"):
            quot = within[tried - 1] / within[tried - 2]
        best = None
        if not np.isnan(quot).all():
            best = self.fewest + int(np.argmax(quot <= np.nanmin(quot) * (1 + TIE)))
        elif not self.nb_clust:
            cause = f"max is {most}" if most < self.fewest else "fewer rows than that differ"
            raise ArgumentError(
                f"No number of clusters can be suggested, since min is {self.fewest} and {cause}. "
                "Give nb_clust, or change min or max."
            )
        return SimpleNamespace(
            nb_clust=best, inert_gain=gains, within=within, quot=quot, min=self.fewest, max=most
        )

    def _groups(
        self, cloud: Cloud, kk: int, stream: RRandom, workers: int
    ) -> tuple[Clusters, Floats, Floats, Floats]:
        """Each row's group, the groups on their own axes, their weights, and the inertia within."""
        found = cloud.decomposition
        points = found.table.numbers if cloud.is_plain else cloud.scores
        if self.as_r and cloud.has_counts:
            points = points * found.spreads
        is_weighted = cloud.is_weighted and not self.as_r
        weights = cloud.weights if is_weighted else np.ones(len(points))
        distinct = distinct_rows(points)
        starts = starting_rows(points, distinct, min(kk, len(distinct)), _STARTS, stream)
        each = partial(_gathered, points, weights if is_weighted else None)
        tried = list(run_tasks(each, starts, count=_STARTS, workers=workers, label="starts"))
        losses = np.array([within_inertia(points, weights, x).sum() for x in tried])
        group = tried[np.argmax(losses <= losses.min() * (1 + TIE))]
        masses = np.bincount(group, weights)
        turned = PCA(means_of(points, weights, group), False, math.inf, row_w=masses)
        lost = within_inertia(points, weights, group).sum(keepdims=True) * (kk < len(distinct))
        return group, without_rounding(turned.decomposition.scores), masses, lost


def _gathered(points: Floats, weights: Floats | None, rows: Clusters) -> Clusters:
    """The groups that k-means makes from the centres at ``rows``."""
    if weights is not None:
        return weighted_kmeans(points, weights, points[rows], _ITERATIONS, _QUICK_PASSES)
    return interruptible(
        lambda: best_kmeans(points, rows[None], _ITERATIONS, stop_flag()), points.size * len(rows)
    ).astype(np.intp)
