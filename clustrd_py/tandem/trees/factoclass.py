"""``FactoClass``: a factor analysis, Ward's tree and weighted k-means, in one call."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import in_row_order
from clustrd_py.arguments import Seed, choice, flag, random_stream, real_number, whole_number
from clustrd_py.cluster.description.comparisons import Groups
from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.columns import kind_of, name_rows
from clustrd_py.differences import announce, in_order
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.fields import Field
from clustrd_py.parallel import worker_count
from clustrd_py.rbase.kmeans import distinct_rows, starting_rows
from clustrd_py.rbase.random import RRandom
from clustrd_py.rbase.rounding import rounded
from clustrd_py.tables import as_pandas, independent_copy
from clustrd_py.tandem.ca import CA
from clustrd_py.tandem.mca import MCA
from clustrd_py.tandem.pca import PCA
from clustrd_py.tandem.results import FactorAnalysis
from clustrd_py.tandem.trees import characteristics
from clustrd_py.tandem.trees.cloud import Cloud
from clustrd_py.tandem.trees.merging import ward_merges
from clustrd_py.tandem.trees.partition import TreeCut, TreePartition, branches_of, tree_arrays
from clustrd_py.tandem.trees.transfers import Clusters, means_of, weighted_kmeans
from clustrd_py.tandem.trees.tree import WardTree, check_points

Marks = dict[str, pd.DataFrame] | None

_ANALYSES: dict[str, Callable[..., FactorAnalysis]] = {"pca": PCA, "coa": CA, "acm": MCA}
_PASSES = 10
# ade4 drops an axis whose eigenvalue is this small beside the first.
_NEGLIGIBLE = 1e-7


@dataclass(frozen=True, eq=False, repr=False)
class FactoClassFit(TreePartition):
    """The result of ``FactoClass``. The tables that R rounds are rounded in the same way."""

    nfcl = Field[int]()
    """The number of axes that were clustered."""
    k = Field[int]()
    """The number of clusters."""

    @Field[pd.DataFrame]()
    def indices(self) -> pd.DataFrame:
        """Each merge's node, the two that it joins, and its height. The leaves count from 1."""
        nodes, n = self.tree.linkage[:, :2].astype(np.int64) + 1, len(self.tree.labels)
        columns = {"Nodo": np.arange(n + 1, 2 * n), "Prim": nodes[:, 0], "Benj": nodes[:, 1]}
        return pd.DataFrame(columns | {"Indice": self.tree.height}, pd.RangeIndex(1, n))

    @Field[pd.DataFrame]("cluster", "axis")
    def cor_clus(self) -> pd.DataFrame:
        """The weighted means of the clusters on the first ``nf`` axes."""
        scores = self.analysis.decomposition.scores[:, : self.arrays.nf]
        means = means_of(scores, self.arrays.cloud.weights, self._clusters)
        return pd.DataFrame(means, self.size.index, [f"Axis{at + 1}" for at in range(len(means.T))])

    @Field[pd.DataFrame]()
    def clus_summ(self) -> pd.DataFrame:
        """Each cluster's size, inertia, weight and squared distance from the centre of all.

        With ``conso``, each is given before (``Bef.``) and after (``Aft.``) the consolidation.
        """
        before = self._summary(self.arrays.cut.details.before)
        if not self.arrays.cutter.conso:
            return before
        both = {"Bef": before, "Aft": self._summary(self._clusters)}
        return pd.DataFrame({f"{w}.{name}": x[name] for name in before for w, x in both.items()})

    @Field[Marks](optional=True)
    def carac_cont(self) -> Marks:
        """For each cluster, the continuous variables that mark it."""
        return self._marks("cont", characteristics.by_means)

    @Field[Marks](optional=True)
    def carac_cate(self) -> Marks:
        """For each cluster, the categories that mark it."""
        return self._marks("cate", characteristics.by_categories)

    @Field[Marks](optional=True)
    def carac_frec(self) -> Marks:
        """For each cluster, the columns of counts that mark it."""
        return self._marks("frec", characteristics.by_counts)

    def _marks(self, kind: str, tabulate: Callable[..., list[pd.DataFrame]]) -> Marks:
        table = self.arrays.described.loc[:, self.arrays.kinds[kind]]
        if table.columns.empty:
            return None
        groups = Groups(self._clusters, self.k, np.ones(len(table)))
        tables = tabulate(table, groups, self.arrays.sign)
        return dict(zip(map(str, self.size.index), tables, strict=True))

    def _summary(self, clusters: Clusters) -> pd.DataFrame:
        scores, masses = self.arrays.obscoord, self.arrays.cloud.decomposition.masses
        weight, given = np.bincount(clusters, masses), self.arrays.cloud.weights
        shares = given / np.bincount(clusters, given)[clusters]
        shares = rounded(shares, 4) if self.arrays.as_r else shares
        centres = np.column_stack([np.bincount(clusters, shares * x) for x in scores.T])
        inertia = np.bincount(clusters, masses * ((scores - centres[clusters]) ** 2).sum(axis=1))
        columns = [np.bincount(clusters), inertia, weight, (centres**2).sum(axis=1)]
        table = rounded(np.column_stack(columns), 4)
        table = np.vstack([table, [*table.sum(axis=0)[:3], np.nan]])
        rows, names = [*map(str, self.size.index), "TOTAL"], ["Size", "Inertia", "Weight", "Dist_2"]
        return pd.DataFrame(table, rows, names).astype({"Size": np.int64})


def FactoClass(
    dfact: Any,
    metodo: str,
    dfilu: Any = None,
    nf: int = 2,
    nfcl: int = 10,
    k_clust: int = 3,
    scanFC: bool = False,
    n_max: float = 5000,
    n_clus: int = 1000,
    sign: float = 2,
    conso: bool = True,
    *,
    row_w: Any = None,
    seed: Seed = None,
    as_r: bool = False,
    n_jobs: int | None = None,
) -> FactoClassFit:
    """Cluster the rows on their principal axes, by Ward's tree and k-means, as FactoClass does.

    Args:
        dfact: the active columns, with no gaps.
        metodo: ``"pca"`` for numbers, which are standardized, ``"coa"`` for a table of counts, or
            ``"acm"`` for categories. These are R's ``dudi.pca``, ``dudi.coa`` and ``dudi.acm``.
        dfilu: other columns to describe the clusters by, matched by label. As in R, those of an
            integer type are taken for counts, so give a measurement as floats.
        nf: the number of axes in ``cor_clus``.
        nfcl: the number of axes to cluster, if there are so many.
        k_clust: the number of clusters.
        scanFC: accepted only as False, as nothing is asked at the keyboard.
        n_max: from this many rows on, k-means first gathers them into groups, and the tree is made
            of those. With ``math.inf`` the tree is always exact, and is seldom slower.
        n_clus: the number of those groups.
        sign: the least size of a test value to list.
        conso: improve the cut of the tree by weighted k-means.
        row_w: a positive weight for each row, matched by label. ``"coa"`` has its own.
        seed: a number or an ``RRandom`` stream, for the groups. If None, one is picked and kept.
        as_r: give R's numbers even where they are wrong. R rounds the weights behind
            ``clus_summ``, and takes the integer columns of a PCA for counts.
        n_jobs: accepted as by the other clusterings. Each step here waits for the one before, so
            one core does the work.

    Returns:
        The clusters, their description, and the tree.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.tandem import FactoClass
        >>> fit = FactoClass(datasets.load("USArrests"), "pca", nfcl=4, k_clust=4)
        >>> fit.clus_summ["Aft.Size"].to_dict()
        {'1': 8, '2': 13, '3': 16, '4': 13, 'TOTAL': 50}
    """
    if flag("scanFC", scanFC):
        raise ArgumentError("scanFC must be False. Give nf, nfcl and k_clust in the call.")
    metodo = choice("metodo", metodo, _ANALYSES)
    worker_count(n_jobs, large=False)  # refuses a bad n_jobs
    nf, nfcl, as_r = whole_number("nf", nf), whole_number("nfcl", nfcl), flag("as_r", as_r)
    cutter = _FactoClassCutter(
        whole_number("k_clust", k_clust, 2),
        math.inf
        if isinstance(n_max, float) and n_max == math.inf
        else whole_number("n_max", n_max),
        whole_number("n_clus", n_clus, 3),
        flag("conso", conso),
    )
    sign, (stream, picked) = real_number("sign", sign, 0), random_stream(seed)
    if metodo == "coa" and row_w is not None:
        raise ArgumentError(
            'With "coa" the weights are the totals of the rows, so leave row_w out.'
        )
    frame = as_frame(dfact, "dfact")
    _check_columns(frame, metodo)
    analysis = _ANALYSES[metodo](frame, ncp=max(nf, nfcl), row_w=row_w)
    values = analysis.decomposition.eigenvalues
    rank = int(np.count_nonzero(values > _NEGLIGIBLE * values[0]))
    cloud = Cloud(analysis, analysis.decomposition, min(nfcl, rank))
    described = _with_other_columns(cloud, dfilu)
    kinds, found = _kinds(described, frame.shape[1], metodo, as_r)
    cut = cutter(cloud, stream)
    found += ["F36"] * (cloud.dims == 1)
    if cut.details.is_gathered and conso:
        found.append("F30")
    announce(set(found) & {"F30"})
    return FactoClassFit(
        *tree_arrays(
            cloud, cut, cutter, method="FactoClass", nf=min(nf, rank), nfcl=cloud.dims,
            k=cutter.k, sign=sign, described=described, kinds=kinds, as_r=as_r,
            seed=picked if len(frame) >= cutter.n_max or seed is not None else None,
            differs_from_r=in_order(found if as_r else [*found, "F31"]),
        )
    )  # fmt: skip


@dataclass(frozen=True)
class _FactoClassCutter:
    k: int
    n_max: float
    n_clus: int
    conso: bool

    def __call__(self, cloud: Cloud, stream: RRandom) -> TreeCut:
        points, weights, rows = cloud.scores, cloud.weights, cloud.rows
        check_points(points, weights, rows)
        leaf, leaves, masses = np.arange(len(points)), points, weights
        distinct = distinct_rows(points) if len(points) >= self.n_max else leaf[:0]
        if is_gathered := self.n_clus < len(distinct):
            (start,) = starting_rows(points, distinct, self.n_clus, 1, stream)
            leaf = weighted_kmeans(points, weights, points[start], _PASSES)
            leaves, masses = means_of(points, weights, leaf), np.bincount(leaf, weights)
            rows = pd.RangeIndex(1, self.n_clus + 1)
        merges = ward_merges(leaves, masses)
        branches = branches_of(merges, self.k, "k_clust")
        clusters = before = branches[leaf]
        if self.conso:
            centres = means_of(points, weights, before)
            clusters = weighted_kmeans(points, weights, centres, _PASSES, otherwise=before)
        details = SimpleNamespace(before=before, is_gathered=is_gathered)
        return TreeCut(WardTree(merges, rows, np.arange(len(rows))), branches, clusters, details)


def _check_columns(frame: pd.DataFrame, metodo: str) -> None:
    """The analyses would fill gaps, and would advise arguments that FactoClass lacks."""
    for name, column in frame.items():
        if column.hasnans:
            raise DataError(
                f"Column {name!r} has missing values (NA) in "
                f"{name_rows(frame.index, column.isna().to_numpy())}. Fill them in, or drop those "
                "rows with .dropna()."
            )
        if (kind_of(name, column) == "numeric") == (metodo == "acm"):
            needed = 'the dtype "category"' if metodo == "acm" else "numbers"
            raise DataError(
                f"Column {name!r} needs {needed} for {metodo!r}. Convert it, move it to dfilu, "
                "or use HCPC(FAMD(data)) for mixed data."
            )


def _with_other_columns(cloud: Cloud, dfilu: Any) -> pd.DataFrame:
    inputs, data = cloud.analysis.inputs, cloud.data
    if dfilu is None:
        return data
    given = in_row_order("dfilu", as_pandas(dfilu), data.index, inputs.taken)
    others = independent_copy(as_frame(given, "dfilu"))
    if len(others) != len(data):
        raise DataError(f"dfilu has {len(others):,} rows, and dfact has {len(data):,}.")
    parts = [part.reset_index(drop=True) for part in (data, others)]
    return pd.concat(parts, axis=1).set_axis(data.index)


def _kinds(
    table: pd.DataFrame, active: int, metodo: str, as_r: bool
) -> tuple[dict[str, np.ndarray], list[str]]:
    """Which columns each description has, and the differences from R that this makes."""
    is_number = np.array([kind_of(name, column) == "numeric" for name, column in table.items()])
    is_whole = np.array([dtype.kind in "iu" for dtype in table.dtypes])
    can_count = is_number.copy()
    can_count[is_number] = (table.loc[:, is_number].astype(float) >= 0).all().to_numpy()
    counts = is_whole & can_count
    if metodo == "pca" and not as_r:
        counts[:active] = False
    kinds = {"cont": is_number & ~counts, "cate": ~is_number, "frec": counts}
    if metodo == "coa":
        kinds["frec"] = can_count
    return kinds, ["F32"] * (not np.array_equal(counts, is_whole))
