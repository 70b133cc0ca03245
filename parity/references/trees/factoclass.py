"""FactoClass, on the plain references of the three analyses."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from parity.references.expected import Defect, NoReference, Refusal, Rounding
from parity.references.factor_analyses import analyses
from parity.references.factor_analyses.division import holds_numbers, levels_of, shown
from parity.references.random import stream_of
from parity.references.trees import steps
from parity.references.trees.descriptions import log_tail
from parity.references.trees.hcpc import PlainClustering

CLUSTERS = ("cluster", "cor_clus", "clus_summ", "carac_cont", "carac_cate", "carac_frec")
# Each column, with its decimals.
_COUNTED = {"Test.Value": 3, "p.Value": 3, "Class.Cat": 1, "Cat.Class": 1, "Global": 1, "Weight": 9}
_MEANS = {"Test.Value": 3, "Class.Mean": 3, "Frequency": 0, "Global.Mean": 3}


def factoclass(
    rounding: Rounding, dfact: Any, metodo: str, dfilu: Any = None, nf: int = 2, nfcl: int = 10,
    k_clust: int = 3, scanFC: bool = False, n_max: float = 5000, n_clus: int = 1000,
    sign: float = 2, conso: bool = True, *, row_w: Any = None, seed: Any = None, as_r: bool = False,
) -> PlainClustering:  # fmt: skip
    data, out = pd.DataFrame(dfact), PlainClustering()
    if data.isna().any(axis=None) or (metodo == "coa" and row_w is not None):
        raise Refusal("missing values|leave row_w out", "F33")
    analyse: Any = {"pca": analyses.pca, "coa": analyses.ca, "acm": analyses.mca}[metodo]
    found = analyse(rounding, data, ncp=math.inf, row_w=row_w)
    svd, w = found.svd, found.svd.r
    if len(w) < len(data):
        raise NoReference("R gives a row of zeros no weight, and cannot place it.")
    rank = int(np.count_nonzero(svd.spreads**2 > 1e-7 * svd.spreads[0] ** 2))
    scores = (svd.u * svd.spreads)[:, :rank]
    x = steps.settled(scores[:, :nfcl], rounding)
    if any(run[0] < x.shape[1] <= run[-1] for run in svd.ties):
        out.reaches("F1", *CLUSTERS, "indices", "tree", "dudi2")
    out.is_free = np.isin(np.arange(rank), [axis for run in svd.ties for axis in run])

    if x.shape[1] == 1:
        out.reaches("F36", *CLUSTERS, r_error="at least two dimensions|invalid 'size'|centers")
    leaf, y, masses, out.leaves = np.arange(len(x)), x, w, data.index
    if len(x) >= n_max and n_clus < len(steps.distinct(x)):
        if seed is None:
            raise NoReference("The call has no seed.")
        (centres,) = steps.random_centres(x, n_clus, 1, stream_of(seed))
        own, second = steps.nearest_two(x, centres, rounding)
        leaf, out.is_gathered = steps.hartigan_wong(x, w, own, second, rounding, 10), True
        y, masses, out.leaves = steps.means(x, w, leaf), np.bincount(leaf, w), range(n_clus)
        if conso:
            out.reaches("F30", *CLUSTERS, r_error=".")
    elif len(x) >= n_max:
        out.reaches("F34", *CLUSTERS, "indices", "tree", r_error="cluster centers|larger than")
    out.tree = tree = steps.PlainTree.of(y, masses, rounding)
    if tree.most_clusters() < k_clust:
        raise Refusal("k_clust must be at most", "F27")
    labels = before = tree.cut(k_clust)[leaf]
    summary, midway = _summary(x, rounding.nudged(w), before, as_r)
    if conso:
        labels = steps.consolidated(x, w, before, rounding, 10)
        after, later = _summary(x, rounding.nudged(w), labels, as_r)
        both, midway = {"Bef": summary, "Aft": after}, np.dstack([midway, later]).reshape(-1, 8)
        summary = pd.DataFrame(
            {f"{k}.{name}": v[name] for name in summary for k, v in both.items()}
        )
    out.midway["clus_summ"] = midway
    if not as_r:
        rough = np.array([name.endswith(("Inertia", "Dist_2")) for name in summary.columns])
        out.found.append(Defect("F31", {"clus_summ": rough}))
    merge, n = tree.merge_and_order()[0], len(y)
    nodes = np.column_stack([n + np.arange(1, n), np.where(merge < 0, -merge, merge + n)])
    levels = pd.Index([str(number + 1) for number in range(k_clust)])
    out.parts = {
        "nfcl": x.shape[1],
        "k": k_clust,
        "dudi2": {"li": scores[:, :nfcl], "eig": svd.spreads[:rank] ** 2},
        "indices": pd.DataFrame(nodes, columns=["Nodo", "Prim", "Benj"]).assign(Indice=tree.height),
        "cluster": pd.Series(pd.Categorical.from_codes(labels, levels), data.index),
        "cor_clus": steps.means(scores[:, :nf], w, labels),
        "clus_summ": summary,
    }
    others = pd.DataFrame(dfilu).set_axis(data.index) if dfilu is not None else data.iloc[:, :0]
    _describe(out, data.join(others), data.columns, labels, metodo, sign, as_r)
    return out


def _summary(x: Any, w: Any, labels: Any, as_r: bool) -> tuple[pd.DataFrame, Any]:
    rows = []
    for own in (labels == number for number in range(labels.max() + 1)):
        shares = w[own] / w[own].sum()
        centre = (shares.round(4) if as_r else shares) @ x[own]
        spread = w[own] @ ((x[own] - centre) ** 2).sum(axis=1)
        rows.append([own.sum(), spread, w[own].sum(), centre @ centre])
    names = dict.fromkeys(["Size", "Inertia", "Weight", "Dist_2"], 4)
    table = pd.DataFrame(rows, [str(number + 1) for number in range(len(rows))], list(names))
    table, steps = _rounded(table, names)
    table.loc["TOTAL"] = [*table.sum().iloc[:3], np.nan]
    return table, np.vstack([steps, steps.sum(axis=0)])


def _rounded(table: pd.DataFrame, decimals: dict[str, int]) -> tuple[pd.DataFrame, Any]:
    """The rounded table, and a step of the rounding for each value that lies midway."""
    step = 10.0 ** -np.array(list(decimals.values()))
    units = table.to_numpy(float) / step
    return table.round(decimals), step * (np.abs(units % 1 - 0.5) < 1e-9 + 1e-13 * np.abs(units))


def _describe(
    out: PlainClustering, data: Any, active: Any, labels: Any, metodo: str, sign: float, as_r: bool
) -> None:
    numeric = [name for name in data if holds_numbers(data[name])]
    whole = [name for name in numeric if data[name].dtype.kind != "f"]
    countable = [name for name in numeric if (data[name] >= 0).all()]
    measured = active if metodo == "pca" and not as_r else []
    counts = [name for name in whole if name in countable and name not in measured]
    if counts != whole:
        out.reaches("F32", "carac_cont", "carac_frec", r_error="NAs are not allowed")
    indicators = {
        f"{name}.{shown(level)}": data[name] == level
        for name in data.columns.drop(numeric)
        for level in levels_of(data[name])
    }
    kinds = {
        "carac_cont": data[[name for name in numeric if name not in counts]],
        "carac_cate": pd.DataFrame(indicators),
        "carac_frec": data[countable if metodo == "coa" else counts],
    }
    for kind, table in kinds.items():
        for number in range(labels.max() + 1 if table.shape[1] else 0):
            field, own = f"{kind}.{number + 1}", labels == number
            tests = (_means if kind == "carac_cont" else _counts)(table.astype(float), own, kind)
            if (np.abs(tests["Test.Value"]) > 37).any() and kind != "carac_cont":
                out.reaches("F35", field)
            shown_value = tests["Test.Value"].round(3)
            kept = np.abs(tests["Test.Value"] if kind == "carac_cate" else shown_value) >= sign
            tests = tests[kept].iloc[np.argsort(-shown_value[kept], kind="stable")]
            tests, out.midway[field] = _rounded(tests, _MEANS if kind == "carac_cont" else _COUNTED)
            out.parts.setdefault(kind, {})[str(number + 1)] = tests


def _means(table: pd.DataFrame, own: Any, kind: str) -> pd.DataFrame:
    n, size, mean = len(table), own.sum(), table[own].mean()
    error = np.sqrt(table.var() * (n - size) / (n * size)).where(table.nunique() > 1)
    columns = (mean - table.mean()) / error, mean, size, table.mean()
    return pd.DataFrame(dict(zip(_MEANS, columns, strict=True)))


def _counts(table: pd.DataFrame, own: Any, kind: str) -> pd.DataFrame:
    of_rows = kind == "carac_cate"
    size, total = (own.sum(), len(own)) if of_rows else (table[own].sum().sum(), table.sum().sum())
    tests = []
    for count, overall in zip(table[own].sum(), table.sum(), strict=True):
        excess = count * total - overall * size
        is_high = excess >= 0 if of_rows else excess > 0
        log_p = log_tail(count, overall, size, total, is_high)
        v = special.ndtri_exp(log_p - np.log(2)) * (-1 if is_high else 1)
        shares = 100 * np.divide([count, count, overall], [overall, size, total])
        tests.append([v, np.exp(log_p), *shares, overall])
    return pd.DataFrame(tests, table.columns, list(_COUNTED))
