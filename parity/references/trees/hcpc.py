"""FactoMineR's HCPC, on the plain reference of its analysis."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from parity.references.expected import Defect, NoReference, Part, Refusal, Rounding
from parity.references.factor_analyses import analyses
from parity.references.factor_analyses.dense import DenseAnalysis, DenseSVD
from parity.references.factor_analyses.division import holds_numbers
from parity.references.random import stream_of
from parity.references.trees import descriptions, steps

CLUSTERS = (
    "data_clust[clust]",
    "call.X[clust]",
    "call.bw_after_consol",
    "desc_var",
    "desc_axes",
    "desc_ind",
)
EVERYTHING = (*CLUSTERS, "data_clust", "call")


@dataclass
class PlainClustering:
    """A result in R's form, and what its comparison needs to know."""

    parts: dict[str, Any] = field(default_factory=dict)
    found: list[Defect] = field(default_factory=list)
    tree: Any = None
    leaves: Any = None  # the labels of the tree's points, in its order
    is_gathered: bool = False
    is_free: Any = None  # for each axis, whether rounding picks its sign or direction in R
    distances: dict[str, pd.Series] = field(default_factory=dict)
    midway: dict[str, Any] = field(
        default_factory=dict
    )  # how far rounding can move a rounded value

    def fields(self) -> dict[str, Any]:
        return self.parts

    def defects(self) -> list[Defect]:
        return self.found

    def reaches(self, id_: str, *fields: str, r_error: str | None = None) -> None:
        self.found.append(Defect(id_, dict.fromkeys(fields, Part.WHOLE), r_error))


def free_axes(svd: DenseSVD) -> Any:
    is_free = svd.has_no_sign | (svd.spreads <= 1e-7 * svd.spreads[0])
    for run in svd.ties:
        is_free[run[run < svd.ncp]] = True
    return is_free


def hcpc(
    rounding: Rounding, res: Any, nb_clust: int = 0, consol: bool = True, iter_max: int = 10,
    min: int = 3, max: int | None = None, metric: str = "euclidean", method: str = "ward",
    order: bool = True, *, kk: float = math.inf, as_r: bool = False, **given: Any,
) -> PlainClustering:  # fmt: skip
    if (metric, method) != ("euclidean", "ward"):
        raise NoReference("The call uses a part of FactoMineR that is not ported.")
    if nb_clust == 1 or min == 1:
        raise Refusal("at least 2", "F26")
    out = PlainClustering()
    raw = None if isinstance(res, DenseAnalysis) else _numbers(res, out)
    if raw is not None:
        res = analyses.pca(
            rounding, raw, False, math.inf, quali_sup=[not holds_numbers(x) for _, x in raw.items()]
        )
    for defect in res.defects():
        if "ind" in defect.reach or defect.id == "F1":
            out.reaches(defect.id, *EVERYTHING)
        elif defect.id in ("F4", "F8"):
            out.reaches(defect.id, "data_clust", "desc_var")
    is_ca = "row" in res.parts
    if res.svd.ncp == 1 and "N" in res.parts["call"]:
        out.reaches("F25", r_error="length zero|missing value where|differing number of rows")
    by_columns = is_ca and given.get("cluster_CA", "rows").lower() in ("cols", "columns")
    points = res.parts["col" if by_columns else "row" if is_ca else "ind"]["coord"]
    x, w = steps.settled(points, rounding), res.table.w
    if is_ca:
        w = (res.svd.c if by_columns else res.svd.r) * res.parts["call"]["N"]
    data = descriptions.data_of(res, by_columns, is_plain=raw is not None)
    is_weighted, out.is_free = np.ptp(w) > 1e-12 * w.max(), free_axes(res.svd)
    if is_weighted and not as_r:
        out.reaches("F20", *(EVERYTHING if kk < len(x) else CLUSTERS))
    used = np.ones(len(x)) if as_r else w

    leaf, y, masses, names, lost = np.arange(len(x)), x, w, data.index, []
    if kk < len(x):
        source = x if raw is None else rounding.nudged(res.table.numbers(res.table.active))
        if is_ca and not as_r:
            out.reaches("F22", *EVERYTHING)
        source = source * res.svd.spreads if is_ca and as_r else source
        leaf, y, masses, lost = _groups(out, source, used, int(kk), given.get("seed"), rounding)
        names = pd.RangeIndex(1, len(y) + 1)
        out.reaches("F28", "call.X[clust]")
    elif kk < math.inf:
        out.reaches("F25", r_error="differing number of rows|cluster centres must lie")
    rank = np.argsort(y[:, 0], kind="stable") if order else np.arange(len(y))
    y, masses, out.leaves = y[rank], masses[rank], names[rank]
    out.tree = tree = steps.PlainTree.of(y, masses, rounding)
    call = _suggestion(out, np.append(tree.height[::-1], lost), min, max, nb_clust, rounding)
    labels = _cut(out, nb_clust if nb_clust > 0 else call["t"]["nb_clust"])
    call["bw_before_consol"] = tree.height[::-1][: labels.max()].sum()
    if consol and kk == math.inf:
        labels = steps.consolidated(y, used[rank], labels, rounding, iter_max, 50)
        total, within = (steps.inertia(y, used[rank], z) for z in (0 * labels, labels))
        call["bw_after_consol"] = total - within
    places = steps.settled(steps.means(y, np.ones(len(y)), labels), rounding)[:, 0]
    labels = np.argsort(np.argsort(places, kind="stable"))[labels]
    call["X"] = descriptions.with_clusters(descriptions.on_axes(y, out.leaves), labels)
    labels = labels[np.argsort(rank)][leaf]
    out.parts = {"data_clust": descriptions.with_clusters(data, labels), "call": call}
    if is_ca and not by_columns and kk == math.inf:
        out.reaches("F23", "order_of_rows")
    if given.get("description", True):
        on_axes = w
        if is_weighted and order and not as_r:
            out.reaches("F21", "desc_axes")
        if as_r and kk == math.inf:
            scale = (
                res.table.numbers(res.table.active)[res.table.rows].sum() / w.sum() if is_ca else 1
            )
            on_axes = scale * w[np.argsort(rank)]
        describer = descriptions.Describer(out, rounding, labels, given.get("proba", 0.05), as_r)
        out.parts["desc_var"] = (
            describer.of_counts(res, data, by_columns)
            if is_ca
            else describer.catdes("desc_var", data, w)
        )
        out.parts["desc_axes"] = describer.catdes("desc_axes", descriptions.on_axes(x), on_axes)
        out.parts["desc_ind"] = describer.of_rows(x, used, data.index, given.get("nb_par", 5))
    return out


def _numbers(table: Any, out: PlainClustering) -> pd.DataFrame:
    frame = pd.DataFrame(table)
    if not isinstance(table, pd.DataFrame):
        frame.columns = pd.Index([f"X{at + 1}" for at in range(frame.shape[1])])
        out.reaches("F25", r_error="invalid for atomic vectors|not found")
    if not all(holds_numbers(column) for _, column in frame.items()):
        out.reaches("F25", r_error="must be numeric")
    if frame.shape[1] == 1:
        lone = "data_clust[res.sauv*", f"data_clust[{frame.columns[0]}]"
        out.found.append(Defect("F25", dict.fromkeys(lone, Part.WHOLE) | {"desc_var": Part.LABELS}))
    if frame.select_dtypes("number").isna().any(axis=None):
        raise Refusal("missing values", "F25")
    return frame


def _groups(out: PlainClustering, x: Any, w: Any, kk: int, seed: Any, rounding: Rounding) -> Any:
    if seed is None:
        raise NoReference("The call has no seed.")
    k, tried = min(kk, len(steps.distinct(x))), []
    for centres in steps.random_centres(x, k, 4, stream_of(seed)):
        own, second = steps.nearest_two(x, centres, rounding)
        if np.ptp(w) == 0:
            own, second = _as_base_r(x, centres)
        tried.append(steps.hartigan_wong(x, w, own, second, rounding, 100, 50))
    losses = np.array([steps.inertia(x, w, labels) for labels in tried])
    labels = tried[steps.first_least(losses, rounding)]
    masses = np.bincount(labels, w)
    turned = analyses.pca(rounding, steps.means(x, w, labels), False, math.inf, row_w=masses)
    out.is_gathered, out.is_free = True, free_axes(turned.svd) | out.is_free.any()
    return labels, steps.settled(turned.parts["ind"]["coord"], rounding), masses, [losses.min()]


def _as_base_r(x: Any, centres: Any) -> tuple[Any, Any]:
    """Up to ten passes in R's own arithmetic, which settles the ties among a table's numbers."""
    from parity.references.clustrd.loops import hartigan_wong

    squares = sum((x[:, [at]] - centres[:, at]) ** 2 for at in range(x.shape[1]))
    own, second = np.argsort(squares, axis=1, kind="stable").T[:2].copy()
    size = np.bincount(own).astype(float)
    means = np.column_stack([np.bincount(own, column) / size for column in x.T])
    hartigan_wong(
        np.ascontiguousarray(x), own, second, means, size, *np.zeros((2, len(size)), np.intp)
    )
    return own, second


def _suggestion(
    out: PlainClustering, gains: Any, fewest: int, most: Any, nb_clust: int, rounding: Rounding
) -> dict[str, Any]:
    n, within = len(out.leaves), np.cumsum(gains[::-1])[::-1]
    most = min(most or min(10, round(n / 2)), n - 1)
    quot = np.array([within[k - 1] / within[k - 2] for k in range(fewest, most + 1)])
    best = None if np.isnan(quot).all() else fewest + steps.first_least(quot, rounding)
    if best is None and nb_clust <= 0:
        raise Refusal("can be suggested", "F26")
    if best is None:
        out.reaches("F26", "call.t.quot", "call.t.nb_clust")
    out.found.append(Defect("F26", {"call.t.quot": np.isnan(quot)}))
    merge, order = out.tree.merge_and_order()
    tree = {"merge": merge, "height": out.tree.height, "order": order}
    tree["labels"] = [str(label) for label in out.leaves]
    t = {"tree": tree, "nb_clust": best, "within": within, "inert_gain": gains, "quot": quot}
    return {"t": t, "min": fewest, "max": most}


def _cut(out: PlainClustering, k: int) -> Any:
    if out.tree.most_clusters() < k:
        raise Refusal("nb_clust must be at most", "F27")
    return out.tree.cut(k)
